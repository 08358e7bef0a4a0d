#include "guideway/batch.h"

#include <algorithm>
#include <atomic>
#include <exception>
#include <vector>

#include "api/arguments.h"
#include "api/matcher_step.h"
#include "support/flat_set.h"
#include "support/mutex.h"

namespace guideway {
namespace {

using Request = Batch::Request;
using Result = Batch::Result;

// The requests of one call, and what became of each.
class BatchCall {
 public:
  // `known` has an element for each row of the masks, or is null. Throws unless each request has a
  // matcher and rows of its own.
  BatchCall(Span<const Request> requests, const Matrix<std::uint32_t>& masks, mask::Row* known,
            float min_chance)
      : requests_(requests),
        masks_(masks),
        known_(known),
        min_chance_(min_chance),
        started_(requests.size()) {
    // This runs before the other threads can start, and sorting would take too long.
    FlatSet<Matcher*> matchers;
    matchers.reserve(requests.size());
    std::vector<bool> is_taken(masks.rows);
    first_rows_.reserve(requests.size());
    std::size_t row = 0;
    for (const Request& request : requests) {
      if (request.matcher != nullptr && !matchers.insert(request.matcher)) {
        throw_invalid_argument("a matcher is in the batch twice");
      }
      row = first_rows_.emplace_back(request.row.value_or(row));
      for (std::size_t i = 0; i <= std::max(request.draft.size(), request.propose); ++i, ++row) {
        if (row >= masks.rows) {
          throw_invalid_argument("row {} is outside the masks' {} rows", row, masks.rows);
        }
        if (is_taken[row]) throw_invalid_argument("a row is in the batch twice");
        is_taken[row] = true;
      }
    }
  }

  // Throws only for a failure that is not a matcher's own.
  void run(const Executor& executor, std::vector<Result>& results) {
    results.assign(requests_.size(), {});
    try {
      if (executor) {
        executor(requests_.size(), [&](std::size_t i) { serve(i, results); });
      } else {
        for (std::size_t i = 0; i < requests_.size(); ++i) serve(i, results);
      }
    } catch (...) {
      fail();
    }
    // A row that was not filled must not keep the mask of an earlier step.
    std::optional<std::size_t> skipped;
    for (std::size_t i = started_.size(); i-- > 0;) {
      if (!started_[i]) overwrite(skipped.emplace(i), 0);
    }
    const MutexLock lock(mutex_);
    if (failure_) std::rethrow_exception(failure_);
    if (skipped) throw_invalid_argument("the executor did not run task {}", *skipped);
  }

 private:
  void serve(std::size_t i, std::vector<Result>& results) noexcept {
    if (i >= started_.size() || started_[i].exchange(true)) return;
    // Another thread may have used the next matcher last, so it may be in that one's cache.
    if (i + 1 < requests_.size() && requests_[i + 1].matcher != nullptr) {
      prefetch(*requests_[i + 1].matcher);
    }
    const Request& request = requests_[i];
    if (request.matcher == nullptr) {
      const auto count = [](Span<const TokenId> tokens) -> std::size_t {
        return std::ranges::find_if(tokens, [](TokenId token) { return token < 0; }) -
               tokens.begin();
      };
      results[i] = {count(request.tokens), count(request.draft)};
      return overwrite(i, ~std::uint32_t{0});
    }
    try {
      MatcherStep::run(request, rows_of(i), known_ != nullptr ? known_ + first_rows_[i] : nullptr,
                       min_chance_, results[i]);
      return;
    } catch (const Error& error) {
      results[i] = {.error = error};
    } catch (...) {
      fail();
    }
    overwrite(i, 0);
  }

  Matrix<std::uint32_t> rows_of(std::size_t i) const {
    return {mask_row(masks_, first_rows_[i]).data(), requests_[i].rows(), masks_.columns,
            masks_.stride};
  }

  void overwrite(std::size_t i, std::uint32_t word) const {
    const Matrix<std::uint32_t> rows = rows_of(i);
    for (std::size_t row = 0; row < rows.rows; ++row) {
      if (known_ != nullptr) known_[first_rows_[i] + row].forget();
      std::ranges::fill(mask_row(rows, row), word);
    }
  }

  // Keeps the exception in flight, if it is the first.
  void fail() {
    const MutexLock lock(mutex_);
    if (!failure_) failure_ = std::current_exception();
  }

  Span<const Request> requests_;
  Matrix<std::uint32_t> masks_;
  mask::Row* known_;
  float min_chance_;
  std::vector<std::size_t> first_rows_;
  std::vector<std::atomic<bool>> started_;
  Mutex mutex_;
  std::exception_ptr failure_ GUIDEWAY_GUARDED_BY(mutex_);
};

}  // namespace

void fill_masks(Span<Matcher* const> matchers, const Matrix<std::uint32_t>& masks, RowIndices rows,
                const Executor& executor) {
  check_mask_rows(masks, rows ? 0 : matchers.size());
  if (rows && rows->size() != matchers.size()) {
    throw_invalid_argument("{} rows are named for {} matchers", rows->size(), matchers.size());
  }
  std::vector<Request> requests(matchers.size());
  for (std::size_t i = 0; i < matchers.size(); ++i) {
    if (matchers[i] == nullptr) throw_invalid_argument("a matcher of the batch is missing");
    if (rows && (*rows)[i] < 0) {
      throw_invalid_argument("row {} is outside the masks' {} rows", (*rows)[i], masks.rows);
    }
    requests[i].matcher = matchers[i];
    if (rows) requests[i].row = (*rows)[i];
  }
  std::vector<Result> results;
  BatchCall(requests, masks, nullptr, 1).run(executor, results);
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (const std::optional<Error>& error = results[i].error) {
      throw Error(error->code(), fmt::format("matcher {}: {}", i, error->message()),
                  error->location());
    }
  }
}

class Batch::Impl {
 public:
  Impl(const Matrix<std::uint32_t>& masks, float min_chance)
      : masks_(masks), min_chance_(min_chance), known_(masks.rows) {}

  Span<const Result> step(Span<const Request> requests, const Executor& executor) {
    BatchCall(requests, masks_, known_.data(), min_chance_).run(executor, results_);
    return results_;
  }

  void forget() {
    for (mask::Row& row : known_) row.forget();
  }

 private:
  Matrix<std::uint32_t> masks_;
  float min_chance_;
  std::vector<mask::Row> known_;
  std::vector<Result> results_;
};

Batch::Batch(const Matrix<std::uint32_t>& masks, float min_chance) {
  check_mask_rows(masks, 0);
  check_min_chance(min_chance);
  impl_ = std::make_unique<Impl>(masks, min_chance);
}

Batch::Batch(Batch&& other) noexcept = default;
Batch& Batch::operator=(Batch&& other) noexcept = default;
Batch::~Batch() = default;

Batch::Impl& Batch::impl() const {
  if (impl_ == nullptr) throw_invalid_argument("the batch has been moved from");
  return *impl_;
}

Span<const Batch::Result> Batch::step(Span<const Request> requests, const Executor& executor) {
  return impl().step(requests, executor);
}

void Batch::forget() { impl().forget(); }

}  // namespace guideway
