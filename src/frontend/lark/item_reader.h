#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <utility>

#include "frontend/lark/syntax.h"
#include "frontend/regex/flags.h"
#include "support/metered.h"

namespace guideway::lark {

// Reads the expressions of a Lark grammar. Each read leaves the scanner after any space that
// follows, which includes line ends only inside brackets and before a bar.
class ItemReader {
 public:
  // `read_nested` reads the statements of a %lark item.
  ItemReader(Source& source, grammar::Workspace& workspace, regex::Patterns& patterns,
             Arena& scratch, std::function<const Syntax*()> read_nested)
      : source_(source),
        in_(source.in),
        workspace_(workspace),
        patterns_(patterns),
        scratch_(scratch),
        read_nested_(std::move(read_nested)) {}

  void skip_space();
  void skip_blank_lines();
  bool take(std::string_view text);
  void expect(std::string_view text);

  bool starts_name(std::size_t ahead = 0) const;
  std::string_view read_name();
  // Skips no space.
  std::string_view read_string();
  Item read_choice();
  // Empty where a sequence ends.
  std::optional<Item> read_atom();
  const json::Value& read_object(Arena& arena);

  Item pattern(std::string_view regex, regex::Flags flags, std::size_t offset);
  Item make(Item::Kind kind, std::span<const Item> parts, std::size_t offset);

 private:
  bool continues_name(std::size_t ahead = 0) const;
  Item read_list(Item::Kind kind, std::string_view separator, Item (ItemReader::*read_part)());
  Item gather(Item::Kind kind, std::size_t first, std::size_t offset);
  Item read_option();
  [[gnu::noinline]] void read_option_end(Item& option);
  Item read_sequence();
  std::optional<frontend::Counts> read_repeat();
  Item read_group(std::string_view open, std::string_view close);
  // Kept out of line, so that the recursion does not hold its large frame.
  [[gnu::noinline]] std::optional<Item> read_leaf();
  Item read_reference();
  Item read_argument_of_template();
  Item read_grammar_name();
  Item read_string_or_range();
  Item read_regex();
  Item read_tokens();
  Item read_inline_directive();

  const Source& source_;
  frontend::Scanner& in_;
  grammar::Workspace& workspace_;
  regex::Patterns& patterns_;
  Arena& scratch_;
  std::function<const Syntax*()> read_nested_;
  MeteredVector<Item> stack_;  // The parts of the lists that are being read.
  std::size_t brackets_ = 0;
};

}  // namespace guideway::lark
