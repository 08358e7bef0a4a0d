#include "regular/product.h"

#include <algorithm>
#include <map>
#include <utility>

#include "support/sorted.h"
#include "support/work.h"

namespace guideway::regular {

// Arden's rule takes the states out one by one, the last first.
const Expr* texts_of_paths(Store& store, std::span<const Step> steps,
                           const std::vector<bool>& accepting) {
  const auto end = static_cast<std::uint32_t>(accepting.size());
  std::vector<std::map<std::uint32_t, const Expr*>> edges(end);
  const auto add = [&](std::uint32_t from, std::uint32_t to, const Expr* text) {
    spend(4);
    const auto [edge, is_new] = edges[from].emplace(to, text);
    if (is_new) return;
    edge->second = edge->second == store.empty_string() ? store.repeat(text, 0, 1)
                                                        : store.either(edge->second, text);
  };
  for (std::uint32_t state = 0; state < end; ++state) {
    if (accepting[state]) add(state, end, store.empty_string());
  }
  for (const Step& step : steps) add(step.from, step.to, step.text);

  for (std::uint32_t state = end; state-- > 0;) {
    spend(state / 4);
    if (const auto loop = edges[state].extract(state)) {
      const Expr* rounds = store.repeat(loop.mapped(), 0, kUnbounded);
      for (auto& edge : edges[state]) edge.second = store.sequence(rounds, edge.second);
    }
    for (std::uint32_t from = 0; from < state; ++from) {
      const auto entry = edges[from].extract(state);
      if (!entry) continue;
      for (const auto& [to, text] : edges[state]) {
        add(from, to, store.sequence(entry.mapped(), text));
      }
    }
  }
  return edges[0].empty() ? store.nothing() : edges[0].begin()->second;
}

Product::Product(Store& store, const State& start, std::size_t most_states) : store_(store) {
  states_.insert(start);
  for (std::uint32_t from = 0; from < size() && !gave_up_; ++from) {
    const State state = states_[from];
    store.for_each_joint_move(state, [&](const Expr* chars, std::span<const Expr* const> targets) {
      spend(4);
      State next{};
      std::ranges::copy(targets, next.begin());
      steps_.push_back({from, states_.number(next).first, chars});
    });
    gave_up_ = size() > most_states;
  }
}

std::vector<bool> Product::reaching(std::vector<bool> chosen) const {
  for (bool changed = true; std::exchange(changed, false);) {
    spend(steps_.size() / 4);
    for (auto step = steps_.rbegin(); step != steps_.rend(); ++step) {
      if (chosen[step->to] && !chosen[step->from]) chosen[step->from] = changed = true;
    }
  }
  return chosen;
}

// The characters that lead from a state into each class.
Product::Moves Product::moves_of(std::uint32_t state, std::span<const std::uint32_t> classes,
                                 const std::vector<bool>& useful) const {
  Moves moves;
  for (auto step = std::ranges::lower_bound(steps_, state, {}, &Step::from);
       step != steps_.end() && step->from == state; ++step) {
    spend(4);
    if (!useful[step->to]) continue;
    const auto [move, is_new] = moves.emplace(classes[step->to], step->text);
    if (!is_new) move->second = store_.either(move->second, step->text);
  }
  return moves;
}

// Moore's refinement. A count takes a round for each of its values, so each round looks only at
// the states that lead into a class which the last one made.
std::vector<std::uint32_t> Product::classes_of_equal_states(const std::vector<bool>& chosen,
                                                            const std::vector<bool>& useful) const {
  std::vector<std::vector<std::uint32_t>> sources(size());
  for (const Step& step : steps_) {
    if (useful[step.to]) sources[step.to].push_back(step.from);
  }
  std::vector<std::uint32_t> classes(chosen.begin(), chosen.end());
  std::vector<std::size_t> sizes(2);
  std::vector<std::uint32_t> doubtful;
  for (std::uint32_t state = 0; state < size(); ++state) {
    ++sizes[classes[state]];
    doubtful.push_back(state);
  }
  while (!doubtful.empty()) {
    std::map<std::pair<std::uint32_t, Moves>, std::size_t> numbers;
    std::vector<std::vector<std::uint32_t>> groups;
    for (const std::uint32_t state : std::exchange(doubtful, {})) {
      const auto [entry, is_new] = numbers.emplace(
          std::pair(classes[state], moves_of(state, classes, useful)), groups.size());
      if (is_new) groups.emplace_back();
      groups[entry->second].push_back(state);
    }
    // Where a whole class was in doubt, its largest group keeps the number.
    std::ranges::stable_sort(groups, {}, [](const auto& group) { return group.size(); });
    for (const std::vector<std::uint32_t>& group : groups) {
      if (sizes[classes[group.front()]] == group.size()) continue;
      sizes[classes[group.front()]] -= group.size();
      for (const std::uint32_t state : group) {
        classes[state] = static_cast<std::uint32_t>(sizes.size());
        doubtful.insert(doubtful.end(), sources[state].begin(), sources[state].end());
      }
      sizes.push_back(group.size());
    }
    sort_distinct(doubtful);
  }
  return classes;
}

// Equal states are merged first, since each state of the result that takes many characters costs a
// walk of the vocabulary.
const Expr* Product::strings_to(const std::vector<bool>& chosen) const {
  const std::vector<bool> useful = reaching(chosen);
  std::vector<std::uint32_t> classes = classes_of_equal_states(chosen, useful);
  FlatSet<std::uint32_t> numbers;
  std::vector<std::uint32_t> firsts;  // A state of each class.
  for (std::uint32_t state = 0; state < size(); ++state) {
    const auto [number, is_new] = numbers.number(classes[state]);
    if (is_new) firsts.push_back(state);
    classes[state] = number;
  }
  std::vector<Step> steps;
  std::vector<bool> accepting;
  for (const std::uint32_t state : firsts) {
    accepting.push_back(chosen[state]);
    for (const auto& [to, chars] : moves_of(state, classes, useful))
      steps.push_back({classes[state], to, chars});
  }
  return texts_of_paths(store_, steps, accepting);
}

}  // namespace guideway::regular
