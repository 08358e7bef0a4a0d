#include "matcher/screen.h"

#include <algorithm>
#include <iterator>
#include <utility>
#include <vector>

#include "matcher/coverage.h"
#include "matcher/parts.h"
#include "support/work.h"

namespace guideway::matcher {

namespace {

bool contains(const index::TokenSet& tokens, TokenId token) {
  return tokens.bitmap != nullptr ? is_allowed(tokens.bitmap, token)
                                  : std::ranges::binary_search(tokens.list, token);
}

}  // namespace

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
    if (shortest == nullptr || bytes_of(cache_, text) < bytes_of(cache_, *shortest))
      shortest = &text;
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

// The tokens of one position, sorted by what it takes to trust them.
class Screen::RiskSurvey {
 public:
  RiskSurvey(Screen& screen, const Survey& survey)
      : screen_(screen), cache_(screen.cache_), risky_(cache_.vocabulary.mask_words()) {
    spend(risky_.size() / 64);
    allow(risky_, {nullptr, survey.others});
    for (const Survey::Named& named : survey.named) allow(risky_, named.tokens);
    for (const Survey::Scan& scan : survey.scans) add(scan);
    // One thread's completion is enough, whatever other threads make of a token.
    for (const auto& [part, scan] : vouched_) clear(part, scan);
    for (const Part& part : barred_) allow(risky_, part.tokens);
  }

  const std::vector<Risks::Hope>& hopes() const { return hopes_; }
  std::uint64_t ceiling() const { return ceiling_; }

  std::vector<TokenId> risky() const {
    std::vector<TokenId> tokens;
    for_each_token({risky_.data(), {}}, risky_.size(), [&](TokenId id) { tokens.push_back(id); });
    spend(tokens.size() / 4);
    return tokens;
  }

 private:
  void add(const Survey::Scan& scan) {
    // A free string can go on until it has left its barred words.
    const bool is_free = scan.thread.terminal->expr() == cache_.expressions.anything();
    std::vector<Part> unsafe;
    for (const Part& part : unbarred_parts(cache_, scan)) {
      Thread thread = part.thread;
      if (is_free) thread.words = scan.thread.words;
      if (const std::optional<std::uint64_t> bytes = screen_.safe_completion(thread)) {
        vouch(part, scan, *bytes);
      } else {
        unsafe.push_back(part);
      }
    }
    // A few tokens are sooner tried than all are sorted by their endings.
    const bool are_many =
        std::ranges::any_of(unsafe, [](const Part& part) { return part.tokens.bitmap != nullptr; });
    if (are_many || !is_free)
      std::ranges::copy(barred_parts(cache_, scan), std::back_inserter(barred_));
    for (const Part& part : unsafe) {
      spend(1 + part.tokens.list.size() / 16);
      if (const Text* completion = are_many ? screen_.likely_completion(part.thread) : nullptr) {
        hopes_.push_back({completion, part.tokens});
        vouch(part, scan, bytes_of(cache_, *completion));
      } else {
        allow(risky_, part.tokens);
        has_many_risks_ |= part.tokens.bitmap != nullptr;
      }
    }
  }

  void vouch(const Part& part, const Survey::Scan& scan, std::uint64_t bytes) {
    ceiling_ = std::max(ceiling_, bytes);
    if (scan.tokens.bitmap != nullptr) vouched_.emplace_back(part.tokens, scan.tokens.bitmap);
  }

  void clear(const index::TokenSet& part, const std::uint32_t* scan) {
    if (!has_many_risks_) return;
    spend(part.bitmap != nullptr ? risky_.size() / 64 : part.list.size() / 16);
    for (const TokenId token : part.list) {
      if (is_allowed(scan, token)) forbid(risky_.data(), token);
    }
    for (std::size_t i = 0; part.bitmap != nullptr && i < risky_.size(); ++i) {
      risky_[i] &= ~(part.bitmap[i] & scan[i]);
    }
  }

  Screen& screen_;
  Cache& cache_;
  std::vector<std::uint32_t> risky_;
  bool has_many_risks_ = false;
  std::vector<Risks::Hope> hopes_;
  std::vector<std::pair<index::TokenSet, const std::uint32_t*>> vouched_;  // Parts of wide scans.
  std::vector<Part> barred_;
  std::uint64_t ceiling_ = 0;
};

const Screen::Risks& Screen::risks(const Position& position, const Survey& survey) {
  const auto matches = [&](const Risks& risks) { return risks.position == &position; };
  if (const Risks* known = risks_.find(hash_of(&position), matches)) return *known;
  const RiskSurvey found(*this, survey);
  const index::TokenSet risky = cache_.index.keep(found.risky());
  const std::lock_guard lock(mutex_);
  return *risks_.intern(hash_of(&position), matches, [&] {
    return arena_.make<Risks>(&position, arena_.copy(found.hopes()), risky, found.ceiling());
  });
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
  Verdict verdict{&position, state, cache_.index.keep(mask), {}, known_risks.ceiling};
  std::vector<TokenId> except;
  for (const TokenId token : passed.except) {
    if (is_allowed(mask.data(), token)) except.push_back(token);
    forbid(mask.data(), token);
  }
  const auto try_token = [&](TokenId token) {
    if (!is_allowed(mask.data(), token)) return;
    spend(8);
    forbid(mask.data(), token);  // Once is enough.
    if (const Text* completion = trial(token)) {
      verdict.ceiling = std::max(verdict.ceiling, bytes_of(cache_, *completion));
    } else {
      except.push_back(token);
    }
  };
  for_each_token(known_risks.risky, mask.size(), try_token);
  std::ranges::for_each(passed.disputed, try_token);
  for (const Risks::Hope& hope : known_risks.hopes) {
    if (!state.is_plainly_between_characters()) {
      for_each_token(hope.tokens, mask.size(), try_token);
      continue;
    }
    for (const TokenId token : spoilers(*hope.completion, state)) {
      if (contains(hope.tokens, token)) try_token(token);
    }
  }

  lock.lock();
  if (const Verdict* known = find_verdict(position, state)) return *known;
  verdict.except = arena_.copy(except);
  return *verdicts_.insert(hash_of(&position, state.hash()), arena_.make<Verdict>(verdict));
}

}  // namespace guideway::matcher
