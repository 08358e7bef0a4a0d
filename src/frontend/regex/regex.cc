#include "frontend/regex/regex.h"

#include <array>
#include <charconv>
#include <cstdint>
#include <optional>
#include <utility>

#include "frontend/regex/char_class.h"
#include "frontend/regex/code_points.h"
#include "frontend/regex/code_units.h"
#include "frontend/regex/cursor.h"
#include "support/metered.h"
#include "support/text.h"
#include "support/work.h"

namespace guideway::regex {
namespace {

using regular::Expr;
using regular::kUnbounded;

enum class Extent : std::uint8_t { whole, anywhere };

struct Count {
  std::uint32_t min;
  std::uint32_t max;
};

// Recursive descent. `Builder` is CodePoints or CodeUnits.
template <typename Builder>
class Parser {
 public:
  Parser(regular::Store& store, std::string_view pattern, Flags flags)
      : store_(store), build_(store), cursor_(pattern, Builder::kJoinsSurrogates), flags_(flags) {
    require_utf8(pattern);
  }

  const Expr* pattern(Extent extent) {
    const Piece piece = alternatives();
    if (!cursor_.at_end()) cursor_.fail(cursor_.offset(), "this parenthesis closes no group");
    return extent == Extent::whole ? build_.whole(piece) : build_.containing(piece);
  }

 private:
  using Piece = typename Builder::Piece;

  Piece alternatives() {
    const Nested nested;
    Piece first = sequence();
    if (cursor_.peek() != '|') return first;
    MeteredVector<Piece> options{first};
    while (cursor_.take("|")) options.push_back(sequence());
    return build_.either(options);
  }

  Piece sequence() {
    const Nested nested;
    MeteredVector<Piece> parts;
    parts.reserve(16);
    while (skip_ignored(), !cursor_.at_end() && cursor_.peek() != '|' && cursor_.peek() != ')') {
      spend();
      const std::size_t start = cursor_.offset();
      if (quantifier()) cursor_.fail(start, "there is nothing to repeat");
      if (const std::optional<Piece> part = cursor_.peek() == '(' ? group() : atom()) {
        parts.push_back(quantified(*part));
      }
    }
    return build_.sequence(parts);
  }

  // Comments, and white space in verbose mode.
  void skip_ignored() {
    for (;;) {
      if (flags_.verbose) cursor_.take_all_of(" \t\n\r\f\v");
      const std::size_t start = cursor_.offset();
      const bool is_group = cursor_.take("(?#");
      if (!is_group && !(flags_.verbose && cursor_.take("#"))) return;
      cursor_.take(cursor_.rest().substr(0, cursor_.rest().find(is_group ? ')' : '\n')));
      if (is_group && !cursor_.take(")")) cursor_.fail(start, "this comment is never closed");
    }
  }

  Piece quantified(const Piece& piece) {
    skip_ignored();
    const std::size_t start = cursor_.offset();
    const std::optional<Count> count = quantifier();
    if (!count) return piece;
    if (cursor_.take("+")) cursor_.refuse(start, "the possessive quantifier");
    cursor_.take("?");  // A lazy quantifier matches the same strings.
    const std::optional<Piece> repeated = build_.repeat(piece, count->min, count->max);
    if (!repeated) cursor_.refuse(start, "over halves of surrogate pairs, the quantifier");
    return *repeated;
  }

  std::optional<Count> quantifier() {
    if (cursor_.take("*")) return Count{0, kUnbounded};
    if (cursor_.take("+")) return Count{1, kUnbounded};
    if (cursor_.take("?")) return Count{0, 1};
    const std::size_t start = cursor_.offset();
    if (!cursor_.take("{")) return std::nullopt;
    constexpr std::string_view kDigits = "0123456789";
    const std::string_view min = cursor_.take_all_of(kDigits);
    const std::string_view max = cursor_.take(",") ? cursor_.take_all_of(kDigits) : min;
    if ((min.empty() && max.empty()) || !cursor_.take("}")) {
      cursor_.move_to(start);  // The brace is itself.
      return std::nullopt;
    }
    const Count count{min.empty() ? 0 : number(min, start),
                      max.empty() ? kUnbounded : number(max, start)};
    if (count.max < count.min) cursor_.fail(start, "this count's maximum is below its minimum");
    return count;
  }

  std::uint32_t number(std::string_view digits, std::size_t start) const {
    std::uint32_t value = kUnbounded;  // It stays so if the digits do not fit.
    std::from_chars(digits.data(), digits.data() + digits.size(), value);
    if (value == kUnbounded) cursor_.refuse(start, "a count as large as");
    return value;
  }

  // Nothing for a group such as (?i), which only sets flags.
  std::optional<Piece> group() {
    const Nested nested;
    const std::size_t start = cursor_.offset();
    const Flags outer_flags = flags_;
    cursor_.take("(");
    const bool ahead = cursor_.take("?=") || cursor_.take("?!");
    const bool behind = !ahead && (cursor_.take("?<=") || cursor_.take("?<!"));
    const bool negated = cursor_.since(start).ends_with('!');
    if (!ahead && !behind && cursor_.take("?") && !read_group_header(start)) return std::nullopt;
    const Piece body = alternatives();
    if (!cursor_.take(")")) cursor_.fail(start, "this group is never closed");
    flags_ = outer_flags;
    if (ahead) return build_.look_ahead(body, negated);
    return behind ? build_.look_behind(body, negated) : body;
  }

