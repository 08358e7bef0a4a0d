#include "frontend/schema/states/punctuation.h"

#include <algorithm>

namespace guideway::schema {
namespace {

std::uint32_t as_count(std::size_t count) {
  return static_cast<std::uint32_t>(std::min<std::size_t>(count, regular::kUnbounded));
}

}  // namespace

const terminal::DfaState* Punctuation::get(Mark mark, std::uint32_t depth) {
  const auto make = [&] {
    return workspace_.terminals.text(language(mark, depth), terminal::Encoding::utf8);
  };
  if (depth != 0) return make();
  const terminal::DfaState*& known = at_depth_zero_[static_cast<std::size_t>(mark)];
  if (known == nullptr) known = make();
  return known;
}

const regular::Expr* Punctuation::language(Mark mark, std::uint32_t depth) {
  regular::Store& store = workspace_.expressions;
  const auto then = [&](const regular::Expr* before, std::string_view text) {
    return store.sequence(before, store.literal(text));
  };
  switch (mark) {
    case Mark::open_array:
      return store.literal("[");
    case Mark::open_object:
      return store.literal("{");
    case Mark::first:
      return line_break(depth + 1, "");
    case Mark::separator:
      return store.sequence(language(Mark::comma, depth), language(Mark::after_comma, depth));
    case Mark::comma:
      return then(gap(""), ",");
    case Mark::after_comma:
      return line_break(depth + 1, " ");
    case Mark::colon:
      return store.sequence(then(gap(""), ":"), gap(" "));
    case Mark::close_array:
      return then(line_break(depth, ""), "]");
    case Mark::close_object:
      return then(line_break(depth, ""), "}");
    case Mark::close_empty_array:
      return then(gap(""), "]");
    case Mark::close_empty_object:
      break;
  }
  return then(gap(""), "}");
}

// A gap that the spaced and indented layouts fill with `fixed`.
const regular::Expr* Punctuation::gap(std::string_view fixed) {
  regular::Store& store = workspace_.expressions;
  if (layout_.whitespace == Whitespace::compact) return store.empty_string();
  if (layout_.whitespace != Whitespace::flexible) return store.literal(fixed);
  constexpr std::array<regular::CharRange, 3> kSpaces = {{{'\t', '\n'}, {'\r', '\r'}, {' ', ' '}}};
  return store.repeat(store.chars(kSpaces), 0, as_count(layout_.max_whitespace));
}

const regular::Expr* Punctuation::line_break(std::uint32_t depth, std::string_view on_one_line) {
  if (!is_indented()) return gap(on_one_line);
  regular::Store& store = workspace_.expressions;
  const std::uint32_t spaces = as_count(std::size_t{depth} * as_count(layout_.indent));
  return store.sequence(store.literal("\n"), store.repeat(store.literal(" "), spaces, spaces));
}

}  // namespace guideway::schema
