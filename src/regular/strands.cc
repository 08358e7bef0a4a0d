#include "regular/strands.h"

#include <algorithm>
#include <vector>

#include "support/work.h"

namespace guideway::regular {
namespace {

// The subsets of this many counts are few enough to be states.
constexpr std::uint32_t kFewCounts = 8;
constexpr std::uint32_t kLongestRest = 64;
// How many characters ahead to look for a second count.
constexpr int kLookahead = 2;

// Strands do not merge again, so a large count after this one, or inside it, would multiply them.
bool is_counter(const Expr* option) {
  const Expr* part = first_part(option);
  return count_of(part).min > kFewCounts && body_of(part)->facts.reach <= kFewCounts &&
         (option == part || option->tail->facts.reach <= kLongestRest);
}

// Whether one counter soon runs with two counts that do not merge.
bool counts_diverge(const Expr* expr, Explorer& explorer, int lookahead) {
  if (!has_counter_option(expr)) return false;
  const Exprs options = *expr->operands;
  spend(options.size());
  const auto are_rivals = [](const Expr* a, const Expr* b) {
    return a->shape == b->shape && is_counter(b);
  };
  if (std::adjacent_find(options.begin(), options.end(), are_rivals) != options.end()) return true;
  return lookahead > 0 &&
         std::ranges::any_of(explorer.transitions(expr), [&](const Transition& move) {
           return counts_diverge(move.target, explorer, lookahead - 1);
         });
}

}  // namespace

bool has_counter_option(const Expr* expr) {
  return expr->kind == Kind::either && expr->facts.reach > kFewCounts &&
         !expr->facts.looks_around() && std::ranges::any_of(*expr->operands, is_counter);
}

Exprs find_strands(const Expr* expr, Builder& build, Explorer& explorer, Arena& arena) {
  if (!counts_diverge(expr, explorer, kLookahead)) return {};
  std::vector<const Expr*> strands;
  std::vector<const Expr*> others;
  for (const Expr* option : *expr->operands)
    (is_counter(option) ? strands : others).push_back(option);
  strands.push_back(build.either(others));
  std::erase_if(strands, [&](const Expr* strand) { return explorer.is_empty(strand); });
  return arena.copy(strands);
}

}  // namespace guideway::regular
