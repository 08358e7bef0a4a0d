#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "regular/builder.h"
#include "support/memo.h"

namespace guideway::regular {

// A *mention* is a language such as .*word.*, or a derivative of one. How short a string with many
// mentions can be is the problem of the shortest common superstring. A search of derivatives would
// go through every subset of the words letter by letter; Held and Karp's method needs only their
// overlaps. Its owner serialises the calls.
class Mentions {
 public:
  Mentions(Arena& arena, Builder& build) : arena_(arena), build_(build), mentions_(arena) {}

  // True only if the mentions among the operands of an intersection need more characters than this.
  bool need_more_than(Exprs operands, std::uint32_t most);

 private:
  struct Mention {
    std::u32string_view word;
    // For each way in which the word may have begun already, how many of its characters are behind.
    std::span<const std::uint32_t> begun;
  };

  std::optional<Mention> read(const Expr* expr);
  std::u32string word_before_anything(const Expr* expr) const;
  static bool have_begun_alike(std::span<const Mention> mentions);
  void make_table(std::span<const Mention> mentions);

  Arena& arena_;
  Builder& build_;
  Memo<const Expr*, std::optional<Mention>> mentions_;
  // The latest table. For each subset of the words and each word that has just been written, it
  // has the fewest characters that add the subset.
  std::vector<std::u32string_view> words_;
  std::vector<std::uint16_t> fewest_;
};

}  // namespace guideway::regular
