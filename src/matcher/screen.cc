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
// easy to find.
std::optional<std::uint64_t> Screen::safe_completion(Thread thread) {
  constexpr std::uint64_t kLongestCharacter = 12;  // As a pair of escaped surrogates.
  constexpr int kMostTries = 3;
  terminal::Store& terminals = cache_.terminals;
  const terminal::State* state = thread.terminal;
  const bool is_barred = static_cast<bool>(std::exchange(thread.words, {}).at);
  if (state->expr() == nullptr || thread.edge->max_tokens != 0) return std::nullopt;
  if (state->accepting() && !is_barred && !filter_.bans_whole_words()) {
    const Text* rest = closer_.from(Point{thread.edge->next, thread.stack}, filter_.most_lenient());
    if (rest != nullptr && !rest->blind && rest->size == 0) return 0;  // The output can end here.
  }
  std::uint64_t bytes = is_barred ? kLongestCharacter : 1;
  // The filter leaves some way to finish a character, and a settled terminal takes them all.
  for (; state->expr() != nullptr && state->position().settled; ++bytes) {
    int byte = 0;
    while (terminals.next(state, static_cast<std::uint8_t>(byte)) == nullptr) ++byte;
    state = terminals.next(state, static_cast<std::uint8_t>(byte));
  }
  if (state->expr() == nullptr || state->position().phase != terminal::Phase::boundary ||
      (is_barred && state->expr() != cache_.expressions.anything())) {
    return std::nullopt;
  }
  for (std::uint8_t byte = 0x7F, tries = 0; byte > 0 && tries < kMostTries; --byte) {
    if (!filter_.is_neutral(byte) || (is_barred && byte == '"')) continue;
    thread.terminal = terminals.next(state, byte);
    if (thread.terminal == nullptr) continue;
    ++tries;
    const Text* rest = closer_.from(thread, filter_.most_lenient());
    if (rest != nullptr && !rest->blind) return bytes + rest->size;
  }
  return std::nullopt;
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
    for (const index::Outcome& outcome : cache_.index.outcomes(scan.place, scan.state)) {
      thread.terminal = outcome.state;
      if (const std::optional<std::uint64_t> completion = safe_completion(thread)) {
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
