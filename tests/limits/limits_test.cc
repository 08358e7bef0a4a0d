#include <gmock/gmock.h>

#include "limits/workload.h"
#include "runtime/decoder.h"
#include "support/work.h"

namespace guideway::matcher_test {
namespace {

using testing::StartsWith;

// Each letter takes more work than the last.
constexpr std::string_view kAmbiguous =
    R"g(root ::= root root root | root root | "(" root ")" | "a")g";

// The pieces for 0 to count - 1, with commas between them.
std::string list_of(int count, const std::function<std::string(const std::string&)>& piece) {
  std::string list = piece("0");
  for (int i = 1; i < count; ++i) list += "," + piece(std::to_string(i));
  return list;
}

bool matches(const Constraint& constraint, std::string_view text) {
  Matcher matcher(constraint);
  return matcher.accept_text(text) && allowed(matcher).back() == kEos;
}

TEST(Limits, DefaultsAdmitATenMegabyteSchema) {
  const std::string schema =
      R"({"properties": {)" +
      list_of(110'000,
              [](const std::string& n) {
                return "\"key" + n +
                       R"(": {"description": "One of very many members, each with a bound", )" +
                       R"("maximum": 1)" + n + "}";
              }) +
      "}}";
  ASSERT_GT(schema.size(), 10'000'000U);
  const Constraint constraint = Compiler(make_vocabulary()).json_schema(schema);
  EXPECT_TRUE(matches(constraint, R"({"key7": 17, "key99999": 199999})"));
  EXPECT_FALSE(matches(constraint, R"({"key7": 18})"));
}

TEST(Limits, DefaultsAdmitLongAndDeepOutputs) {
  const Compiler compiler(make_vocabulary());
  const Constraint bounded =
      compiler.json_schema(R"({"maxItems": 1000000, "items": {"maxLength": 1000000}})");
  EXPECT_TRUE(matches(bounded, "[\"" + std::string(20'000, 'a') + "\"]"));
  EXPECT_TRUE(matches(bounded, "[" + list_of(20'000, std::identity()) + "]"));
  EXPECT_TRUE(matches(compiler.json(), std::string(1000, '[') + std::string(1000, ']')));
}

TEST(Limits, ACompilePastOneNamesIt) {
  const auto failure = [](std::size_t Limits::*limit, std::size_t value) {
    Limits limits;
    limits.*limit = value;
    const Compiler compiler(make_vocabulary(), limits);
    std::string result = failure_of([&] { compiler.json_schema(exponential_schema()); });
    EXPECT_TRUE(matches(compiler.regex("a"), "a"));
    return result;
  };
  EXPECT_EQ(failure(&Limits::source_bytes, 10),
            "limit_exceeded: the limit source_bytes (10) was exceeded");
  EXPECT_EQ(failure(&Limits::compile_work, 100'000),
            "limit_exceeded: the limit compile_work (100000) was exceeded");
  EXPECT_EQ(failure(&Limits::constraint_bytes, 1'000'000),
            "limit_exceeded: the limit constraint_bytes (1000000) was exceeded");
  EXPECT_THAT(failure(&Limits::nesting, 2), testing::HasSubstr("nesting"));
}

TEST(Limits, AStepPastOneChangesNothingAndHarmsNoOtherMatcher) {
  for (const bool by_memory : {false, true}) {
    Limits limits;
    (by_memory ? limits.constraint_bytes : limits.step_work) = 500'000;
    const Constraint constraint = Compiler(make_vocabulary(), limits).ebnf(kAmbiguous);
    Matcher failing(constraint);
    Matcher other(constraint);
    ASSERT_TRUE(failing.accept_text("(a"));
    EXPECT_THAT(failure_of([&] { (void)failing.accept_text(std::string(1000, 'a') + ")"); }),
                StartsWith(by_memory ? "limit_exceeded: the limit constraint_bytes"
                                     : "limit_exceeded: the limit step_work"));
    EXPECT_EQ(allowed(failing), (Tokens{'(', ')', 'a'}));
    EXPECT_THROW(failing.rollback(2), Error);
    ASSERT_TRUE(other.accept_text("aaa"));
    EXPECT_EQ(allowed(other), (Tokens{'(', 'a', kEos}));
  }
}

// Makes the call with more and more work allowed, until it returns.
void interrupt_until_done(const std::function<void()>& call) {
  for (std::size_t work = 0;; work += 1 + work / 16) {
    try {
      const WorkScope scope("step_work", work, Limits().nesting);
      return call();
    } catch (const Error& error) {
      ASSERT_EQ(error.code(), ErrorCode::limit_exceeded);
    }
  }
}

TEST(Limits, AStepMayBeInterruptedAnywhere) {
  const Vocabulary vocabulary = json_vocabulary();
  for (const std::vector<Job>& jobs : {mixed_jobs(), tricky_jobs()}) {
    for (const Job& job : jobs) {
      Matcher calm(job.compile(Compiler(vocabulary)), {{}, job.max_tokens});
      const Constraint constraint = job.compile(Compiler(vocabulary));
      runtime::Decoder troubled(*constraint.impl()->program(), {kEos}, {{}, job.max_tokens});
      std::mt19937 random(1);
      Mask mask(vocabulary.mask_words());
      for (int step = 0; step < 12 && !calm.is_finished(); ++step) {
        interrupt_until_done([&] { troubled.fill_mask(mask::Mask(mask)); });
        ASSERT_EQ(tokens_in(mask), allowed(calm)) << job.name;
        const TokenId token = pick(tokens_in(mask), random);
        interrupt_until_done([&] { EXPECT_TRUE(troubled.accept(token)); });
        ASSERT_TRUE(calm.accept(token));
      }
    }
  }
}

TEST(Eviction, ChangesNoAnswerWhereverItFalls) {
  const Compiler compiler(json_vocabulary(true));
  CompilerCore& core = core_of(compiler.json());
  for (const Job& job : mixed_jobs()) {
    const std::vector<Tokens> expected = walk(compiler, job, 25);
    const auto evict_first = [&](const std::function<void()>& call) {
      evict(core);
      call();
    };
    EXPECT_TRUE(walk(compiler, job, 25, evict_first) == expected) << job.name;
  }
}

TEST(Eviction, FreesTheCacheThatIdleMatchersAndConstraintsWereIn) {
  const Compiler compiler(json_vocabulary());
  const Constraint unused = compiler.regex("idle");
  Matcher matcher(compiler.json());
  ASSERT_TRUE(matcher.accept_text(R"({"first":0)"));
  ASSERT_TRUE(matcher.accept_text(R"(,"second":0)"));
  ASSERT_TRUE(matcher.accept('}'));
  ASSERT_TRUE(matcher.accept(kEos));
  const std::weak_ptr<runtime::Cache> first = core_of(unused).cache();
  evict(core_of(unused));
  EXPECT_FALSE(first.expired());  // The matcher has until the next to move.
  evict(core_of(unused));
  EXPECT_TRUE(first.expired());

  Matcher fork = matcher.fork();
  EXPECT_EQ(allowed(fork), Tokens{kEos});
  matcher.rollback(1);
  EXPECT_TRUE(matcher.is_complete());
  matcher.rollback(2);
  EXPECT_FALSE(matcher.is_complete());
  EXPECT_FALSE(matcher.accept_text(R"(,"first")"));
  EXPECT_TRUE(matcher.accept_text(R"(,"second")"));
  EXPECT_TRUE(matches(unused, "idle"));
}

TEST(Eviction, AnIdleMatcherLetsGoOnceBothCachesOutgrowTheBudget) {
  const Constraint constraint = Compiler(json_vocabulary()).json();
  CompilerCore& core = core_of(constraint);
  Matcher idle(constraint);
  ASSERT_TRUE(idle.accept('['));
  const std::weak_ptr<runtime::Cache> old = core.cache();
  const std::size_t budget = core.cache()->limits.cache_bytes;
  core.cache()->gauge.bytes += budget + budget / 8;
  const std::shared_ptr<runtime::Cache> next = core.cache();
  core.cache();
  EXPECT_FALSE(old.expired());
  next->gauge.bytes += budget / 4;
  EXPECT_EQ(core.cache(), next);
  EXPECT_TRUE(old.expired());
  EXPECT_TRUE(idle.accept(']'));
}

TEST(Eviction, AMatcherMovesOverManyStepsAndMayRollBackMeanwhile) {
  const Constraint constraint = Compiler(json_vocabulary()).json();
  Matcher matcher(constraint);
  Matcher unmoved(Compiler(json_vocabulary()).json());
  const auto both_accept = [&](const std::string& text) {
    const bool is_taken = unmoved.accept_text(text);
    EXPECT_EQ(matcher.accept_text(text), is_taken) << text;
    return is_taken;
  };
  both_accept(R"({"first":0)");
  for (int key = 0; key < 400; ++key) both_accept(",\"" + std::to_string(key) + "\":0");
  const std::weak_ptr<runtime::Cache> old = core_of(constraint).cache();
  evict(core_of(constraint));

  int steps = 0;
  for (std::mt19937 random(1); !old.expired(); ++steps) {
    ASSERT_LT(steps, 400);
    if (steps == 10) {
      matcher.rollback(300);
      unmoved.rollback(300);
    }
    both_accept(",\"" + std::to_string(random() % 500) + "\":0");
  }
  EXPECT_GT(steps, 10);
  for (int key = 0; key < 500; ++key) both_accept(",\"" + std::to_string(key) + "\":0");
}

TEST(Counts, ALongOutputUnderOneMakesNoNewStates) {
  const Compiler compiler(make_vocabulary());
  const std::vector<std::pair<Constraint, std::string>> cases = {
      {compiler.json_schema(R"({"maxLength": 90000})"), "\""},
      {compiler.json_schema(R"({"pattern": "^[1,]+$", "maxLength": 90000})"), "\""},
      {compiler.json_schema(R"({"maxItems": 90000})"), "["},
      {compiler.regex("(1,){2,50000}x"), ""},
      {compiler.ebnf(R"(root ::= [1,]{0,90000} "x")"), ""}};
  for (const auto& [constraint, start] : cases) {
    Matcher matcher(constraint);
    ASSERT_TRUE(matcher.accept_text(start));
    const auto bytes_after = [&](int steps) {
      for (int step = 0; step < steps; ++step) {
        allowed(matcher);
        EXPECT_TRUE(matcher.accept(step % 2 == 0 ? '1' : ','));
      }
      return core_of(compiler.json()).cache()->gauge.bytes.load();
    };
    const std::size_t before = bytes_after(20);
    EXPECT_EQ(bytes_after(5000), before) << start;
  }
}

TEST(Eviction, ALongOrdinaryOutputComesThroughAnyNumberOfThem) {
  Limits limits = with_cache_bytes(0);
  limits.step_work = 20'000;
  limits.constraint_bytes = 1 << 20;
  const Constraint constraint = Compiler(make_vocabulary(), limits).json();
  Matcher matcher(constraint);
  ASSERT_TRUE(matcher.accept_text(R"({"first":0)"));
  for (int key = 0; key < 3000; ++key) {
    ASSERT_TRUE(matcher.accept_text(",\"" + std::to_string(key) + "\":0"));
  }
  EXPECT_FALSE(matcher.accept_text(R"(,"first")"));
  // Each replay puts off the next, so that together they cost no more than a few of the last.
  EXPECT_GT(core_of(constraint).evictions(), 2U);
  EXPECT_LT(core_of(constraint).evictions(), 40U);
}

TEST(Eviction, AReplayHasALimit) {
  Limits limits;
  limits.step_work = 100'000;
  const Constraint constraint = Compiler(make_vocabulary(), limits).ebnf(kAmbiguous);
  Matcher matcher(constraint);
  for (int i = 0; i < 100; ++i) ASSERT_TRUE(matcher.accept('a'));
  evict(core_of(constraint));
  evict(core_of(constraint));
  Mask mask(9, ~0U);
  EXPECT_THAT(failure_of([&] { matcher.fill_mask(mask); }),
              StartsWith("limit_exceeded: the limit step_work (100000)"));
  EXPECT_EQ(tokens_in(mask), Tokens{});
  matcher.rollback(99);
  EXPECT_EQ(allowed(matcher), (Tokens{'(', 'a', kEos}));
}

TEST(Eviction, ACompileThatLeanedOnTheCacheGetsTwiceTheLimitAndNoMore) {
  Limits limits;
  limits.compile_work = 20'000;
  const Compiler compiler(make_vocabulary(), limits);
  const auto failure_once_cold = [&](int count) {
    std::string options = "true";
    for (int i = 0; i < count; ++i) {
      const std::string pattern = std::string(1000, 'a') + std::to_string(i);
      const std::string option = R"({"pattern": "^)" + pattern + R"($"})";
      compiler.json_schema(option);
      options += "," + option;
    }
    const Constraint all = compiler.json_schema(R"({"prefixItems": [)" + options + "]}");
    evict(core_of(all));
    return failure_of([&] { const Matcher matcher(all); });
  };
  EXPECT_EQ(failure_once_cold(1), "no error");
  EXPECT_THAT(failure_once_cold(40), StartsWith("limit_exceeded: the limit compile_work (20000)"));
}

TEST(Eviction, CachedConstraintsAnswerForTheirPartsAndWhatTheyPutInTheSharedStores) {
  Limits limits;
  limits.cached_constraint_bytes = 1 << 20;
  const Compiler compiler(make_vocabulary(), limits);
  const auto is_cached = [](const Constraint& constraint) {
    return constraint.impl().use_count() > 1;
  };
  const std::string schema = R"({"anyOf": [{"type": "null"}, )" + exponential_schema(12) + "]}";
  const Constraint cold = compiler.json_schema(schema);
  EXPECT_FALSE(is_cached(cold));
  EXPECT_FALSE(is_cached(compiler.repeat(cold)));
  EXPECT_TRUE(is_cached(compiler.json_schema(schema)));
  evict(core_of(cold));
  EXPECT_FALSE(is_cached(compiler.json_schema(schema)));
}

TEST(Cancellation, StopsEveryKindOfCompileAndNothingElse) {
  const Compiler compiler(json_vocabulary());
  const Cancellation cancellation;
  const Compiler cancellable = compiler.with_cancellation(cancellation);
  const Constraint early = cancellable.sequence({compiler.literal("a"), cancellable.regex("b")});
  EXPECT_FALSE(cancellation.is_cancelled());
  cancellation.cancel();
  EXPECT_TRUE(cancellation.is_cancelled());
  for (const Job& job : mixed_jobs()) {
    job.compile(compiler);
    EXPECT_EQ(failure_of([&] { job.compile(cancellable); }),
              "cancelled: the compile was cancelled");
  }
  evict(core_of(early));
  EXPECT_TRUE(matches(early, "ab"));
}

TEST(Misuse, ACallInsideAnotherIsAnError) {
  Matcher matcher(Compiler(make_vocabulary()).regex("abc"));
  ASSERT_TRUE(matcher.accept('a'));
  const std::vector<std::function<void()>> calls = {
      [&] { (void)matcher.accept('b'); }, [&] { matcher.reset(); }, [&] { matcher.fork(); }};
  for (const std::function<void()>& call : calls) {
    const auto encode = [&](std::string_view text) {
      call();
      return Tokens(text.begin(), text.end());
    };
    EXPECT_EQ(failure_of([&] { matcher.forced_tokens(encode); }),
              "invalid_argument: the matcher is in use by another call");
  }
  EXPECT_EQ(matcher.forced_text(), "bc");
}

}  // namespace
}  // namespace guideway::matcher_test
