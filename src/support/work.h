#pragma once

#include <cstddef>

namespace guideway {

inline constexpr std::size_t kAnyWork = ~std::size_t{0};

[[noreturn]] void throw_limit_exceeded(const char* limit_name, std::size_t limit);

// The work allowance of the public call that this thread is in. One unit is roughly one hash
// lookup or one small allocation. Any layer may spend from it, so each must stay consistent when
// spend() or Nested throws.
class WorkScope {
 public:
  WorkScope(const char* limit_name, std::size_t work, std::size_t nesting)
      : limit_name_(limit_name), work_(work), nesting_(nesting), outer_(current) {
    current = this;
  }
  WorkScope(const WorkScope&) = delete;
  WorkScope& operator=(const WorkScope&) = delete;
  ~WorkScope() { current = outer_; }

 private:
  friend void spend(std::size_t work);
  friend class Nested;

  static inline thread_local WorkScope* current = nullptr;

  const char* limit_name_;
  std::size_t work_;
  std::size_t nesting_;
  std::size_t spent_ = 0;
  std::size_t depth_ = 0;
  WorkScope* outer_;
};

// Throws limit_exceeded once the allowance is used up. Outside a WorkScope, work is free.
inline void spend(std::size_t work = 1) {
  WorkScope* scope = WorkScope::current;
  if (scope != nullptr && (scope->spent_ += work) > scope->work_) {
    throw_limit_exceeded(scope->limit_name_, scope->work_);
  }
}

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
