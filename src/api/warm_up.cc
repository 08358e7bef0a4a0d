#include "api/warm_up.h"

#include <string>

#include "frontend/schema/schema.h"
#include "runtime/history.h"

namespace guideway {

void warm_up(const std::shared_ptr<runtime::Cache>& cache) {
  // A small vocabulary is walked in no time, and a small cache has no room to spare.
  constexpr std::size_t kFewestTokens = 8192;
  constexpr std::size_t kSmallestCache = std::size_t{32} << 20;
  if (cache->vocabulary.size() < kFewestTokens || cache->limits.cache_bytes < kSmallestCache)
    return;

  // Tokens are seldom longer than this, and a count that no token can reach needs no entry.
  constexpr std::size_t kLength = 128;
  const std::string schema = R"({"properties": {"a": {"type": "integer"}, "b": {"maxLength": )" +
                             std::to_string(kLength) + "}}}";
  const std::string text = R"({"a": 1234, "b": ")" + std::string(kLength, 'b') +
                           R"(", "c": [[], ["d", 0.25], {"e": {}}]})";

  const WorkScope unmetered("", kAnyWork, kAnyWork);
  const auto recipe = [&](grammar::Workspace& space) { return schema::compile(schema, {}, space); };
  runtime::Program program(cache, recipe);
  runtime::History history(program, {});
  for (const char byte : text) {
    program.planner().plan(history.state());
    history.accept_text({&byte, 1});
  }
}

}  // namespace guideway
