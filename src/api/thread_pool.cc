#include <algorithm>
#include <atomic>
#include <system_error>
#include <thread>
#include <vector>

#include "api/arguments.h"
#include "guideway/batch.h"
#include "support/condition_variable.h"
#include "support/mutex.h"

namespace guideway {
namespace {

using PoolTask = std::function<void(std::size_t)>;

// Some processors fetch cache lines in pairs.
constexpr std::size_t kUnsharedBytes = 128;

// Where threads wait for a condition on sequentially consistent atomics. They spin at first, since
// waking a thread takes about as long as a batch.
class SpinWaiter {
 public:
  explicit SpinWaiter(std::chrono::microseconds spin) : spin_(spin) {}

  template <typename Condition>
  void wait(Condition holds) {
    using Clock = std::chrono::steady_clock;
    using std::chrono::microseconds;
    for (const Clock::time_point start = Clock::now(); !holds();) {
      const auto waited = std::chrono::duration_cast<microseconds>(Clock::now() - start);
      if (waited >= spin_) return sleep(holds);
      // The thread that it waits for may need this very core.
      if (waited >= microseconds(10)) std::this_thread::yield();
    }
  }

  // Call it after making the condition true.
  void notify() {
    if (sleepers_ == 0) return;
    { const MutexLock until_asleep(mutex_); }
    changed_.notify_all();
  }

 private:
  template <typename Condition>
  void sleep(Condition holds) {
    const MutexLock lock(mutex_);
    ++sleepers_;
    while (!holds()) changed_.wait(mutex_);
    --sleepers_;
  }

  std::chrono::microseconds spin_;
  std::atomic<std::size_t> sleepers_ = 0;
  // It guards no data. A sleeper holds it from its last test of the condition until it is asleep,
  // so that notify() cannot come in between and be missed.
  Mutex mutex_;
  ConditionVariable changed_;
};

// The tasks that one thread starts on. It has the same ones in each batch, so their memory stays in
// its cache.
struct alignas(kUnsharedBytes) TaskShare {
  std::atomic<std::size_t> next = 0;
  std::size_t begin = 0;
  std::size_t end = 0;

  // True if nobody has started on the share, or if it is still unfinished after a short wait. The
  // wait pays because a task costs a helper several times as much as its usual thread: the task's
  // memory has to move to the helper's cache now, and back again in the next batch.
  bool needs_help() const {
    using Clock = std::chrono::steady_clock;
    constexpr std::chrono::microseconds kPatience(20);
    constexpr std::chrono::microseconds kBetweenLooks(2);
    if (next.load(std::memory_order_relaxed) == begin) return true;
    const Clock::time_point start = Clock::now();
    for (Clock::time_point look = start; next.load(std::memory_order_relaxed) < end;) {
      if (look - start >= kPatience) return true;
      for (look += kBetweenLooks; Clock::now() < look;) continue;
    }
    return false;
  }

  void run(const PoolTask& task) noexcept {
    constexpr std::size_t kRun = 4;
    for (std::size_t first = 0; (first = next.fetch_add(kRun, std::memory_order_relaxed)) < end;) {
      for (std::size_t i = first; i < std::min(first + kRun, end); ++i) task(i);
    }
  }
};

}  // namespace

// The caller opens a round, works, and closes it. It then waits only for the helpers that came in,
// so one that is slow to wake delays nothing.
class ThreadPool::Impl {
 public:
  Impl(std::size_t threads, std::chrono::microseconds spin)
      : shares_(threads), opened_(spin), emptied_(spin) {}

  ~Impl() {
    round_ = kLastRound;
    opened_.notify();
    for (std::thread& helper : helpers_) helper.join();
  }

  void start_helpers() {
    while (helpers_.size() + 1 < shares_.size()) {
      helpers_.emplace_back(&Impl::help, this, helpers_.size() + 1);
    }
  }

  void run(std::size_t count, const PoolTask& task) {
    if (is_taken_.exchange(true)) {
      for (std::size_t i = 0; i < count; ++i) task(i);
      return;
    }
    const std::size_t each = (count + shares_.size() - 1) / shares_.size();
    for (std::size_t i = 0; i < shares_.size(); ++i) {
      shares_[i].begin = i * each;
      shares_[i].next.store(i * each, std::memory_order_relaxed);
      shares_[i].end = std::min((i + 1) * each, count);
    }
    task_ = &task;
    ++round_;
    opened_.notify();
    work(0);
    ++round_;
    emptied_.wait([this] { return inside_ == 0; });
    is_taken_ = false;
  }

 private:
  static constexpr std::uint64_t kLastRound = ~std::uint64_t{1};

  static bool is_open(std::uint64_t round) { return round % 2 == 1; }

  void help(std::size_t thread) {
    for (std::uint64_t seen = 0; seen != kLastRound;) {
      opened_.wait([&] { return round_ != seen; });
      seen = round_;
      if (!is_open(seen)) continue;
      ++inside_;
      if (round_ == seen) work(thread);
      if (--inside_ == 0) emptied_.notify();
    }
  }

  // Its own share, then what is left of the others'.
  void work(std::size_t thread) {
    for (std::size_t i = 0; i < shares_.size(); ++i) {
      TaskShare& share = shares_[(thread + i) % shares_.size()];
      if (share.needs_help()) share.run(*task_);
    }
  }

  std::vector<TaskShare> shares_;
  std::vector<std::thread> helpers_;
  std::atomic<bool> is_taken_ = false;
  const PoolTask* task_ = nullptr;  // It and the shares are set only while no helper works.
  std::atomic<std::uint64_t> round_ = 0;
  std::atomic<std::size_t> inside_ = 0;  // The helpers that may be working.
  SpinWaiter opened_;
  SpinWaiter emptied_;
};

ThreadPool::ThreadPool(std::size_t threads, std::chrono::microseconds spin) {
  if (threads == 0 || threads > kMaxThreads) {
    throw_invalid_argument("threads must be at least 1 and at most {}", kMaxThreads);
  }
  impl_ = std::make_shared<Impl>(threads, spin);
  try {
    impl_->start_helpers();
  } catch (const std::system_error& error) {
    throw Error(ErrorCode::limit_exceeded,
                fmt::format("cannot start {} threads: {}", threads - 1, error.what()));
  }
}

void ThreadPool::operator()(std::size_t count, const PoolTask& task) const {
  if (impl_ == nullptr) throw_invalid_argument("the thread pool has been moved from");
  impl_->run(count, task);
}

}  // namespace guideway