  // After "(?". Returns whether a body follows.
  bool read_group_header(std::size_t start) {
    if (cursor_.take("P=")) cursor_.refuse(start, "the backreference");
    if (cursor_.take(">")) cursor_.refuse(start, "the atomic group");
    if (cursor_.take("(")) cursor_.refuse(start, "the conditional group");
    if (cursor_.take("<") || cursor_.take("P<")) {
      const std::size_t length = cursor_.rest().find_first_of(">()[]{}|*+? ");
      cursor_.take(cursor_.rest().substr(0, length));
      if (length == 0 || !cursor_.take(">")) cursor_.fail(start, "this group's name is malformed");
      return true;
    }
    for (bool enabled = true;;) {
      if (cursor_.at_end()) cursor_.fail(start, "this group is never closed");
      const char32_t letter = cursor_.take_char();
      if (letter == ':' || letter == ')') return letter == ':';
      if (letter == '-' && enabled) {
        enabled = false;
      } else if (bool* flag = flag_named(letter)) {
        *flag = enabled;
      } else if (letter != 'a') {  // Python's flag for ASCII classes, which these are anyway.
        cursor_.refuse(start, "a group that opens with");
      }
    }
  }

  bool* flag_named(char32_t letter) {
    if (letter == 'i') return &flags_.ignore_case;
    if (letter == 'm') return &flags_.multiline;
    if (letter == 's') return &flags_.dot_all;
    return letter == 'x' ? &flags_.verbose : nullptr;
  }

  Piece atom() {
    if (std::optional<Piece> piece = assertion()) return *std::move(piece);
    if (cursor_.take(".")) return flags_.dot_all ? build_.chars({}, true) : within_line();
    if (cursor_.peek() == '[') {
      const BracketClass bracket = read_bracket_class(cursor_, flags_.ignore_case);
      return build_.chars(bracket.members, bracket.negated);
    }
    Ranges members;
    if (read_class_escape(cursor_, flags_.ignore_case, members))
      return build_.chars(members, false);
    refuse_backreference();
    const std::size_t start = cursor_.offset();
    const char32_t c = read_character(cursor_);
    if (!flags_.ignore_case || is_surrogate(c)) {
      return build_.chars(std::array{regular::CharRange{c, c}}, false);
    }
    return build_.piece(store_.cached("any case", cursor_.since(start), [&] {
      members.push_back({c, c});
      add_other_cases(members);
      return store_.chars(members);
    }));
  }

  Piece within_line() { return build_.chars(kLineTerminators, true); }

  void refuse_backreference() {
    const std::size_t start = cursor_.offset();
    if (cursor_.take("\\k")) cursor_.refuse(start, "the backreference");
    if (!cursor_.take("\\")) return;
    const std::string_view digits = cursor_.take_all_of("0123456789");
    const bool is_octal = digits.starts_with('0') || (digits.size() >= 3 && digits[0] < '4' &&
                                                      digits[1] < '8' && digits[2] < '8');
    if (!digits.empty() && !is_octal) cursor_.refuse(start, "the backreference");
    cursor_.move_to(start);
  }

  // Nothing if none comes next.
  std::optional<Piece> assertion() {
    if (flags_.multiline) {
      if (cursor_.take("^")) return build_.look_behind(within_line(), true);
      if (cursor_.take("$")) return build_.look_ahead(within_line(), true);
    }
    if (cursor_.take("^") || cursor_.take("\\A")) {
      return build_.piece(store_.preceded_by(store_.empty_string()));
    }
    if (cursor_.take("$") || cursor_.take("\\Z") || cursor_.take("\\z")) {
      return build_.piece(store_.followed_by(store_.empty_string()));
    }
    const bool differ = cursor_.take("\\b");
    if (!differ && !cursor_.take("\\B")) return std::nullopt;
    const Piece word = build_.chars(kWordChars, false);
    const auto between = [&](bool word_before, bool word_after) {
      return build_.sequence(
          std::array{build_.look_behind(word, !word_before), build_.look_ahead(word, !word_after)});
    };
    return build_.either(std::array{between(true, !differ), between(false, differ)});
  }

  regular::Store& store_;
  Builder build_;
  Cursor cursor_;
  Flags flags_;
};

const Expr* parse_pattern(regular::Store& store, std::string_view pattern, Flags flags,
                          Extent extent) {
  return names_lone_surrogate(pattern) ? Parser<CodeUnits>(store, pattern, flags).pattern(extent)
                                       : Parser<CodePoints>(store, pattern, flags).pattern(extent);
}

}  // namespace

const Expr* full_match(regular::Store& store, std::string_view pattern, Flags flags) {
  const std::array notation{'/', flags.ignore_case ? 'i' : '-', flags.multiline ? 'm' : '-',
                            flags.dot_all ? 's' : '-', flags.verbose ? 'x' : '-'};
  return store.cached({notation.data(), notation.size()}, pattern,
                      [&] { return parse_pattern(store, pattern, flags, Extent::whole); });
}

const Expr* search(regular::Store& store, std::string_view pattern) {
  return store.cached("search", pattern,
                      [&] { return parse_pattern(store, pattern, {}, Extent::anywhere); });
}

grammar::RuleState* compile(std::string_view pattern, grammar::Workspace& workspace) {
  const terminal::DfaState* text = workspace.terminals.text(
      full_match(workspace.expressions, pattern), terminal::Encoding::utf8);
  if (text == nullptr) throw Error(ErrorCode::unsatisfiable, "the pattern matches no text");
  return workspace.state({grammar::Edge::read(text, workspace.final_state())});
}

}  // namespace guideway::regex
