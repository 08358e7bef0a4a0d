#include "index/trie_sweep.h"

#include <algorithm>

#include "support/work.h"

namespace guideway::index {

TrieSweep::Number TrieSweep::number_of(DividedState state) {
  const auto [number, is_new] = states_.number(state);
  if (is_new) targets_.resize(states_.size() << 8, number == 0 ? 0 : kUnknown);
  return static_cast<Number>(number);
}

bool TrieSweep::run(DividedState start) {
  constexpr std::size_t kMostStates = 4096;
  const std::span<const NodeId> parents = tables_.links().parents;
  spend(parents.size() / 16);
  numbers_.resize(parents.size());
  number_of({});
  numbers_[Trie::kRoot] = number_of(start);
  // Copies, which the compiler can keep in registers.
  Number* const numbers = numbers_.data();
  const Number* targets = targets_.data();
  const std::uint8_t* const labels = tables_.trie().labels().data();
  for (std::size_t id = Trie::kRoot + 1; id < parents.size(); ++id) {
    const std::size_t move = std::size_t{numbers[parents[id]]} << 8 | labels[id];
    Number target = targets[move];
    if (target == kUnknown) [[unlikely]] {
      if (states_.size() == kMostStates) return false;
      spend();
      target = number_of(after_byte(terminals_, states_[move >> 8], move & 0xFF));
      targets_[move] = target;
      targets = targets_.data();
    }
    numbers[id] = target;
  }
  numbers[Trie::kRoot] = 0;
  return true;
}

TokenSet TrieSweep::inside(TokenSets& token_sets) const {
  const std::span<const NodeId> nodes = tables_.links().nodes;
  Bitmap tokens(tables_.mask_words());
  const std::span<std::uint32_t> words = tokens.mask(tables_.mask_words());
  for (std::size_t word = 0; word < words.size(); ++word) {
    std::uint32_t bits = 0;
    for (std::uint32_t i = 0; i < 32; ++i) {
      bits |= std::uint32_t{numbers_[nodes[32 * word + i]] != 0} << i;
    }
    words[word] = bits;
  }
  return token_sets.make(tokens);
}

std::vector<std::uint8_t> TrieSweep::accepting() const {
  std::vector<std::uint8_t> flags(states_.size());
  for (std::uint32_t i = 1; i < flags.size(); ++i) flags[i] = states_[i].first->accepting() ? 1 : 0;
  return flags;
}

// It leaves out the subtrees that are wholly inside.
std::vector<NodeId> TrieSweep::exits() const {
  const std::span<const NodeId> parents = tables_.links().parents;
  const std::vector<std::uint8_t> accepts = accepting();
  std::vector<std::uint8_t> has_refused(parents.size());
  std::vector<NodeId> exits;
  for (auto id = static_cast<NodeId>(parents.size() - 1); id != Trie::kRoot; --id) {
    const std::uint8_t is_open = has_refused[id] | (numbers_[id] == 0 ? 1 : 0);
    has_refused[parents[id]] |= is_open;
    if ((is_open & accepts[numbers_[parents[id]]]) != 0) exits.push_back(id);
  }
  std::ranges::reverse(exits);
  return exits;
}

bool TrieSweep::reaches_end() const { return std::ranges::count(accepting(), 1) != 0; }

std::vector<Outcome> TrieSweep::outcomes(TokenSets& token_sets) const {
  const VocabularyTables::Links& links = tables_.links();
  // A group starts as a list, and is a bitmap once that is too long.
  std::vector<std::vector<TokenId>> lists(states_.size());
  std::vector<Bitmap> bitmaps(states_.size());
  std::vector<std::uint32_t*> words(states_.size());
  const auto start_bitmap = [&](std::size_t number) {
    bitmaps[number] = Bitmap(tables_.mask_words());
    words[number] = bitmaps[number].mask(tables_.mask_words()).data();
    for (const TokenId token : lists[number]) bitmaps[number].set(token);
  };
  start_bitmap(0);
  for (std::uint32_t token = 0; token < links.nodes.size(); ++token) {
    const std::size_t number = numbers_[links.nodes[token]];
    if (words[number] != nullptr) [[likely]] {
      words[number][token / 32] |= 1U << (token % 32);
      continue;
    }
    lists[number].push_back(static_cast<TokenId>(token));
    if (lists[number].size() > token_sets.longest_list()) start_bitmap(number);
  }
  std::vector<Outcome> outcomes;
  for (std::size_t number = 1; number < states_.size(); ++number) {
    if (lists[number].empty()) continue;
    outcomes.push_back({states_[number].first, words[number] != nullptr
                                                   ? TokenSet{token_sets.keep(bitmaps[number]), {}}
                                                   : token_sets.make(std::move(lists[number]))});
  }
  return outcomes;
}

}  // namespace guideway::index
