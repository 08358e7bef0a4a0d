#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>

#include "support/mutex.h"

namespace guideway {

// std::condition_variable for a Mutex. A wait releases the mutex and takes it again, and may end
// for no reason, so the caller tests its condition in a loop.
class ConditionVariable {
 public:
  void wait(Mutex& mutex) GUIDEWAY_REQUIRES(mutex) {
    std::unique_lock lock(mutex.mutex_, std::adopt_lock);
    changed_.wait(lock);
    lock.release();
  }

  void wait_for(Mutex& mutex, std::chrono::milliseconds longest) GUIDEWAY_REQUIRES(mutex) {
    std::unique_lock lock(mutex.mutex_, std::adopt_lock);
    changed_.wait_for(lock, longest);
    lock.release();
  }

  void notify_all() { changed_.notify_all(); }

 private:
  std::condition_variable changed_;
};

}  // namespace guideway
