#include "regular/explorer.h"

#include <algorithm>
#include <queue>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "support/metered.h"
#include "support/work.h"

namespace guideway::regular {
namespace {

Emptiness known_emptiness(const Expr* expr) {
  return expr->facts.nullable || expr->facts.inhabited ? Emptiness::inhabited : expr->emptiness;
}

// Of a language that is not empty: it has one for each length that it attains.
std::uint64_t fewest_strings(const Expr* expr) {
  const Interval lengths = expr->facts.attained;
  return lengths.empty() ? 1 : std::uint64_t{lengths.max} - lengths.min + 1;
}

// total + a * b, or `cap` if that is less. The total must not be past the cap.
std::uint64_t add_product(std::uint64_t total, std::uint64_t a, std::uint64_t b,
                          std::uint64_t cap) {
  return a > (cap - total) / b ? cap : total + a * b;
}

}  // namespace

bool Explorer::is_empty(const Expr* expr) {
  if (const Emptiness known = recall_emptiness(expr); known != Emptiness::unknown) {
    return known == Emptiness::empty;
  }
  if (const std::optional<bool> empty = is_empty_by_quotes(expr)) {
    expr->emptiness = *empty ? Emptiness::empty : Emptiness::inhabited;
  } else {
    search_for_string(expr);
  }
  return expr->emptiness == Emptiness::empty;
}

// A quote has too many derivatives to search. So where it can be, the question is divided until it
// is about one quote, which QuoteSearch answers.
std::optional<bool> Explorer::is_empty_by_quotes(const Expr* expr) {
  if (!expr->facts.has_quote) return std::nullopt;
  if (is_quote(expr)) return quotes_.is_empty(quotes_.take_apart(expr));
  const Nested nested;
  if (expr->kind == Kind::sequence && !expr->facts.looks_around()) {
    for (; expr->kind == Kind::sequence; expr = expr->tail) {
      spend();
      if (is_empty(expr->head)) return true;
    }
    return is_empty(expr);
  }
  const Exprs all = operands_of(Kind::both, expr);
  std::vector<const Expr*> operands(all.begin(), all.end());
  const auto split = std::ranges::find_if(operands, [](const Expr* operand) {
    return operand->kind == Kind::either && operand->facts.has_quote;
  });
  if (split == operands.end()) return std::nullopt;
  return std::ranges::all_of(*(*split)->operands, [&](const Expr* option) {
    *split = option;
    return is_empty(build_.both(operands));
  });
}

Explorer::Lengths* Explorer::lengths_without_limit(const Expr* expr) {
  if (expr->kind != Kind::both || !limits_only_length(expr->operands->back())) return nullptr;
  const Exprs content = expr->operands->first(expr->operands->size() - 1);
  return lengths_.get({content}, [&] { return arena_.make<Lengths>(); });
}

// Under a limit on length, each state of a language comes once for each count. What was found for
// one count settles most others.
Emptiness Explorer::recall_emptiness(const Expr* expr) {
  if (known_emptiness(expr) != Emptiness::unknown) return known_emptiness(expr);
  if (Lengths* known = lengths_without_limit(expr)) {
    const Interval limit = expr->operands->back()->facts.lengths;
    if (known->has_one_within(limit)) return expr->emptiness = Emptiness::inhabited;
    if (limit.max >= known->least && mentions_.need_more_than(*expr->operands, limit.max)) {
      known->least = limit.max + 1;
    }
    if (limit.max < known->least) expr->emptiness = Emptiness::empty;
  }
  return expr->emptiness;
}

std::optional<std::uint32_t> Explorer::length_of_a_string(const Expr* expr) {
  if (expr->facts.nullable) return 0;
  if (expr->facts.min_attained) return expr->facts.lengths.min;
  const Lengths* known = lengths_without_limit(expr);
  const bool fits =
      known != nullptr && known->has_one_within(expr->operands->back()->facts.lengths);
  return fits ? std::optional(known->found) : std::nullopt;
}

void Explorer::note_string(const Expr* expr, std::optional<std::uint32_t> length) {
  expr->emptiness = Emptiness::inhabited;
  if (Lengths* known = length ? lengths_without_limit(expr) : nullptr) {
    known->found = std::min(known->found, *length);
  }
}

void Explorer::note_no_string(const Expr* expr) {
  expr->emptiness = Emptiness::empty;
  Lengths* known = lengths_without_limit(expr);
  if (known == nullptr) return;
  const Interval limit = expr->operands->back()->facts.lengths;
  if (limit.min == 0 && limit.max != kUnbounded) {
    known->least = std::max(known->least, limit.max + 1);
  }
}

// Settles whether the expression is empty, by a search that takes the derivative nearest to a match
// first, and the newest among equals. If it finds a string, every expression on the path to it is
// inhabited. If it finds none, every expression that it saw is empty.
//
// While the mutex is released, another thread's search may overwrite `last_search`. This search may
// then visit that expression again, which costs time but changes no answer.
void Explorer::search_for_string(const Expr* expr) {
  constexpr std::size_t kNoParent = ~std::size_t{0};
  constexpr std::size_t kWorkOfVisit = 32;
  struct Visit {
    const Expr* expr;
    std::size_t parent;
  };
  MeteredVector<Visit> visits{{expr, kNoParent}};
  std::priority_queue<std::pair<std::uint64_t, std::size_t>> queue;
  queue.emplace(0, 0);
  const std::uint64_t search = expr->last_search = ++searches_;

  const Expr* reached = nullptr;  // The latest.
  // Whether `next` is known to have a string. If that is open, it joins the queue.
  const auto reach = [&](const Expr* next, std::size_t parent) {
    spend();
    const Emptiness emptiness = recall_emptiness(reached = next);
    if (emptiness == Emptiness::unknown && std::exchange(next->last_search, search) != search) {
      queue.emplace(~distance_to_match(next), visits.size());
      visits.push_back({next, parent});
    }
    return emptiness == Emptiness::inhabited;
  };
  const auto expand = [&](std::size_t at) {
    const Expr* state = visits[at].expr;
    if (is_quote(state)) return !is_empty(state);
    // Options are followed one by one: there are far fewer of them than of their unions.
    if (state->kind == Kind::either) {
      return std::ranges::any_of(*state->operands, [&](const Expr* e) { return reach(e, at); });
    }
    if (state->kind == Kind::sequence && !state->facts.looks_around() &&
        state->head->facts.inhabited) {
      return reach(state->tail, at);
    }
    return std::ranges::any_of(derivatives_.of(state),
                               [&](const Transition& move) { return reach(move.target, at); });
  };

  while (!queue.empty()) {
    std::size_t at = queue.top().second;
    queue.pop();
    // A visit is charged more than one lookup, since a long search is mostly cache misses.
    spend(kWorkOfVisit);
    build_.mutex().give_way_at_times();
    if (!expand(at)) continue;
    // The length is followed for as long as each step has read a character.
    std::optional<std::uint32_t> length =
        is_quote(visits[at].expr) ? std::nullopt : length_of_a_string(reached);
    for (; at != kNoParent; at = visits[at].parent) {
      length =
          length && visits[at].expr->kind == Kind::both ? std::optional(*length + 1) : std::nullopt;
      note_string(visits[at].expr, length);
    }
    return;
  }
  for (const Visit& visit : visits) note_no_string(visit.expr);
}

Transitions Explorer::transitions(const Expr* expr) {
  if (const Transitions* known = expr->transitions.load(std::memory_order_relaxed)) return *known;
  const Transitions all = derivatives_.of(expr);
  const Transitions* live = expr->derivatives;
  const auto is_dead = [&](const Transition& move) { return is_empty(move.target); };
  if (std::ranges::any_of(all, is_dead)) {
    const std::span<Transition> copy = arena_.copy(all);
    live =
        arena_.make<Transitions>(copy.begin(), std::remove_if(copy.begin(), copy.end(), is_dead));
  }
  expr->transitions.store(live, std::memory_order_release);
  return *live;
}

// Counts the prefixes of each length in turn, by the state that they lead to. Different prefixes of
// one length start different strings, so their number is a lower bound on what is still to come.
// That reaches the cap early for all but small languages.
std::uint64_t Explorer::count(const Expr* expr, std::uint64_t cap) {
  constexpr std::uint64_t kMostQuotes = 4096;
  constexpr std::size_t kMostStepsAmongQuotes = 1 << 16;
  if (is_empty(expr)) return 0;
  const bool may_stop_short = expr->facts.has_quote && cap > kUnbounded;
  if (may_stop_short) cap = kMostQuotes;
  std::size_t steps = 0;
  std::unordered_map<const Expr*, std::uint64_t> prefixes{{expr, 1}};
  std::unordered_set<const Expr*> seen;
  std::uint64_t strings = 0;
  for (std::size_t length = 0; !prefixes.empty(); ++length) {
    std::uint64_t at_least = strings;
    for (const auto& [state, ways] : prefixes) {
      seen.insert(state);
      at_least =
          state->facts.infinite() ? cap : add_product(at_least, ways, fewest_strings(state), cap);
    }
    const bool has_cycle = length >= seen.size();
    if (at_least == cap || has_cycle) return cap;
    if (may_stop_short && steps > kMostStepsAmongQuotes) return at_least;
    for (const auto& [state, ways] : std::exchange(prefixes, {})) {
      build_.mutex().give_way_at_times();
      if (state->facts.nullable) strings += ways;
      for (const Transition& move : transitions(state)) {
        spend();
        ++steps;
        std::uint64_t& longer = prefixes[move.target];
        longer = add_product(longer, ways, move.chars->size(), cap);
      }
    }
  }
  return strings;
}

std::vector<const Expr*> Explorer::few_states(const Expr* expr, bool (*stop)(const Expr*)) {
  constexpr std::size_t kFew = 128;
  std::vector<const Expr*> states{expr};
  for (std::size_t i = 0; i < states.size(); ++i) {
    if (stop != nullptr && stop(states[i])) continue;
    for (const Transition& move : transitions(states[i])) {
      spend();
      if (std::ranges::find(states, move.target) != states.end()) continue;
      if (states.size() == kFew) return {};
      states.push_back(move.target);
    }
  }
  return states;
}

// A language is open-ended exactly when each of its prefixes can be made longer.
bool Explorer::is_open_ended(const Expr* expr) {
  if (expr->facts.finite()) return false;
  const auto is_settled = [](const Expr* state) {
    return state->facts.open_ended || state->facts.finite();
  };
  const std::vector<const Expr*> states = few_states(expr, is_settled);
  return !states.empty() && std::ranges::all_of(states, [&](const Expr* state) {
    return is_settled(state) ? state->facts.open_ended : !transitions(state).empty();
  });
}

// Counts each state's strings up to a growing length, until each has shown all or more than enough.
std::uint32_t Explorer::new_string_bound(const Expr* expr) {
  constexpr std::uint64_t kEnough = std::uint64_t{1} << 32;
  constexpr std::uint32_t kLongest = 192;
  const std::vector<const Expr*> states = few_states(expr);
  std::vector<std::tuple<std::size_t, std::size_t, std::uint64_t>> moves;
  std::vector<std::uint64_t> empty_strings;
  for (const Expr* state : states) {
    for (const Transition& move : transitions(state)) {
      moves.emplace_back(empty_strings.size(),
                         std::ranges::find(states, move.target) - states.begin(),
                         move.chars->size());
    }
    empty_strings.push_back(state->facts.nullable ? 1 : 0);
  }
  std::vector<std::uint64_t> counts = empty_strings;
  for (std::uint32_t length = 0; !states.empty() && length <= kLongest; ++length) {
    spend(moves.size() / 8);
    std::vector<std::uint64_t> longer = empty_strings;
    for (const auto& [from, to, chars] : moves) {
      longer[from] = add_product(longer[from], counts[to], chars, kEnough);
    }
    if (longer == counts) return length;
    counts = std::move(longer);
  }
  return kUnbounded;
}

}  // namespace guideway::regular
