#include "completion/filtered_tokens.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "mask/mask.h"
#include "support/flat_set.h"
#include "support/work.h"

namespace guideway::completion {
namespace {

// The filter's state if a token's backslashes are plain, and if they start escapes. Only the parser
// knows which they are, so a token on which the two differ is left to the judge.
struct Readings {
  std::optional<FilterState> plain;
  std::optional<FilterState> escaped;

  bool operator==(const Readings&) const = default;
  std::uint64_t hash() const {
    return hash_of(plain.value_or(FilterState{}), escaped.value_or(FilterState{}));
  }

  bool passes() const { return plain || escaped; }
  bool is_disputed() const { return plain.has_value() != escaped.has_value(); }
  std::optional<FilterState> agreed() const { return plain == escaped ? plain : std::nullopt; }

  Readings next(const WordFilter& filter, std::uint8_t byte) const {
    Readings result;
    if (plain) result.plain = filter.next(*plain, byte, Backslash::plain);
    if (escaped == plain ? byte != '\\' : escaped && WordFilter::breaks_escape(*escaped, byte)) {
      result.escaped = result.plain;
    } else if (escaped) {
      result.escaped = filter.next(*escaped, byte, Backslash::escape);
    }
    return result;
  }
};

// The readings that a walk of all tokens meets. They are few, so it numbers them, and remembers
// each move.
class ReadingsDfa {
 public:
  static constexpr std::uint32_t kBanned = ~std::uint32_t{0};

  // The start is number zero.
  ReadingsDfa(const WordFilter& filter, const FilterState& start) : filter_(filter) {
    readings_.insert({start, start});
  }

  const Readings& operator[](std::uint32_t number) const { return readings_[number]; }

  std::uint32_t next(std::uint32_t from, std::uint8_t byte) {
    std::uint32_t& target = from < kDenseStates ? dense_[from << 8 | byte] : sparse(from, byte);
    if (target == kUnknown) {
      spend(4);
      const Readings next = readings_[from].next(filter_, byte);
      target = next.passes() ? readings_.number(next).first : kBanned;
    }
    return target;
  }

 private:
  static constexpr std::uint32_t kUnknown = kBanned - 1;
  // The states that are met first are met most, and get a row of a table.
  static constexpr std::uint32_t kDenseStates = 64;

  std::uint32_t& sparse(std::uint32_t from, std::uint8_t byte) {
    const auto [move, is_new] = moves_.number({std::uint64_t{from} << 8 | byte});
    if (is_new) targets_.push_back(kUnknown);
    return targets_[move];
  }

