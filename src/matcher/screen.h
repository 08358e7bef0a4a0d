#pragma once

#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "grammar/word_filter.h"
#include "matcher/cache.h"
#include "matcher/closing/closer.h"
#include "matcher/passing_tokens.h"
#include "matcher/plan.h"

namespace guideway::matcher {

// Takes out of masks the tokens that complete a banned word, or that leave no way to avoid one. Any
// number of threads may use it at once. Its lock is never held together with the program's.
class Screen {
 public:
  // A position's mask in one state of the filter, but for its suspects and stop tokens.
  struct Verdict {
    const Position* position;
    grammar::FilterState state;
    const std::uint32_t* bitmap;  // Most states of the filter share one.
    std::span<const TokenId> except;
    std::uint64_t ceiling;  // The most bytes that a token can leave to be written.

    void write(Mask mask) const;
  };

  // A shortest completion after a token, or null if it is not allowed.
  using Trial = std::function<const Text*(TokenId)>;

  Screen(const grammar::WordFilter& filter, Cache& cache, Closer& closer);

  const grammar::WordFilter& filter() const { return filter_; }

  // Null at a dead end.
  const Text* shortest_completion(const Position& position, const grammar::FilterState& state);

  // The bytes_of() a completion that is clean after any token that leaves a thread so, if one is
  // easy to find: the output can end, or a character that no word has can follow.
  std::optional<std::uint64_t> safe_completion(Thread thread);

  // A completion that is clean after most such tokens: that from the most lenient state. Null if
  // there is none, or the thread is inside a character.
  const Text* likely_completion(const Thread& thread);
  // For a likely completion and a state plainly between characters: whether it is seen to be clean
  // from there, and the tokens from there after which it is not.
  bool is_clean(const Text& completion, const grammar::FilterState& state) const;
  std::vector<TokenId> spoilers(const Text& completion, const grammar::FilterState& state);

  const Verdict* find_verdict(const Position& position, const grammar::FilterState& state) const;
  // `mask` is the position's without the filter.
  const Verdict& add_verdict(const Position& position, const grammar::FilterState& state,
                             const Survey& survey, Mask mask, const Trial& trial);

 private:
  // The first bytes of a completion: enough to leave behind nearly any word that had begun.
  struct Opening {
    std::string bytes;
    bool is_whole = true;
  };

  // A position's tokens that could lead to a dead end in some state of the filter.
  struct Risks {
    // Tokens that share a likely completion.
    struct Hope {
      const Text* completion;
      index::TokenSet tokens;
    };

    const Position* position;
    std::span<const Hope> hopes;
    index::TokenSet risky;  // The others.
    std::uint64_t ceiling;  // After the safe tokens, and the hopes that come true.
  };
  class RiskSurvey;

  struct KnownSpoilers {
    std::string_view bytes;
    bool is_whole;
    std::span<const TokenId> tokens;
  };
  struct KnownPassing {
    grammar::FilterState state;
    PassingTokens tokens;
  };

  // These two need the lock.
  const PassingTokens& passing(const grammar::FilterState& state);
  std::span<const TokenId> lenient_spoilers(const Opening& opening);

  const Risks& risks(const Position& position, const Survey& survey);
  Opening opening_of(const Text& completion) const;
  bool is_clean(const Opening& opening, const std::optional<grammar::FilterState>& state) const;
  bool is_clean_anywhere(const Text& completion) const;

  const grammar::WordFilter& filter_;
  Cache& cache_;
  Closer& closer_;
  std::mutex mutex_;
  Arena arena_;
  InternTable<const KnownPassing> passing_{arena_};
  std::span<const TokensEnding> endings_;  // Empty until they are needed.
  InternTable<const KnownSpoilers> spoilers_{arena_};
  InternTable<const Risks> risks_{arena_};
  InternTable<const Verdict> verdicts_{arena_};
};

}  // namespace guideway::matcher
