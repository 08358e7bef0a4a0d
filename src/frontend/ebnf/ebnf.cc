#include "frontend/ebnf/ebnf.h"

#include <optional>
#include <string>

#include "frontend/rule_table.h"
#include "frontend/scanner.h"
#include "grammar/builder.h"
#include "support/metered.h"
#include "support/text.h"
#include "support/work.h"

namespace guideway::ebnf {
namespace {

using frontend::Counts;
using frontend::is_digit;
using grammar::Node;

// Reads both dialects at once: line ends mean nothing, and a rule lasts until the next `name ::=`.
// Each read leaves the scanner after any space that follows.
class Parser {
 public:
  Parser(std::string_view source, grammar::Workspace& workspace)
      : workspace_(workspace), in_(source), builder_(workspace), rules_(builder_, in_) {}

  grammar::RuleState* compile() {
    skip_space();
    while (!in_.at_end()) read_rule();
    return builder_.finish(rules_.start("root"));
  }

 private:
  void skip_space() {
    for (;;) {
      const char c = in_.peek();
      if (c == '#') {
        in_.skip_rest_of_line();
      } else if (c == ' ' || c == '\n' || c == '\t' || c == '\r') {
        in_.advance();
      } else {
        return;
      }
    }
  }

  bool take(std::string_view text) {
    if (!in_.take(text)) return false;
    skip_space();
    return true;
  }

  void expect(std::string_view text) {
    in_.expect(text);
    skip_space();
  }

  bool has_name_char(std::size_t ahead = 0) const {
    const char c = in_.peek(ahead);
    return in_.has_letter(ahead) || is_digit(c) || c == '-' || c == '_';
  }

  // Skips no space. A dot is part of a name only inside it, since alone it is any character.
  std::string_view read_name() {
    const std::size_t start = in_.offset();
    if (!has_name_char()) in_.fail_expecting("a name");
    while (has_name_char() || (in_.peek() == '.' && has_name_char(1))) in_.skip_char();
    return in_.since(start);
  }

  void read_rule() {
    const std::size_t start = in_.offset();
    if (!has_name_char()) in_.fail_expecting("a rule or a part of one");
    const std::string_view name = read_name();
    skip_space();
    refuse_rule_options();
    expect("::=");
    Node* body = read_choice();
    // XGrammar's lookahead is a hint about what follows the rule, and leaves the language as it is.
    if (take("(=")) read_group();
    rules_.define(name, start, body);
  }

  // XGrammar's `name[max_tokens=5] ::=`, which starts like a name and a class.
  void refuse_rule_options() {
    if (in_.peek() != '[') return;
    const std::size_t start = in_.offset();
    const std::size_t end = in_.rest().find_first_of("]\n");
    if (end == std::string_view::npos || in_.peek(end) != ']') return;
    in_.advance(end + 1);
    const std::string_view options = in_.since(start);
    in_.skip_blanks();  // Not comments: this may be the middle of a class.
    if (in_.take("::=")) in_.refuse(start, "the rule option " + quote(options));
    in_.seek(start);
  }

  Node* read_choice() {
    const std::size_t first = stack_.size();
    do {
      Node* option = read_sequence();
      stack_.push_back(option);
    } while (take("|"));
    Node* choice = builder_.choice(std::span(stack_).subspan(first));
    stack_.resize(first);
    return choice;
  }

  Node* read_sequence() {
    const std::size_t first = stack_.size();
    while (Node* part = read_atom()) {
      spend();
      skip_space();
      while (const std::optional<Counts> counts = read_repeat()) {
        part = builder_.repeat(part, counts->min, counts->max);
        skip_space();
      }
      stack_.push_back(part);
    }
    Node* sequence = builder_.sequence(std::span(stack_).subspan(first));
    stack_.resize(first);
    return sequence;
  }

  std::optional<Counts> read_repeat() {
    if (in_.take("*")) return Counts{0, regular::kUnbounded};
    if (in_.take("+")) return Counts{1, regular::kUnbounded};
    if (in_.take("?")) return Counts{0, 1};
    if (in_.peek() == '{') return in_.read_counts();
    return std::nullopt;
  }

