#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>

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

}  // namespace guideway
