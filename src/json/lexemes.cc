#include "json/lexemes.h"

#include <algorithm>
#include <optional>

#include "json/spelling.h"
#include "support/format.h"
#include "support/text.h"

namespace guideway::json {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kSpaces = " \t\r\n";
constexpr std::string_view kWordEnds = " \t\r\n,:[]{}\"\0"sv;
constexpr std::string_view kDigits = "0123456789";

bool is_one_of(char byte, std::string_view bytes) { return bytes.find(byte) != bytes.npos; }

bool is_number(std::string_view word) {
  // Drops up to `most` leading bytes that are among these, and says whether there were any.
  const auto skip = [&](std::string_view bytes, std::size_t most = std::string_view::npos) {
    const std::size_t count = std::min({word.find_first_not_of(bytes), word.size(), most});
    word.remove_prefix(count);
    return count > 0;
  };
  skip("-", 1);
  if (!skip("0", 1) && !skip(kDigits)) return false;
  if (skip(".", 1) && !skip(kDigits)) return false;
  if (skip("eE", 1)) {
    skip("+-", 1);
    if (!skip(kDigits)) return false;
  }
  return word.empty();
}

// The first fault of the string whose opening quote is at `start`, if it has one.
std::optional<Fault> find_fault_in_string(std::string_view text, std::size_t start) {
  const auto invalid = [](std::string_view cause, std::size_t offset) {
    return Fault{fmt::format("invalid string: {}", cause), offset};
  };
  for (std::size_t at = start + 1; at < text.size() && text[at] != '"';) {
    const auto byte = static_cast<unsigned char>(text[at]);
    if (byte < 0x20) {
      std::string cause = fmt::format("control character U+{:04X} must be escaped to ", byte);
      append_escaped(cause, text.substr(at, 1));
      return invalid(cause, at);
    }
    if (byte != '\\') {
      if (!read_utf8(text, at)) return Fault{"the text is not valid UTF-8", at};
    } else if (!text.substr(at).starts_with("\\u")) {
      if (++at < text.size() && !unescape_letter(text[at++])) {
        return invalid("forbidden character after backslash", at - 1);
      }
    } else if (const std::optional<char32_t> unit = leading_code_unit(text.substr(at))) {
      const char32_t next = leading_code_unit(text.substr(at + 6)).value_or(0);
      const bool is_pair =
          is_high_surrogate(*unit) && is_surrogate(next) && !is_high_surrogate(next);
      if (is_surrogate(*unit) && !is_pair) {
        return invalid(fmt::format("the surrogate {} is not one of a pair", text.substr(at, 6)),
                       at);
      }
      at += is_pair ? 12 : 6;
    } else {
      return invalid("'\\u' must be followed by 4 hex digits", at);
    }
  }
  return std::nullopt;
}

// Follows the lexemes of a text that is valid so far, to tell what must come next.
class Expectation {
 public:
  void pass(std::string_view lexeme) {
    const char byte = lexeme.front();
    is_after_key_ = byte == '"' && wants_key();
    if (is_one_of(byte, "[{")) open_ += byte;
    if (is_one_of(byte, "]}") && !open_.empty()) open_.pop_back();
    latest_ = byte;
  }

  bool is_after_comma() const { return latest_ == ','; }

  const char* description() const {
    if (wants_key()) return "string literal";
    if (is_after_key_) return "':'";
    if (is_one_of(latest_, "[,:")) return "'[', '{', or a literal";
    if (open_.empty()) return "end of input";
    return open_.back() == '[' ? "']'" : "'}'";
  }

 private:
  bool wants_key() const { return open_.ends_with('{') && is_one_of(latest_, "{,"); }

  std::string open_;  // The brackets that are not closed yet.
  char latest_ =
      ':';  // The first byte of the latest lexeme. A text starts as a member's value does.
  bool is_after_key_ = false;
};

// What a lexeme is called in a message, or empty if it is a word that JSON does not have.
std::string name_of(std::string_view lexeme) {
  if (lexeme.front() == '"') return "string literal";
  if (is_number(lexeme)) return "number literal";
  if (lexeme == "true" || lexeme == "false" || lexeme == "null") {
    return fmt::format("{} literal", lexeme);
  }
  return is_one_of(lexeme.front(), ",:[]{}") ? fmt::format("'{}'", lexeme) : "";
}

}  // namespace

std::string_view Lexemes::next() {
  start_ = std::min(text_.find_first_not_of(kSpaces, end_), text_.size());
  end_ = start_ + 1;
  if (text_.substr(start_).starts_with('"')) {
    while (end_ < text_.size() && text_[end_] != '"') end_ += text_[end_] == '\\' ? 2 : 1;
    ++end_;
  } else {
    end_ = std::max(end_, text_.find_first_of(kWordEnds, start_));
  }
  end_ = std::min(end_, text_.size());
  return text_.substr(start_, end_ - start_);
}

std::string_view Lexemes::next_number() {
  std::string_view lexeme = next();
  while (!lexeme.empty() && !is_number(lexeme)) lexeme = next();
  return lexeme;
}

Fault diagnose(std::string_view text, std::size_t stop) {
  if (text.find_first_not_of(kSpaces) == text.npos) return {"the text is empty", 0};
  if (stop >= text.size()) return {"the text ends too soon", text.size()};
  if (text[stop] == '\0') return {"a NUL byte is not allowed", stop};

  // Finds the lexeme at fault. The parser may notice that a word is cut short only after its end.
  Lexemes lexemes(text);
  Expectation expectation;
  std::size_t previous = 0;
  std::string_view lexeme = lexemes.next();
  for (; !lexeme.empty() && lexemes.end() <= stop && !name_of(lexeme).empty();
       lexeme = lexemes.next()) {
    expectation.pass(lexeme);
    previous = lexemes.start();
  }
  if (lexeme.empty()) return {"the text ends too soon", text.size()};

  const std::string name = name_of(lexeme);
  if (name.empty()) return {"unexpected " + quote(lexeme), lexemes.start()};
  if (lexeme.front() == '"') {
    if (std::optional<Fault> fault = find_fault_in_string(text, lexemes.start())) return *fault;
  }
  if (is_one_of(lexeme.front(), "]}") && expectation.is_after_comma()) {
    return {"a trailing comma is not allowed", previous};
  }
  return {fmt::format("unexpected {}; expected {}", name, expectation.description()),
          lexemes.start()};
}

std::size_t find_bracket_at_depth(std::string_view text, std::size_t depth) {
  Lexemes lexemes(text);
  std::size_t open = 0;
  for (std::string_view lexeme = lexemes.next(); !lexeme.empty(); lexeme = lexemes.next()) {
    if (is_one_of(lexeme.front(), "[{") && open++ == depth) break;
    if (is_one_of(lexeme.front(), "]}")) --open;
  }
  return lexemes.start();
}

}  // namespace guideway::json
