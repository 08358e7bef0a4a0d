#pragma once

#include <mutex>

// Mutexes that Clang's thread-safety analysis (-Wthread-safety) can follow. Other compilers ignore
// the annotations.
//
// Most shared classes here have one shape: an arena that a mutex guards, and tables in that arena
// that anyone may read without the mutex. The arena is marked as guarded. The tables cannot be,
// because of those reads, but an insert needs memory from the arena and so needs the mutex too.

#ifdef __clang__
#define GUIDEWAY_THREAD_ANNOTATION(annotation) __attribute__((annotation))
#else
#define GUIDEWAY_THREAD_ANNOTATION(annotation)
#endif

// On a field: it, or what it points to, is used only under this mutex.
#define GUIDEWAY_GUARDED_BY(mutex) GUIDEWAY_THREAD_ANNOTATION(guarded_by(mutex))
#define GUIDEWAY_PT_GUARDED_BY(mutex) GUIDEWAY_THREAD_ANNOTATION(pt_guarded_by(mutex))
// On a function: the caller holds the mutex, or must not.
#define GUIDEWAY_REQUIRES(...) GUIDEWAY_THREAD_ANNOTATION(requires_capability(__VA_ARGS__))
#define GUIDEWAY_EXCLUDES(...) GUIDEWAY_THREAD_ANNOTATION(locks_excluded(__VA_ARGS__))
// On a function that takes or releases a mutex.
#define GUIDEWAY_ACQUIRE(...) GUIDEWAY_THREAD_ANNOTATION(acquire_capability(__VA_ARGS__))
#define GUIDEWAY_RELEASE(...) GUIDEWAY_THREAD_ANNOTATION(release_capability(__VA_ARGS__))
// On a function that the analysis cannot follow. Its comment says why it is right.
#define GUIDEWAY_UNCHECKED_LOCKING GUIDEWAY_THREAD_ANNOTATION(no_thread_safety_analysis)

namespace guideway {

class GUIDEWAY_THREAD_ANNOTATION(capability("mutex")) Mutex {
 public:
  void lock() GUIDEWAY_ACQUIRE() GUIDEWAY_UNCHECKED_LOCKING { mutex_.lock(); }
  void unlock() GUIDEWAY_RELEASE() GUIDEWAY_UNCHECKED_LOCKING { mutex_.unlock(); }

  // Tells the analysis that the caller holds it, where it cannot see so itself, as in a lambda.
  void assume_held() const GUIDEWAY_THREAD_ANNOTATION(assert_capability()) {}

 private:
  friend class ConditionVariable;

  std::mutex mutex_;
};

// Holds a mutex for as long as it lives.
template <typename Lockable>
class GUIDEWAY_THREAD_ANNOTATION(scoped_lockable) MutexLock {
 public:
  explicit MutexLock(Lockable& mutex) GUIDEWAY_ACQUIRE(mutex) : mutex_(mutex) { mutex.lock(); }
  MutexLock(const MutexLock&) = delete;
  MutexLock& operator=(const MutexLock&) = delete;
  ~MutexLock() GUIDEWAY_RELEASE() { mutex_.unlock(); }

 private:
  Lockable& mutex_;
};

}  // namespace guideway
