#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>

#include "frontend/lark/syntax.h"
#include "support/metered.h"

namespace guideway::lark {

// Reads the expressions of a Lark grammar. Each read leaves the scanner after any space that
// follows, which includes line ends only inside brackets and before a bar.
class ItemReader {
 public:
  ItemReader(frontend::Scanner& scanner, grammar::Workspace& workspace, Arena& scratch)
      : in_(scanner), workspace_(workspace), scratch_(scratch) {}

  void skip_space();
  void skip_blank_lines();
  bool take(std::string_view text);
  void expect(std::string_view text);

  std::string_view read_name();
  Item read_choice();
  // Empty where a sequence ends.
  std::optional<Item> read_atom();
  // The text of a JSON object, which is not checked.
  std::string_view read_braces();

  Item pattern(std::string_view regex, std::string_view flags, std::size_t offset);
  Item make(Item::Kind kind, std::span<const Item> parts, std::size_t offset);

 private:
  bool starts_name(std::size_t ahead = 0) const;
  bool continues_name(std::size_t ahead = 0) const;
  Item read_list(Item::Kind kind, std::string_view separator, Item (ItemReader::*read_part)());
  Item gather(Item::Kind kind, std::size_t first, std::size_t offset);
  Item read_option();
  Item read_sequence();
  std::optional<frontend::Counts> read_repeat();
  Item read_group(std::string_view open, std::string_view close);
  // Kept out of line, so that the recursion does not hold its large frame.
  [[gnu::noinline]] std::optional<Item> read_leaf();
  Item read_reference();
  Item read_string_or_range();
  std::string_view read_string();
  Item read_regex();
  Item read_tokens();
  void read_token_ranges(MeteredVector<TokenId>& tokens);
  Item read_inline_directive();

  frontend::Scanner& in_;
  grammar::Workspace& workspace_;
  Arena& scratch_;
  MeteredVector<Item> stack_;  // The parts of the lists that are being read.
  std::size_t brackets_ = 0;
};

}  // namespace guideway::lark
