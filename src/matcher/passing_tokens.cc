#include "matcher/passing_tokens.h"

#include <optional>
#include <vector>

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

  Readings next(const WordFilter& filter, std::uint8_t byte) const {
    Readings result;
    if (plain) result.plain = filter.next(*plain, byte, grammar::Backslash::plain);
    const bool in_escape = json && json != plain && json->in_escape();
    const bool is_not_json =
        in_escape && !terminal::advance(terminal::Spelling::json_any_escape, json->partial, byte);
    if (is_not_json || (json == plain && byte != '\\')) {
      result.json = result.plain;
    } else if (json) {
      result.json = filter.next(*json, byte, grammar::Backslash::escape);
    }
    return result;
  }
};

}  // namespace

PassingTokens find_passing_tokens(const WordFilter& filter, const FilterState& state,
                                  const Vocabulary& vocabulary, index::Index& index, Arena& arena) {
  std::uint32_t* bitmap = arena.array<std::uint32_t>(vocabulary.mask_words()).data();
  std::vector<TokenId> disputed;
  if (state.between_characters() || state.plain) {
    for (TokenId token = 0; static_cast<std::size_t>(token) < vocabulary.size(); ++token) {
      if (vocabulary.token_bytes(token).empty()) allow(bitmap, token);
    }
  }
  std::vector<std::pair<index::Place, Readings>> pending = {{index.root(), {state, state}}};
  while (!pending.empty()) {
    const auto [place, readings] = pending.back();
    pending.pop_back();
    spend();
    for (const TokenId token : index.tokens_at(place)) {
      allow(bitmap, token);
      if (readings.is_disputed()) disputed.push_back(token);
    }
    for (const std::uint8_t byte : index.child_bytes(place)) {
      const Readings next = readings.next(filter, byte);
      if (next.passes()) pending.emplace_back(index.child(place, byte), next);
    }
  }
  return {bitmap, {}, arena.copy(disputed)};
}

PassingTokens narrow_passing_tokens(const PassingTokens& lenient, const WordFilter& filter,
                                    const FilterState& state, const Vocabulary& vocabulary,
                                    index::Index& index, Arena& arena) {
  struct Step {
    index::Place place;
    Readings ours;
    Readings theirs;
  };
  std::vector<TokenId> except;
  std::vector<TokenId> disputed(lenient.disputed.begin(), lenient.disputed.end());
  const FilterState other = filter.most_lenient();
  for (std::vector<Step> pending = {{index.root(), {state, state}, {other, other}}};
       !pending.empty();) {
    const Step step = pending.back();
    pending.pop_back();
    spend();
    for (const TokenId token : index.tokens_at(step.place)) {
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
    return {lenient.bitmap, arena.copy(except), arena.copy(disputed)};
  }
  const Mask bitmap = arena.copy(std::span(lenient.bitmap, vocabulary.mask_words()));
  for (const TokenId token : except) forbid(bitmap.data(), token);
  return {bitmap.data(), {}, arena.copy(disputed)};
}

}  // namespace guideway::matcher
