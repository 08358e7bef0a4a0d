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
// readers need no lock. When it is full the Compiler starts another, and this one is freed once its
// matchers have moved there.
struct Cache {
  Cache(Vocabulary tokens, std::shared_ptr<const index::VocabularyTables> tables,
        const Limits& bounds, std::shared_ptr<BlockPool> blocks)
      : vocabulary(std::move(tokens)),
        limits(bounds),
        pool(std::move(blocks)),
        expressions(&gauge),
        numbers(&gauge),
        terminals(expressions, numbers, &gauge),
        index(std::move(tables), terminals, &gauge),
        bans(vocabulary, index, &gauge) {}

  grammar::Workspace new_workspace(Arena& arena) {
    return {arena,
            expressions,
            numbers,
            terminals,
            vocabulary,
            limits,
            std::max(index.tables()->trie().max_token_bytes(), 1U)};
  }

  // The limits of one call on a matcher.
  WorkScope step_scope(const std::atomic<bool>* cancelled = nullptr) const {
    return {"step_work", limits.step_work, limits.nesting, limits.constraint_bytes, cancelled};
  }

  // What it holds beyond its essential bytes.
  std::size_t growth() const {
    const std::size_t held = gauge.bytes.load(std::memory_order_relaxed);
    return held - std::min(held, essential.load(std::memory_order_relaxed));
  }
  // However small the budget, a cache lasts long enough to pay for rebuilding what is essential.
  std::size_t most_growth() const { return std::max(limits.cache_bytes, essential / 4); }
  bool needs_review() const { return growth() >= next_review.load(std::memory_order_relaxed); }
  bool is_retired() const { return next_review.load(std::memory_order_relaxed) == 0; }
  void retire() { next_review = 0; }

  const Vocabulary vocabulary;
  const Limits limits;
  const std::shared_ptr<BlockPool> pool;
  MemoryGauge gauge{.pool = pool.get()};
  // The part of the gauge that a new cache would need again at once: what live constraints
  // compiled to, and what their matchers' replays took.
  std::atomic<std::size_t> essential = 0;
  // The growth at which the Compiler must look at its memory again. Zero once it is retired.
  std::atomic<std::size_t> next_review = 1;
  regular::Store expressions;
  number::Store numbers;
  terminal::Store terminals;
  index::Index index;
  completion::BanStore bans;
};

}  // namespace guideway::runtime
