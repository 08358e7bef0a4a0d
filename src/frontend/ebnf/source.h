#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>

#include "frontend/scanner.h"
#include "regular/store.h"
#include "support/flat_set.h"
#include "support/metered.h"

namespace guideway::ebnf {

// The words of GBNF: names, strings and classes. It settles the places where llama.cpp and XGrammar
// read one text in two ways. Line ends are space like any other.
class Source : public frontend::Scanner {
 public:
  struct CharClass {
    std::span<const regular::CharRange> ranges;  // They last until the next class is read.
    bool negated;
  };

  Source(std::string_view text, regular::Store& expressions)
      : Scanner(text), text_(rest()), expressions_(expressions) {}

  void skip_space();
  // As take() and expect(), and then past any space.
  bool take_word(std::string_view text);
  void expect_word(std::string_view text);

  // Reads the name that comes next, and no space. It is empty if there is none. A dot is part of it
  // only if the grammar defines that name, since otherwise it is any character.
  std::string_view read_name();
  bool defines(std::string_view name);

  // Whether the rest of a rule's head comes next: any options, and the sign.
  bool has_head();
  // Call it at the start of each rule's body.
  void start_body();

  // The view lasts until the next string is read.
  std::string_view read_literal();
  CharClass read_class();

 private:
  bool has_name_char(std::size_t ahead = 0) const;
  void read_class_member(std::size_t class_start);
  bool read_shorthand();
  bool read_wide_range();
  void check_hex_escape(bool in_class) const;

  std::string_view text_;
  regular::Store& expressions_;
  std::optional<FlatSet<std::string_view>> defined_;  // Listed on first use.
  bool is_printed_ = false;  // The rule has the form in which XGrammar prints one.
  MeteredVector<regular::CharRange> ranges_;
};

}  // namespace guideway::ebnf
