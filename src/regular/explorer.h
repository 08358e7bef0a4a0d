#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "regular/derivatives.h"
#include "regular/expr.h"
#include "regular/quote_search.h"
#include "support/fair_mutex.h"

namespace guideway::regular {

// Answers questions about a language by walking its derivatives, where its Facts do not settle
// them. The first five calls are described in Store.
//
// The caller holds the store's mutex, and any call may release it for a moment. Other threads may
// then add to the store, and may even answer the same question. That does no harm: nothing is ever
// removed or moved, and all threads reach equal answers.
class Explorer {
 public:
  Explorer(Arena& arena, Builder& build, Derivatives& derivatives, QuoteSearch& quotes,
           FairMutex& mutex)
      : arena_(arena), build_(build), derivatives_(derivatives), quotes_(quotes), mutex_(mutex) {}

  bool is_empty(const Expr* expr);
  Transitions transitions(const Expr* expr);
  std::uint64_t count(const Expr* expr, std::uint64_t cap);
  bool is_open_ended(const Expr* expr);
  std::uint32_t new_string_bound(const Expr* expr);

  // The expression and all its derivatives that are not empty, or none if they are too many to
  // visit cheaply. It does not go past those that satisfy `stop`.
  std::vector<const Expr*> few_states(const Expr* expr, bool (*stop)(const Expr*) = nullptr);

 private:
  void search_for_string(const Expr* expr);
  std::optional<bool> is_empty_by_quotes(const Expr* expr);
  void give_way_at_times();

  Arena& arena_;
  Builder& build_;
  Derivatives& derivatives_;
  QuoteSearch& quotes_;
  FairMutex& mutex_;
  std::uint64_t searches_ = 0;
  std::uint64_t steps_ = 0;
};

}  // namespace guideway::regular
