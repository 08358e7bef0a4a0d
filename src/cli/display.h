#pragma once

#include <chrono>
#include <cstddef>
#include <cstdio>
#include <string>
#include <string_view>

// Showing text in a terminal. Widths need a UTF-8 locale, which main() sets.
namespace guideway::cli {

bool is_terminal(std::FILE* file);

// Users' text on one line, with escapes for controls, invisible characters and stray bytes.
std::string visible(std::string_view text);

// The same, but line feeds and tabs stay.
std::string visible_lines(std::string_view text);

// visible(), in backquotes.
std::string backquoted(std::string_view text);

enum class Color { plain = 0, dim = 2, red = 31, green = 32, cyan = 36 };

struct Painter {
  bool enabled;
  std::string operator()(Color color, std::string_view text) const;
};

// Two lines: the part of the text's line around a byte offset, and a caret under that place.
std::string excerpt(std::string_view text, std::size_t offset, Painter paint);

// Tells standard error how far a long run has come: in place on a terminal, and else now and then.
class Progress {
 public:
  Progress(const char* unit, std::size_t total) : unit_(unit), total_(total) {}
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { erase(); }

  void update(std::size_t done);
  // Call it before printing anything else.
  void erase();

 private:
  using Clock = std::chrono::steady_clock;

  const char* unit_;
  std::size_t total_;
  bool in_place_ = is_terminal(stderr);
  bool showing_ = false;
  Clock::time_point next_ = Clock::now() + std::chrono::seconds(in_place_ ? 1 : 5);
};

}  // namespace guideway::cli
