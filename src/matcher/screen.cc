#include "matcher/screen.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "support/work.h"

namespace guideway::matcher {

using grammar::FilterState;

void Screen::Verdict::write(Mask mask) const {
  std::copy_n(bitmap, mask.size(), mask.data());
  for (const TokenId token : except) forbid(mask.data(), token);
}

Screen::Screen(const grammar::WordFilter& filter, Cache& cache, Closer& closer)
    : filter_(filter), cache_(cache), closer_(closer), arena_(&cache.gauge) {}

const Text* Screen::shortest_completion(const Position& position, const FilterState& state) {
  const Text* shortest = nullptr;
  closer_.for_each(position, state, nullptr, [&](const Text& text) {
    if (shortest == nullptr || text.size < shortest->size) shortest = &text;
  });
  return shortest;
}

// Needs the lock.
const PassingTokens& Screen::passing(const FilterState& state) {
  const auto make = [&] {
    const FilterState lenient = filter_.most_lenient();
    return arena_.make<KnownPassing>(
        state, state == lenient || !state.between_characters()
                   ? find_passing_tokens(filter_, state, cache_.vocabulary, cache_.index, arena_)
                   : narrow_passing_tokens(passing(lenient), filter_, state, cache_.vocabulary,
                                           cache_.index, arena_));
  };
  const auto matches = [&](const KnownPassing& known) { return known.state == state; };
  return passing_.intern(state.hash(), matches, make)->tokens;
}

// The size of a completion from the thread that is clean in every state of the filter, if one is
// easy to find. `barred_bytes` are those of the thread's barred words.
std::optional<std::uint64_t> Screen::safe_completion(Thread thread, const ByteSet& barred_bytes) {
  constexpr std::uint64_t kLongestCharacter = 12;  // As a pair of escaped surrogates.
  constexpr std::uint32_t kTokensToBridge = 5;  // This one, the rest of a character, and another.
  constexpr int kMostTries = 3;
  terminal::Store& terminals = cache_.terminals;
  const terminal::State* state = thread.terminal;
  const bool is_barred = static_cast<bool>(std::exchange(thread.words, {}).at);
  if (state->expr() == nullptr) return std::nullopt;
  if (state->accepting() && !is_barred) {
    const Text* rest = closer_.from(Point{thread.edge->next, thread.stack}, filter_.most_lenient());
    if (rest != nullptr && !rest->blind && is_clean_anywhere(*rest)) return rest->size;
  }
  if (thread.edge->max_tokens != 0 && thread.edge->max_tokens - thread.tokens < kTokensToBridge) {
    return std::nullopt;
  }
  std::uint64_t bytes = is_barred ? kLongestCharacter : 1;
  // The filter leaves some way to finish a character, and a settled terminal takes them all.
  for (; state->expr() != nullptr && state->position().settled; ++bytes) {
    int byte = 0;
    while (terminals.next(state, static_cast<std::uint8_t>(byte)) == nullptr) ++byte;
    state = terminals.next(state, static_cast<std::uint8_t>(byte));
  }
  if (state->expr() == nullptr || state->position().phase != terminal::Phase::boundary)
    return std::nullopt;
  for (std::uint8_t byte = 0x7F, tries = 0; byte > 0 && tries < kMostTries; --byte) {
    if (!filter_.is_neutral(byte) || barred_bytes[byte]) continue;
    thread.terminal = terminals.next(state, byte);
    if (thread.terminal == nullptr) continue;
    ++tries;
    const Text* rest = closer_.from(thread, filter_.most_lenient());
    if (rest != nullptr && !rest->blind) return bytes + rest->size;
  }
  return std::nullopt;
}

// For a completion that is clean in the filter's most lenient state.
bool Screen::is_clean_anywhere(const Text& completion) const {
  if (completion.size == 0) return !filter_.bans_whole_words();
  return completion.front() < Text::kFirstToken &&
         filter_.is_neutral(static_cast<std::uint8_t>(completion.front()));
}

// Any other byte takes the thread off its barred words for good.
Screen::ByteSet Screen::barred_bytes(const Thread& thread) const {
  ByteSet bytes;
  if (!thread.words.at) return bytes;
  bytes.set('"');
  // A free string can go on until it has left them.
  if (thread.terminal->expr() == cache_.expressions.anything()) return bytes;
  for (std::vector<const grammar::WordTrie*> pending = {thread.words.at.node}; !pending.empty();) {
    const grammar::WordTrie* node = pending.back();
    pending.pop_back();
    spend();
    for (const char byte : node->label) bytes.set(static_cast<std::uint8_t>(byte));
    for (const grammar::WordTrie& child : node->children) pending.push_back(&child);
  }
  return bytes;
}

const Screen::Risks& Screen::risks(const Position& position, const Survey& survey) {
  const auto matches = [&](const Risks& risks) { return risks.position == &position; };
  if (const Risks* known = risks_.find(hash_of(&position), matches)) return *known;
  std::vector<Risks::Safe> safe;
  std::vector<TokenId> risky(survey.others.begin(), survey.others.end());
  const auto add_risky = [&](const index::TokenSet& tokens) {
    for_each_token(tokens, cache_.vocabulary.mask_words(),
                   [&](TokenId id) { risky.push_back(id); });
  };
  for (const Survey::Named& named : survey.named) add_risky(named.tokens);
  for (const Survey::Scan& scan : survey.scans) {
    Thread thread = scan.thread;
    const ByteSet barred = barred_bytes(thread);
    for (const index::Outcome& outcome : cache_.index.outcomes(scan.place, scan.state)) {
      thread.terminal = outcome.state;
      if (const std::optional<std::uint64_t> completion = safe_completion(thread, barred)) {
        safe.push_back({outcome.tokens, *completion});
      } else {
        add_risky(outcome.tokens);
      }
    }
  }
  const index::TokenSet kept = cache_.index.keep(std::move(risky));
  const std::lock_guard lock(mutex_);
  return *risks_.intern(hash_of(&position), matches,
                        [&] { return arena_.make<Risks>(&position, arena_.copy(safe), kept); });
}

const Screen::Verdict* Screen::find_verdict(const Position& position,
                                            const FilterState& state) const {
  return verdicts_.find(hash_of(&position, state.hash()), [&](const Verdict& verdict) {
    return verdict.position == &position && verdict.state == state;
  });
}

const Screen::Verdict& Screen::add_verdict(const Position& position, const FilterState& state,
                                           const Survey& survey, Mask mask, const Trial& trial) {
  const Risks& known_risks = risks(position, survey);
  std::unique_lock lock(mutex_);
  const PassingTokens& passed = passing(state);
  lock.unlock();

  keep_only(mask, passed.bitmap);
  Verdict verdict{&position, state, cache_.index.keep(mask), {}, 0};
  std::vector<TokenId> except;
  for (const TokenId token : passed.except) {
    if (is_allowed(mask.data(), token)) except.push_back(token);
    forbid(mask.data(), token);
  }
  const auto try_token = [&](TokenId token) {
    if (!is_allowed(mask.data(), token)) return;
    spend();
    if (const Text* completion = trial(token)) {
      verdict.ceiling = std::max(verdict.ceiling, completion->size);
    } else {
      except.push_back(token);
    }
  };
  for_each_token(known_risks.risky, mask.size(), try_token);
  std::ranges::for_each(passed.disputed, try_token);
  for (const Risks::Safe& safe : known_risks.safe) {
    verdict.ceiling = std::max(verdict.ceiling, safe.completion);
  }

  lock.lock();
  if (const Verdict* known = find_verdict(position, state)) return *known;
  verdict.except = arena_.copy(except);
  return *verdicts_.insert(hash_of(&position, state.hash()), arena_.make<Verdict>(verdict));
}

}  // namespace guideway::matcher
