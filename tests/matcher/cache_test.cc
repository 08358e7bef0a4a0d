#include <atomic>
#include <stdexcept>
#include <thread>

#include "limits/workload.h"
#include "runtime/decoder.h"

namespace guideway::matcher_test {
namespace {

TEST(ConstraintCache, KeysOnKindSourceAndOptions) {
  const Compiler compiler(make_vocabulary());
  const auto compile_all = [&] {
    std::vector<JsonSchemaOptions> options(11);
    options[1].whitespace = Whitespace::compact;
    options[2].max_whitespace = 1;
    options[3].indent = 1;
    options[4].key_order = KeyOrder::any;
    options[5].assert_formats = false;
    options[6].close_objects = false;
    options[7].lenient = true;
    options[8].documents = {{"urn:a", "{}"}};
    options[9].documents = {{"urn:a", "true"}};
    options[10].documents = {{"urn:b", "{}"}};
    std::vector<Constraint> all = {compiler.regex("true"), compiler.regex("tru"),
                                   compiler.choice({"true"}), compiler.choice({"tr", "ue"}),
                                   compiler.choice({"t", "rue"})};
    for (const JsonSchemaOptions& next : options) all.push_back(compiler.json_schema("true", next));
    return all;
  };
  const std::vector<Constraint> first = compile_all();
  const std::vector<Constraint> second = compile_all();
  for (std::size_t i = 0; i < first.size(); ++i) {
    for (std::size_t j = 0; j < second.size(); ++j) {
      EXPECT_EQ(first[i].impl() == second[j].impl(), i == j) << i << " and " << j;
    }
  }
}

TEST(ConstraintCache, DropsTheLeastRecentlyRequested) {
  Limits limits;
  limits.cached_constraints = 2;
  const Compiler compiler(make_vocabulary(), limits);
  const std::weak_ptr<Constraint::Impl> a = compiler.regex("a").impl();
  const std::weak_ptr<Constraint::Impl> b = compiler.regex("b").impl();
  compiler.regex("a");
  compiler.regex("c");
  EXPECT_FALSE(a.expired());
  EXPECT_TRUE(b.expired());
}

TEST(ConstraintCache, KeepsWithinItsBytes) {
  Limits few_bytes;
  few_bytes.cached_constraint_bytes = 500'000;
  for (const Limits& limits : {few_bytes, with_cache_bytes(1'000'000)}) {
    const Compiler compiler(make_vocabulary(), limits);
    const auto compile = [&](std::size_t size, char letter) {
      return std::weak_ptr(compiler.choice({std::string(size, letter)}).impl());
    };
    const auto first = compile(100'000, 'a');
    EXPECT_TRUE(compile(500'000, 'b').expired());
    EXPECT_FALSE(first.expired());
    EXPECT_FALSE(compile(100'000, 'c').expired());
    EXPECT_TRUE(first.expired());
  }
}

TEST(ConstraintCache, ConcurrentEqualRequestsCompileOnce) {
  const Compiler compiler(make_vocabulary());
  ConstraintCache cache(4, 1 << 20);
  std::atomic<int> arrived = 0;
  std::atomic<int> compiles = 0;
  const auto make = [&] {
    ++compiles;
    while (arrived < 4) std::this_thread::yield();
    return compiler.regex("a");
  };
  on_threads(4, [&](std::size_t /*thread*/) {
    ++arrived;
    EXPECT_TRUE(Matcher(cache.get("key", make)).accept('a'));
  });
  EXPECT_EQ(compiles, 1);
}

TEST(ConstraintCache, FailuresReachEveryCallerAndAreForgotten) {
  ConstraintCache cache(4, 1 << 20);
  std::atomic<int> arrived = 0;
  on_threads(4, [&](std::size_t /*thread*/) {
    ++arrived;
    const auto refuse = [&]() -> Constraint {
      while (arrived < 4) std::this_thread::yield();
      throw Error(ErrorCode::syntax, "bad");
    };
    EXPECT_EQ(failure_of([&] { cache.get("key", refuse); }), "syntax: bad");
    const auto crash = []() -> Constraint { throw std::range_error(""); };
    EXPECT_THROW(cache.get("other", crash), std::range_error);
  });
  const auto make = [] { return Compiler(make_vocabulary()).regex("a"); };
  EXPECT_TRUE(Matcher(cache.get("key", make)).accept('a'));
  EXPECT_TRUE(Matcher(cache.get("other", make)).accept('a'));
}

// Whether every position along the tokens has its plan already.
bool is_planned(const Constraint& constraint, const Tokens& tokens) {
  runtime::Decoder decoder(*constraint.impl()->program(), {});
  return std::ranges::all_of(tokens, [&](TokenId token) {
    return decoder.accept(token) && decoder.history().state().plan != nullptr;
  });
}

TEST(Precompute, PlansTheNearestPositionsUpToTheLimit) {
  const Constraint constraint = Compiler(make_vocabulary()).ebnf(R"(root ::= "ab" <end> "cd")");
  EXPECT_EQ(constraint.precompute(0), 0U);
  EXPECT_EQ(constraint.precompute(3), 3U);
  EXPECT_TRUE(is_planned(constraint, {'a', 'b'}));
  EXPECT_FALSE(is_planned(constraint, {'a', 'b', kEnd}));
  EXPECT_EQ(constraint.precompute(), 6U);
  EXPECT_TRUE(is_planned(constraint, {'a', 'b', kEnd, 'c', 'd'}));
}

TEST(Precompute, StopsWhenItIsCancelled) {
  const Constraint constraint = Compiler(make_vocabulary()).regex("abcd");
  const Cancellation cancellation;
  EXPECT_EQ(constraint.precompute(2, cancellation), 2U);
  cancellation.cancel();
  EXPECT_TRUE(
      failure_of([&] { constraint.precompute(100, cancellation); }).starts_with("cancelled"));
  EXPECT_FALSE(is_planned(constraint, {'a', 'b', 'c'}));
}

TEST(Precompute, GetsPastNumbersAndSpaces) {
  const Constraint constraint = Compiler(make_vocabulary()).json_schema(R"({
    "type": "object", "required": ["first", "last"], "additionalProperties": false,
    "properties": {"first": {"type": "number", "maximum": 123456.789}, "last": {"type": "string"}}})");
  constraint.precompute(100);
  const std::string_view text = R"({"first":0,"last":"x"})";
  EXPECT_TRUE(is_planned(constraint, Tokens(text.begin(), text.end())));
}

TEST(Precompute, NeverFillsTheCache) {
  const Constraint constraint = Compiler(make_vocabulary(), with_cache_bytes(4'000'000)).json();
  const std::shared_ptr<runtime::Cache> cache = core_of(constraint).cache();
  EXPECT_LT(constraint.precompute(1'000'000), 1'000'000U);
  EXPECT_EQ(core_of(constraint).cache(), cache);
}

}  // namespace
}  // namespace guideway::matcher_test
