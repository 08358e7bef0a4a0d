#include "index/outcomes.h"

#include <cstdint>

#include "support/flat_set.h"
#include "support/work.h"

namespace guideway::index {
namespace {

// The first is null if the terminal refuses the byte.
DividedState after_byte(terminal::Store& terminals, DividedState before, std::uint8_t byte) {
  const terminal::DfaState* state = terminals.next(before.first, byte);
  if (state == nullptr || before.second == nullptr) return {state, nullptr};
  return {state, terminals.next(before.second, byte)};
}

// The states that one sweep meets, numbered, with a row of a table for each. Zero is dead.
class DenseDfa {
 public:
  using Number = std::uint16_t;
  static constexpr Number kStart = 1;

  DenseDfa(terminal::Store& terminals, DividedState start) : terminals_(terminals), targets_(256) {
    states_.insert({});
    number_of(start);
  }

  std::size_t size() const { return states_.size(); }
  const terminal::DfaState* state(std::size_t number) const { return states_[number].first; }

  // Gives each node the number of its state. False if there are too many.
  bool sweep(const Trie& trie, std::span<const NodeId> parents, std::vector<Number>& numbers) {
    constexpr std::size_t kMostStates = 4096;
    numbers[Trie::kRoot] = kStart;
    for (NodeId id = Trie::kRoot + 1; id < numbers.size(); ++id) {
      const std::size_t move = std::size_t{numbers[parents[id]]} << 8 | trie.label(id);
      if (targets_[move] == kUnknown) [[unlikely]] {
        if (size() == kMostStates) return false;
        spend();
        const Number target = number_of(after_byte(terminals_, states_[move >> 8], move & 0xFF));
        targets_[move] = target;
      }
      numbers[id] = targets_[move];
    }
    numbers[Trie::kRoot] = 0;  // For the tokens that have no text.
    return true;
  }

 private:
  static constexpr Number kUnknown = 0xFFFF;

  Number number_of(DividedState state) {
    const auto [number, is_new] = states_.number(state);
    if (is_new) targets_.resize(size() << 8, kUnknown);
    return static_cast<Number>(number);
  }

  terminal::Store& terminals_;
  FlatSet<DividedState> states_;
  std::vector<Number> targets_;
};

}  // namespace

std::vector<Outcome> walk_outcomes(TrieCursors& cursors, terminal::Store& terminals, TokenSets& token_sets, TrieCursor cursor, DividedState start) {
  FlatSet<DividedState> states;
  std::vector<std::vector<TokenId>> groups;  // For each of those.
  for (std::vector<std::pair<TrieCursor, DividedState>> pending = {{cursor, start}}; !pending.empty();) {
    const auto [parent, before] = pending.back();
    pending.pop_back();
    const std::span<const std::uint8_t> bytes = cursors.child_bytes(parent);
    spend(1 + bytes.size() / 4);
    for (std::size_t i = 0; i < bytes.size(); ++i) {
      const DividedState after = after_byte(terminals, before, bytes[i]);
      if (after.first == nullptr) continue;
      const TrieCursor child = cursors.child_at(parent, i);
      if (const std::span<const TokenId> tokens = cursors.tokens_at(child); !tokens.empty()) {
        const auto [number, is_new] = states.number(after);
        if (is_new) groups.emplace_back();
        for (const TokenId token : tokens) groups[number].push_back(token);
      }
      if (after.first->continues() && !cursors.child_bytes(child).empty()) {
        pending.emplace_back(child, after);
      }
    }
  }
  std::vector<Outcome> outcomes;
  for (std::uint32_t i = 0; i < groups.size(); ++i) {
    spend(4 + groups[i].size() / 8);
    outcomes.push_back({states[i].first, token_sets.make(std::move(groups[i]))});
  }
  return outcomes;
}

std::optional<std::vector<Outcome>> sweep_outcomes(const VocabularyTables& tables, terminal::Store& terminals, TokenSets& token_sets, DividedState start) {
  const VocabularyTables::Links& links = tables.links();
  spend(links.parents.size() / 16);
  DenseDfa dfa(terminals, start);
  std::vector<DenseDfa::Number> numbers(links.parents.size());
  if (!dfa.sweep(tables.trie(), links.parents, numbers)) return std::nullopt;

  // A group starts as a list, and is a bitmap once that is too long.
  std::vector<std::vector<TokenId>> lists(dfa.size());
  std::vector<Bitmap> bitmaps(dfa.size());
  std::vector<std::uint32_t*> words(dfa.size());
  const auto start_bitmap = [&](std::size_t number) {
    bitmaps[number] = Bitmap(tables.mask_words());
    words[number] = bitmaps[number].mask(tables.mask_words()).data();
    for (const TokenId token : lists[number]) bitmaps[number].set(token);
  };
  start_bitmap(0);
  for (std::uint32_t token = 0; token < links.nodes.size(); ++token) {
    const std::size_t number = numbers[links.nodes[token]];
    if (words[number] != nullptr) [[likely]] {
      words[number][token / 32] |= 1U << (token % 32);
      continue;
    }
    lists[number].push_back(static_cast<TokenId>(token));
    if (lists[number].size() > token_sets.longest_list()) start_bitmap(number);
  }
  std::vector<Outcome> outcomes;
  for (std::size_t number = DenseDfa::kStart; number < dfa.size(); ++number) {
    if (lists[number].empty()) continue;
    outcomes.push_back({dfa.state(number), words[number] != nullptr ? TokenSet{token_sets.keep(bitmaps[number]), {}} : token_sets.make(std::move(lists[number]))});
  }
  return outcomes;
}

}  // namespace guideway::index
