#pragma once

// How the library bounds what untrusted input can cost.
//
// Each public call opens a WorkScope, which holds the call's limits and is found through a
// thread-local pointer, so that no layer has to pass it on. Code then reports three things:
//  - Time, with spend(). Any loop whose length the input controls must spend in proportion. Work is
//    counted and not timed, so that a limit does not depend on the machine or its load.
//  - Memory, with spend_bytes(). Arena and MeteredVector do this themselves.
//  - Depth of recursion, with Nested.
//
// Each of the three throws Error when its limit is passed, and the first two also when the call is
// cancelled. The shared stores outlive such a call, so all code keeps to one rule: build a result
// completely, and only then publish it. A throw may waste memory, but never leaves half a result.

#include <algorithm>
#include <atomic>
#include <cstddef>

namespace guideway {

inline constexpr std::size_t kAnyWork = ~std::size_t{0};

[[noreturn]] void throw_limit_exceeded(const char* limit_name, std::size_t limit);

// Throws ErrorCode::cancelled if there is a flag and it is set.
void check_cancellation(const std::atomic<bool>* cancelled);

// The work and memory allowed to the public call that this thread is in. One unit of work is
// roughly one hash lookup or one small allocation. Of nested scopes, only the innermost is charged.
class WorkScope {
 public:
  WorkScope(const char* limit_name, std::size_t work, std::size_t nesting,
            std::size_t bytes = kAnyWork, const std::atomic<bool>* cancelled = nullptr)
      : next_review_(std::min(work, kWorkBetweenReviews)),
        limit_name_(limit_name),
        work_(work),
        nesting_(nesting),
        bytes_(bytes),
        cancelled_(cancelled),
        outer_(current) {
    current = this;
  }
  WorkScope(const WorkScope&) = delete;
  WorkScope& operator=(const WorkScope&) = delete;
  ~WorkScope() {
    current = outer_;
    if (spent_ > kWorkBetweenReviews) end_long_call();
  }

  // Allows this much on top of the limits. An error still quotes the limit that the user set.
  void extend(std::size_t work, std::size_t bytes) {
    extra_work_ = work;
    extra_bytes_ = bytes;
  }

  std::size_t spent() const { return spent_; }
  std::size_t bytes_held() const { return held_; }

 private:
  friend void spend(std::size_t work);
  friend void spend_bytes(std::size_t bytes);
  friend void refund_bytes(std::size_t bytes) noexcept;
  friend class Nested;

  static constexpr std::size_t kWorkBetweenReviews = std::size_t{1} << 14;
  static inline thread_local WorkScope* current = nullptr;

  // Throws if the work is used up or the call has been cancelled.
  void review();
  void end_long_call() const noexcept;

  std::size_t spent_ = 0;
  std::size_t depth_ = 0;
  std::size_t held_ = 0;
  std::size_t extra_work_ = 0;
  std::size_t extra_bytes_ = 0;
  std::size_t next_review_;
  const char* limit_name_;
  std::size_t work_;
  std::size_t nesting_;
  std::size_t bytes_;
  const std::atomic<bool>* cancelled_;
  WorkScope* outer_;
};

// Throws once the allowance is used up, or soon after the call is cancelled. Outside a WorkScope,
// work is free.
inline void spend(std::size_t work = 1) {
  WorkScope* scope = WorkScope::current;
  if (scope != nullptr && (scope->spent_ += work) > scope->next_review_) [[unlikely]] {
    scope->review();
  }
}

// Call it before allocating much: it throws if the call would hold more than constraint_bytes.
// Arenas do so for their blocks. Memory that is freed before the call ends may be refunded.
void spend_bytes(std::size_t bytes);
void refund_bytes(std::size_t bytes) noexcept;

// Held by each level of a recursion whose depth the input controls. Throws limit_exceeded before
// the stack runs out. One level of a source may pass through several such recursions.
class Nested {
 public:
  Nested() : scope_(WorkScope::current) {
    if (scope_ == nullptr) return;
    if (scope_->depth_ / kLevelsPerSourceLevel >= scope_->nesting_) {
      throw_limit_exceeded("nesting", scope_->nesting_);
    }
    ++scope_->depth_;
  }
  Nested(const Nested&) = delete;
  Nested& operator=(const Nested&) = delete;
  ~Nested() {
    if (scope_ != nullptr) --scope_->depth_;
  }

 private:
  static constexpr std::size_t kLevelsPerSourceLevel = 3;
  WorkScope* scope_;
};

}  // namespace guideway
