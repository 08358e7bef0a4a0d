#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "mask/mask.h"
#include "runtime/budget.h"
#include "runtime/history.h"

namespace guideway::runtime {

// One output, under its constraint's ban and its own budget. It is a Matcher without the checks of
// arguments, the limits on work and the lease.
//
// With neither condition, or with a budget that is roomy, a mask is the planner's and a step is the
// parser's. Otherwise a mask is the refiner's, and a step needs the judge's leave.
class Decoder {
 public:
  // Takes a decoder back to where it was, however the scope ends.
  class LookAhead {
   public:
    explicit LookAhead(Decoder& decoder) : decoder_(decoder), start_(decoder.history_.length()) {}
    LookAhead(const LookAhead&) = delete;
    LookAhead& operator=(const LookAhead&) = delete;
    ~LookAhead() { decoder_.rollback(decoder_.history_.length() - start_); }

   private:
    Decoder& decoder_;
    std::size_t start_;
  };

  // Throws if no output fits in `max_tokens`. As a History does, it only borrows the program.
  Decoder(Program& program, std::vector<TokenId> stop_tokens,
          std::optional<std::size_t> max_tokens);

  const History& history() const { return history_; }

  // Throws if the mask would be empty.
  void fill_mask(mask::Mask mask);
  // The mask as the grammar, the ban and the judge leave it, which may be empty.
  void fill_judged_mask(mask::Mask mask);

  bool accept(TokenId token);
  bool accept_text(std::string_view text);
  // Whether accept() would succeed.
  bool allows(TokenId token);
  void rollback(std::size_t count) { history_.rollback(count); }

  // For looking ahead by bytes: a budget could refuse a byte on its own and yet allow a token that
  // holds it. Roll back what this accepts before any other step.
  bool accept_text_past_budget(std::string_view text);

  // As History::move_to(), within a limit on work that grows with the output. What it adds to the
  // cache counts as essential.
  void move_to(Program& program);

 private:
  // Under a ban there is no static bound, so no budget is roomy.
  bool needs_judge() const {
    return budget_ ? !budget_->is_roomy(history_) : conditions_ != nullptr;
  }
  // `spent` is how many tokens the step takes from the budget.
  completion::Judge judge(std::uint64_t spent);
  void check_against_judge(mask::Mask mask);
  [[noreturn]] void throw_empty_mask() const;

  History history_;
  Program::Conditions* conditions_ = nullptr;  // The program's. Null with no ban and no budget.
  std::optional<Budget> budget_;
};

}  // namespace guideway::runtime
