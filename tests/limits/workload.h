#pragma once

#include <functional>
#include <optional>
#include <thread>

#include "api/constraint_impl.h"
#include "matcher/fixture.h"
#include "matcher/tricky_schemas.h"

// Constraints of every kind, and walks over them that use every call on a Matcher.
namespace guideway::matcher_test {

struct Job {
  std::string name;
  std::function<Constraint(const Compiler&)> compile;
  std::optional<std::size_t> max_tokens = std::nullopt;
};

inline constexpr std::string_view kRecord = R"({
  "type": "object", "required": ["a", "b"], "$defs": {"n": {"multipleOf": 0.5, "maximum": 21}},
  "properties": {"a": {"$ref": "#/$defs/n"}, "b": {"type": "string", "pattern": "^[ab]+$"},
                 "c": {"uniqueItems": true, "items": {"enum": [1, 2, "a"]}}}})";
inline constexpr std::string_view kSums = R"g(root ::= sum
sum ::= sum "," sum | "[" sum "]" | [12]+ | "true")g";

inline std::vector<Job> mixed_jobs() {
  const auto record = [](const Compiler& c) { return c.json_schema(kRecord); };
  const auto sums = [](const Compiler& c) { return c.ebnf(kSums); };
  const auto clean = [](const Compiler& c) {
    return c.ban_words({"ab", "21"}, c.json(), {.ignore_case = true});
  };
  return {
      {"schema", record},
      {"schema in a budget", record, 18},
      {"regex", [](const Compiler& c) { return c.regex(R"((?!ab)(\w{2,9}[,:]|"[^"]*")+)"); }},
      {"grammar", sums},
      {"grammar in a budget", sums, 6},
      {"lark",
       [](const Compiler& c) {
         return c.lark("start: \"[\" (start | WORD)* \"]\"\nWORD: /[ab]+/\n%ignore \" \"");
       }},
      {"banned words", clean},
      {"banned words in a budget", clean, 7},
      {"tools",
       [](const Compiler& c) {
         ToolOptions options;
         options.tool_choice = ToolChoice::required;
         return c.tools(R"([{"name": "a"}, {"name": "b"}])", ToolFormat::named("hermes"), options);
       }},
      {"composition",
       [](const Compiler& c) {
         return c.sequence({c.free_text({":"}, 3), c.special_token(kEnd),
                            c.repeat(c.choice({"ab", "true"}), 1, 3), c.special_token(kEos),
                            c.literal("1")});
       }},
  };
}

inline std::vector<Job> tricky_jobs() {
  const std::vector<JsonSchemaOptions> all = tricky_options();
  std::vector<Job> jobs;
  for (const std::string_view schema : kTrickySchemas) {
    const JsonSchemaOptions& options = all[jobs.size() % all.size()];
    jobs.push_back(
        {std::string(schema), [=](const Compiler& c) { return c.json_schema(schema, options); }});
  }
  return jobs;
}

// Makes one call on the library. It may repeat a call that throws.
using Attempt = std::function<void(const std::function<void()>&)>;
inline void just_call(const std::function<void()>& call) { call(); }

// All that the matchers answer along a seeded walk that forks, rolls back and looks ahead.
inline std::vector<Tokens> walk(const Compiler& compiler, const Job& job, std::size_t steps,
                                const Attempt& attempt = just_call) {
  std::mt19937 random(job.name.size());
  std::optional<Matcher> matcher;
  attempt([&] { matcher.emplace(job.compile(compiler), MatcherOptions{{}, job.max_tokens}); });
  std::vector<Tokens> answers;
  Mask mask(compiler.vocabulary().mask_words());
  for (std::size_t step = 0, length = 0; step < steps; ++step, ++length) {
    if (step % 5 == 2) attempt([&] { matcher = matcher->fork(); });
    if (matcher->is_finished() || (length > 0 && random() % 8 == 0)) {
      const std::size_t count = 1 + random() % length;
      attempt([&] { matcher->rollback(count); });
      length -= count;
    }
    attempt([&] { matcher->fill_mask(mask); });
    answers.push_back(tokens_in(mask));
    const TokenId token = pick(answers.back(), random);
    std::string forced;
    if (step % 4 == 1) attempt([&] { forced = matcher->forced_text(); });
    answers.emplace_back(forced.begin(), forced.end());
    bool accepted = false;
    attempt([&] { accepted = matcher->accept(token); });
    EXPECT_TRUE(accepted) << job.name;
    answers.push_back({matcher->is_complete(), matcher->is_finished()});
  }
  return answers;
}

inline Limits with_cache_bytes(std::size_t bytes) {
  Limits limits;
  limits.cache_bytes = bytes;
  return limits;
}

inline CompilerCore& core_of(const Constraint& constraint) { return constraint.impl()->compiler(); }

// Makes the cache seem full, and has it replaced.
inline void evict(CompilerCore& core) {
  constexpr std::size_t kMoreThanAnyBudget = ~std::size_t{0} / 64;
  const std::shared_ptr<runtime::Cache> old = core.cache();
  old->gauge.bytes += kMoreThanAnyBudget;
  core.cache();
  old->gauge.bytes -= kMoreThanAnyBudget;
}

inline void on_threads(std::size_t count, const std::function<void(std::size_t)>& task) {
  std::vector<std::thread> threads;
  threads.reserve(count);
  for (std::size_t i = 0; i < count; ++i) threads.emplace_back(task, i);
  for (std::thread& thread : threads) thread.join();
}

// It takes any amount of work and memory to see that no string has both.
inline std::string exponential_schema(int length = 30) {
  const std::string tail = "[ab]{" + std::to_string(length) + "}$";
  return R"({"type": "string", "allOf": [{"pattern": "^[ab]*a)" + tail +
         R"("}, {"pattern": "^[ab]*b)" + tail + R"("}]})";
}

}  // namespace guideway::matcher_test
