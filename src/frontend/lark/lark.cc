#include "frontend/lark/lark.h"

#include <algorithm>
#include <string>
#include <unordered_map>
#include <vector>

#include "frontend/lark/syntax.h"
#include "frontend/rule_table.h"
#include "frontend/schema/schema.h"
#include "grammar/builder.h"
#include "support/text.h"
#include "support/work.h"

namespace guideway::lark {
namespace {

using grammar::Node;
using regular::Expr;
using Kind = Item::Kind;

// Whether an item of a rule is read whole, with no ignored text inside it.
bool is_lexeme(const Item& item) {
  return item.kind != Kind::rule && item.kind != Kind::sequence && item.kind != Kind::choice &&
         item.kind != Kind::repeat;
}

bool is_literal_list(const Item& item) {
  const auto is_string = [](const Item& part) { return part.kind == Kind::string; };
  return item.kind == Kind::choice ? std::ranges::all_of(item.parts, is_string) : is_string(item);
}

// Rules become nodes of the builder, and terminals regular languages. Ignored text follows each
// lexeme, so that it has one place to be.
class Translator {
 public:
  Translator(std::string_view source, grammar::Workspace& workspace)
      : workspace_(workspace),
        expressions_(workspace.expressions),
        in_(source),
        syntax_(parse(in_, workspace, scratch_)),
        builder_(workspace),
        rules_(builder_, in_) {}

  grammar::RuleState* compile() {
    for (const Definition& terminal : syntax_.terminals) declare(terminal);
    for (const Definition& terminal : syntax_.terminals) {
      if (!is_literal_list(terminal.body)) language(terminals_.at(terminal.name));
    }
    gap_ = make_gap();
    for (const Definition& rule : syntax_.rules) {
      rules_.define(rule.name, rule.offset, node(rule.body));
    }
    Node* root = rules_.start("start");
    if (gap_ != nullptr && syntax_.ignore_at_start) root = builder_.sequence(gap_, root);
    return builder_.finish(root);
  }

 private:
  struct Terminal {
    const Definition* definition = nullptr;
    bool open = false;  // Its language is being worked out, so a use of it now is a cycle.
    const Expr* language = nullptr;
    Node* node = nullptr;
  };

  void declare(const Definition& definition) {
    spend_bytes(2 * sizeof(Terminal));
    Terminal& terminal = terminals_[definition.name];
    if (terminal.definition != nullptr) {
      in_.fail_redefined(definition.name, definition.offset, terminal.definition->offset);
    }
    terminal.definition = &definition;
  }

  Terminal& find(const Item& reference) {
    const auto found = terminals_.find(reference.text);
    if (found == terminals_.end()) in_.fail_undefined(reference.text, reference.offset);
    if (found->second.open) {
      in_.fail(reference.offset, "the terminal " + quote(reference.text) +
                                     " uses itself, which only a rule (in lower case) may do");
    }
    return found->second;
  }

  Node* make_gap() {
    if (syntax_.ignored.empty()) return nullptr;
    Node* ignored = builder_.text(expressions_.either(languages(syntax_.ignored)));
    return builder_.repeat(ignored, 0, syntax_.ignore_once ? 1 : regular::kUnbounded);
  }

  Node* then_gap(Node* lexeme) {
    return gap_ != nullptr ? builder_.sequence(lexeme, gap_) : lexeme;
  }

  Node* node(const Item& item) {
    if (item.kind == Kind::string && item.text.empty()) return builder_.literal("");
    if (is_lexeme(item)) return then_gap(lexeme(item));
    if (item.kind == Kind::rule) return rules_.use(item.text, item.offset);
    const Nested nested;
    if (item.kind == Kind::choice) return choice(item.parts);
    std::vector<Node*> parts;
    parts.reserve(item.parts.size());
    for (const Item& part : item.parts) parts.push_back(node(part));
    if (item.kind == Kind::sequence) return builder_.sequence(parts);
    return builder_.repeat(parts.front(), item.counts.min, item.counts.max);
  }

