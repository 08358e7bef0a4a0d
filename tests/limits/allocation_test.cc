// This program replaces operator new, to count allocations and to make them fail.

#include <atomic>
#include <cstddef>
#include <cstdlib>
#include <new>

#include "limits/workload.h"

namespace {

constexpr std::size_t kHeader = alignof(std::max_align_t);  // It holds the block's size.

std::atomic<std::size_t> live_bytes = 0;
thread_local std::size_t allocations = 0;
thread_local bool may_fail = false;
thread_local std::size_t until_failure = 0;  // Counts down while may_fail. Zero is never.

void* take(std::size_t size) noexcept {
  ++allocations;
  if (may_fail && until_failure != 0 && --until_failure == 0) return nullptr;
  auto* block = static_cast<std::byte*>(std::malloc(kHeader + size));
  if (block == nullptr) return nullptr;
  new (block) std::size_t(size);
  live_bytes += size;
  return block + kHeader;
}

[[gnu::noinline]] void give_back(void* memory) noexcept {
  if (memory == nullptr) return;
  void* block = static_cast<std::byte*>(memory) - kHeader;
  live_bytes -= *static_cast<std::size_t*>(block);
  std::free(block);
}

}  // namespace

void* operator new(std::size_t size) {
  if (void* memory = take(size)) return memory;
  throw std::bad_alloc();
}
void* operator new[](std::size_t size) { return operator new(size); }
void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept { return take(size); }
void* operator new[](std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
  return take(size);
}
void operator delete(void* memory) noexcept { give_back(memory); }
void operator delete[](void* memory) noexcept { give_back(memory); }
void operator delete(void* memory, std::size_t /*size*/) noexcept { give_back(memory); }
void operator delete[](void* memory, std::size_t /*size*/) noexcept { give_back(memory); }

