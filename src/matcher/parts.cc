#include "matcher/parts.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "support/work.h"

namespace guideway::matcher {
namespace {

// Strings with a limit on length have a new state at each step, but all divide the tokens alike: by
// their characters. This state counts those of any token. Null for other scans.
const terminal::DfaState* ruler_for(Cache& cache, const Survey::Scan& scan) {
  const terminal::DfaState* state = scan.thread.terminal;
  regular::Store& expressions = cache.expressions;
  if (scan.place != cache.index.root() || state->expr() == nullptr ||
      state->expr() == expressions.anything() || !regular::limits_only_length(state->expr()) ||
      state->decoder().phase != terminal::Phase::boundary) {
    return nullptr;
  }
  const std::uint32_t longest = cache.index.tables()->trie().max_token_bytes();
  const terminal::DfaState* start = cache.terminals.text(
      expressions.repeat(expressions.any_char(), 0, longest), state->encoding());
  return state->encoding() == terminal::Encoding::utf8 ? start : cache.terminals.next(start, '"');
}

TokenId first_of(const index::TokenSet& tokens) {
  if (tokens.bitmap == nullptr) return tokens.list.front();
  std::size_t word = 0;
  while (tokens.bitmap[word] == 0) ++word;
  return static_cast<TokenId>(32 * word) + std::countr_zero(tokens.bitmap[word]);
}

}  // namespace

std::vector<Part> unbarred_parts(Cache& cache, const Survey::Scan& scan) {
  const terminal::DfaState* ruler = ruler_for(cache, scan);
  const std::span<const index::Outcome> outcomes =
      cache.index.outcomes(scan.place, ruler != nullptr ? ruler : scan.thread.terminal);
  spend(outcomes.size());
  std::vector<Part> parts;
  parts.reserve(outcomes.size());
  for (const index::Outcome& outcome : outcomes) {
    Thread thread = scan.thread;
    thread.words = {};
    // Every string has the same state after its closing quote.
    thread.terminal =
        ruler == nullptr || outcome.state->expr() == nullptr
            ? outcome.state
            : cache.terminals.after(scan.thread.terminal,
                                    cache.vocabulary.token_bytes(first_of(outcome.tokens)));
    if (thread.terminal != nullptr) parts.push_back({thread, outcome.tokens});
  }
  return parts;
}

std::vector<Part> barred_parts(Cache& cache, const Survey::Scan& scan) {
  std::vector<Part> parts;
  if (!scan.thread.words.at) return parts;
  std::vector<std::pair<index::TrieCursor, Thread>> pending = {{scan.place, scan.thread}};
  while (!pending.empty()) {
    const auto [place, before] = pending.back();
    pending.pop_back();
    const std::span<const std::uint8_t> bytes = cache.index.child_bytes(place);
    spend(2 + bytes.size() / 4);
    for (const std::uint8_t byte : bytes) {
      Thread thread = before;
      thread.words = before.words.next(static_cast<char>(byte));
      if (!thread.words.at) continue;
      thread.terminal = cache.terminals.next(before.terminal, byte);
      if (thread.terminal == nullptr || !is_unbarred(cache.terminals, thread)) continue;
      const index::TrieCursor child = cache.index.child(place, byte);
      const std::span<const TokenId> tokens = cache.index.tokens_at(child);
      if (!tokens.empty()) parts.push_back({thread, {nullptr, tokens}});
      pending.emplace_back(child, thread);
    }
  }
  return parts;
}

}  // namespace guideway::matcher
