#pragma once

#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "frontend/lark/syntax.h"
#include "frontend/regex/pattern.h"

namespace guideway::lark {

// The patterns of terminals, and of all other items that are read in one piece.
class Terminals {
 public:
  explicit Terminals(regex::Patterns& patterns) : patterns_(patterns), store_(patterns.store()) {}

  // Throws if a terminal of the grammar has no pattern, even one that is not used.
  void check(const Syntax& syntax);

  // Whether the item has a pattern, provided that its terminals have.
  static bool is_regular(const Item& item);

  // Adds the strings of a list of them, and is false for any other item. None may name a token.
  bool add_words(const Item& item, std::vector<std::string_view>& words) const;

  // Throws if it has none. With `takes_tokens`, the item itself may have tokens among its parts.
  const regex::Pattern* pattern(const Syntax& syntax, const Item& item, bool takes_tokens = false);

 private:
  const regex::Pattern* pattern(const Syntax& syntax, const Definition& terminal, std::size_t use);
  [[noreturn]] static void fail_as_not_regular(const Syntax& syntax, const Item& item);

  regex::Patterns& patterns_;
  regular::Store& store_;
  // Null while one is being worked out, so that a use of it then is a cycle.
  std::unordered_map<const Definition*, const regex::Pattern*> known_;
};

}  // namespace guideway::lark
