#pragma once

// Several languages, read side by side. A frontend uses this to sort the strings of one language by
// what they leave of the others, which no operator on expressions can say.

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "regular/store.h"
#include "support/flat_set.h"
#include "support/metered.h"

namespace guideway::regular {

// An edge of a graph whose states are numbered from zero.
struct Step {
  std::uint32_t from;
  std::uint32_t to;
  const Expr* text;
};

// The texts of all paths from state zero to an accepting state. The result may grow steeply with
// the number of states, unless the graph is sparse.
const Expr* texts_of_paths(Store& store, std::span<const Step> steps,
                           const std::vector<bool>& accepting);

// The automaton whose states are the derivatives of some languages by the prefixes of the first.
class Product {
 public:
  // A language that has died is nothing().
  using State = std::array<const Expr*, 4>;

  // It gives up at `most_states`.
  Product(Store& store, const State& start, std::size_t most_states);

  bool gave_up() const { return gave_up_; }
  std::uint32_t size() const { return static_cast<std::uint32_t>(states_.size()); }
  const State& operator[](std::uint32_t number) const { return states_[number]; }

  // The strings that lead to the chosen states.
  const Expr* strings_to(const std::vector<bool>& chosen) const;

 private:
  using Moves = std::map<std::uint32_t, const Expr*>;

  std::vector<bool> reaching(std::vector<bool> chosen) const;
  Moves moves_of(std::uint32_t state, std::span<const std::uint32_t> classes,
                 const std::vector<bool>& useful) const;
  std::vector<std::uint32_t> classes_of_equal_states(const std::vector<bool>& chosen,
                                                     const std::vector<bool>& useful) const;

  Store& store_;
  FlatSet<State> states_;
  MeteredVector<Step> steps_;  // In the order of their sources. Each reads one character.
  bool gave_up_ = false;
};

}  // namespace guideway::regular
