#include "frontend/rule_limits.h"

#include <span>

#include "support/flat_set.h"
#include "support/work.h"

namespace guideway::frontend {

using regular::Expr;

const Expr* ending_at_first(regular::Store& store, const Expr* language, const Expr* ends) {
  const Expr* more = store.repeat(store.any_char(), 1, regular::kUnbounded);
  return store.both(language, store.complement(store.sequence(ends, more)));
}

bool may_end_anywhere(regular::Store& store, const Expr* language) {
  constexpr std::size_t kMostStates = 1 << 14;
  FlatSet<const Expr*> states;
  states.insert(store.truncate_counts(language, 2));
  for (std::uint32_t i = 0; i < states.size(); ++i) {
    if (i == kMostStates) return false;
    for (const regular::Transition& transition : store.transitions(states[i])) {
      spend();
      if (!regular::accepts_empty(transition.target)) return false;
      if (store.completion_bound(transition.target) != 0) states.insert(transition.target);
    }
  }
  return true;
}

bool fits_one_token(regular::Store& store, const Expr* language) {
  const std::span<const regular::Transition> firsts = store.transitions(language);
  return regular::accepts_empty(language) || firsts.empty() ||
         firsts.front().chars->ranges.front().first < 0x80;
}

const Expr* within_chars(regular::Store& store, const Expr* language, std::uint32_t max_chars,
                         bool is_lazy, const Expr* body) {
  if (max_chars > 0 && may_end_anywhere(store, language)) {
    return store.both(language, store.repeat(store.any_char(), 0, max_chars));
  }
  const Expr* ends = store.both(body != nullptr ? store.either(language, body) : language,
                                store.repeat(store.any_char(), max_chars, regular::kUnbounded));
  language = store.either(language, ends);
  return ending_at_first(store, language, is_lazy ? language : ends);
}

}  // namespace guideway::frontend
