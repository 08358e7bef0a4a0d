#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <memory>
#include <utility>

#include "completion/ban_store.h"
#include "grammar/workspace.h"
#include "guideway/limits.h"
#include "guideway/vocabulary.h"
#include "index/index.h"
#include "number/store.h"
#include "regular/store.h"
#include "support/arena.h"
#include "support/memory_account.h"
#include "support/work.h"
#include "terminal/store.h"

namespace guideway::runtime {

// All that a Compiler's constraints share. It only grows, so plain pointers into it stay good and
// readers need no lock. When it is full the Compiler starts another, and this one is freed once the
// calls that are under way in it have returned.
struct Cache {
  Cache(Vocabulary tokens, std::shared_ptr<const index::VocabularyTables> tables,
        const Limits& bounds, std::shared_ptr<MemoryGauge> all_retired)
      : vocabulary(std::move(tokens)),
        limits(bounds),
        lingering(std::move(all_retired)),
        expressions(&gauge),
        numbers(&gauge),
        terminals(expressions, numbers, &gauge),
        index(std::move(tables), terminals, &gauge),
        bans(vocabulary, index, &gauge) {}

  grammar::Workspace new_workspace(Arena& arena) {
    return {arena, expressions, numbers, terminals, vocabulary, limits};
  }

  // The limits of one call on a matcher.
  WorkScope step_scope() const {
    return {"step_work", limits.step_work, limits.nesting, limits.constraint_bytes};
  }

  // However small the budget, a cache lasts long enough to pay for rebuilding what is essential.
  bool is_full() const {
    const std::size_t held = gauge.load(std::memory_order_relaxed);
    const std::size_t kept = essential.load(std::memory_order_relaxed);
    if (held <= kept + std::max(limits.cache_bytes / 8, kept / 4)) return false;
    return held - kept + lingering->load(std::memory_order_relaxed) > limits.cache_bytes;
  }

  void retire() {
    lingering_share.add(gauge);
    retired = true;
  }

  const Vocabulary vocabulary;
  const Limits limits;
  // What the Compiler's retired caches still hold, for calls that are under way in them.
  const std::shared_ptr<MemoryGauge> lingering;
  MemoryAccount lingering_share{*lingering};
  MemoryGauge gauge = 0;
  // The part of the gauge that a new cache would need again at once: what live constraints
  // compiled to, and what their matchers' replays took.
  MemoryGauge essential = 0;
  std::atomic<bool> retired = false;
  regular::Store expressions;
  number::Store numbers;
  terminal::Store terminals;
  index::Index index;
  completion::BanStore bans;
};

}  // namespace guideway::runtime
