#include "regular/product.h"

#include <algorithm>
#include <map>
#include <utility>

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

// Equal states are merged first, by Moore's refinement, since each state of the result that takes
// many characters costs a walk of the vocabulary.
const Expr* Product::strings_to(const std::vector<bool>& chosen) const {
  using Moves = std::map<std::uint32_t, const Expr*>;
  const std::vector<bool> useful = reaching(chosen);
  std::vector<std::uint32_t> classes(chosen.begin(), chosen.end());
  for (std::size_t count = 0;;) {
    std::vector<Moves> moves(size());
    for (const Step& step : steps_) {
      spend(4);
      if (!useful[step.to]) continue;
      const auto [move, is_new] = moves[step.from].emplace(classes[step.to], step.text);
      if (!is_new) move->second = store_.either(move->second, step.text);
    }
    std::map<std::pair<std::uint32_t, Moves>, std::uint32_t> numbers;
    std::vector<std::uint32_t> firsts;  // A state of each class.
    std::vector<std::uint32_t> finer(size());
    for (std::uint32_t state = 0; state < size(); ++state) {
      const auto [entry, is_new] = numbers.emplace(std::pair(classes[state], moves[state]),
                                                   static_cast<std::uint32_t>(firsts.size()));
      if (is_new) firsts.push_back(state);
      finer[state] = entry->second;
    }
    // If no class was split, each has kept its number.
    if (std::exchange(count, firsts.size()) == firsts.size()) {
      std::vector<Step> steps;
      std::vector<bool> accepting;
      for (const std::uint32_t state : firsts) {
        accepting.push_back(chosen[state]);
        for (const auto& [to, chars] : moves[state]) steps.push_back({classes[state], to, chars});
      }
      return texts_of_paths(store_, steps, accepting);
    }
    classes = std::move(finer);
  }
}

}  // namespace guideway::regular
