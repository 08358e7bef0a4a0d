#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "guideway/error.h"
#include "guideway/logits.h"
#include "guideway/matcher.h"
#include "guideway/span.h"

namespace guideway {

// Calls task(0) to task(count - 1), on any threads and in any order, and returns once they have all
// ended. A task never throws, and takes about a microsecond: hand them out in runs.
using Executor =
    std::function<void(std::size_t count, const std::function<void(std::size_t)>& task)>;

// An Executor for hosts that have no threads to lend. Copies share the threads, which end with the
// last copy. It serves one call at a time, and any other runs on its caller's thread alone. The
// child of a fork() must neither use nor destroy it.
class ThreadPool {
 public:
  static constexpr std::size_t kMaxThreads = 1024;

  // Starts `threads - 1` threads, since the caller works too. After a call they stay awake for
  // `spin`, each using a core, and then sleep. Throws Error if they cannot be started.
  explicit ThreadPool(std::size_t threads,
                      std::chrono::microseconds spin = std::chrono::microseconds(200));

  void operator()(std::size_t count, const std::function<void(std::size_t)>& task) const;

 private:
  class Impl;
  std::shared_ptr<Impl> impl_;
};

// Fills row rows[i] of `masks`, or row i if there are no `rows`, from matchers[i]. Other rows are
// left alone. The work is done by the executor, or else on this thread.
//
// Throws Error, and changes nothing, if a matcher is null, a matcher or a row comes twice, a row is
// missing, or the rows overlap. If a matcher fails, its row allows nothing, the others are filled,
// and the first failure is thrown.
void fill_masks(Span<Matcher* const> matchers, const Matrix<std::uint32_t>& masks,
                RowIndices rows = std::nullopt, const Executor& executor = nullptr);

// A decoding step for many outputs in one call: it accepts their latest tokens, checks their drafts
// and fills their masks. It remembers what each row holds and writes only what differs, so nothing
// else may write to the masks unless forget() is called. The exceptions are the rows of a request
// that had no matcher or that failed. Use it from one thread at a time.
class Batch {
 public:
  struct Request {
    Matcher* matcher = nullptr;  // Null for an unconstrained output, whose rows allow everything.
    // They are accepted in turn, as far as they are valid. A negative id is padding.
    Span<const TokenId> tokens = {};
    // As for Matcher::fill_draft_masks(). The request has a row, and one more for each of these.
    Span<const TokenId> draft = {};
    std::optional<Span<const std::int32_t>> parents = std::nullopt;
    // Its first row. By default, that is the one after the rows of the request before it.
    std::optional<std::size_t> row = std::nullopt;
    // If not zero, the draft must be empty. The matcher's proposal of up to so many tokens takes
    // its place, padded to that length.
    std::size_t propose = 0;

    std::size_t rows() const { return 1 + std::max(draft.size(), propose); }
  };

  struct Result {
    std::size_t accepted = 0;  // Of the tokens.
    std::size_t valid = 0;     // Of the draft.
    // If there is one, the matcher is where it was before the call, and its rows allow nothing.
    std::optional<Error> error = std::nullopt;
    std::vector<TokenId> proposed = {};
  };

  // The masks' memory must outlive it. Throws Error if their rows overlap. `min_chance` is for
  // proposals, as in Matcher::propose().
  explicit Batch(const Matrix<std::uint32_t>& masks, float min_chance = Matcher::kMinChance);
  Batch(Batch&& other) noexcept;
  Batch& operator=(Batch&& other) noexcept;
  ~Batch();

  // Returns a result for each request, which lasts until the next call. A request fails alone.
  // Throws Error, and changes nothing, if a matcher or a row comes twice or a row is missing.
  Span<const Result> step(Span<const Request> requests, const Executor& executor = nullptr);

  // Says that something else may have written to the masks.
  void forget();

 private:
  class Impl;

  Impl& impl() const;

  std::unique_ptr<Impl> impl_;
};

}  // namespace guideway
