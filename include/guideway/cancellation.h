#pragma once

#include <atomic>
#include <memory>

namespace guideway {

// Stops compiles and Constraint::precompute() from another thread: see
// Compiler::with_cancellation(). Copies share one flag, which is never cleared. Any number of
// threads may use one at once.
class Cancellation {
 public:
  Cancellation() = default;
  // Moving copies, so that no Cancellation is ever empty.
  Cancellation(const Cancellation&) = default;
  Cancellation& operator=(const Cancellation&) = default;

  void cancel() const noexcept { *flag_ = true; }
  bool is_cancelled() const noexcept { return *flag_; }

 private:
  friend class Compiler;
  friend class Constraint;
  std::shared_ptr<std::atomic<bool>> flag_ = std::make_shared<std::atomic<bool>>(false);
};

}  // namespace guideway
