#pragma once

#include <mutex>

namespace guideway {

// A mutex whose holder can let a waiting thread in, so that long work stalls nobody.
class FairMutex {
 public:
  void lock() {
    if (!mutex_.try_lock()) wait_in_line();
  }
  void unlock() { mutex_.unlock(); }

  // The caller holds it before and after. What it guards may change in between.
  void give_way() {
    mutex_.unlock();
    wait_in_line();
  }

 private:
  // Whoever holds `next_` is the next to get in.
  void wait_in_line() {
    const std::lock_guard turn(next_);
    mutex_.lock();
  }

  std::mutex mutex_;
  std::mutex next_;
};

}  // namespace guideway
