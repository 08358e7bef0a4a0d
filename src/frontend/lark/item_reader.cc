#include "frontend/lark/item_reader.h"

#include <algorithm>
#include <array>
#include <string>

#include "frontend/lark/json_items.h"
#include "frontend/regex/regex.h"
#include "frontend/scanner.h"
#include "support/text.h"
#include "support/work.h"

namespace guideway::lark {
namespace {

using frontend::Counts;
using frontend::is_digit;
using frontend::is_letter;
using Kind = Item::Kind;

bool ends_line(char c) { return c == '\n' || c == '\r'; }

// A backslash that joins two lines.
bool take_continuation(frontend::Scanner& in) {
  return in.take("\\\n") || in.take("\\\r\n") || in.take("\\\r");
}

std::optional<char32_t> only_char(std::string_view text) {
  std::size_t end = 0;
  const std::optional<char32_t> c = read_utf8(text, end);
  return end == text.size() ? c : std::nullopt;
}

std::string regex_for(std::string_view text) {
  std::string regex;
  for (const char c : text) {
    if (std::string_view(R"(\^$.|?*+()[]{})").find(c) != std::string_view::npos) regex += '\\';
    regex += c;
  }
  return regex;
}

Item pattern_item(const regex::Pattern* pattern, std::size_t offset) {
  return {.kind = Kind::pattern, .offset = offset, .pattern = pattern};
}

}  // namespace

bool ItemReader::starts_name(std::size_t ahead) const {
  return in_.has_letter(ahead) || in_.peek(ahead) == '_';
}

bool ItemReader::continues_name(std::size_t ahead) const {
  return starts_name(ahead) || is_digit(in_.peek(ahead));
}

void ItemReader::skip_blank_lines() {
  for (;;) {
    const char c = in_.peek();
    if (c == '#' || (c == '/' && in_.peek(1) == '/')) {
      in_.skip_rest_of_line();
    } else if (c == ' ' || c == '\t' || ends_line(c)) {
      in_.advance();
    } else if (c != '\\' || !take_continuation(in_)) {
      return;
    }
  }
}

void ItemReader::skip_space() {
  const std::size_t start = in_.offset();
  skip_blank_lines();
  if (brackets_ > 0 || in_.peek() == '|') return;
  const std::size_t end = in_.offset();
  for (in_.seek(start); in_.offset() < end && !ends_line(in_.peek());) {
    if (in_.peek() == '#' || in_.peek() == '/') {
      in_.skip_rest_of_line();
    } else if (!take_continuation(in_)) {
      in_.advance();
    }
  }
}

bool ItemReader::take(std::string_view text) {
  if (!in_.take(text)) return false;
  skip_space();
  return true;
}

void ItemReader::expect(std::string_view text) {
  in_.expect(text);
  skip_space();
}

std::string_view ItemReader::read_name() {
  const std::size_t start = in_.offset();
  if (!starts_name()) in_.fail_expecting("a name");
  while (continues_name() || (in_.peek() == '-' && continues_name(1))) in_.skip_char();
  const std::string_view name = in_.since(start);
  skip_space();
  return name;
}

Item ItemReader::make(Kind kind, std::span<const Item> parts, std::size_t offset) {
  spend(1 + parts.size());
  return {.kind = kind, .offset = offset, .parts = scratch_.copy(parts)};
}

Item ItemReader::pattern(std::string_view regex, regex::Flags flags, std::size_t offset) {
  flags.lark = true;
  try {
    return pattern_item(regex::parse(patterns_, regex, flags), offset);
  } catch (const Error& error) {
    in_.fail(offset, error.message() + " in the regex " + quote(regex), error.code());
  }
}

// Takes the parts from `first` on off the stack.
Item ItemReader::gather(Kind kind, std::size_t first, std::size_t offset) {
  const std::span<const Item> parts = std::span(stack_).subspan(first);
  Item result = {.kind = Kind::string, .offset = offset};
  if (!parts.empty()) result = parts.size() == 1 ? parts.front() : make(kind, parts, offset);
  stack_.resize(first);
  return result;
}

Item ItemReader::read_list(Kind kind, std::string_view separator, Item (ItemReader::*read_part)()) {
  const std::size_t start = in_.offset();
  const std::size_t first = stack_.size();
  do {
    const Item part = (this->*read_part)();
    stack_.push_back(part);
  } while (take(separator));
  return gather(kind, first, start);
}

Item ItemReader::read_choice() { return read_list(Kind::choice, "|", &ItemReader::read_option); }

Item ItemReader::read_option() {
  Item option = read_list(Kind::both, "&", &ItemReader::read_sequence);
  read_option_end(option);
  return option;
}

void ItemReader::read_option_end(Item& option) {
  const std::size_t start = in_.offset();
  if (take("%if")) {
    option = make(Kind::conditional, {&option, 1}, start);
    option.condition = read_condition(in_, workspace_.arena);
    skip_space();
  }
  // An alias only names a node of the parse tree.
  if (take("->")) read_name();
}

Item ItemReader::read_sequence() {
  const std::size_t start = in_.offset();
  const std::size_t first = stack_.size();
  while (std::optional<Item> part = read_atom()) {
    spend();
    if (const std::optional<Counts> counts = read_repeat()) {
      part = make(Kind::repeat, {&*part, 1}, part->offset);
      part->counts = *counts;
      skip_space();
    }
    stack_.push_back(*part);
  }
  return gather(Kind::sequence, first, start);
}

std::optional<Counts> ItemReader::read_repeat() {
  if (in_.take("*")) return Counts{0, regular::kUnbounded};
  if (in_.take("+")) return Counts{1, regular::kUnbounded};
  if (in_.take("?")) return Counts{0, 1};
  if (in_.peek() == '{') return in_.read_counts();
  const std::size_t start = in_.offset();
  if (!take("~") || !is_digit(in_.peek())) {
    in_.seek(start);  // A tilde before anything else is a complement.
    return std::nullopt;
  }
  const std::uint32_t min = in_.read_number();
  skip_space();
  return in_.checked({min, take("..") ? in_.read_number() : min}, start);
}

std::optional<Item> ItemReader::read_atom() {
  const std::size_t start = in_.offset();
  const char c = in_.peek();
  if (c == '(') return read_group("(", ")");
  if (c == '[') {
    const Item body = read_group("[", "]");
    Item optional = make(Kind::repeat, {&body, 1}, start);
    optional.counts = {0, 1};
    return optional;
  }
  if (!take("~")) return read_leaf();
  const Nested nested;
  const std::optional<Item> operand = read_atom();
  if (!operand) in_.fail_expecting("a terminal after \"~\"");
  return make(Kind::complement, {&*operand, 1}, start);
}

std::optional<Item> ItemReader::read_leaf() {
  const char c = in_.peek();
  if (starts_name()) return read_reference();
  if (c == '"') return read_string_or_range();
  if (c == '/') return read_regex();
  if (c == '<') return read_tokens();
  if (c == '%' && !in_.rest().starts_with("%if")) return read_inline_directive();
  if (c == '@') return read_grammar_name();
  return std::nullopt;
}

Item ItemReader::read_group(std::string_view open, std::string_view close) {
  const std::array<Nested, 3> levels;  // A group's frames take as much stack as three of most.
  ++brackets_;
  expect(open);
  const Item body = read_choice();
  --brackets_;
  expect(close);
  return body;
}

Item ItemReader::read_reference() {
  const std::size_t start = in_.offset();
  const std::string_view name = read_name();
  Item use = {.kind = frontend::is_capitalised(name) ? Kind::terminal : Kind::rule,
              .offset = start,
              .text = name};
  if (in_.peek(2) != '=' && take("::")) {
    use.argument = read_argument(in_, workspace_.arena);
    skip_space();
  }
  const std::size_t brace = in_.offset();
  if (!take("{") || is_digit(in_.peek()) || in_.peek() == ',') {
    in_.seek(brace);  // Any braces hold counts.
    return use;
  }
  const std::array<Nested, 3> levels;
  MeteredVector<Item> arguments;
  do arguments.push_back(read_argument_of_template());
  while (take(","));
  expect("}");
  use.parts = scratch_.copy(arguments);
  return use;
}

Item ItemReader::read_argument_of_template() {
  const std::optional<Item> argument = read_leaf();
  if (!argument) in_.fail_expecting("a name, a string or a regex");
  return *argument;
}

Item ItemReader::read_grammar_name() {
  const std::size_t start = in_.offset();
  in_.expect("@");
  while (continues_name() || in_.peek() == '-') in_.skip_char();
  const Item use = {.kind = Kind::grammar, .offset = start, .text = in_.since(start + 1)};
  skip_space();
  return use;
}

// The escapes are JSON's, \x and \U. Before anything else a backslash is itself, as in Lark.
std::string_view ItemReader::read_string() {
  const std::size_t start = in_.offset();
  in_.expect("\"");
  std::string value;
  while (!in_.take("\"")) {
    if (in_.at_end() || ends_line(in_.peek())) {
      in_.fail(start, "the string is not closed on its line");
    }
    const std::size_t offset = in_.offset();
    if (in_.peek() != '\\' ||
        std::string_view("\"\\/bfnrtuUx").find(in_.peek(1)) == std::string_view::npos) {
      value += in_.peek();
      in_.advance();
      continue;
    }
    const char32_t c = in_.read_char();
    if (is_surrogate(c))
      in_.fail(offset, quote(in_.since(offset)) + " is half of a surrogate pair");
    append_utf8(value, c);
  }
  return scratch_.copy_text(value);
}

Item ItemReader::read_string_or_range() {
  const std::size_t start = in_.offset();
  const std::string_view text = read_string();
  if (in_.peek() == 'i' && !continues_name(1)) {
    expect("i");
    return pattern(regex_for(text), {.ignore_case = true}, start);
  }
  skip_space();
  if (!take("..")) return {.kind = Kind::string, .offset = start, .text = text};
  const std::optional<char32_t> first = only_char(text);
  const std::optional<char32_t> last = only_char(read_string());
  if (!first || !last) in_.fail(start, "each end of a range must be one character");
  if (*last < *first) in_.fail(start, "the range " + printable(in_.since(start)) + " is reversed");
  skip_space();
  const regular::CharRange range = {*first, *last};
  return pattern_item(patterns_.text(workspace_.expressions.chars({&range, 1})), start);
}

Item ItemReader::read_regex() {
  const std::size_t start = in_.offset();
  in_.expect("/");
  while (in_.peek() != '/') {
    if (in_.peek() == '\\') in_.advance();
    if (in_.at_end()) in_.fail(start, "the regex is not closed");
    in_.advance();
  }
  const std::string_view regex = in_.since(start + 1);
  in_.expect("/");
  const std::size_t flags_start = in_.offset();
  while (is_letter(in_.peek())) in_.advance();
  const std::string_view flags = in_.since(flags_start);
  const auto has = [&](char flag) { return flags.find(flag) != std::string_view::npos; };
  if (std::ranges::any_of(regex, ends_line) && !has('x')) {
    in_.fail(start, "the regex is not closed on its line, and lacks the flag x");
  }
  if (flags.find_first_not_of("imsxu") != std::string_view::npos) {
    in_.refuse(start, "the regex flag list " + quote(flags));
  }
  skip_space();
  return pattern(
      regex,
      {.ignore_case = has('i'), .multiline = has('m'), .dot_all = has('s'), .verbose = has('x')},
      start);
}

Item ItemReader::read_tokens() {
  Item item = {.kind = Kind::tokens, .offset = in_.offset()};
  MeteredVector<TokenId> tokens;
  if (in_.take("<[*]>")) {
    item.negated = true;
  } else if (in_.take("<[")) {
    item.negated = in_.take("^");
    tokens = in_.read_token_ids(workspace_.vocabulary);
    in_.expect("]>");
  } else {
    tokens.push_back(in_.read_token_name(workspace_.vocabulary));
  }
  skip_space();
  item.tokens = scratch_.copy(tokens);
  return item;
}

Item ItemReader::read_inline_directive() {
  const std::size_t start = in_.offset();
  in_.expect("%");
  while (is_letter(in_.peek())) in_.advance();
  const std::string_view directive = in_.since(start);
  skip_blank_lines();
  Item item = {.kind = Kind::json, .offset = in_.offset()};
  if (directive == "%json") {
    const bool is_true = take("true");
    const bool is_boolean = is_true || take("false");
    item.schema = is_boolean ? workspace_.arena.make<json::Value>(json::Kind::boolean, is_true)
                             : &read_object(workspace_.arena);
  } else if (directive == "%regex") {
    const regular::Expr* quotes =
        substrings(read_object(scratch_), {&source_, start}, workspace_.expressions);
    item = pattern_item(patterns_.text(quotes), start);
  } else if (directive == "%lark") {
    const std::array<Nested, 9> levels;  // Those of a group, and a statement's frames too.
    in_.expect("{");
    item.kind = Kind::nested;
    item.nested = read_nested_();
    expect("}");
  } else {
    in_.refuse(start, "the directive " + std::string(directive) + " in an expression");
  }
  return item;
}

const json::Value& ItemReader::read_object(Arena& arena) {
  const std::size_t start = in_.offset();
  in_.expect("{");
  bool in_string = false;
  for (std::size_t depth = 1; depth > 0; in_.advance()) {
    const char c = in_.peek();
    if (in_string && c == '\\') in_.advance();
    if (in_.at_end()) in_.fail(start, "the JSON object is not closed");
    if (c == '"') in_string = !in_string;
    if (!in_string && c == '{') ++depth;
    if (!in_string && c == '}') --depth;
  }
  const std::string_view text = in_.since(start);
  skip_space();
  try {
    return json::parse(text, arena, workspace_.limits.nesting);
  } catch (const Error& error) {
    in_.fail_within(start, error);
  }
}

}  // namespace guideway::lark
