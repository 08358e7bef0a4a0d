#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>

#include "support/mutex.h"

namespace guideway {

// A mutex whose holder can let a waiting thread in, so that long work stalls nobody.
//
// Unlocking and locking again would not do that: the running thread nearly always gets the mutex
// back before a sleeping one wakes. So a thread that has to wait first takes a second mutex, the
// place at the head of the queue, and a holder that gives way must queue behind it.
class GUIDEWAY_THREAD_ANNOTATION(capability("mutex")) FairMutex {
 public:
  void lock() GUIDEWAY_ACQUIRE() GUIDEWAY_UNCHECKED_LOCKING {
    if (!mutex_.try_lock()) wait_in_queue();
  }
  void unlock() GUIDEWAY_RELEASE() GUIDEWAY_UNCHECKED_LOCKING { mutex_.unlock(); }

  // The caller holds it before and after. What it guards may change in between.
  void give_way() GUIDEWAY_REQUIRES(this) GUIDEWAY_UNCHECKED_LOCKING {
    mutex_.unlock();
    wait_in_queue();
  }

  // For loops whose rounds take up to some microseconds: gives way once in many calls.
  void give_way_at_times() GUIDEWAY_UNCHECKED_LOCKING {
    constexpr std::uint32_t kCallsBetweenTurns = 128;
    if (++calls_ % kCallsBetweenTurns == 0) give_way();
  }

  // The holder runs a task on so many items that touches nothing guarded. If they are many, it lets
  // go for that time.
  template <typename Task>
  void aside(std::size_t items, Task task) GUIDEWAY_UNCHECKED_LOCKING {
    constexpr std::size_t kMany = 512;
    if (items < kMany) return task();
    struct Return {
      FairMutex& mutex;
      ~Return() { mutex.wait_in_queue(); }
    };
    mutex_.unlock();
    const Return back{*this};
    task();
  }

  // As Mutex::assume_held().
  void assume_held() const GUIDEWAY_THREAD_ANNOTATION(assert_capability()) {}

 private:
  void wait_in_queue() GUIDEWAY_UNCHECKED_LOCKING {
    const MutexLock turn(head_of_queue_);
    mutex_.lock();
  }

  std::mutex mutex_;
  Mutex head_of_queue_;
  std::uint32_t calls_ = 0;
};

}  // namespace guideway
