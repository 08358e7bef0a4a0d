#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "matcher/budget.h"
#include "matcher/path.h"

namespace guideway::matcher {

// A Path, within a token budget if it has one.
class Sequence {
 public:
  // Throws if no output fits in `max_tokens`.
  Sequence(std::shared_ptr<Program> program, std::vector<TokenId> stop_tokens,
           std::optional<std::size_t> max_tokens);

  Program& program() const { return path_.program(); }
  const std::vector<TokenId>& stop_tokens() const { return path_.stop_tokens(); }
  std::size_t length() const { return path_.length(); }
  const Position& position() const { return path_.position(); }
  std::string_view text() const { return path_.text(); }
  bool is_complete() const { return path_.is_complete(); }
  bool is_finished() const { return path_.is_finished(); }

  void fill_mask(Mask mask) { budget_ ? budget_->fill_mask(path_, mask) : path_.fill_mask(mask); }
  bool accept(TokenId token) {
    return budget_ ? budget_->accept(path_, token) : path_.accept(token);
  }
  bool accept_text(std::string_view text) {
    return budget_ ? budget_->accept_text(path_, text) : path_.accept_text(text);
  }
  void rollback(std::size_t count) { path_.rollback(count); }

  // For looking ahead without the budget. Roll back what it accepts before any other step.
  Path& unbudgeted() { return path_; }

  // Whether accept() would succeed.
  bool allows(TokenId token);

  // As Path::move_to(), within an allowance that grows with the output. What it adds to the cache
  // counts as essential.
  void move_to(std::shared_ptr<Program> program);

 private:
  Path path_;
  std::optional<Budget> budget_;
};

}  // namespace guideway::matcher