  // The options that are lexemes share one gap, so that their strings can be one trie.
  Node* choice(std::span<const Item> items) {
    std::vector<Node*> lexemes;
    std::vector<Node*> options;
    for (const Item& item : items) {
      if (gap_ != nullptr && is_lexeme(item) && (item.kind != Kind::string || !item.text.empty())) {
        lexemes.push_back(lexeme(item));
      } else {
        options.push_back(node(item));
      }
    }
    if (!lexemes.empty()) options.push_back(then_gap(builder_.choice(lexemes)));
    return builder_.choice(options);
  }

  Node* lexeme(const Item& item) {
    if (item.kind == Kind::string) return builder_.literal(item.text);
    if (item.kind == Kind::tokens) return builder_.tokens(item.tokens, item.negated);
    if (item.kind == Kind::json) return builder_.embed(compile_schema(item));
    if (item.kind != Kind::terminal) return builder_.text(language(item));
    Terminal& terminal = find(item);
    if (terminal.node == nullptr) {
      const Item& body = terminal.definition->body;
      terminal.node = is_literal_list(body) ? literals(body) : builder_.text(language(terminal));
    }
    return terminal.node;
  }

  Node* literals(const Item& list) {
    if (list.kind == Kind::string) return builder_.literal(list.text);
    std::vector<std::string_view> texts;
    texts.reserve(list.parts.size());
    for (const Item& part : list.parts) texts.push_back(part.text);
    return builder_.literals(texts);
  }

  grammar::RuleState* compile_schema(const Item& item) {
    try {
      return schema::compile(item.text, {}, workspace_);
    } catch (const Error& error) {
      in_.fail_within(item.offset, error);
    }
  }

  const Expr* language(Terminal& terminal) {
    if (terminal.language == nullptr) {
      terminal.open = true;
      terminal.language = language(terminal.definition->body);
      terminal.open = false;
    }
    return terminal.language;
  }

  std::vector<const Expr*> languages(std::span<const Item> items) {
    std::vector<const Expr*> result;
    result.reserve(items.size());
    for (const Item& item : items) result.push_back(language(item));
    return result;
  }

  const Expr* language(const Item& item) {
    const Nested nested;
    const std::vector<const Expr*> parts = languages(item.parts);
    switch (item.kind) {
      case Kind::string:
        return expressions_.literal(item.text);
      case Kind::pattern:
        return item.pattern;
      case Kind::terminal:
        return language(find(item));
      case Kind::sequence:
        return expressions_.sequence(parts);
      case Kind::choice:
        return expressions_.either(parts);
      case Kind::repeat:
        return expressions_.repeat(parts.front(), item.counts.min, item.counts.max);
      case Kind::both:
        return intersection(parts);
      case Kind::complement:
        return expressions_.complement(parts.front());
      case Kind::shortest:
        return shortest_matches(parts.front());
      case Kind::rule:
      case Kind::tokens:
      case Kind::json:
        break;
    }
    fail_as_not_regular(item);
  }

  [[noreturn]] void fail_as_not_regular(const Item& item) const {
    std::string what = item.kind == Kind::json ? "%json" : "a special token";
    if (item.kind == Kind::rule) what = "the rule " + quote(item.text);
    in_.fail(item.offset, what + " cannot be part of a terminal, a lazy rule, %ignore, & or ~");
  }

  const Expr* intersection(std::span<const Expr* const> parts) {
    const Expr* result = expressions_.anything();
    for (const Expr* part : parts) result = expressions_.both(result, part);
    return result;
  }

  const Expr* shortest_matches(const Expr* whole) {
    const Expr* more = expressions_.repeat(expressions_.any_char(), 1, regular::kUnbounded);
    return expressions_.both(whole, expressions_.complement(expressions_.sequence(whole, more)));
  }

  grammar::Workspace& workspace_;
  regular::Store& expressions_;
  Arena scratch_;
  frontend::Scanner in_;
  Syntax syntax_;
  grammar::Builder builder_;
  frontend::RuleTable rules_;
  std::unordered_map<std::string_view, Terminal> terminals_;
  Node* gap_ = nullptr;  // What may follow a lexeme. Null if nothing is ignored.
};

}  // namespace

grammar::RuleState* compile(std::string_view source, grammar::Workspace& workspace) {
  return Translator(source, workspace).compile();
}

}  // namespace guideway::lark
