#pragma once

#include <bitset>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "completion/judge.h"
#include "runtime/history.h"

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
  // Throws if no output fits.
  Budget(History& history, completion::Completer& completer, std::uint64_t max_tokens);

  // The stop token included.
  std::uint64_t left(const History& history) const { return steps_[history.length()].left; }

  // Whether the grammar's static bound shows that any next token fits, or that this text does.
  // Then nothing need be searched or priced.
  bool is_roomy(const History& history) const {
    const Step& step = steps_[history.length()];
    return step.static_bound + 1 < step.left;
  }
  bool has_room_for(const History& history, std::string_view text) const;

  // Nothing if the witness has only the stop token left.
  std::optional<TokenId> guide(History& history, completion::Completer& completer);

  // Makes sure that the next count_step() cannot fail.
  void prepare_step(const History& history);
  // Call it once the history has taken a step, and say whether that was by the guide.
  void count_step(const History& history, bool by_guide) noexcept;

 private:
  using Tokens = std::vector<TokenId>;

  struct Witness {
    std::shared_ptr<const Tokens> tokens = nullptr;
    std::size_t used = 0;  // How many of them are behind.
  };

  struct Step {
    std::uint64_t left;
    std::uint64_t static_bound;  // In bytes, for after any next token.
    Witness witness = {};        // Empty until it is needed, unless the step was by the guide.
  };

  Tokens find_witness(History& history, completion::Completer& completer) const;
  std::uint64_t count_openers(std::string_view text) const;

  std::bitset<256> openers_;
  std::vector<Step> steps_;  // One for each of the history's, and perhaps some that it has left.
};

}  // namespace guideway::runtime
