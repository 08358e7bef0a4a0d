#pragma once

#include <array>
#include <span>
#include <vector>

#include "regular/char_sets.h"
#include "regular/expr.h"
#include "support/arena.h"
#include "support/fair_mutex.h"
#include "support/intern_table.h"

namespace guideway::regular {

// Makes interned expressions, simplified so that each has finitely many derivatives, and few. Every
// rule holds in any context, with lookaround too. The caller holds the mutex, and any call
// may release it for a moment.
class Builder {
 public:
  Builder(Arena& arena, FairMutex& mutex);

  const Expr* nothing() const { return nothing_; }
  const Expr* empty_string() const { return empty_string_; }
  const Expr* any_char() const { return any_char_; }
  const Expr* anything() const { return anything_; }
  FairMutex& mutex() { return mutex_; }
  CharSets& char_sets() { return char_sets_; }

  const Expr* chars(const CharSet* set);
  const Expr* one_char(char32_t c);
  const Expr* quote(const QuoteSource& source, Occurrences at);
  const Expr* sequence(const Expr* first, const Expr* second);
  const Expr* either(Exprs options);
  const Expr* either(const Expr* a, const Expr* b) { return either(std::array{a, b}); }
  const Expr* both(Exprs operands);
  const Expr* both(const Expr* a, const Expr* b) { return both(std::array{a, b}); }
  const Expr* complement(const Expr* expr);
  const Expr* repeat(const Expr* body, Interval count);
  const Expr* of_length(Interval lengths) { return repeat(any_char_, lengths); }
  // Kind::followed_by or Kind::preceded_by.
  const Expr* lookaround(Kind kind, const Expr* text);

  // What comes after first_part().
  const Expr* later_parts(const Expr* expr) const {
    return expr->kind == Kind::sequence ? expr->tail : empty_string_;
  }

  // The same operator, on change(operand) for each operand. Not for sequences.
  template <typename Change>
  const Expr* map_operands(const Expr* expr, Change&& change) {
    if (expr->kind == Kind::either || expr->kind == Kind::both) {
      std::vector<const Expr*> changed(expr->operands->begin(), expr->operands->end());
      for (const Expr*& operand : changed) operand = change(operand);
      return expr->kind == Kind::either ? either(changed) : both(changed);
    }
    const Expr* changed = change(expr->head);
    if (expr->kind == Kind::complement) return complement(changed);
    if (expr->kind == Kind::repeat) return repeat(changed, expr->count);
    return lookaround(expr->kind, changed);
  }

  // The same sequence with change(part) for each part, as far as the rest satisfies affected().
  template <typename Affected, typename Change>
  const Expr* map_parts(const Expr* expr, Affected&& affected, Change&& change) {
    std::vector<const Expr*> parts;
    for (; expr != empty_string_ && affected(expr); expr = later_parts(expr)) {
      parts.push_back(change(first_part(expr)));
    }
    return sequence(parts, expr);
  }

  const Expr* sequence(Exprs parts, const Expr* rest);

 private:
  template <typename Matches, typename Fill>
  const Expr* intern(Kind kind, const Expr* head, std::uint64_t detail, Matches&& matches,
                     Fill&& fill);
  const Expr* node(Kind kind, const Expr* head, const Expr* tail = nullptr);
  const Expr* list_node(Kind kind, Exprs operands);

  const Expr* prepend(const Expr* part, const Expr* rest);
  const Expr* without_optional_start(const Expr* expr);
  void sort_and_deduplicate(std::vector<const Expr*>& operands);
  void merge_chars(std::vector<const Expr*>& options);
  void merge_counts(std::vector<const Expr*>& options);
  const Expr* united_by_counts(const Expr* a, const Expr* b);
  const Expr* limit_length(std::vector<const Expr*>& operands, Interval allowed);

  Arena& arena_;
  FairMutex& mutex_;
  CharSets char_sets_;
  SharedInternTable<const Expr> exprs_;
  std::array<const Expr*, 128> ascii_{};
  const Expr* nothing_ = nullptr;
  const Expr* empty_string_ = nullptr;
  const Expr* any_char_ = nullptr;
  const Expr* anything_ = nullptr;
};

}  // namespace guideway::regular