  const WordFilter& filter_;
  FlatSet<Readings> readings_;
  std::vector<std::uint32_t> dense_ = std::vector<std::uint32_t>(kDenseStates << 8, kUnknown);
  FlatSet<Ids<1>> moves_;
  MeteredVector<std::uint32_t> targets_;  // Of each move.
};

}  // namespace

Opening::Opening(const WordFilter& filter, std::uint8_t bridge, const Text& text) {
  if (bridge != 0 && !append(filter, bridge)) return;
  TextReader reader(text);
  while (const Text* part = reader.next()) {
    if (part->kind != Text::Kind::leaf) return;
    for (const char32_t symbol : part->symbols) {
      if (!append(filter, symbol)) return;
    }
  }
  is_whole_ = true;
}

// It stops short of a backslash or a named token, which only the parser can read.
bool Opening::append(const WordFilter& filter, char32_t symbol) {
  if (symbol == '\\' || symbol >= Text::kFirstToken) return false;
  const auto byte = static_cast<std::uint8_t>(symbol);
  bytes_[size_++] = byte;
  return size_ < bytes_.size() && !filter.is_foreign(byte);
}

bool Opening::is_clean_from(const WordFilter& filter, const FilterState& state) const {
  if (!state.is_plainly_between_characters()) return false;
  std::optional<FilterState> ours = state;
  std::optional<FilterState> theirs = filter.most_lenient();
  for (std::size_t i = 0; i < size_ && ours != theirs; ++i) {
    spend();
    ours = filter.next(*ours, bytes_[i], Backslash::plain);
    theirs = filter.next(*theirs, bytes_[i], Backslash::plain);
    if (!ours || !theirs) return false;
  }
  return ours == theirs || (is_whole_ && filter.may_end(*ours));
}

FilteredTokens::FilteredTokens(const WordFilter& filter, const Vocabulary& vocabulary,
                               index::Index& index, MemoryGauge* gauge)
    : filter_(filter), vocabulary_(vocabulary), index_(index), arena_(gauge) {}

const FilteredTokens::Passing& FilteredTokens::passing(const Start& start) {
  if (const Passing* known = passing_.find(start)) return *known;
  // Inside a character, few tokens pass.
  const Passing* usual =
      start != lenient() && start.state.between_characters() ? &passing(lenient()) : nullptr;
  return passing_.get(mutex_, start, [&] {
    mutex_.assume_held();
    return usual != nullptr ? walk_differences(start, *usual) : walk_all(start.state);
  });
}

FilteredTokens::Passing FilteredTokens::walk_all(const FilterState& state) {
  const mask::Mask passing(arena_.array<std::uint32_t>(vocabulary_.mask_words()));
  // A token with no text changes no state, even inside a character.
  for (TokenId token = 0; static_cast<std::size_t>(token) < vocabulary_.size(); ++token) {
    if (vocabulary_.token_bytes(token).empty()) passing.add(token);
  }
  const index::Trie& trie = index_.tables()->trie();
  ReadingsDfa dfa(filter_, state);
  std::vector<std::vector<TokenId>> by_readings;
  for (std::vector<std::pair<index::NodeId, std::uint32_t>> pending = {{index::Trie::kRoot, 0}};
       !pending.empty();) {
    const auto [id, number] = pending.back();
    pending.pop_back();
    spend();
    const index::Trie::Node& node = trie.node(id);
    if (number >= by_readings.size()) by_readings.resize(number + 1);
    for (const TokenId token : trie.tokens(trie.own(node))) by_readings[number].push_back(token);
    index::NodeId child = node.first_child;
    for (const std::uint8_t byte : trie.labels(node)) {
      const std::uint32_t next = dfa.next(number, byte);
      if (next != ReadingsDfa::kBanned) pending.emplace_back(child, next);
      ++child;
    }
  }
  std::vector<TokenId> disputed;
  std::vector<Arrivals> arrivals;
  for (std::uint32_t number = 0; number < by_readings.size(); ++number) {
    const std::vector<TokenId>& tokens = by_readings[number];
    if (tokens.empty()) continue;
    passing.add({nullptr, tokens});
    if (dfa[number].is_disputed()) disputed.insert(disputed.end(), tokens.begin(), tokens.end());
    if (state.between_characters()) arrivals.push_back({dfa[number].agreed(), arena_.copy(tokens)});
  }
  return {passing.words().data(), {}, arena_.copy(disputed), arena_.copy(arrivals)};
}

FilteredTokens::Passing FilteredTokens::walk_differences(const Start& start, const Passing& usual) {
  struct Step {
    index::TrieCursor cursor;
    Readings ours;
    Readings theirs;
  };
  std::vector<TokenId> except;
  std::vector<TokenId> added;  // A token may pass only because its space is stripped.
  std::vector<TokenId> disputed(usual.disputed.begin(), usual.disputed.end());
  std::vector<Arrivals> arrivals;
  const FilterState other = filter_.most_lenient();
  for (std::vector<Step> pending = {{index_.root(), {start.state, start.state}, {other, other}}};
       !pending.empty();) {
    const Step step = pending.back();
    pending.pop_back();
    const std::span<const std::uint8_t> bytes = index_.child_bytes(step.cursor);
    const std::span<const TokenId> tokens = index_.tokens_at(step.cursor);
    spend(1 + 2 * bytes.size());
    if (step.ours.passes() && !tokens.empty()) arrivals.push_back({step.ours.agreed(), tokens});
    for (const TokenId token : tokens) {
      if (!step.ours.passes()) except.push_back(token);
      if (!step.theirs.passes()) added.push_back(token);
      if (step.ours.is_disputed()) disputed.push_back(token);
    }
    for (const std::uint8_t byte : bytes) {
      const bool is_stripped = start.strips_space && step.cursor == index_.root() && byte == ' ';
      const Readings ours = is_stripped ? step.ours : step.ours.next(filter_, byte);
      const Readings theirs = step.ours.passes() ? step.theirs.next(filter_, byte) : step.theirs;
      if (ours != theirs) pending.push_back({index_.child(step.cursor, byte), ours, theirs});
    }
  }
  Passing result{usual.bitmap, {}, arena_.copy(disputed), arena_.copy(arrivals)};
  // To clear a listed bit costs about as much as to copy sixteen words.
  if (added.empty() && except.size() <= vocabulary_.mask_words() / 16) {
    result.except = arena_.copy(except);
    return result;
  }
  const mask::Mask own(arena_.copy(std::span(usual.bitmap, vocabulary_.mask_words())));
  own.add({nullptr, added});
  own.remove({nullptr, except});
  result.bitmap = own.words().data();
  return result;
}

const FilteredTokens::Counterexamples& FilteredTokens::counterexamples(
    const Start& start, std::span<const Opening> openings) {
  GUIDEWAY_DCHECK(start.state.between_characters());
  if (const Counterexamples* known = counterexamples_.find({start, {openings}})) return *known;
  Counterexamples found = {unclean(passing(start), openings)};
  if (start != lenient()) found.back() = counterexamples(lenient(), openings).front();
  const MutexLock lock(mutex_);
  return counterexamples_.insert({start, {openings}}, found);
}

index::TokenSet FilteredTokens::unclean(const Passing& passing,
                                        std::span<const Opening> openings) const {
  std::vector<TokenId> tokens;
  for (const Arrivals& group : passing.arrivals) {
    spend(1 + group.tokens.size() / 32);
    const auto is_clean = [&](const Opening& opening) {
      return group.state && opening.is_clean_from(filter_, *group.state);
    };
    if (std::ranges::none_of(openings, is_clean)) {
      tokens.insert(tokens.end(), group.tokens.begin(), group.tokens.end());
    }
  }
  return index_.keep(std::move(tokens));
}

}  // namespace guideway::completion
