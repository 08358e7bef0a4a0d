#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <memory>
#include <utility>

#include "guideway/limits.h"
#include "guideway/vocabulary.h"
#include "index/index.h"
#include "number/store.h"
#include "regular/store.h"
#include "support/arena.h"
#include "support/work.h"
#include "terminal/store.h"

namespace guideway::matcher {

// All that a Compiler's constraints share. It only grows, so plain pointers into it stay good and
// readers need no lock. When it is full the Compiler starts another, and this one is freed once the
// calls that are under way in it have returned.
struct Cache {
  Cache(Vocabulary tokens, std::shared_ptr<const index::Lexicon> lexicon, const Limits& bounds)
      : vocabulary(std::move(tokens)),
        limits(bounds),
        expressions(&gauge),
        numbers(&gauge),
        terminals(expressions, numbers, &gauge),
        index(std::move(lexicon), terminals, &gauge) {}

  // The allowance of one call on a matcher.
  WorkScope step_scope() const {
    return {"step_work", limits.step_work, limits.nesting, limits.constraint_bytes};
  }

  // However small the budget, a cache lasts long enough to pay for rebuilding what is essential.
  bool is_full() const {
    const std::size_t held = gauge.load(std::memory_order_relaxed);
    const std::size_t kept = essential.load(std::memory_order_relaxed);
    return held > kept && held - kept > std::max(limits.cache_bytes, kept / 4);
  }

  const Vocabulary vocabulary;
  const Limits limits;
  MemoryGauge gauge = 0;
  // The part of the gauge that a new cache would need again at once: what live constraints
  // compiled to, and what their matchers' replays took.
  MemoryGauge essential = 0;
  std::atomic<bool> retired = false;
  regular::Store expressions;
  number::Store numbers;
  terminal::Store terminals;
  index::Index index;
};

}  // namespace guideway::matcher
