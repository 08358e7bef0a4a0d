#pragma once

#include <functional>
#include <memory>
#include <mutex>

#include "grammar/workspace.h"
#include "matcher/cache.h"
#include "matcher/closing/closer.h"
#include "matcher/closures.h"
#include "matcher/parser.h"
#include "matcher/plan.h"
#include "matcher/screen.h"
#include "support/memory_account.h"

namespace guideway::matcher {

// Builds a constraint's grammar. It is called again for each new Cache, so it owns its source.
using Recipe = std::function<grammar::RuleState*(grammar::Workspace&)>;

// One constraint in one Cache: its grammar, and the positions and plans that its matchers have met.
// Any number of threads may use it at once. Its lock is taken before any of the cache's.
class Program {
 public:
  // Compiles in the caller's WorkScope.
  Program(std::shared_ptr<Cache> cache, const Recipe& recipe);
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;

  Cache& cache() const { return *cache_; }
  // Its part of the cache's essential bytes.
  MemoryAccount& essential() { return essential_; }
  const std::vector<Unenforced>& unenforced() const { return workspace_.unenforced; }
  const Position* start() const { return start_; }

  const Position* advance(const Position& from, const Symbol& symbol) {
    return parser_.advance(from, symbol);
  }

  const Plan& plan(const Position& position) {
    const Plan* known = position.plan.load(std::memory_order_acquire);
    return known != nullptr ? *known : add_plan(position);
  }

  const Survey& survey(const Position& position);

  Closer& closer() {
    Closer* known = closer_.load(std::memory_order_acquire);
    return known != nullptr ? *known : add_closer();
  }

  // Null unless the constraint has a filter.
  Screen* screen() const { return screen_; }

 private:
  const Plan& add_plan(const Position& position);
  Closer& add_closer();
  template <typename T, typename Make>
  T& once(std::atomic<T*>& result, Make make);

  std::shared_ptr<Cache> cache_;
  MemoryAccount essential_;  // Given up after the arena, or the cache would seem full in between.
  std::mutex mutex_;
  Arena arena_;
  grammar::Workspace workspace_;
  Closures closures_;
  Parser parser_;
  const Position* start_;
  std::atomic<Closer*> closer_ = nullptr;
  Screen* screen_ = nullptr;
};

}  // namespace guideway::matcher
