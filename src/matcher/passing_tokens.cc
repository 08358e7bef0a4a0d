#include "matcher/passing_tokens.h"

#include <optional>
#include <unordered_map>
#include <vector>

#include "support/flat_set.h"
#include "support/metered.h"
#include "support/work.h"

namespace guideway::matcher {
namespace {

using grammar::FilterState;
using grammar::WordFilter;

// The filter's state if backslashes are plain text, and if they start escapes.
struct Readings {
  std::optional<FilterState> plain;
  std::optional<FilterState> json;

  bool operator==(const Readings&) const = default;
  bool passes() const { return plain || json; }
  bool is_disputed() const { return plain.has_value() != json.has_value(); }
  std::optional<FilterState> agreed() const { return plain == json ? plain : std::nullopt; }

  Readings next(const WordFilter& filter, std::uint8_t byte) const {
    Readings result;
    if (plain) result.plain = filter.next(*plain, byte, grammar::Backslash::plain);
    const bool in_escape = json && json != plain && json->in_escape();
    const bool is_not_json =
        in_escape && !terminal::advance(terminal::Encoding::json_any_escape, json->partial, byte);
    if (is_not_json || (json == plain && byte != '\\')) {
      result.json = result.plain;
    } else if (json) {
      result.json = filter.next(*json, byte, grammar::Backslash::escape);
    }
    return result;
  }
};

struct ReadingsHash {
  std::size_t operator()(const Readings& readings) const {
    return readings.plain.value_or(FilterState{}).hash() +
           3 * readings.json.value_or(FilterState{}).hash();
  }
};

// Walks the tokens that pass from one state. They meet few others, so it numbers those, and
// remembers each move.
class FilterWalk {
 public:
  FilterWalk(const WordFilter& filter, const FilterState& start) : filter_(filter) {
    number_of({start, start});
  }

  std::size_t size() const { return readings_.size(); }
  const Readings& operator[](std::uint32_t number) const { return readings_[number]; }

  // Calls visit(token, the number of its readings).
  template <typename Visit>
  void run(const index::Trie& trie, Visit visit) {
    std::vector<std::pair<index::NodeId, std::uint32_t>> pending = {{index::Trie::kRoot, 0}};
    while (!pending.empty()) {
      const auto [id, number] = pending.back();
      pending.pop_back();
      spend();
      const index::Trie::Node& node = trie.node(id);
      for (const TokenId token : trie.tokens(trie.own(node))) visit(token, number);
      index::NodeId child = node.first_child;
      for (const std::uint8_t byte : trie.labels(node)) {
        if (const std::uint32_t next = move(number, byte); next != kBanned)
          pending.emplace_back(child, next);
        ++child;
      }
    }
  }

 private:
  static constexpr std::uint32_t kBanned = ~std::uint32_t{0};

  std::uint32_t move(std::uint32_t from, std::uint8_t byte) {
    const auto [number, is_new] = moves_.number({std::uint64_t{from} << 8 | byte});
    if (is_new) {
      spend(4);
      const Readings next = readings_[from].next(filter_, byte);
      targets_.push_back(next.passes() ? number_of(next) : kBanned);
    }
    return targets_[number];
  }

  std::uint32_t number_of(const Readings& readings) {
    const auto [entry, is_new] = numbers_.try_emplace(readings, readings_.size());
    if (is_new) readings_.push_back(readings);
    return entry->second;
  }

  const WordFilter& filter_;
  MeteredVector<Readings> readings_;
  std::unordered_map<Readings, std::uint32_t, ReadingsHash> numbers_;
  FlatSet<Ids<1>> moves_;
  MeteredVector<std::uint32_t> targets_;  // Of each move.
};

}  // namespace

std::span<const TokensEnding> find_token_endings(const WordFilter& filter, const index::Trie& trie,
                                                 Arena& arena) {
  FilterWalk walk(filter, filter.most_lenient());
  std::vector<std::vector<TokenId>> groups;
  walk.run(trie, [&](TokenId token, std::uint32_t number) {
    groups.resize(walk.size());
    groups[number].push_back(token);
  });
  std::vector<TokensEnding> endings;
  for (std::uint32_t i = 0; i < groups.size(); ++i) {
    if (!groups[i].empty()) endings.push_back({walk[i].agreed(), arena.copy(groups[i])});
  }
  return arena.copy(endings);
}

PassingTokens find_passing_tokens(const WordFilter& filter, const FilterState& state,
                                  const Vocabulary& vocabulary, index::Index& index, Arena& arena) {
  std::uint32_t* bitmap = arena.array<std::uint32_t>(vocabulary.mask_words()).data();
  std::vector<TokenId> disputed;
  // A token with no text changes no state, even inside a character.
  for (TokenId token = 0; static_cast<std::size_t>(token) < vocabulary.size(); ++token) {
    if (vocabulary.token_bytes(token).empty()) allow(bitmap, token);
  }
  FilterWalk walk(filter, state);
  walk.run(index.tables()->trie(), [&](TokenId token, std::uint32_t number) {
    allow(bitmap, token);
    if (walk[number].is_disputed()) disputed.push_back(token);
  });
  return {bitmap, {}, arena.copy(disputed)};
}

PassingTokens narrow_passing_tokens(const PassingTokens& lenient, const WordFilter& filter,
                                    const FilterState& state, const Vocabulary& vocabulary,
                                    index::Index& index, Arena& arena) {
  struct Step {
    index::TrieCursor place;
    Readings ours;
    Readings theirs;
  };
  std::vector<TokenId> except;
  std::vector<TokenId> disputed(lenient.disputed.begin(), lenient.disputed.end());
  std::vector<TokensEnding> shifted;
  const FilterState other = filter.most_lenient();
  for (std::vector<Step> pending = {{index.root(), {state, state}, {other, other}}};
       !pending.empty();) {
    const Step step = pending.back();
    pending.pop_back();
    spend(1 + 2 * index.child_bytes(step.place).size());
    const std::span<const TokenId> tokens = index.tokens_at(step.place);
    if (step.ours.passes() && !tokens.empty()) shifted.push_back({step.ours.agreed(), tokens});
    for (const TokenId token : tokens) {
      if (!step.ours.passes()) except.push_back(token);
      if (step.ours.is_disputed()) disputed.push_back(token);
    }
    for (const std::uint8_t byte : index.child_bytes(step.place)) {
      const Readings ours = step.ours.next(filter, byte);
      const Readings theirs = step.ours.passes() ? step.theirs.next(filter, byte) : step.theirs;
      if (ours != theirs) pending.push_back({index.child(step.place, byte), ours, theirs});
    }
  }
  if (except.size() <= vocabulary.mask_words() / 16) {
    return {lenient.bitmap, arena.copy(except), arena.copy(disputed), arena.copy(shifted)};
  }
  const Mask bitmap = arena.copy(std::span(lenient.bitmap, vocabulary.mask_words()));
  for (const TokenId token : except) forbid(bitmap.data(), token);
  return {bitmap.data(), {}, arena.copy(disputed), arena.copy(shifted)};
}

}  // namespace guideway::matcher
