// Also run under ThreadSanitizer.

#include <atomic>

#include "limits/workload.h"

namespace guideway::matcher_test {
namespace {

constexpr std::size_t kThreads = 4;
constexpr std::size_t kSteps = 40;

class Threads : public testing::Test {
 protected:
  Threads() {
    for (Job& job : tricky_jobs()) jobs.push_back(std::move(job));
    const Compiler alone(vocabulary);
    for (const Job& job : jobs) expected.push_back(walk(alone, job, kSteps));
  }

  // Threads go in pairs, so that they meet in one constraint as well as in the shared stores.
  void walk_all(const Compiler& compiler, std::size_t thread, const Attempt& attempt = just_call) {
    for (std::size_t turn = 0; turn < jobs.size(); ++turn) {
      const std::size_t i = (turn + thread / 2) % jobs.size();
      if (thread == 0) jobs[i].compile(compiler).precompute(20);
      EXPECT_TRUE(walk(compiler, jobs[i], kSteps, attempt) == expected[i]) << jobs[i].name;
    }
  }

  const Vocabulary vocabulary = json_vocabulary(true);
  std::vector<Job> jobs = mixed_jobs();
  std::vector<std::vector<Tokens>> expected;
};

TEST_F(Threads, GiveTheAnswersOfOneThreadWithAnyBudget) {
  for (const std::size_t bytes : {Limits().cache_bytes, std::size_t{1'000'000}, std::size_t{0}}) {
    const Compiler compiler(vocabulary, with_cache_bytes(bytes));
    on_threads(kThreads, [&](std::size_t thread) { walk_all(compiler, thread); });
    EXPECT_EQ(core_of(compiler.json()).evictions() > 0, bytes != Limits().cache_bytes);
  }
}

TEST_F(Threads, GiveThoseAnswersBesideEvictionsAndFailures) {
  Limits limits;
  limits.constraint_bytes = 2 << 20;
  const Compiler compiler(vocabulary, limits);
  CompilerCore& core = core_of(compiler.json());
  on_threads(kThreads, [&](std::size_t thread) {
    std::size_t calls = 0;
    walk_all(compiler, thread, [&](const std::function<void()>& call) {
      if (++calls % 97 == thread) evict(core);
      if (calls % 2000 == 500 * thread) {
        EXPECT_THROW(compiler.json_schema(exponential_schema()), Error);
      }
      call();
    });
  });
}

TEST(SharedMatcher, MayBeForkedByManyThreadsAtOnce) {
  const Constraint constraint = Compiler(make_vocabulary()).regex("abc");
  Matcher model(constraint);
  ASSERT_TRUE(model.accept('a'));
  on_threads(kThreads, [&](std::size_t thread) {
    for (int i = 0; i < 300; ++i) {
      if (thread == 0 && i % 10 == 0) evict(core_of(constraint));
      Matcher fork = model.fork();
      EXPECT_EQ(allowed(fork), Tokens{'b'});
    }
  });
}

TEST(SharedMatcher, TakesEachCallWholeOrRefusesIt) {
  Matcher matcher(Compiler(make_vocabulary()).regex("a*"));
  std::atomic<std::size_t> taken = 0;
  on_threads(kThreads, [&](std::size_t /*thread*/) {
    for (int i = 0; i < 3000; ++i) {
      try {
        taken += matcher.accept('a') && matcher.is_complete() ? 1 : 0;
      } catch (const Error& error) {
        EXPECT_EQ(error.code(), ErrorCode::invalid_argument);
      }
    }
  });
  EXPECT_THROW(matcher.rollback(taken + 1), Error);
  matcher.rollback(taken);
}

// With no limits, only cancellation can end these compiles. One thread compiles and the others wait
// for it, so each must be stopped by its own Cancellation and by no other.
TEST(Cancelling, StopsOneOfSeveralEqualCompiles) {
  Limits limits;
  limits.compile_work = limits.constraint_bytes = ~std::size_t{0};
  const Compiler compiler(make_vocabulary(), limits);
  CompilerCore& core = core_of(compiler.json());
  const std::shared_ptr<runtime::Cache> cache = core.cache();
  const std::size_t at_rest = cache->gauge.bytes;
  const std::vector<Cancellation> cancellations(kThreads);
  std::atomic<std::size_t> stopped = 0;
  on_threads(kThreads + 1, [&](std::size_t thread) {
    if (thread < kThreads) {
      const Compiler own = compiler.with_cancellation(cancellations[thread]);
      EXPECT_EQ(failure_of([&] { own.json_schema(exponential_schema()); }),
                "cancelled: the compile was cancelled");
      EXPECT_TRUE(cancellations[thread].is_cancelled());
      ++stopped;
      return;
    }
    while (cache->gauge.bytes < at_rest + (1 << 20)) std::this_thread::yield();
    for (std::size_t i = 0; i < kThreads; ++i) {
      cancellations[i].cancel();
      while (stopped <= i) std::this_thread::yield();
    }
  });
  EXPECT_TRUE(Matcher(compiler.regex("a")).accept('a'));
}

}  // namespace
}  // namespace guideway::matcher_test
