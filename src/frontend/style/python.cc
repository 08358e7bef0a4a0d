#include "frontend/style/python.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "frontend/style/style.h"
#include "json/spelling.h"
#include "support/text.h"

namespace guideway::style {
namespace {

std::optional<char32_t> hex_number(std::string_view digits) {
  char32_t value = 0;
  for (const char digit : digits) {
    if (hex_value(digit) < 0) return std::nullopt;
    value = value << 4 | static_cast<char32_t>(hex_value(digit));
  }
  return value;
}

}  // namespace

std::string python_string(std::string_view text, char quote) {
  std::string written(1, quote);
  for (const char c : text) {
    if (c == quote) written += '\\';
    if (kPythonQuotes.find(c) != std::string_view::npos) {
      written += c;
    } else {
      json::append_escaped(written, {&c, 1});
    }
  }
  return written += quote;
}

const regular::Expr* python_strings(regular::Store& store, const regular::Expr* language,
                                    char quote) {
  const std::string mark(1, quote);
  return store.cached(
      "python", mark + std::to_string(reinterpret_cast<std::uintptr_t>(language)), [&] {
        std::vector<regular::Escape> escapes = json_escapes();
        const char other = quote == '"' ? '\'' : '"';
        escapes.push_back({'\'', "\\'"});
        escapes.push_back({static_cast<char32_t>(other), std::string(1, other)});
        // LFM2 writes these as they are.
        escapes.insert(escapes.end(), {{'\n', "\n"}, {'\t', "\t"}});
        const regular::Expr* inside = regular::escaped(store, language, escapes);
        if (inside == nullptr) {  // Only the quotes of a source that need no escape are left.
          const auto code = static_cast<char32_t>(quote);
          const std::vector<regular::CharRange> special = {{0, 0x1F}, {'\\', '\\'}, {code, code}};
          inside = store.both(language,
                              store.repeat(store.chars(special, true), 0, regular::kUnbounded));
        }
        return store.sequence(store.literal(mark), store.sequence(inside, store.literal(mark)));
      });
}

std::string_view python_constant(std::string_view word) {
  return word == "True" ? "true" : word == "False" ? "false" : word == "None" ? "null" : "";
}

std::size_t read_python_escape(std::string_view text, std::string& out) {
  if (text.size() < 2) return 0;
  const std::size_t digits = text[1] == 'x' ? 2 : text[1] == 'u' ? 4 : text[1] == 'U' ? 8 : 0;
  std::size_t size = 2 + digits;
  std::optional<char32_t> code = hex_number(text.substr(2, digits));
  if (code && text.size() < size) return 0;
  if (digits == 0) code = text[1] == '\'' ? '\'' : json::unescape_letter(text[1]);
  if (code && is_high_surrogate(*code)) {
    const std::string_view rest = text.substr(size);
    if (rest.size() < 6 && std::string_view("\\u").starts_with(rest.substr(0, 2))) return 0;
    const char32_t low = json::leading_code_unit(rest).value_or(0);
    if (is_surrogate(low) && !is_high_surrogate(low)) {
      code = join_surrogates(*code, low);
      size += 6;
    }
  }
  if (!code || is_surrogate(*code) || *code > kMaxCodePoint) {
    out += '\\';  // As Python keeps an escape that it does not know.
    return 1;
  }
  append_utf8(out, *code);
  return size;
}

}  // namespace guideway::style
