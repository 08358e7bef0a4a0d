#pragma once

#include <bitset>
#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <span>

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
  // A position's tokens, by whether they could lead to a dead end in some state of the filter.
  struct Risks {
    // After any of these, the output can end, or a character that no word has can follow, and then
    // a clean completion.
    struct Safe {
      index::TokenSet tokens;
      std::uint64_t completion;  // Its bytes, at most.
    };

    const Position* position;
    std::span<const Safe> safe;
    index::TokenSet risky;
  };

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

  const Risks& risks(const Position& position, const Survey& survey);

  const Verdict* find_verdict(const Position& position, const grammar::FilterState& state) const;
  // `mask` is the position's without the filter.
  const Verdict& add_verdict(const Position& position, const grammar::FilterState& state,
                             const Survey& survey, Mask mask, const Trial& trial);

 private:
  using ByteSet = std::bitset<256>;

  struct KnownPassing {
    grammar::FilterState state;
    PassingTokens tokens;
  };

  const PassingTokens& passing(const grammar::FilterState& state);
  std::optional<std::uint64_t> safe_completion(Thread thread, const ByteSet& barred_bytes);
  bool is_clean_anywhere(const Text& completion) const;
  ByteSet barred_bytes(const Thread& thread) const;

  const grammar::WordFilter& filter_;
  Cache& cache_;
  Closer& closer_;
  std::mutex mutex_;
  Arena arena_;
  InternTable<const KnownPassing> passing_{arena_};
  InternTable<const Risks> risks_{arena_};
  InternTable<const Verdict> verdicts_{arena_};
};

}  // namespace guideway::matcher
