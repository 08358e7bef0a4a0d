#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "regular/derivatives.h"
#include "regular/expr.h"

namespace guideway::regular {

// Answers questions about a language by walking its derivatives, where its Facts do not settle
// them. The calls are those of Store. Its owner serialises them.
class Explorer {
 public:
  Explorer(Arena& arena, Derivatives& derivatives) : arena_(arena), derivatives_(derivatives) {}

  bool is_empty(const Expr* expr);
  Transitions transitions(const Expr* expr);
  std::uint64_t count(const Expr* expr, std::uint64_t cap);
  bool is_open_ended(const Expr* expr);
  std::optional<std::string> shortest(const Expr* expr);

  // The expression and all its derivatives that are not empty, or none if they are too many to
  // visit cheaply. It does not go past those that satisfy `stop`.
  std::vector<const Expr*> few_states(const Expr* expr, bool (*stop)(const Expr*) = nullptr);

 private:
  void search_for_string(const Expr* expr);

  Arena& arena_;
  Derivatives& derivatives_;
  std::uint64_t searches_ = 0;
};

}  // namespace guideway::regular
