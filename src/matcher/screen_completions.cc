// The part of Screen that finds one clean completion for many tokens at once.

#include <utility>

#include "matcher/coverage.h"
#include "matcher/screen.h"
#include "support/work.h"

namespace guideway::matcher {
namespace {

// Whether the edge may end before a token has finished a character and written one more.
bool is_running_out(const Thread& thread) {
  constexpr std::uint32_t kTokensToBridge = 5;  // This one, the rest of a character, and another.
  return thread.edge->max_tokens != 0 && thread.edge->max_tokens - thread.tokens < kTokensToBridge;
}

}  // namespace

using grammar::FilterState;

// If the thread has barred words, it is in a free string.
std::optional<std::uint64_t> Screen::safe_completion(Thread thread) {
  constexpr std::uint64_t kLongestCharacter = 12;  // As a pair of escaped surrogates.
  constexpr int kMostTries = 3;
  spend(4);
  terminal::Store& terminals = cache_.terminals;
  const terminal::DfaState* state = thread.terminal;
  const bool is_barred = static_cast<bool>(std::exchange(thread.words, {}).at);
  if (state->accepting() && (!is_barred || !state->continues())) {
    const Text* rest = closer_.from(Point{thread.edge->next, thread.stack}, filter_.most_lenient());
    if (rest != nullptr && !rest->blind && is_clean_anywhere(*rest)) return bytes_of(cache_, *rest);
  }
  if (state->expr() == nullptr || is_running_out(thread)) return std::nullopt;
  std::uint64_t bytes = is_barred ? kLongestCharacter : 1;
  // The filter leaves some way to finish a character, and a settled terminal takes them all.
  for (; state->expr() != nullptr && state->decoder().settled; ++bytes) {
    std::uint8_t byte = 0;
    while (!state->may_take(byte) || terminals.next(state, byte) == nullptr) ++byte;
    state = terminals.next(state, byte);
  }
  if (state->expr() == nullptr || state->decoder().phase != terminal::Phase::boundary) {
    return std::nullopt;
  }
  for (std::uint8_t byte = '~', tries = 0; byte >= ' ' && tries < kMostTries; --byte) {
    if (!state->may_take(byte) || !filter_.is_neutral(byte) || (is_barred && byte == '"')) continue;
    thread.terminal = terminals.next(state, byte);
    if (thread.terminal == nullptr) continue;
    ++tries;
    const Text* rest = closer_.from(thread, filter_.most_lenient());
    if (rest != nullptr && !rest->blind) return bytes + bytes_of(cache_, *rest);
  }
  return std::nullopt;
}

// For a completion that is clean in the filter's most lenient state.
bool Screen::is_clean_anywhere(const Text& completion) const {
  if (completion.size == 0) return !filter_.bans_whole_words();
  const char32_t first = TextReader(completion).read().front();
  return first < Text::kFirstToken && filter_.is_neutral(static_cast<std::uint8_t>(first));
}

const Text* Screen::likely_completion(const Thread& thread) {
  const terminal::DfaState& state = *thread.terminal;
  if (state.expr() != nullptr && state.decoder().phase > terminal::Phase::closed) return nullptr;
  const FilterState lenient = filter_.most_lenient();
  const Text* text = is_running_out(thread)
                         ? closer_.from(Point{thread.edge->next, thread.stack}, lenient)
                         : closer_.from(thread, lenient);
  return text != nullptr && !text->blind ? text : nullptr;
}

// It stops short of a backslash, which only the parser can read.
Screen::Opening Screen::opening_of(const Text& completion) const {
  constexpr std::size_t kLongestOpening = 12;
  Opening opening;
  TextReader reader(completion);
  for (std::u32string_view symbols; opening.is_whole && !(symbols = reader.read()).empty();) {
    for (const char32_t symbol : symbols.substr(0, kLongestOpening + 1)) {
      if (symbol < Text::kFirstToken) {
        opening.bytes += static_cast<char>(symbol);
      } else {
        opening.bytes +=
            cache_.vocabulary.token_bytes(static_cast<TokenId>(symbol - Text::kFirstToken));
      }
    }
    const std::size_t most = std::min(opening.bytes.find('\\'), kLongestOpening);
    opening.is_whole = opening.bytes.size() <= most && symbols.size() <= kLongestOpening + 1;
    opening.bytes.resize(std::min(opening.bytes.size(), most));
  }
  return opening;
}

// It is if the filter falls into step with its reading from the most lenient state.
bool Screen::is_clean(const Opening& opening, const std::optional<FilterState>& state) const {
  if (!state || !state->is_plainly_between_characters()) return false;
  std::optional<FilterState> ours = state;
  std::optional<FilterState> theirs = filter_.most_lenient();
  for (const char byte : opening.bytes) {
    if (ours == theirs) break;
    spend();
    ours = filter_.next(*ours, static_cast<std::uint8_t>(byte), grammar::Backslash::plain);
    theirs = filter_.next(*theirs, static_cast<std::uint8_t>(byte), grammar::Backslash::plain);
    if (!ours || !theirs) return false;
  }
  return ours == theirs || (opening.is_whole && filter_.may_end(*ours));
}

bool Screen::is_clean(const Text& completion, const FilterState& state) const {
  return is_clean(opening_of(completion), state);
}

std::span<const TokenId> Screen::lenient_spoilers(const Opening& opening) {
  const auto matches = [&](const KnownSpoilers& known) {
    return known.bytes == opening.bytes && known.is_whole == opening.is_whole;
  };
  const auto make = [&] {
    if (endings_.empty())
      endings_ = find_token_endings(filter_, cache_.index.tables()->trie(), arena_);
    std::vector<TokenId> tokens;
    for (const auto& [state, group] : endings_) {
      spend(1 + group.size() / 32);
      // Tokens that end inside a character have no likely completion.
      if ((state && !state->between_characters()) || is_clean(opening, state)) continue;
      tokens.insert(tokens.end(), group.begin(), group.end());
    }
    return arena_.make<KnownSpoilers>(arena_.copy_text(opening.bytes), opening.is_whole,
                                      arena_.copy(tokens));
  };
  return spoilers_.intern(hash_of(std::string_view(opening.bytes)), matches, make)->tokens;
}

std::vector<TokenId> Screen::spoilers(const Text& completion, const FilterState& state) {
  const Opening opening = opening_of(completion);
  const std::lock_guard lock(mutex_);
  const std::span<const TokenId> usual = lenient_spoilers(opening);
  spend(usual.size() / 4);
  std::vector<TokenId> tokens(usual.begin(), usual.end());
  for (const auto& [end, group] : passing(state).shifted) {
    spend();
    if (!is_clean(opening, end)) tokens.insert(tokens.end(), group.begin(), group.end());
  }
  return tokens;
}

}  // namespace guideway::matcher
