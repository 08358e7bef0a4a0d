#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "completion/recognizer.h"
#include "guideway/token.h"
#include "runtime/program.h"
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
    std::size_t text_size;
    TokenId token;  // Negative for bare text.
    bool complete;
    bool finished;
    bool may_spell_markers = false;
  };

  // Takes a history back to where it was, however the scope ends.
  class LookAhead {
   public:
    explicit LookAhead(History& history) : history_(history), start_(history.length()) {}
    LookAhead(const LookAhead&) = delete;
    LookAhead& operator=(const LookAhead&) = delete;
    ~LookAhead() { history_.rollback(history_.length() - start_); }

   private:
    History& history_;
    std::size_t start_;
  };

  static constexpr std::size_t kUsualLength = 128;

  // It does not own the program. Once that is gone, only rollback(), the text and the flags may be
  // used until move_to() has returned.
  History(Program& program, std::vector<TokenId> stop_tokens);

  Program& program() const { return *program_; }
  // Sorted.
  std::span<const TokenId> stop_tokens() const { return stop_tokens_; }
  bool is_stop(TokenId token) const;
  bool has_ban() const { return has_ban_; }

  std::size_t length() const { return earlier_.size(); }
  // The start is step zero, and the latest is step length().
  const Step& step(std::size_t number) const {
    return number < length() ? earlier_[number] : last_;
  }
  // What the parser read in a step after the start.
  parser::Symbol symbol(std::size_t number) const;
  completion::Position position(std::size_t number) const;
  const parser::ParserState& state() const { return *last_.state; }
  std::string_view text() const { return {text_.data(), last_.text_size}; }
  // The text as the recognizer takes it. What lies past its end may be overwritten.
  std::string& buffer() { return text_; }

  bool is_complete() const { return last_.complete; }
  bool is_finished() const { return last_.finished; }

  // The output must not be finished.
  bool accept(TokenId token);
  bool accept_text(std::string_view text, Writer writer = Writer::model);
  bool allows(TokenId token);

  void rollback(std::size_t count) {
    if (count == 0) return;
    last_ = earlier_[length() - count];
    earlier_.resize(length() - count);
  }

  // Finds every step again in another program of the same constraint. If it throws, the history
  // must be moved again before it is used.
  void move_to(Program& program);

 private:
  bool advance(const parser::Symbol& symbol);

  Program* program_;
  bool has_ban_;
  std::vector<TokenId> stop_tokens_;
  // The last step is here, so that a mask reads nothing on the heap.
  Step last_;
  std::vector<Step> earlier_;
  // These two may run on past the last step.
  std::string text_;
  std::vector<completion::FilterState> filter_states_;  // Empty if there is no ban.
};

}  // namespace guideway::runtime
