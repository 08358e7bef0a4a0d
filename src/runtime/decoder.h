#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "guideway/matcher.h"
#include "mask/mask.h"
#include "runtime/budget.h"
#include "runtime/history.h"
#include "runtime/pending.h"
#include "runtime/reserve.h"

namespace guideway::runtime {

// One output, under its constraint's ban and its own prefix and budget. It is a Matcher without the
// checks of arguments, the limits on work and the lease.
//
// With no condition, or with a budget that is roomy, a mask is the planner's and a step is the
// parser's. Otherwise a mask is the refiner's, less what the budget's Reserve takes out, and a step
// needs the judge's leave. While some of the prefix is *pending*, masks have only tokens that agree
// with that.
class Decoder {
 public:
  // Takes a decoder back to where it was, however the scope ends.
  struct LookAhead : History::LookAhead {
    explicit LookAhead(Decoder& decoder) : History::LookAhead(decoder.history_) {}
  };

  // Throws if no output has the prefix and fits in max_tokens. The stop tokens are in place of the
  // options' own. As a History does, it only borrows the program.
  Decoder(Program& program, std::vector<TokenId> stop_tokens, const MatcherOptions& options = {});

  const History& history() const { return history_; }
  bool is_complete() const { return history_.is_complete() && !has_pending(); }
  // The steps since the prefix.
  std::size_t length() const { return history_.length() - start_; }
  std::size_t backed_off() const { return backed_off_; }
  Pending::Rest pending() const {
    return may_have_pending() ? pending_->rest(history_) : Pending::Rest{};
  }
  std::optional<std::size_t> shortened_at() const {
    return budget_ ? budget_->shortened_at(history_) : std::nullopt;
  }

  // Throws if the mask would be empty. The row, if any, is the mask's.
  void fill_mask(mask::Mask mask, mask::Row* row = nullptr);
  // The mask as the grammar and the ban leave it, which may be empty.
  void fill_endless_mask(mask::Mask mask) { fill_judged_mask(mask, kEndless); }

  bool accept(TokenId token);
  bool accept_text(std::string_view text, Writer writer = Writer::caller);
  // Whether accept() would succeed.
  bool allows(TokenId token);
  void rollback(std::size_t count) { history_.rollback(count); }
  // Goes back to the end of the prefix, and forgets any mask that was filled there.
  void reset();

  // For looking ahead by bytes: a budget could refuse a byte on its own and yet allow a token that
  // holds it. Roll back what this accepts before any other step.
  bool accept_text_past_budget(std::string_view text, Writer writer = Writer::model);
  bool accept_past_budget(TokenId token);

  // For prefill(): undoes the steps after the one that is kept, and leaves them pending.
  void write_again(std::size_t kept, const Pending::CutMarker& cut);

  // Goes on with a move to the program of `follower`, which starts as a new history there. It
  // replays up to `most` steps, within a limit on work that grows with the output, and what they
  // add to the cache counts as essential. Once all are there, it takes the follower for its own
  // history and returns true.
  bool move_to(History& follower, std::size_t most);

 private:
  static constexpr std::uint64_t kEndless = completion::Allowance::kEndless;

  bool has_ban() const { return history_.has_ban(); }
  bool may_have_pending() const { return history_.text().size() < pending_end_; }
  bool has_pending() const { return may_have_pending() && !pending().empty(); }

  // Under a ban there is no static bound, so no budget is roomy.
  bool is_short() const { return budget_ && !budget_->is_roomy(history_); }
  // In these, `tokens` may follow the step.
  completion::Judge judge(std::uint64_t tokens);
  void fill_judged_mask(mask::Mask mask, std::uint64_t tokens);
  void fill_pending_mask(mask::Mask mask, std::uint64_t tokens);
  bool can_finish_pending(std::uint64_t tokens);

  // With no condition, for an output that is not finished.
  void fill_planned_mask(mask::Mask mask, mask::Row* row);
  // Returns whether the mask has only the budget's guide. It may be empty.
  bool fill(mask::Mask mask);
  bool fill_short_mask(mask::Mask mask, const Reserve& reserve);
  Reserve reserve();
  // True only if the budget takes no token out of this mask.
  bool is_unaffected(const Reserve& reserve);
  // True only if the mask has the token, given that the history takes it.
  bool is_plainly_allowed(TokenId token);
  template <typename Move>
  bool take_step(Move move, bool by_guide);

  void check_against_judge(mask::Mask mask, std::uint64_t tokens);
  [[noreturn]] void throw_empty_mask() const;

  History history_;
  std::size_t pending_end_ = 0;                // That of pending_, if there is one.
  Program::Conditions* conditions_ = nullptr;  // The program's. Null with no ban and no budget.
  std::optional<Budget> budget_;
  bool leaves_room_;
  std::size_t start_ = 0;  // The last step of the prefix.
  std::size_t backed_off_ = 0;
  std::shared_ptr<const Pending> pending_;  // The end of the prefix, from that step on.
};

}  // namespace guideway::runtime
