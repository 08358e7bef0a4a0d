#pragma once

// Builds a pattern that is about UTF-16 code units, as JavaScript's are without the u flag, into an
// expression over code points.
//
// A character past U+FFFF is two units, a *lead* and a *trail*, and a piece of the pattern may
// start or end between them. Such a half stays beside the piece's expression until a sequence
// brings the other, and the two then become a set of characters. A condition on the place between
// the halves is tested just before their character.

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "frontend/regex/code_points.h"
#include "frontend/regex/unicode.h"
#include "support/metered.h"

namespace guideway::regex {

// Whether the pattern has a \uXXXX that is half of no pair. That means something only in units.
bool names_lone_surrogate(std::string_view pattern);

// The members are those of CodePoints.
class CodeUnits {
 public:
  // Matches that start with one of `trails`, go on with `middle`, and end with one of `leads`.
  // Halves are numbered from 0 to 1023, and an empty list means that there is no half at that end.
  struct Split {
    const regular::Expr* guard;  // A condition on the place before the trail.
    Ranges trails;
    const regular::Expr* middle;
    Ranges leads;
  };
  struct Piece {
    const regular::Expr* whole;   // The matches that split no character.
    const regular::Expr* inside;  // The condition on which it matches no units, between two halves.
    MeteredVector<Split> splits = {};
  };
  static constexpr bool kJoinsSurrogates = false;

  explicit CodeUnits(regular::Store& store) : store_(store), points_(store) {}

  Piece piece(const regular::Expr* expr) const { return {expr, store_.nothing()}; }
  Piece chars(std::span<const regular::CharRange> ranges, bool negated);
  Piece sequence(std::span<const Piece> parts);
  Piece either(std::span<const Piece> options);
  std::optional<Piece> repeat(const Piece& body, std::uint32_t min, std::uint32_t max);
  Piece look_ahead(const Piece& body, bool negated);
  Piece look_behind(const Piece& body, bool negated);
  const regular::Expr* whole(const Piece& pattern) { return store_.whole(pattern.whole); }
  const regular::Expr* containing(const Piece& pattern);

 private:
  Piece empty() const { return {store_.empty_string(), store_.empty_string()}; }
  Piece any_lead() const;
  Piece any_trail() const;
  Piece then(const Piece& first, const Piece& second);
  Piece optional(const Piece& body);
  std::optional<Piece> star(const Piece& body);
  void add(Piece& piece, Split split);

  regular::Store& store_;
  CodePoints points_;
};

}  // namespace guideway::regex
