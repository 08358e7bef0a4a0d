#pragma once

#include <utility>

namespace guideway {

// Working memory that a thread keeps between calls, so that usual calls allocate nothing. It is
// freed when a long call ends, or else one blow-up would leave it at its peak size for ever.
class ThreadScratch {
 public:
  // This thread's T, to use until the public call returns.
  template <typename T>
  static T& of() {
    struct Holder final : ThreadScratch {
      void release() noexcept override { value = T(); }
      T value;
    };
    thread_local Holder holder;
    return holder.value;
  }

  static void release_all() noexcept {
    for (ThreadScratch* one = latest; one != nullptr; one = one->earlier_) one->release();
  }

  ThreadScratch(const ThreadScratch&) = delete;
  ThreadScratch& operator=(const ThreadScratch&) = delete;

 protected:
  ThreadScratch() : earlier_(std::exchange(latest, this)) {}
  ~ThreadScratch() { latest = nullptr; }  // The thread is ending.

 private:
  virtual void release() noexcept = 0;

  static inline thread_local ThreadScratch* latest = nullptr;
  ThreadScratch* earlier_;
};

}  // namespace guideway
