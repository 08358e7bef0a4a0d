#include "frontend/ebnf/ebnf.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "frontend/ebnf/macros.h"
#include "frontend/ebnf/rule_options.h"
#include "frontend/ebnf/rule_table.h"
#include "frontend/ebnf/source.h"
#include "grammar/builder.h"
#include "support/metered.h"
#include "support/work.h"

namespace guideway::ebnf {
namespace {

using frontend::Counts;
using grammar::Node;

// Reads both dialects at once: line ends mean nothing, and a rule lasts until the next `name ::=`.
class Parser {
 public:
  Parser(std::string_view source, grammar::Workspace& workspace)
      : workspace_(workspace),
        in_(source, workspace.expressions),
        builder_(workspace),
        rules_(builder_, in_),
        macros_(in_, workspace, builder_, rules_),
        options_(in_, workspace, builder_) {}

  grammar::RuleState* compile() {
    in_.skip_space();
    while (!in_.at_end()) read_rule();
    Node* root = rules_.start("root");
    options_.apply();
    return builder_.finish(root);
  }

 private:
  void read_rule() {
    const std::size_t start = in_.offset();
    const std::string_view name = in_.read_name();
    if (name.empty()) in_.fail_expecting("a rule or a part of one");
    in_.skip_space();
    std::optional<RuleOptions> options;
    if (in_.peek() == '[' && in_.has_head()) options = read_rule_options(in_, name);
    in_.expect_word("::=");
    in_.start_body();
    Node* body = read_choice();
    // XGrammar's lookahead is a hint about what follows the rule, and leaves the language as it is.
    if (in_.take_word("(=")) {
      read_group();
      in_.skip_space();
    }
    options_.add(name, rules_.define(name, start, body), body, std::move(options));
  }

  Node* read_choice() {
    const std::size_t first = stack_.size();
    do {
      Node* option = read_sequence();
      stack_.push_back(option);
    } while (in_.take_word("|"));
    Node* choice = builder_.choice(std::span(stack_).subspan(first));
    stack_.resize(first);
    return choice;
  }

  Node* read_sequence() {
    const std::size_t first = stack_.size();
    while (Node* part = read_atom()) {
      spend();
      in_.skip_space();
      while (const std::optional<Counts> counts = read_repeat()) {
        part = builder_.repeat(part, counts->min, counts->max);
        in_.skip_space();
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
    if (c == '"') return builder_.marked_literal(in_.read_literal());
    if (c == '[') {
      const Source::CharClass members = in_.read_class();
      return builder_.chars(members.ranges, members.negated);
    }
    if (c == '<' || c == '!') return read_token();
    if (in_.peek(1) != '=' && in_.take_word("(")) return read_group();
    const std::size_t start = in_.offset();
    if (const std::string_view name = in_.read_name(); !name.empty()) return read_use(name, start);
    return in_.take(".") ? builder_.chars({}, true) : nullptr;
  }

  // After the opening bracket.
  Node* read_group() {
    const Nested nested;
    Node* body = read_choice();
    in_.expect(")");
    return body;
  }

  // After a name. Null, and goes back to its start, if it starts the next rule.
  Node* read_use(std::string_view name, std::size_t start) {
    in_.skip_space();
    if (Node* macro = macros_.read(name)) return macro;
    if (!in_.has_head()) return rules_.use(name, start);
    in_.seek(start);
    return nullptr;
  }

  // llama.cpp's <[ids]> and <name>, after an optional "!".
  Node* read_token() {
    const bool negated = in_.take("!");
    if (in_.peek() != '<') in_.fail_expecting("a token in angle brackets");
    if (in_.take("<[")) {
      const MeteredVector<TokenId> tokens = in_.read_token_ids(workspace_.vocabulary);
      in_.expect("]>");
      return builder_.tokens(tokens, negated);
    }
    const TokenId token = in_.read_token_name(workspace_.vocabulary);
    return builder_.tokens({&token, 1}, negated);
  }

  grammar::Workspace& workspace_;
  Source in_;
  grammar::Builder builder_;
  RuleTable rules_;
  Macros macros_;
  RuleOptionTable options_;
  MeteredVector<Node*> stack_;  // The parts of the sequences and choices that are being read.
};

}  // namespace

grammar::RuleState* compile(std::string_view source, grammar::Workspace& workspace) {
  return Parser(source, workspace).compile();
}

// In GBNF the sign comes before any class, so only Lark's words need passing over.
bool is_gbnf(std::string_view source) {
  for (std::size_t i = 0; i < source.size(); ++i) {
    const char c = source[i];
    if (c == ':' && source.substr(i).starts_with("::=")) return true;
    if (c == '#' || source.substr(i).starts_with("//")) {
      i = std::min(source.find_first_of("\r\n", i), source.size());
    } else if (source.substr(i).starts_with("</")) {
      ++i;
    } else if (c == '"' || c == '/') {
      for (++i; i < source.size() && source[i] != c; ++i) i += source[i] == '\\' ? 1 : 0;
    }
  }
  return false;
}

}  // namespace guideway::ebnf