  // Null where a sequence ends.
  Node* read_atom() {
    const char c = in_.peek();
    if (has_name_char()) return read_reference();
    if (c == '"') return builder_.marked_literal(in_.read_string());
    if (c == '[') return read_class();
    if (c == '<' || c == '!') return read_token();
    if (in_.take(".")) return builder_.chars({}, true);
    if (in_.peek(1) != '=' && take("(")) return read_group();
    return nullptr;
  }

  // After the opening bracket.
  Node* read_group() {
    const Nested nested;
    Node* body = read_choice();
    expect(")");
    return body;
  }

  // Null, and reads nothing, if the name starts the next rule.
  Node* read_reference() {
    const std::size_t start = in_.offset();
    const std::string_view name = read_name();
    if (in_.peek() == '(') {
      if (Node* macro = read_macro(name, start)) return macro;
    }
    skip_space();
    refuse_rule_options();
    if (!in_.take("::=")) return rules_.use(name, start);
    in_.seek(start);
    return nullptr;
  }

  Node* read_class() {
    const std::size_t start = in_.offset();
    in_.expect("[");
    const bool negated = in_.take("^");
    const auto read_member = [&] {
      if (in_.at_end()) in_.fail(start, "the character class is not closed");
      return in_.read_char();
    };
    ranges_.clear();
    while (!in_.take("]")) {
      spend();
      const std::size_t range_start = in_.offset();
      const char32_t first = read_member();
      const char32_t last = in_.peek(1) != ']' && in_.take("-") ? read_member() : first;
      if (last < first)
        in_.fail(range_start, "the range " + quote(in_.since(range_start)) + " is reversed");
      ranges_.push_back({first, last});
    }
    return builder_.chars(ranges_, negated);
  }

  // llama.cpp's <[id]> and <name>, after an optional "!".
  Node* read_token() {
    const bool negated = in_.take("!");
    if (in_.peek() != '<') in_.fail_expecting("a token in angle brackets");
    TokenId token = 0;
    if (in_.take("<[")) {
      token = in_.read_token_id(workspace_.vocabulary);
      in_.expect("]>");
    } else {
      token = in_.read_token_name(workspace_.vocabulary);
    }
    return builder_.tokens({&token, 1}, negated);
  }

  // One of XGrammar's macros. Null if the name is just a rule before a group.
  Node* read_macro(std::string_view name, std::size_t start) {
    if (name == "Token" || name == "ExcludeToken") return read_token_list(name != "Token");
    if (name == "Regex") return read_regex();
    if (name == "TagDispatch" || name == "TokenTagDispatch" || name == "Substring") {
      in_.refuse(start, "the macro " + std::string(name));
    }
    return nullptr;
  }

  Node* read_token_list(bool negated) {
    expect("(");
    MeteredVector<TokenId> tokens;
    while (in_.peek() != ')') {
      tokens.push_back(in_.read_token_id(workspace_.vocabulary));
      skip_space();
      if (!take(",")) break;
    }
    expect(")");
    return builder_.tokens(tokens, negated);
  }

  Node* read_regex() {
    expect("(");
    const std::size_t start = in_.offset();
    const std::string pattern(in_.read_string());
    std::string flags;
    for (skip_space(); take(","); skip_space()) {
      const std::size_t argument = in_.offset();
      if (take("flags")) {
        expect("=");
        flags = in_.read_string();
      } else if (take("json_string")) {
        expect("=");
        if (!take("false")) in_.refuse(argument, "the json_string option of Regex");
      } else {
        in_.fail_expecting("flags or json_string");
      }
    }
    expect(")");
    return builder_.text(
        frontend::compile_regex(workspace_.expressions, pattern, flags, in_, start));
  }

  grammar::Workspace& workspace_;
  frontend::Scanner in_;
  grammar::Builder builder_;
  frontend::RuleTable rules_;
  MeteredVector<Node*> stack_;  // The parts of the sequences and choices that are being read.
  MeteredVector<regular::CharRange> ranges_;
};

}  // namespace

grammar::RuleState* compile(std::string_view source, grammar::Workspace& workspace) {
  return Parser(source, workspace).compile();
}

}  // namespace guideway::ebnf
