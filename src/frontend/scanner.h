#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "frontend/regex/flags.h"
#include "guideway/error.h"
#include "guideway/token.h"
#include "guideway/vocabulary.h"

#include "support/metered.h"
#include "support/text.h"

namespace guideway::frontend {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_letter(char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; }

// Whether the first letter that has a case is a capital.
bool is_capitalised(std::string_view name);

// The bounds of a repeat.
struct Counts {
  std::uint32_t min;
  std::uint32_t max;
};

// A position in the text of a grammar, with the small readers that its dialects share. Each reader
// starts at its first character, and throws a syntax error that says where it stopped.
class Scanner {
 public:
  // Drops a byte-order mark. Throws unless the source is UTF-8.
  explicit Scanner(std::string_view source);

  std::size_t offset() const { return offset_; }
  void seek(std::size_t offset) { offset_ = offset; }
  void advance(std::size_t bytes = 1) { offset_ += bytes; }
  bool at_end() const { return offset_ == source_.size(); }
  std::string_view rest() const { return source_.substr(offset_); }
  std::string_view since(std::size_t start) const { return source_.substr(start, offset_ - start); }

  // NUL past the end.
  char peek(std::size_t ahead = 0) const {
    return offset_ + ahead < source_.size() ? source_[offset_ + ahead] : '\0';
  }

  // Whether a letter of any script comes there. Outside ASCII, marks and digits count too.
  bool has_letter(std::size_t ahead = 0) const {
    const char c = peek(ahead);
    return is_letter(c) || ((c & 0x80) != 0 && has_wide_letter(ahead));
  }

  // Moves past a character, of which there must be one.
  void skip_char() {
    do advance();
    while (is_continuation_byte(peek()));
  }

  // Moves past `text` if it comes next.
  bool take(std::string_view text) {
    if (!rest().starts_with(text)) return false;
    offset_ += text.size();
    return true;
  }
  void expect(std::string_view text);

  // Stops before the line's end.
  void skip_rest_of_line();
  // Spaces and tabs.
  void skip_blanks();

  // One character of a string or a class, as it is or escaped. CRLF reads as a line feed.
  char32_t read_char();
  // A string in double quotes. The view lasts until the next call.
  std::string_view read_string();
  std::uint32_t read_number();
  // A number with any fraction and exponent, whose value is not needed.
  void skip_real();
  // {m}, {m,}, {,n} or {m,n}.
  Counts read_counts();
  TokenId read_token_id(const Vocabulary& vocabulary);
  // Ids and ranges of them, as in 1,5-9.
  MeteredVector<TokenId> read_token_ids(const Vocabulary& vocabulary);
  // <name>, where the brackets are part of the name.
  TokenId read_token_name(const Vocabulary& vocabulary);

  // The flags of the regex at `offset`, from their letters.
  regex::Flags regex_flags(std::string_view letters, std::size_t offset) const;
  // Throws unless min is at most max.
  Counts checked(Counts counts, std::size_t start) const;

  [[noreturn]] void fail(std::size_t offset, std::string message,
                         ErrorCode code = ErrorCode::syntax) const;
  [[noreturn]] void fail_expecting(std::string_view what) const;
  [[noreturn]] void fail_undefined(std::string_view name, std::size_t offset) const;
  [[noreturn]] void fail_redefined(std::string_view name, std::size_t offset,
                                   std::size_t first_offset) const;
  // Passes on the error of another reader, whose text starts at `offset`.
  [[noreturn]] void fail_within(std::size_t offset, const Error& error) const;
  // The same for a regex, whose escapes may keep its columns from being the grammar's.
  [[noreturn]] void fail_in_regex(std::size_t offset, std::string_view pattern,
                                  const Error& error) const;
  // Refuses a feature by its name.
  [[noreturn]] void refuse(std::size_t offset, const std::string& feature) const;

 private:
  bool has_wide_letter(std::size_t ahead) const;
  char32_t read_escape();
  char32_t read_hex(std::size_t least, std::size_t most);

  std::string_view source_;
  std::size_t offset_ = 0;
  std::string string_;
};

}  // namespace guideway::frontend