namespace guideway::matcher_test {
namespace {

// Lets the call meet the failure that is set up, and repeats it if it does.
void survive_failure(const std::function<void()>& call) {
  try {
    may_fail = true;
    call();
    may_fail = false;
  } catch (const std::bad_alloc&) {
    may_fail = false;
    call();
  }
}

// A walk with an eviction in the middle, in which the n-th allocation fails. It counts down `n`.
std::vector<Tokens> walk_with_failure(const Compiler& compiler, const Job& job, std::size_t& n) {
  constexpr std::size_t kSteps = 4;
  constexpr int kCallOfEviction = 6;
  CompilerCore& core = core_of(compiler.literal(""));
  evict(core);
  int calls = 0;
  until_failure = n;
  std::vector<Tokens> answers = walk(compiler, job, kSteps, [&](const std::function<void()>& call) {
    if (++calls == kCallOfEviction) survive_failure([&] { evict(core); });
    survive_failure(call);
  });
  n = std::exchange(until_failure, 0);
  return answers;
}

TEST(Allocation, AnyOneMayFailAndLaterMasksAreRight) {
  Limits limits;
  limits.cached_constraints = 1;
  const Compiler compiler(make_vocabulary({"{\"", "\":", "\",\"", "ab", "1,", "[1]"}), limits);
  for (const Job& job : mixed_jobs()) {
    std::size_t never = 0;
    const std::vector<Tokens> expected = walk_with_failure(compiler, job, never);
    std::size_t n = 1;
    for (std::size_t unused = 0; unused == 0; ++n) {
      unused = n;
      ASSERT_TRUE(walk_with_failure(compiler, job, unused) == expected) << job.name << ", " << n;
    }
    EXPECT_GT(n, 50U) << job.name;
  }
}

TEST(Allocation, AnyOneMayFailWhileACompilerIsMade) {
  const std::vector<std::string> tokens = {"<eos>", "a", "ab", "b"};
  VocabularyOptions options;
  options.eos_token_ids = Tokens{0};
  for (std::size_t n = 1; until_failure == 0; ++n) {
    std::optional<Compiler> compiler;
    until_failure = n;
    survive_failure([&] { compiler.emplace(Vocabulary::from_tokens(tokens, options)); });
    Matcher matcher(compiler->regex("ab"));
    ASSERT_EQ(allowed(matcher), (Tokens{1, 2}));
  }
  until_failure = 0;
}

TEST(Allocation, ALongOutputMakesFewAndTakesLinearMemory) {
  constexpr std::size_t kSteps = 100'000;
  const Compiler compiler(make_vocabulary());
  Matcher matcher(compiler.json_schema(R"({"items": {"type": "integer"}})"));
  ASSERT_TRUE(matcher.accept('['));
  Mask mask(compiler.vocabulary().mask_words());
  const std::size_t allocations_before = allocations;
  const std::size_t bytes_before = live_bytes;
  for (std::size_t step = 0; step < kSteps; ++step) {
    matcher.fill_mask(mask);
    ASSERT_TRUE(matcher.accept(step % 2 == 0 ? '1' : ','));
  }
  EXPECT_LT(allocations - allocations_before, kSteps / 200);
  EXPECT_LT(live_bytes - bytes_before, 64 * kSteps);
}

// All memory is counted here, whether or not the cache's gauge sees it.
TEST(Memory, StaysWithinTheBudgetWhileMatchersIdle) {
  constexpr std::size_t kBudget = 2 << 20;
  constexpr std::size_t kForEachIdleMatcher = 8 << 10;
  const Compiler compiler(json_vocabulary(), with_cache_bytes(kBudget));
  const std::vector<Job> jobs = mixed_jobs();
  for (const Job& job : jobs) walk(compiler, job, 10);
  CompilerCore& core = core_of(compiler.json());
  evict(core);
  const std::size_t before = live_bytes;
  std::vector<Matcher> idle;
  for (std::size_t i = 0; core.evictions() < 8; ++i) {
    const Job& job = jobs[i % jobs.size()];
    const Constraint distinct = compiler.regex("[a-z]{" + std::to_string(i + 40) + "}");
    walk(compiler, job, 10);
    Matcher matcher(distinct);
    ASSERT_TRUE(matcher.accept_text(std::string(i + 40, 'a')));
    if (i % 10 == 0) idle.push_back(std::move(matcher));
    ASSERT_LT(live_bytes, before + 3 * kBudget / 2 + idle.size() * kForEachIdleMatcher) << i;
  }
  for (Matcher& matcher : idle) EXPECT_EQ(allowed(matcher), Tokens{kEos});
}

TEST(Memory, ABlowUpLeavesNothingBehind) {
  std::string wide = "root ::= \"0\"";
  for (int i = 1; i < 30'000; ++i)
    wide += " | r" + std::to_string(i) + " \"" + std::to_string(i) + "\"";
  for (int i = 1; i < 30'000; ++i) wide += "\nr" + std::to_string(i) + " ::= \"(\" root \")\"";
  const Vocabulary vocabulary = make_vocabulary();
  const std::size_t before = live_bytes;
  {
    Limits limits;
    limits.constraint_bytes = 4 << 20;
    EXPECT_THROW(Compiler(vocabulary, limits).json_schema(exponential_schema()), Error);
    Matcher matcher(Compiler(vocabulary).ebnf(wide));
    EXPECT_TRUE(matcher.accept_text("((((0)1)2"));
  }
  EXPECT_LT(live_bytes, before + (256 << 10));
}

TEST(Allocation, AHotStepMakesNone) {
  const Compiler compiler(json_vocabulary());
  Mask mask(compiler.vocabulary().mask_words());
  for (const Job& job : mixed_jobs()) {
    if (job.max_tokens) continue;  // A budget may have to search for a way to finish.
    Matcher matcher(job.compile(compiler));
    std::mt19937 random(1);
    Tokens output;
    while (output.size() < 100 && !matcher.is_finished()) {
      output.push_back(pick(allowed(matcher), random));
      ASSERT_TRUE(matcher.accept(output.back()));
    }
    const auto replay = [&] {
      matcher.reset();
      const std::size_t before = allocations;
      for (const TokenId token : output) {
        matcher.fill_mask(mask);
        EXPECT_TRUE(matcher.accept(token));
      }
      return allocations - before;
    };
    replay();
    EXPECT_EQ(replay(), 0U) << job.name;
  }
}

}  // namespace
}  // namespace guideway::matcher_test
