#include "frontend/regex/regex.h"

#include <array>
#include <charconv>
#include <cstdint>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include "frontend/regex/char_class.h"
#include "frontend/regex/code_points.h"
#include "frontend/regex/code_units.h"
#include "frontend/regex/cursor.h"
#include "frontend/regex/pattern_pieces.h"
#include "grammar/builder.h"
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

// Recursive descent. `Builder` is CodePoints, CodeUnits or PatternPieces.
template <typename Builder>
class Parser {
 public:
  using Piece = typename Builder::Piece;

  Parser(regular::Store& store, Builder& build, std::string_view pattern, Flags flags)
      : store_(store), build_(build), cursor_(pattern, Builder::kJoinsSurrogates), flags_(flags) {
    require_utf8(pattern);
  }

  Piece pattern() {
    Piece piece = alternatives();
    if (!cursor_.at_end()) cursor_.fail(cursor_.offset(), "this parenthesis closes no group");
    return piece;
  }

 private:
  static constexpr bool kMakesTree = std::is_same_v<Builder, PatternPieces>;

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
    [[maybe_unused]] const bool lazy = cursor_.take("?");
    std::optional<Piece> repeated;
    if constexpr (kMakesTree) {
      repeated = build_.repeat(piece, count->min, count->max, lazy);
    } else {
      repeated = build_.repeat(piece, count->min, count->max);
    }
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
      } else if (letter == 'u' && flags_.lark) {
        flags_.ascii = !enabled;
      } else {
        cursor_.refuse(start, "a group that opens with");
      }
    }
  }

  bool* flag_named(char32_t letter) {
    if (letter == 'i') return &flags_.ignore_case;
    if (letter == 'm') return &flags_.multiline;
    if (letter == 's') return &flags_.dot_all;
    if (letter == 'a') return &flags_.ascii;
    return letter == 'x' ? &flags_.verbose : nullptr;
  }

  Piece atom() {
    if (std::optional<Piece> piece = assertion()) return *std::move(piece);
    if (cursor_.take(".")) return flags_.dot_all ? build_.chars({}, true) : within_line();
    if (cursor_.peek() == '[') {
      const BracketClass bracket = read_bracket_class(cursor_, flags_);
      return build_.chars(bracket.members, bracket.negated);
    }
    Ranges members;
    if (read_class_escape(cursor_, flags_, members)) return build_.chars(members, false);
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

  Piece within_line() {
    return build_.chars(
        std::span(kLineTerminators).first(flags_.lark ? 1 : kLineTerminators.size()), true);
  }

  Piece anchor(Pattern::Kind kind) {
    if constexpr (kMakesTree) {
      return build_.anchor(kind);
    } else {
      const Expr* none = store_.empty_string();
      return build_.piece(kind == Pattern::Kind::start ? store_.preceded_by(none)
                                                       : store_.followed_by(none));
    }
  }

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
      return anchor(Pattern::Kind::start);
    }
    if (cursor_.take("$") || cursor_.take("\\Z") || cursor_.take("\\z")) {
      return anchor(Pattern::Kind::end);
    }
    const bool differ = cursor_.take("\\b");
    if (!differ && !cursor_.take("\\B")) return std::nullopt;
    const Piece word = build_.chars(word_chars(flags_), false);
    const auto between = [&](bool word_before, bool word_after) {
      return build_.sequence(
          std::array{build_.look_behind(word, !word_before), build_.look_ahead(word, !word_after)});
    };
    return build_.either(std::array{between(true, !differ), between(false, differ)});
  }

  regular::Store& store_;
  Builder& build_;
  Cursor cursor_;
  Flags flags_;
};

template <typename Builder>
const Expr* parse_with(regular::Store& store, std::string_view pattern, Flags flags,
                       Extent extent) {
  Builder build(store);
  const auto piece = Parser(store, build, pattern, flags).pattern();
  return extent == Extent::whole ? build.whole(piece) : build.containing(piece);
}

const Expr* parse_pattern(regular::Store& store, std::string_view pattern, Flags flags,
                          Extent extent) {
  return names_lone_surrogate(pattern) ? parse_with<CodeUnits>(store, pattern, flags, extent)
                                       : parse_with<CodePoints>(store, pattern, flags, extent);
}

// What the store knows a pattern with these flags by. `form` tells the callers apart.
std::array<char, 7> notation_of(char form, Flags flags) {
  const auto letter = [](bool is_set, char name) { return is_set ? name : '-'; };
  return {form,
          letter(flags.ignore_case, 'i'),
          letter(flags.multiline, 'm'),
          letter(flags.dot_all, 's'),
          letter(flags.verbose, 'x'),
          letter(flags.lark, 'l'),
          letter(flags.ascii, 'a')};
}

grammar::Node* node_of(const Pattern* pattern, grammar::Builder& builder) {
  if (!pattern->has_token) return builder.text(pattern->language);
  if (pattern->kind == Pattern::Kind::token) {
    return builder.choice(
        std::array{builder.tokens({&pattern->token, 1}), builder.text(pattern->language)});
  }
  const Nested nested;
  std::vector<grammar::Node*> parts;
  for (const Pattern* part : pattern->parts) parts.push_back(node_of(part, builder));
  if (pattern->kind == Pattern::Kind::sequence) return builder.sequence(parts);
  if (pattern->kind == Pattern::Kind::choice) return builder.choice(parts);
  return builder.repeat(parts.front(), pattern->min, pattern->max);
}

}  // namespace

const Expr* full_match(regular::Store& store, std::string_view pattern, Flags flags) {
  const std::array notation = notation_of('/', flags);
  return store.cached({notation.data(), notation.size()}, pattern,
                      [&] { return parse_pattern(store, pattern, flags, Extent::whole); });
}

const Expr* search(regular::Store& store, std::string_view pattern) {
  return store.cached("search", pattern,
                      [&] { return parse_pattern(store, pattern, {}, Extent::anywhere); });
}

// The store remembers only the trees that are one leaf.
const Pattern* parse(Patterns& patterns, std::string_view pattern, Flags flags) {
  regular::Store& store = patterns.store();
  const std::array notation = notation_of('t', flags);
  const Pattern* tree = nullptr;
  const Expr* leaf = store.cached({notation.data(), notation.size()}, pattern, [&] {
    if (names_lone_surrogate(pattern)) return full_match(store, pattern, flags);
    PatternPieces build(patterns);
    tree = patterns.unanchored(build.whole(Parser(store, build, pattern, flags).pattern()));
    return tree->is_plain() ? tree->language : nullptr;
  });
  return tree != nullptr ? tree : patterns.text(leaf);
}

grammar::RuleState* compile(std::string_view pattern, grammar::Workspace& workspace) {
  Arena scratch;
  Patterns patterns(workspace.expressions, workspace.vocabulary, scratch);
  const Pattern* tree = parse(patterns, pattern, {});
  if (tree->has_token && !tree->has_look) {
    grammar::Builder builder(workspace);
    return builder.finish(node_of(tree, builder));
  }
  const terminal::DfaState* text = workspace.terminals.text(
      workspace.expressions.whole(tree->language), terminal::Encoding::utf8);
  if (text == nullptr) throw Error(ErrorCode::unsatisfiable, "the pattern matches no text");
  return workspace.state({grammar::Edge::read(text, workspace.final_state())});
}

}  // namespace guideway::regex
