#include "grammar/builder.h"

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "guideway/error.h"
#include "support/check.h"
#include "support/text.h"

namespace guideway::grammar {
namespace {

using Kind = Node::Kind;

// More characters than this make a class wide: letters are, hexadecimal digits are not.
constexpr std::size_t kNarrowClass = 22;

bool is_wide(std::span<const regular::CharRange> ranges) {
  std::size_t size = 0;
  for (const regular::CharRange& range : ranges) size += range.last - range.first + 1;
  return size > kNarrowClass;
}

// A guess from the first character, which affects only speed. A language that may be over after one
// character is much like a class. Any other is taken to hold one wide loop, as an identifier does.
Measure measure_language(regular::Store& expressions, const regular::Expr* language) {
  if (expressions.has_lookaround(language)) return {};
  const std::span<const regular::Transition> firsts = expressions.transitions(language);
  const auto single = std::ranges::find(firsts, expressions.empty_string(),  //
                                        &regular::Transition::target);
  if (single != firsts.end()) {
    return {.regular = true, .wide = is_wide(single->chars->ranges), .weight = 4};
  }
  return {.regular = true, .wide = true, .weight = 16, .wide_loops = 1};
}

bool has_text_outside(const Vocabulary& vocabulary, std::span<const TokenId> ids) {
  for (TokenId token = 0; token < static_cast<TokenId>(vocabulary.size()); ++token) {
    spend();
    if (!vocabulary.token_bytes(token).empty() && !std::ranges::binary_search(ids, token)) {
      return true;
    }
  }
  return false;
}

// For Graph::propagate(): how many of its parts must have a string for the node to have one.
std::size_t needed_for_a_string(const Node& node) {
  switch (node.kind) {
    case Kind::literal:
    case Kind::embedded:
      return 0;
    case Kind::text:
    case Kind::tokens:
      return node.productive ? 0 : 1;
    case Kind::sequence:
      return node.parts.size();
    case Kind::repeat:
      return node.min == 0 ? 0 : 1;
    case Kind::choice:
    case Kind::rule:
      break;
  }
  return 1;
}

class ClipMarkState final : public RuleState {
 public:
  ClipMarkState(const Clip* clip, std::uint32_t number, bool opens) : mark_{clip, number, opens} {}

  const ClipMark* clip_mark() const override { return &mark_; }

 private:
  Body expand() override { return {.edges = {}, .accepting = true}; }

