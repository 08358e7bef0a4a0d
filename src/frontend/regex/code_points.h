#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "regular/store.h"

namespace guideway::regex {

// What the parser builds a pattern with when it is about code points, as nearly all are. CodeUnits
// has the same members.
class CodePoints {
 public:
  using Piece = const regular::Expr*;
  static constexpr bool kJoinsSurrogates = true;

  explicit CodePoints(regular::Store& store) : store_(store) {}

  // A piece for an expression that matches whole characters, or holds only between them.
  static Piece piece(const regular::Expr* expr) { return expr; }
  Piece chars(std::span<const regular::CharRange> ranges, bool negated) {
    return store_.chars(ranges, negated);
  }
  Piece sequence(std::span<const Piece> parts) { return store_.sequence(parts); }
  Piece either(std::span<const Piece> options) { return store_.either(options); }
  // Nothing if the repeat cannot be built.
  std::optional<Piece> repeat(Piece body, std::uint32_t min, std::uint32_t max) {
    return store_.repeat(body, min, max);
  }

  Piece look_ahead(Piece body, bool negated) {
    const Piece rest = store_.sequence(body, store_.anything());
    return store_.followed_by(negated ? store_.complement(rest) : rest);
  }
  Piece look_behind(Piece body, bool negated) {
    const Piece before = store_.sequence(store_.anything(), body);
    return store_.preceded_by(negated ? store_.complement(before) : before);
  }

  // The strings that a pattern matches from end to end, and those in which it matches somewhere.
  const regular::Expr* whole(Piece pattern) { return store_.whole(pattern); }
  const regular::Expr* containing(Piece pattern) { return store_.containing(pattern); }

 private:
  regular::Store& store_;
};

}  // namespace guideway::regex
