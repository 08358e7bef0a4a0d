#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "guideway/token.h"
#include "matcher/program.h"

namespace guideway::matcher {

// One output's way through a Program: its text, its history and its stop tokens. Arguments are
// checked by the caller. A call that fails or throws leaves it as it was.
class Sequence {
 public:
  Sequence(std::shared_ptr<Program> program, std::vector<TokenId> stop_tokens);

  Program& program() const { return *program_; }
  std::size_t length() const { return steps_.size() - 1; }
  bool is_complete() const { return position().closure->complete; }
  bool is_finished() const { return steps_.back().finished; }
  const std::vector<TokenId>& stop_tokens() const { return stop_tokens_; }
  const Position& position() const { return *steps_.back().position; }
  std::string_view text() const {
    return std::string_view(text_).substr(0, steps_.back().text_size);
  }

  void fill_mask(std::span<std::uint32_t> mask);
  bool accept(TokenId token);
  bool accept_text(std::string_view text);
  void rollback(std::size_t count);

  // Whether accept() would succeed.
  bool allows(TokenId token);

  // The same output in another program of the same constraint.
  Sequence replayed_in(std::shared_ptr<Program> program) const;

 private:
  struct Step {
    const Position* position;
    std::size_t text_size;
    TokenId token;  // Negative for bare text.
    bool finished;
  };

  bool is_stop(TokenId token) const;
  bool accept_stop(TokenId token);
  bool advance(std::string_view bytes, TokenId token, bool has_text);

  std::shared_ptr<Program> program_;
  std::vector<TokenId> stop_tokens_;
  std::vector<Step> steps_;  // The start, then one for each token.
  std::string text_;         // May run on past the last step's end.
};

}  // namespace guideway::matcher
