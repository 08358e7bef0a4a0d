#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "regular/derivatives.h"
#include "regular/expr.h"
#include "regular/mentions.h"
#include "regular/quote_search.h"
#include "support/memo.h"

namespace guideway::regular {

// Answers questions about a language by walking its derivatives, where its Facts do not settle
// them. The first five calls are described in Store.
//
// The caller holds the store's mutex, and any call may release it for a moment. Other threads may
// then add to the store, and may even answer the same question. That does no harm: nothing is ever
// removed or moved, and all threads reach equal answers.
class Explorer {
 public:
  Explorer(Arena& arena, Builder& build, Derivatives& derivatives, QuoteSearch& quotes)
      : arena_(arena), build_(build), derivatives_(derivatives), quotes_(quotes) {}

  bool is_empty(const Expr* expr);
  Transitions transitions(const Expr* expr);
  std::uint64_t count(const Expr* expr, std::uint64_t cap);
  bool is_open_ended(const Expr* expr);
  std::uint32_t new_string_bound(const Expr* expr);

  // The expression and all its derivatives that are not empty, or none if they are too many to
  // visit cheaply. It does not go past those that satisfy `stop`.
  std::vector<const Expr*> few_states(const Expr* expr, bool (*stop)(const Expr*) = nullptr);

 private:
  // What searches have shown of the lengths of a language's strings.
  struct Lengths {
    std::uint32_t least = 0;           // None is shorter.
    std::uint32_t found = kUnbounded;  // One has this length.

    bool has_one_within(Interval limit) const {
      return found != kUnbounded && limit.contains(found);
    }
  };

  // For an intersection with a limit on length: those of all its other operands. Otherwise null.
  Lengths* lengths_without_limit(const Expr* expr);
  Emptiness recall_emptiness(const Expr* expr);
  std::optional<std::uint32_t> length_of_a_string(const Expr* expr);
  void note_string(const Expr* expr, std::optional<std::uint32_t> length);
  void note_no_string(const Expr* expr);
  void search_for_string(const Expr* expr);
  std::optional<bool> is_empty_by_quotes(const Expr* expr);

  Arena& arena_;
  Builder& build_;
  Derivatives& derivatives_;
  QuoteSearch& quotes_;
  Memo<SpanKey<const Expr*>, Lengths*> lengths_{arena_};
  Mentions mentions_{arena_, build_};
  std::uint64_t searches_ = 0;
};

}  // namespace guideway::regular
