#include "frontend/compose/lower.h"

#include <algorithm>
#include <array>
#include <limits>
#include <map>
#include <utility>

#include "frontend/compose/free_text.h"
#include "grammar/builder.h"
#include "guideway/error.h"
#include "support/flat_set.h"

namespace guideway::composition {
namespace {

using grammar::Node;

// A list of the markers that enclosing expressions add to free text, innermost first. Lists are
// interned, so that equal ones have one address.
struct ExcludedMarker {
  std::string_view marker;
  const ExcludedMarker* outer;
};

// All that free text and markers need to know of the expressions around them.
struct Surroundings {
  bool followed = false;  // Some text may come after the expression.
  const ExcludedMarker* excluded = nullptr;
  bool after_text = false;  // Free text may come right before it.

  Surroundings followed_if(bool condition) const {
    return {followed || condition, excluded, after_text};
  }
  Surroundings after_text_if(bool condition) const { return {followed, excluded, condition}; }
  bool operator==(const Surroundings&) const = default;
};

// What a node of the grammar was built from. A recipe is known by its own address, since one
// constraint may be embedded in many expressions. Exactly one of the two pointers is set.
struct NodeKey {
  const Expression* expression;
  const Recipe* recipe;
  Surroundings around;

  bool operator==(const NodeKey&) const = default;
  std::uint64_t hash() const {
    return hash_of(expression, recipe, around.excluded, around.followed, around.after_text);
  }
};

struct Lowered {
  Node* node = nullptr;
  // Free text may come right before what follows it. If this is wrongly false, a marker there is
  // its token alone.
  bool ends_in_text = false;
};

class Lowering {
 public:
  explicit Lowering(grammar::Workspace& workspace) : workspace_(workspace), builder_(workspace) {}

  grammar::RuleState* run(const Expression& root) { return builder_.finish(lower(root, {}).node); }

 private:
  // The exits that may follow one language of free text.
  struct ExitGroup {
    const regular::Expr* language;
    std::vector<Node*> exits;
  };

  Lowered lower(const Expression& expression, Surroundings around) {
    const bool stays_after_text = around.after_text && expression.kind == Expression::Kind::literal;
    if (!expression.has_free_text) around = {.after_text = around.after_text};
    around.after_text &= expression.has_marker;
    const Recipe* recipe = expression.recipe.get();
    const auto [number, is_new] =
        keys_.number({recipe != nullptr ? nullptr : &expression, recipe, around});
    if (is_new) {
      nodes_.emplace_back();
      const Lowered built = build(expression, around);
      nodes_[number] = built;
    }
    const Lowered& known = nodes_[number];
    return {known.node, known.ends_in_text || stays_after_text};
  }

  Lowered build(const Expression& expression, Surroundings around) {
    const Nested nested;
    spend();
    switch (expression.kind) {
      case Expression::Kind::literal:
        return {builder_.literal(expression.text)};
      case Expression::Kind::language:
        return {builder_.text(expression.language(workspace_.expressions))};
      case Expression::Kind::tokens:
        return {builder_.tokens(expression.ids, expression.negated)};
      case Expression::Kind::marker:
        return {marker_node(expression.ids.front(), expression.text, around.after_text)};
      case Expression::Kind::recipe:
        return {builder_.embed((*expression.recipe)(workspace_))};
      case Expression::Kind::sequence:
      case Expression::Kind::choice:
        return join(expression, around);
      case Expression::Kind::repeat: {
        const Lowered body = lower(*expression.parts[0], around.followed_if(expression.max > 1));
        return {builder_.repeat(body.node, expression.min, expression.max),
                body.ends_in_text || (expression.min == 0 && around.after_text)};
      }
      case Expression::Kind::free_text:
        return text_node(*expression.free_text, around);
      case Expression::Kind::excluding:
        break;
    }
    around.excluded = with_marker(around.excluded, expression.text);
    return lower(*expression.parts[0], around);
  }

  Lowered join(const Expression& whole, Surroundings around) {
    const bool is_sequence = whole.kind == Expression::Kind::sequence;
    std::vector<Node*> parts;
    parts.reserve(whole.parts.size());
    bool ends_in_text = false;
    for (const Part& part : whole.parts) {
      const Lowered next =
          lower(*part, around.followed_if(is_sequence && &part != &whole.parts.back()));
      parts.push_back(next.node);
      ends_in_text = next.ends_in_text || (ends_in_text && !is_sequence);
      if (is_sequence) around.after_text = ends_in_text;
    }
    return {is_sequence ? builder_.sequence(parts) : builder_.choice(parts), ends_in_text};
  }

