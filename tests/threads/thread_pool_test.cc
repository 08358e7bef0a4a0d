#include <gtest/gtest.h>

#include <atomic>
#include <chrono>
#include <latch>
#include <thread>
#include <vector>

#include "guideway/batch.h"
#include "guideway/error.h"

namespace guideway {
namespace {

using std::chrono::microseconds;

// The counts are not atomic, so ThreadSanitizer also checks that the caller sees them.
void expect_each_task_once(const Executor& executor, std::size_t count) {
  std::vector<int> runs(count);
  executor(count, [&](std::size_t i) { ++runs.at(i); });
  EXPECT_EQ(runs, std::vector<int>(count, 1));
}

TEST(ThreadPool, RunsEachTaskOnceWhetherItsThreadsSpinOrSleep) {
  for (const std::size_t threads : {1, 2, 5}) {
    for (const int spin : {0, 50}) {
      const Executor pool = ThreadPool(threads, microseconds(spin));
      for (std::size_t count = 0; count < 300; ++count) expect_each_task_once(pool, count);
    }
  }
}

TEST(ThreadPool, WakesEveryThreadForEachCall) {
  constexpr int kThreads = 3;
  const ThreadPool pool(kThreads, microseconds(0));
  for (int call = 0; call < 50; ++call) {
    std::latch all_at_once(kThreads);
    std::atomic<int> ended = 0;
    pool(kThreads, [&](std::size_t) {
      all_at_once.arrive_and_wait();
      ++ended;
    });
    ASSERT_EQ(ended, kThreads);
  }
}

TEST(ThreadPool, CallsMayOverlapOrNest) {
  const ThreadPool pool(3);
  const auto call_often = [&] {
    for (int call = 0; call < 100; ++call) {
      pool(8, [&](std::size_t i) { expect_each_task_once(pool, 10 * i); });
    }
  };
  std::thread other(call_often);
  call_often();
  other.join();
}

TEST(ThreadPool, RefusesACountOfThreadsThatMakesNoSense) {
  EXPECT_THROW(ThreadPool(0), Error);
  EXPECT_THROW(ThreadPool(ThreadPool::kMaxThreads + 1), Error);
}

}  // namespace
}  // namespace guideway
