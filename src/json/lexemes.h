#pragma once

#include <cstddef>
#include <string>
#include <string_view>

// The parser reports a position only when it fails, and then gives the cause only in prose. These
// work out what else the reader needs from the text itself. None of them runs for a usual document,
// and none decides whether a text is valid.
namespace guideway::json {

// Splits any text, valid or not, where JSON would. A lexeme is a bracket, a comma or a colon; a
// string, as far as its closing quote or the end of the text; or else a word, which runs up to the
// next of those or the next whitespace.
class Lexemes {
 public:
  explicit Lexemes(std::string_view text) : text_(text) {}

  // Empty at the end of the text.
  std::string_view next();
  // The next lexeme that is a well-formed number, or empty if there is none.
  std::string_view next_number();

  // Where the latest lexeme starts and ends.
  std::size_t start() const { return start_; }
  std::size_t end() const { return end_; }

 private:
  std::string_view text_;
  std::size_t start_ = 0;
  std::size_t end_ = 0;
};

struct Fault {
  std::string cause;
  std::size_t offset;
};

// Says what is wrong with a text in which the parser gave up at the byte at offset `stop`, or at
// the end.
Fault diagnose(std::string_view text, std::size_t stop);

// The offset of the first bracket that opens inside `depth` others.
std::size_t find_bracket_at_depth(std::string_view text, std::size_t depth);

}  // namespace guideway::json
