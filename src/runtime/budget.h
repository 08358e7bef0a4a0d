#pragma once

#include <bitset>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "completion/judge.h"
#include "runtime/history.h"
#include "runtime/pending.h"
#include "support/segmented_vector.h"

namespace guideway::runtime {

// The tokens that one output has left at each step of its History, and a way to spend them.
//
// Invariant: at each step, some completion fits. The judge allowed the last token only because it
// knew one, but it may know none as good after the next, since its estimates are only bounds. If it
// then refuses every token, the mask has the *guide* alone: the next token of a *witness*, which is
// a completion that has been cut into tokens that fit.
//
// It holds no pointer into the program, so an eviction does not touch it. Each call takes the same
// history, which may have been rolled back in between.
class Budget {
 public:
  // Throws if no output fits that goes on with what is pending.
  Budget(History& history, completion::Completer& completer, std::uint64_t max_tokens,
         const Pending::Rest& pending);

  // Whether so many tokens, which may be endless, are enough to write that and then finish.
  static bool fits(History& history, completion::Completer& completer, const Pending::Rest& pending,
                   std::uint64_t tokens);

  // The stop token included.
  std::uint64_t left(const History& history) const { return at(history).left; }

  // Whether the grammar's static bound shows that any next token fits, or that this text does in
  // so many tokens. Then nothing need be searched or priced.
  bool is_roomy(const History& history) const {
    const Step& step = at(history);
    return step.static_bound + 1 < step.left;
  }
  bool has_room_for(const History& history, std::string_view text, std::uint64_t tokens) const;
  bool has_room_for(const History& history, const Pending::Rest& pending) const {
    return has_room_for(history, pending.text, pending.most_tokens() + 1);
  }

  // A step is *narrowed* if its mask lacks a token that it would have with no budget. That counts
  // once the caller has had the mask, or has gone on with a token. After the first, none need be
  // found.
  std::optional<std::size_t> shortened_at(const History& history) const;
  bool needs_comparison(const History& history) const {
    const Step& step = at(history);
    return !step.is_compared && !step.was_shortened;
  }
  void note_comparison(const History& history, bool is_narrowed) {
    steps_[history.length()].is_compared = true;
    steps_[history.length()].is_narrowed = is_narrowed;
  }
  void note_mask(const History& history, bool is_given) {
    steps_[history.length()].has_given_mask = is_given;
  }

  // Nothing if the witness has only the stop token left.
  std::optional<TokenId> guide(History& history, completion::Completer& completer);

  // Makes sure that the next count_step() cannot fail.
  void prepare_step(const History& history);
  // Call it once the history has taken a step, and say whether that was by the guide.
  void count_step(const History& history, bool by_guide) noexcept;

 private:
  using Tokens = std::vector<TokenId>;

  struct Witness {
    std::size_t step;
    std::shared_ptr<const Tokens> tokens;
    std::size_t used = 0;  // How many of them are behind.
  };

  struct Step {
    std::uint64_t left;
    std::uint64_t static_bound : 60;          // In bytes, for after any next token.
    std::uint64_t was_shortened : 1 = false;  // By an earlier step.
    std::uint64_t is_compared : 1 = false;
    std::uint64_t is_narrowed : 1 = false;
    std::uint64_t has_given_mask : 1 = false;
  };

  const Step& at(const History& history) const { return steps_[history.length()]; }
  // Forgets the witnesses of later steps, and gives this one's or null.
  const Witness* witness_at(std::size_t step);
  Tokens find_witness(History& history, completion::Completer& completer) const;
  std::uint64_t count_openers(std::string_view text) const;

  std::bitset<256> openers_;
  std::size_t shortened_at_ = 0;  // For the steps that were shortened.
  // By step. Only a step that needed one, or came by the guide, has one.
  std::vector<Witness> witnesses_;
  // One for each of the history's, and perhaps some that it has left.
  SegmentedVector<Step> steps_;
};

}  // namespace guideway::runtime
