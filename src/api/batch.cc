#include "guideway/batch.h"

#include <algorithm>
#include <atomic>
#include <exception>
#include <vector>

#include "api/arguments.h"
#include "support/flat_set.h"
#include "support/mutex.h"

namespace guideway {
namespace {

// This runs before the other threads can start, and sorting would take a twentieth of a batch's
// time.
template <typename T>
bool has_repeat(Span<const T> items) {
  FlatSet<T> seen;
  seen.reserve(items.size());
  return !std::ranges::all_of(items, [&](const T& item) { return seen.insert(item); });
}

void check_batch(Span<Matcher* const> matchers, const Matrix<std::uint32_t>& masks,
                 RowIndices rows) {
  if (std::ranges::count(matchers, nullptr) > 0) {
    throw_invalid_argument("a matcher of the batch is missing");
  }
  if (has_repeat<Matcher*>(matchers)) throw_invalid_argument("a matcher is in the batch twice");
  check_mask_rows(masks, rows ? 0 : matchers.size());
  if (!rows) return;
  if (rows->size() != matchers.size()) {
    throw_invalid_argument("{} rows are named for {} matchers", rows->size(), matchers.size());
  }
  for (const std::int32_t row : *rows) {
    if (static_cast<std::size_t>(row) >= masks.rows) {
      throw_invalid_argument("row {} is outside the masks' {} rows", row, masks.rows);
    }
  }
  if (has_repeat(*rows)) throw_invalid_argument("a row is in the batch twice");
}

// The rows of one call, and what became of each.
class Batch {
 public:
  Batch(Span<Matcher* const> matchers, const Matrix<std::uint32_t>& masks, RowIndices rows)
      : matchers_(matchers), masks_(masks), rows_(rows), started_(matchers.size()) {}
  Batch(const Batch&) = delete;
  Batch& operator=(const Batch&) = delete;

  // A row that was not filled must not keep the mask of an earlier step.
  ~Batch() {
    for (std::size_t i = 0; i < started_.size(); ++i) {
      if (!started_[i]) clear_mask(mask(i));
    }
  }

  void fill(std::size_t i) noexcept {
    if (i >= started_.size() || started_[i].exchange(true)) return;
    // Another thread may have called accept() last, so the next matcher may be in its cache.
    if (i + 1 < matchers_.size()) prefetch(*matchers_[i + 1]);
    try {
      matchers_[i]->fill_mask(mask(i));
    } catch (...) {
      clear_mask(mask(i));
      const MutexLock lock(mutex_);
      if (failure_ && failed_ < i) return;
      failure_ = std::current_exception();
      failed_ = i;
    }
  }

  void throw_first_failure() {
    const MutexLock lock(mutex_);
    for (std::size_t i = 0; i < (failure_ ? failed_ : started_.size()); ++i) {
      if (!started_[i]) throw_invalid_argument("the executor did not run task {}", i);
    }
    try {
      if (failure_) std::rethrow_exception(failure_);
    } catch (const Error& error) {
      throw Error(error.code(), fmt::format("matcher {}: {}", failed_, error.message()),
                  error.location());
    }
  }

 private:
  Span<std::uint32_t> mask(std::size_t i) const {
    return mask_row(masks_, rows_ ? static_cast<std::size_t>((*rows_)[i]) : i);
  }

  Span<Matcher* const> matchers_;
  Matrix<std::uint32_t> masks_;
  RowIndices rows_;
  std::vector<std::atomic<bool>> started_;
  Mutex mutex_;
  // The exception and the index of the lowest row that failed.
  std::exception_ptr failure_ GUIDEWAY_GUARDED_BY(mutex_);
  std::size_t failed_ GUIDEWAY_GUARDED_BY(mutex_) = 0;
};

}  // namespace

void fill_masks(Span<Matcher* const> matchers, const Matrix<std::uint32_t>& masks, RowIndices rows,
                const Executor& executor) {
  check_batch(matchers, masks, rows);
  Batch batch(matchers, masks, rows);
  if (executor) {
    executor(matchers.size(), [&](std::size_t i) { batch.fill(i); });
  } else {
    for (std::size_t i = 0; i < matchers.size(); ++i) batch.fill(i);
  }
  batch.throw_first_failure();
}

}  // namespace guideway
