#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <iterator>
#include <string_view>

#include "support/arena.h"

namespace guideway::json {

// Feeds a JSON text to the parser, less the bytes that cannot change its verdict: whitespace after
// a separator, the plain ASCII at the start of each string, and all but two digits of each run.
// Those are most of a schema, and the parser is slow on every byte. No number that it sees can
// overflow. The reader takes the full strings and numbers from here.
class Cursor {
 public:
  class Iterator {
   public:
    using iterator_category = std::input_iterator_tag;
    using value_type = char;
    using difference_type = std::ptrdiff_t;
    using pointer = const char*;
    using reference = char;

    explicit Iterator(Cursor& cursor) : cursor_(&cursor) {}
    char operator*() const { return *cursor_->next_; }
    Iterator& operator++() {
      cursor_->advance();
      return *this;
    }
    // The parser compares only with the end, when it wants another byte.
    bool operator==(const Iterator& /*end*/) const {
      if (cursor_->next_ != cursor_->end_) return false;
      cursor_->is_exhausted_ = true;
      return true;
    }

   private:
    Cursor* cursor_;
  };

  // Works on a copy in the arena, between zero bytes that stop every scan.
  Cursor(std::string_view text, Arena& arena)
      : begin_(static_cast<char*>(arena.allocate(1 + text.size() + kWordBytes, 1)) + 1),
        end_(std::copy(text.begin(), text.end(), begin_)) {
    begin_[-1] = 0;
    std::memset(end_, 0, kWordBytes);
  }

  // Whether the parser has asked for a byte past the end.
  bool is_exhausted() const { return is_exhausted_; }

  // Where the parser's latest byte is, and where its latest string or number starts.
  std::size_t offset() const { return static_cast<std::size_t>(latest_ - begin_); }
  std::size_t string_offset() const { return static_cast<std::size_t>(string_ - 1 - begin_); }
  std::size_t number_offset() const { return static_cast<std::size_t>(number().data() - begin_); }

  // The string just read, given what the parser decoded of it. Decoding never lengthens a string,
  // so it is stored in the place of its source.
  std::string_view string(std::string_view rest) {
    if (!rest.empty()) std::memcpy(string_ + skipped_, rest.data(), rest.size());
    return {string_, skipped_ + rest.size()};
  }

  // The number just read. The parser has looked at one more byte, if there was one.
  std::string_view number() const {
    const char* end = is_exhausted_ ? end_ : latest_;
    const char* start = end;
    while (is_digit(start[-1]) || std::string_view("+-.eE").find(start[-1]) != kAbsent) --start;
    return {start, static_cast<std::size_t>(end - start)};
  }

 private:
  enum class Mode : std::uint8_t { structure, string, escape };

  static constexpr std::size_t kWordBytes = sizeof(std::uint64_t);
  static constexpr std::size_t kAbsent = std::string_view::npos;

  static bool is_digit(char c) { return c >= '0' && c <= '9'; }
  static bool is_space(char c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t'; }

  // The length of the run of ASCII that needs no escape. Big-endian machines may undercount.
  static std::size_t plain_length(const char* text) {
    constexpr std::uint64_t kOnes = 0x0101010101010101;
    for (std::size_t length = 0;; length += kWordBytes) {
      std::uint64_t word = 0;
      std::memcpy(&word, text + length, kWordBytes);
      // A top bit marks each byte that ends the run. Borrows spoil only the bytes above the first.
      const std::uint64_t stops = (word | (word - kOnes * ' ') | ((word ^ kOnes * '"') - kOnes) |
                                   ((word ^ kOnes * '\\') - kOnes)) &
                                  kOnes * 0x80;
      if (stops == 0) continue;
      if (std::endian::native != std::endian::little) return length;
      return length + static_cast<std::size_t>(std::countr_zero(stops)) / 8;
    }
  }

  void advance() {
    latest_ = next_++;
    const char c = *latest_;
    if (mode_ != Mode::structure) {
      const bool is_bare = mode_ == Mode::string;
      mode_ = is_bare && c == '"'    ? Mode::structure
              : is_bare && c == '\\' ? Mode::escape
                                     : Mode::string;
    } else if (c == '"') {
      mode_ = Mode::string;
      string_ = next_;
      skipped_ = plain_length(next_);
      next_ += skipped_;
    } else if (c == ':' || c == ',' || c == '{' || c == '[' || is_space(c)) {
      next_ = std::find_if_not(next_, end_, [](char byte) { return is_space(byte); });
    } else if (is_digit(c) && is_digit(latest_[-1])) {
      next_ = std::find_if_not(next_, end_, is_digit);
    }
  }

  char* begin_;
  char* end_;
  char* next_ = begin_;
  char* latest_ = begin_;
  char* string_ = begin_;    // Just inside the latest opening quote.
  std::size_t skipped_ = 0;  // The bytes of that string that the parser did not see.
  Mode mode_ = Mode::structure;
  bool is_exhausted_ = false;
};

}  // namespace guideway::json
