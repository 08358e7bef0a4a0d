#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace guideway::json {

// The last value in a text that ends with a well-formed one, or with whitespace after one. It reads
// backwards, in time proportional to that value.
std::string_view last_value(std::string_view text);

// Reads the well-formed start of an array or an object backwards, from the end of an item or a
// member to the comma or the bracket before it.
struct StartFinder {
  // Goes back as far as `stop`, or to the start. Returns whether it has found that.
  bool find(std::string_view text, std::size_t stop = 0);

  std::size_t offset;  // It has read all from here on.
  std::size_t depth = 0;
  bool in_string = false;
  // No spelling of what it has read, once that is a whole value, has fewer bytes.
  std::int64_t fewest_bytes = 0;
};

// Finds the end of a string, an array or an object as its text grows, going by its quotes and
// brackets alone. It reads each byte once.
class EndFinder {
 public:
  // The size of the value that the text starts with, or npos if it is not closed yet.
  std::size_t find(std::string_view text);

  // Whether the text so far ends inside a string.
  bool in_string() const { return in_string_; }

 private:
  std::size_t size_ = 0;
  std::size_t depth_ = 0;
  bool in_string_ = false;
  bool is_escaped_ = false;
  bool is_closed_ = false;
};

}  // namespace guideway::json
