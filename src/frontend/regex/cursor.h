#pragma once

#include <cstddef>
#include <string_view>

#include "guideway/error.h"
#include "support/text.h"

namespace guideway::regex {

// A position in a pattern, which must be UTF-8.
class Cursor {
 public:
  Cursor(std::string_view pattern, bool joins_surrogates)
      : pattern_(pattern), joins_surrogates_(joins_surrogates) {}

  // Whether the escapes of a surrogate pair are one character, and not two code units.
  bool joins_surrogates() const { return joins_surrogates_; }

  bool at_end() const { return offset_ == pattern_.size(); }
  std::size_t offset() const { return offset_; }
  void move_to(std::size_t offset) { offset_ = offset; }
  std::string_view rest() const { return pattern_.substr(offset_); }
  std::string_view since(std::size_t start) const {
    return pattern_.substr(start, offset_ - start);
  }

  // A byte to come, or '\0' past the end.
  char peek(std::size_t ahead = 0) const {
    return offset_ + ahead < pattern_.size() ? pattern_[offset_ + ahead] : '\0';
  }

  // Moves past `text` if it comes next.
  bool take(std::string_view text) {
    if (!rest().starts_with(text)) return false;
    offset_ += text.size();
    return true;
  }

  // Moves past as many of these ASCII characters as come next, and returns them.
  std::string_view take_all_of(std::string_view allowed) {
    const std::string_view run = rest().substr(0, rest().find_first_not_of(allowed));
    offset_ += run.size();
    return run;
  }

  // The next code point, of which there must be one.
  char32_t take_char() { return read_utf8(pattern_, offset_).value_or(0); }

  [[noreturn]] void fail(std::size_t offset, std::string_view message,
                         ErrorCode code = ErrorCode::syntax) const;

  // Fails with "<what> "<the text since start>" is not supported".
  [[noreturn]] void refuse(std::size_t start, std::string_view what) const;

 private:
  std::string_view pattern_;
  bool joins_surrogates_;
  std::size_t offset_ = 0;
};

}  // namespace guideway::regex
