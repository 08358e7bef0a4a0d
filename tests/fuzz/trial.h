#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "guideway/guideway.h"
#include "support/random_grammar.h"

namespace guideway::test {

// Limits that keep a run to some milliseconds.
Limits small_limits();

// Checks that an error about the source can be shown as it is.
void check_error(const Error& error);

// One input's Compiler, and the random choices that the input's hash makes.
class Trial {
 public:
  // The vocabulary is byte_vocabulary() with some longer tokens.
  explicit Trial(std::string_view input, std::size_t budget = 24);

  Dice& dice() { return dice_; }
  const Compiler& compiler() const { return compiler_; }

  // Compiles, and walks at random: freely, to the end of a budget, and at times with banned words.
  // Checks that no mask is empty, and that accept() and forced_text() agree with it. Returns
  // nothing if the source is refused.
  std::optional<Constraint> run(const std::function<Constraint(const Compiler&)>& compile);

  bool is_unsatisfiable() const { return is_unsatisfiable_; }

  // The texts of the walks that finished.
  const std::vector<std::string>& outputs() const { return outputs_; }

 private:
  void walk(const Constraint& constraint, std::optional<std::size_t> max_tokens);
  void walk_with_a_ban(const Constraint& constraint);
  void check_mask(Matcher& matcher, const std::vector<std::uint32_t>& mask);
  TokenId pick(const std::vector<std::uint32_t>& mask);

  Dice dice_;
  Compiler compiler_;
  std::size_t budget_;
  bool is_unsatisfiable_ = false;
  std::vector<std::string> outputs_;
};

// Whether the text is a whole output, or nothing if finding out is past a limit.
std::optional<bool> verdict_on(const Constraint& constraint, std::string_view text);

}  // namespace guideway::test
