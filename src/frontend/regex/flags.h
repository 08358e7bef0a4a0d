#pragma once

namespace guideway::regex {

// The flags that a pattern starts with. It may change the first four with (?imsx).
struct Flags {
  bool ignore_case = false;     // i
  bool multiline = false;       // m: ^ and $ also match beside a line terminator.
  bool dot_all = false;         // s: a dot also matches a line terminator.
  bool verbose = false;         // x: white space and # comments are skipped.
  bool only_line_feed = false;  // Nothing else is a line terminator.
  // Lark's dialect, which is Python's and Rust's: classes have operations, counts may have spaces,
  // and \d, \w, \s and \b are of all scripts unless `ascii` is set.
  bool lark = false;
  bool ascii = false;  // (?a), or (?-u).
};

}  // namespace guideway::regex