  ClipMark mark_;
};

}  // namespace

std::optional<ControlName> find_control_name(const Vocabulary& vocabulary, std::string_view text) {
  for (std::size_t offset = 0; offset < text.size(); ++offset) {
    if (is_continuation_byte(text[offset])) continue;
    const std::optional<TokenId> token = vocabulary.find_token_at_start(text.substr(offset));
    if (!token || !vocabulary.is_control(*token)) continue;
    const std::size_t size = vocabulary.token_name(*token).size();
    if (offset + size == text.size() || !is_continuation_byte(text[offset + size])) {
      return ControlName{offset, size, *token};
    }
  }
  return std::nullopt;
}

Node* Builder::literal(std::string_view text) {
  return graph_.make_literal(workspace_.arena.copy_text(text));
}

Node* Builder::marked_literal(std::string_view text) {
  spend(text.size() / 8);
  std::vector<Node*> parts;
  while (const std::optional<ControlName> name = find_control_name(workspace_.vocabulary, text)) {
    if (name->offset != 0) parts.push_back(literal(text.substr(0, name->offset)));
    Node* by_id = tokens({&name->token, 1});
    by_id->is_spelled_beside = true;
    parts.push_back(choice(std::array{by_id, literal(text.substr(name->offset, name->size))}));
    text.remove_prefix(name->offset + name->size);
  }
  if (parts.empty()) return literal(text);
  if (!text.empty()) parts.push_back(literal(text));
  return sequence(parts);
}

Node* Builder::literals(std::span<const std::string_view> texts) {
  std::vector<Node*> options;
  options.reserve(texts.size());
  for (const std::string_view text : texts) options.push_back(literal(text));
  return choice(options);
}

Node* Builder::chars(std::span<const regular::CharRange> ranges, bool negated) {
  Node* node = graph_.make(Kind::text);
  node->language = workspace_.expressions.chars(ranges, negated);
  node->productive = node->has_nonempty = !workspace_.expressions.is_empty(node->language);
  node->measure = {.regular = true, .wide = negated || is_wide(ranges), .weight = 1};
  return node;
}

Node* Builder::text(const regular::Expr* language) {
  Node* node = graph_.make(Kind::text);
  node->language = language;
  node->has_nonempty = !workspace_.expressions.transitions(language).empty();
  node->productive = node->has_nonempty || regular::accepts_empty(language);
  node->measure = measure_language(workspace_.expressions, language);
  return node;
}

Node* Builder::free_text(const regular::Expr* language, std::uint32_t max_tokens) {
  Node* node = text(language);
  node->measure = {};
  node->max_tokens = max_tokens;
  node->is_free_text = true;
  return node;
}

Node* Builder::tokens(std::span<const TokenId> ids, bool negated) {
  spend(ids.size());
  std::span<TokenId> sorted = workspace_.arena.copy(ids);
  std::ranges::sort(sorted);
  sorted = {sorted.begin(), std::unique(sorted.begin(), sorted.end())};
  Node* node = graph_.make(Kind::tokens);
  node->tokens = workspace_.arena.make<NamedTokens>(sorted, negated);
  node->productive = negated ? has_text_outside(workspace_.vocabulary, sorted) : !sorted.empty();
  node->is_symbol = !negated;
  has_symbols_ |= node->is_symbol;
  return node;
}

Node* Builder::marker(TokenId token, std::string_view spelling) {
  Node* node = graph_.make(Kind::tokens);
  node->tokens = marker_token(workspace_.arena, token, spelling);
  node->productive = true;
  return node;
}

Node* Builder::embed(RuleState* start) {
  Node* node = graph_.make(Kind::embedded);
  node->start = start;
  return node;
}

Node* Builder::sequence(std::span<Node* const> parts) {
  if (parts.size() == 1) return parts.front();
  // Short runs of literals are joined, so that a choice among such runs becomes one trie.
  constexpr std::size_t kLongestJoin = 256;
  std::string joined;
  for (const Node* part : parts) {
    if (part->kind != Kind::literal || joined.size() + part->literal.size() > kLongestJoin) {
      return graph_.make(Kind::sequence, parts);
    }
    joined += part->literal;
  }
  return literal(joined);
}

Node* Builder::sequence(Node* first, Node* second) { return sequence(std::array{first, second}); }

Node* Builder::choice(std::span<Node* const> options) {
  return options.size() == 1 ? options.front() : graph_.make(Kind::choice, options);
}

Node* Builder::repeat(Node* body, std::uint32_t min, std::uint32_t max) {
  GUIDEWAY_DCHECK(min <= max);
  if (max == 0) return literal("");
  return min == 1 && max == 1 ? body : graph_.make_repeat(body, min, max);
}

Node* Builder::capture(const Clip& clip, Node* body) {
  const std::uint32_t number = workspace_.clips++;
  if (!workspace_.marks_clips) return body;
  Arena& arena = workspace_.arena;
  Clip* kept = arena.make<Clip>(clip);
  kept->name = arena.copy_text(clip.name);
  kept->suffix_name = arena.copy_text(clip.suffix_name);
  return sequence(std::array{embed(arena.make<ClipMarkState>(kept, number, true)), body,
                             embed(arena.make<ClipMarkState>(kept, number, false))});
}

Node* Builder::rule() { return graph_.make(Kind::rule); }

void Builder::define(Node* rule, Node* body) {
  GUIDEWAY_DCHECK(rule->kind == Kind::rule && body != nullptr);
  rule->parts = workspace_.arena.copy(std::array{body});
}

// A token that only an unused rule names is no symbol.
void Builder::note_symbols(Node* root) {
  std::vector<TokenId> tokens;
  const auto note = [&](const Node& node) {
    if (node.is_symbol) {
      tokens.insert(tokens.end(), node.tokens->ids.begin(), node.tokens->ids.end());
    }
  };
  graph_.walk(root, note, [](const Node&) {});
  workspace_.symbols.add(tokens, workspace_.vocabulary);
}

void Builder::trim(Node* root) {
  graph_.propagate(&Node::productive, needed_for_a_string);
  if (!root->productive) {
    throw Error(ErrorCode::unsatisfiable,
                "the grammar allows no output: every alternative of its start rule recurses "
                "without end or needs something that matches nothing");
  }
  simplify(graph_, root);
}

RuleState* Builder::finish(Node* root) {
  trim(root);
  if (has_symbols_) note_symbols(root);
  absorb_options(graph_, workspace_.expressions, root);
  return lower(workspace_, choose_terminals(graph_, root));
}

}  // namespace guideway::grammar
