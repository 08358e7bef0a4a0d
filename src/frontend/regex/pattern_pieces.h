#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "frontend/regex/pattern.h"
#include "support/text.h"

namespace guideway::regex {

// What the parser builds a Pattern with. It has the members of CodePoints.
class PatternPieces {
 public:
  // Characters wait for their neighbours, with which they may spell a name.
  struct Piece {
    const Pattern* pattern = nullptr;
    char32_t only = 0;  // If `pattern` is null.
  };
  static constexpr bool kJoinsSurrogates = true;

  explicit PatternPieces(Patterns& patterns) : patterns_(patterns) {}

  Piece piece(const regular::Expr* expr) { return {patterns_.text(expr)}; }
  Piece chars(std::span<const regular::CharRange> ranges, bool negated) {
    const bool is_one = !negated && ranges.size() == 1 && ranges[0].first == ranges[0].last &&
                        !is_surrogate(ranges[0].first);
    return is_one ? Piece{nullptr, ranges[0].first}
                  : piece(patterns_.store().chars(ranges, negated));
  }
  Piece sequence(std::span<const Piece> pieces) { return {joined(pieces)}; }
  Piece either(std::span<const Piece> pieces) {
    std::vector<const Pattern*> options;
    for (const Piece& option : pieces) options.push_back(whole(option));
    return {patterns_.choice(options)};
  }
  std::optional<Piece> repeat(const Piece& body, std::uint32_t min, std::uint32_t max, bool lazy) {
    return Piece{patterns_.repeat(whole(body), min, max, lazy)};
  }
  Piece anchor(Pattern::Kind kind) { return {patterns_.anchor(kind)}; }
  Piece look_ahead(const Piece& body, bool negated) {
    return {patterns_.look(Pattern::Kind::ahead, whole(body), negated)};
  }
  Piece look_behind(const Piece& body, bool negated) {
    return {patterns_.look(Pattern::Kind::behind, whole(body), negated)};
  }

  const Pattern* whole(const Piece& piece) {
    return piece.pattern != nullptr ? piece.pattern : joined({&piece, 1});
  }

 private:
  const Pattern* joined(std::span<const Piece> pieces) {
    std::vector<const Pattern*> parts;
    std::string run;
    for (const Piece& piece : pieces) {
      if (piece.pattern == nullptr) {
        append_utf8(run, piece.only);
        continue;
      }
      if (!run.empty()) parts.push_back(patterns_.literal(run));
      run.clear();
      parts.push_back(piece.pattern);
    }
    if (!run.empty()) parts.push_back(patterns_.literal(run));
    return patterns_.sequence(parts);
  }

  Patterns& patterns_;
};

}  // namespace guideway::regex
