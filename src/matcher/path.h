#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "guideway/token.h"
#include "matcher/program.h"

namespace guideway::matcher {

// One output's way through a Program: its text, its history and its stop tokens. Arguments are
// checked by the caller. A call that fails or throws leaves it as it was.
class Path {
 public:
  struct Step {
    const Position* position;
    std::size_t text_size;
    TokenId token;  // Negative for bare text.
    bool complete;
    bool finished;
  };

  Path(std::shared_ptr<Program> program, std::vector<TokenId> stop_tokens);

  Program& program() const { return *program_; }
  const std::vector<TokenId>& stop_tokens() const { return stop_tokens_; }
  bool is_stop(TokenId token) const;

  static constexpr std::size_t kUsualLength = 128;

  std::size_t length() const { return earlier_.size(); }
  const Position& position() const { return *last_.position; }
  std::string_view text() const { return {text_.data(), last_.text_size}; }
  grammar::FilterState filter_state() const {
    return screen_ != nullptr ? filter_states_[length()] : grammar::FilterState{};
  }

  bool is_complete() const { return last_.complete; }
  bool is_finished() const { return last_.finished; }

  void fill_mask(Mask mask);
  bool accept(TokenId token);
  bool accept_text(std::string_view text);
  void rollback(std::size_t count) {
    if (count == 0) return;
    last_ = earlier_[length() - count];
    earlier_.resize(length() - count);
  }

  // Finds every step again in another program of the same constraint. The old one may be gone. If
  // it throws, the path has its history but no positions until it has been moved again.
  void move_to(std::shared_ptr<Program> program);

  // Calls look() after the token and returns its result, or else returns `refused`.
  template <typename Result, typename Look>
  Result look_after(TokenId token, Result refused, Look look) {
    const Undo undo{*this, length()};
    return accept(token) ? look() : refused;
  }

  // This position's mask under the filter. There must be a filter.
  const Screen::Verdict& verdict();

 private:
  struct Undo {
    Path& path;
    std::size_t length;
    ~Undo() { path.rollback(path.length() - length); }
  };

  bool allows(TokenId token);
  bool accept_stop(TokenId token);
  bool accept_other(TokenId token);
  bool advance(std::string_view bytes, TokenId token, bool has_text);
  const Position* repeat(const Step& before, const Step& step);
  bool may_end(const Position& position, std::size_t step) const;
  bool pass_filter(const Symbol& symbol, const Position& next);
  grammar::Backslash backslash_at(const Symbol& symbol, std::size_t offset);

  std::shared_ptr<Program> program_;
  Screen* screen_;
  std::vector<TokenId> stop_tokens_;
  // The start and a step for each token. The last is here, so a mask reads nothing on the heap.
  Step last_;
  std::vector<Step> earlier_;
  // These two may run on past the last step.
  std::string text_;
  std::vector<grammar::FilterState> filter_states_;
};

}  // namespace guideway::matcher
