#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "completion/recognizer.h"
#include "guideway/token.h"
#include "runtime/program.h"
#include "support/segmented_vector.h"
#include "support/work.h"

namespace guideway::runtime {

using completion::Writer;

// Allows a call to go through so many bytes or steps of an output.
void extend_for_text(WorkScope& scope, std::size_t size);

// One output's way through a Program: its text, and where it stood after each step. It takes any
// step that the recognizer does, whether or not a ban or a budget then leaves a way to finish.
// Arguments are checked by the caller. A call that fails or throws leaves it as it was.
class History {
 public:
  struct Step {
    const parser::ParserState* state;
    std::uint64_t text_size : 60 = 0;
    std::uint64_t complete : 1 = false;
    std::uint64_t finished : 1 = false;
    std::uint64_t may_spell_markers : 1 = false;
    std::uint64_t has_bank : 1 = false;
    TokenId token = -1;          // Negative for bare text.
    std::uint32_t bank_end = 0;  // Of all the banks so far.
  };

  // Takes a history back to where it was, however the scope ends.
  class LookAhead {
   public:
    explicit LookAhead(History& history) : history_(history), start_(history.length()) {}
    LookAhead(const LookAhead&) = delete;
    LookAhead& operator=(const LookAhead&) = delete;
    ~LookAhead() { history_.rollback(history_.length() - start_); }

    // The steps so far are to stay.
    void keep() { start_ = history_.length(); }

   private:
    History& history_;
    std::size_t start_;
  };

  // It does not own the program. Once that is gone, only rollback(), the text and the flags may be
  // used, and another history may catch up with it.
  History(Program& program, std::vector<TokenId> stop_tokens);

  Program& program() const { return *program_; }
  // Sorted.
  std::span<const TokenId> stop_tokens() const { return stop_tokens_; }
  bool is_stop(TokenId token) const;
  bool has_ban() const { return has_ban_; }

  std::size_t length() const { return length_; }
  // The start is step zero, and the latest is step length().
  const Step& step(std::size_t number) const {
    return number < length() ? earlier_[number] : last_;
  }
  // What the parser read in a step after the start.
  parser::Symbol symbol(std::size_t number) const;
  completion::Position position(std::size_t number) const;
  const parser::ParserState& state() const { return *last_.state; }
  std::string_view text() const { return {output_.text.data(), last_.text_size}; }
  // The text as the recognizer takes it.
  completion::Output& buffer() { return output_; }

  bool is_complete() const { return last_.complete; }
  bool is_finished() const { return last_.finished; }

  // The output must not be finished.
  bool accept(TokenId token) { return take(token, false); }
  bool accept_text(std::string_view text, Writer writer = Writer::model);
  bool allows(TokenId token);

  void rollback(std::size_t count) {
    if (count == 0) return;
    length_ -= count;
    for (std::size_t& steps : unchanged_) steps = std::min(steps, length_);
    last_ = earlier_[length_];
    earlier_.truncate(length_);
  }

  // Those that keep something for each step, and so must learn of rollbacks.
  enum class Reader : std::uint8_t { follower, drafter };
  // No rollback has gone below this step since the reader's last reading.
  std::size_t unchanged_for(Reader reader) const {
    return unchanged_[static_cast<std::size_t>(reader)];
  }
  void note_reading(Reader reader) const { unchanged_[static_cast<std::size_t>(reader)] = length_; }

  // Takes up to `most` more of the steps of a history in another program of the same constraint,
  // after undoing any that the leader has undone since the last call. Returns whether it has all.
  bool catch_up(const History& leader, std::size_t most);

 private:
  bool take(TokenId token, bool is_trial);
  bool advance(const parser::Symbol& symbol);
  std::span<const std::uint32_t> bank_of(const Step& step) const;

  Program* program_;
  bool has_ban_;
  std::vector<TokenId> stop_tokens_;
  // The last step is here, so that a mask reads nothing on the heap.
  Step last_;
  std::size_t length_ = 0;
  mutable std::array<std::size_t, 2> unchanged_ = {};  // By reader.
  SegmentedVector<Step> earlier_;
  parser::Bank bank_;  // Working memory.
  // These three may run on past the last step.
  completion::Output output_;
  std::vector<std::uint32_t> banks_;                    // Each is followed by its size.
  std::vector<completion::FilterState> filter_states_;  // Empty if there is no ban.
};

}  // namespace guideway::runtime
