#include "regular/escaping.h"

#include <algorithm>
#include <unordered_map>
#include <vector>

#include "regular/expr.h"
#include "support/work.h"

namespace guideway::regular {
namespace {

// Since a text spells at most one string, escaping distributes over intersection too.
class Escaper {
 public:
  Escaper(Store& store, std::span<const Escape> escapes) : store_(store), escapes_(escapes) {}

  const Expr* of(const Expr* expr) {
    if (const auto found = known_.find(expr); found != known_.end()) return found->second;
    const Nested nested;
    spend(4);
    const Expr* result = make(expr);
    return known_[expr] = result;
  }

 private:
  const Expr* make(const Expr* expr) {
    std::vector<const Expr*> parts;
    switch (expr->kind) {
      case Kind::chars:
        return of_chars(expr->chars->ranges);
      case Kind::sequence:
        for (; expr->kind == Kind::sequence; expr = expr->tail) parts.push_back(of(expr->head));
        parts.push_back(of(expr));
        return store_.sequence(parts);
      case Kind::either:
        for (const Expr* operand : *expr->operands) parts.push_back(of(operand));
        return store_.either(parts);
      case Kind::both: {
        const Expr* result = store_.anything();
        for (const Expr* operand : *expr->operands) result = store_.both(result, of(operand));
        return result;
      }
      case Kind::complement:
        return store_.both(store_.repeat(of(store_.any_char()), 0, kUnbounded),
                           store_.complement(of(expr->head)));
      case Kind::repeat:
        return store_.repeat(of(expr->head), expr->count.min, expr->count.max);
      case Kind::followed_by:
        return store_.followed_by(of(expr->head));
      case Kind::preceded_by:
        return store_.preceded_by(of(expr->head));
      default:
        return expr;
    }
  }

  const Expr* of_chars(std::span<const CharRange> ranges) {
    std::vector<const Expr*> options;
    std::vector<CharRange> plain(ranges.begin(), ranges.end());
    for (const auto& [character, spelling] : escapes_) {
      const auto has_it = [c = character](CharRange range) {
        return range.first <= c && c <= range.last;
      };
      if (std::ranges::none_of(ranges, has_it)) continue;
      options.push_back(store_.literal(spelling));
      const auto range = std::ranges::find_if(plain, has_it);
      if (range == plain.end()) continue;
      const CharRange whole = *range;
      plain.erase(range);
      if (whole.first < character) plain.push_back({whole.first, character - 1});
      if (character < whole.last) plain.push_back({character + 1, whole.last});
    }
    options.push_back(store_.chars(plain));
    return store_.either(options);
  }

  Store& store_;
  std::span<const Escape> escapes_;
  std::unordered_map<const Expr*, const Expr*> known_;
};

}  // namespace

const Expr* escaped(Store& store, const Expr* language, std::span<const Escape> escapes) {
  return has_quote(language) ? nullptr : Escaper(store, escapes).of(language);
}

}  // namespace guideway::regular