  Node* marker_node(TokenId token, std::string_view name, bool may_be_spelled) {
    if (!may_be_spelled) return builder_.marker(token, name);
    if (!workspace_.vocabulary.is_control(token)) return builder_.literal(name);
    return builder_.choice(std::array{builder_.marker(token, name), builder_.literal(name)});
  }

  const ExcludedMarker* with_marker(const ExcludedMarker* excluded, std::string_view marker) {
    for (const ExcludedMarker* entry = excluded; entry != nullptr; entry = entry->outer) {
      if (entry->marker == marker) return excluded;
    }
    return &excluded_.try_emplace({excluded, marker}, ExcludedMarker{marker, excluded})
                .first->second;
  }

  // A choice of: the text that may come before some exits, and then one of those exits. It is kept
  // out of line so that other levels of the recursion do not hold its large frame.
  [[gnu::noinline]] Lowered text_node(const FreeText& text, Surroundings around) {
    const Nested nested;
    std::vector<std::string_view> markers(text.markers.begin(), text.markers.end());
    for (const ExcludedMarker* entry = around.excluded; entry != nullptr; entry = entry->outer) {
      markers.push_back(entry->marker);
    }
    const FreeTextLanguage languages(workspace_.expressions, std::move(markers));
    Node* whole = builder_.rule();
    std::vector<std::string_view> all_prefixes;
    std::vector<ExitGroup> groups;
    bool ends_in_text = false;
    for (const FreeText::Exit& exit : text.exits) {
      std::vector<std::string_view> prefixes(exit.prefixes.begin(), exit.prefixes.end());
      // With no prefix, any text may follow, unless the output ends here.
      if (prefixes.empty() && around.followed) prefixes.emplace_back();
      all_prefixes.insert(all_prefixes.end(), prefixes.begin(), prefixes.end());
      const regular::Expr* language = languages.before(prefixes);
      auto group = std::ranges::find(groups, language, &ExitGroup::language);
      if (group == groups.end()) group = groups.insert(group, {language, {}});
      // At a token limit the marker is forced, unless the text may have run into its start.
      const bool may_be_spelled = !text.max_tokens || language != languages.alone();
      const Lowered part =
          lower(*exit.part, around.followed_if(exit.again).after_text_if(may_be_spelled));
      group->exits.push_back(exit.again ? builder_.sequence(part.node, whole) : part.node);
      ends_in_text |= part.ends_in_text && !exit.again;
    }
    if (text.max_tokens && !languages.overlaps_only_prefixes(all_prefixes)) {
      throw Error(ErrorCode::unsupported,
                  "free text with a token limit could end inside one of its markers; follow it "
                  "with fixed text that cannot complete one");
    }
    std::vector<Node*> options;
    options.reserve(groups.size());
    for (const ExitGroup& group : groups) {
      options.push_back(
          builder_.sequence(bounded(group.language, text), builder_.choice(group.exits)));
    }
    builder_.define(whole, builder_.choice(options));
    return {whole, ends_in_text};
  }

  Node* bounded(const regular::Expr* language, const FreeText& text) {
    if (text.max_tokens == std::size_t{0} || text.max_chars == 0) return builder_.literal("");
    regular::Store& store = workspace_.expressions;
    if (text.barred) language = store.both(language, store.complement(text.barred(store)));
    if (text.max_chars != regular::kUnbounded) {
      language = store.both(language, store.repeat(store.any_char(), 0, text.max_chars));
    }
    const std::size_t most = std::numeric_limits<std::uint32_t>::max();
    return builder_.free_text(
        language, static_cast<std::uint32_t>(std::min(text.max_tokens.value_or(0), most)));
  }

  grammar::Workspace& workspace_;
  grammar::Builder builder_;
  FlatSet<NodeKey> keys_;
  std::vector<Lowered> nodes_;  // By the number of their keys.
  std::map<std::pair<const ExcludedMarker*, std::string_view>, ExcludedMarker> excluded_;
};

}  // namespace

grammar::RuleState* lower(const Expression& root, grammar::Workspace& workspace) {
  return Lowering(workspace).run(root);
}

}  // namespace guideway::composition
