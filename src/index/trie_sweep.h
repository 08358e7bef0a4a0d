#pragma once

#include <cstdint>
#include <vector>

#include "index/outcomes.h"
#include "index/vocabulary_tables.h"
#include "support/flat_set.h"

namespace guideway::index {

// Reads every token from the root with one terminal. It passes over the trie's nodes in their order
// in memory, with a table lookup for each and hardly a branch. That is ten times as quick for each
// node as a walk is, so it takes over where a walk would visit much of the trie.
class TrieSweep {
 public:
  TrieSweep(const VocabularyTables& tables, terminal::Store& terminals)
      : tables_(tables), terminals_(terminals) {}

  // False if it meets too many states for its table. The other calls need it to have succeeded.
  bool run(DividedState start);

  // The first three are as in a WalkResult.
  TokenSet inside(TokenSets& token_sets) const;
  std::vector<NodeId> exits() const;
  bool reaches_end() const;
  std::vector<Outcome> outcomes(TokenSets& token_sets) const;

 private:
  using Number = std::uint16_t;  // Of a state. Zero is dead.
  static constexpr Number kUnknown = 0xFFFF;

  Number number_of(DividedState state);
  std::vector<std::uint8_t> accepting() const;

  const VocabularyTables& tables_;
  terminal::Store& terminals_;
  FlatSet<DividedState> states_;
  std::vector<Number> targets_;  // A row of 256 for each state.
  std::vector<Number> numbers_;  // By node. The root's ends as zero, since it has no text.
};

}  // namespace guideway::index
