#include "frontend/compose/lower.h"

#include <algorithm>
#include <compare>
#include <limits>
#include <map>
#include <utility>

#include "frontend/compose/free_text.h"
#include "grammar/builder.h"
#include "guideway/error.h"

namespace guideway::composition {
namespace {

using grammar::Node;

// A list of the markers that enclosing expressions add to free text, innermost first. Lists are
// interned, so that equal ones have one address.
struct ExcludedMarker {
  std::string_view marker;
  const ExcludedMarker* outer;
};

// All that free text needs to know of the expressions around it.
struct Surroundings {
  bool followed = false;  // Some text may come after the expression.
  const ExcludedMarker* excluded = nullptr;

  Surroundings followed_if(bool condition) const { return {followed || condition, excluded}; }
  auto operator<=>(const Surroundings&) const = default;
};

// What a node of the grammar was built from. A recipe is known by its own address, since one
// constraint may be embedded in many expressions. Exactly one of the two pointers is set.
struct NodeKey {
  const Expression* expression;
  const Recipe* recipe;
  Surroundings around;

  auto operator<=>(const NodeKey&) const = default;
};

class Lowering {
 public:
  explicit Lowering(grammar::Workspace& workspace) : workspace_(workspace), builder_(workspace) {}

  grammar::RuleState* run(const Expression& root) { return builder_.finish(node(root, {})); }

 private:
  // The exits that may follow one language of free text.
  struct ExitGroup {
    const regular::Expr* language;
    std::vector<Node*> exits;
  };

  Node* node(const Expression& expression, Surroundings around) {
    if (!expression.has_free_text) around = {};
    const Recipe* recipe = expression.recipe.get();
    Node*& known = nodes_[{recipe != nullptr ? nullptr : &expression, recipe, around}];
    if (known == nullptr) known = build(expression, around);
    return known;
  }

  Node* build(const Expression& expression, Surroundings around) {
    const Nested nested;
    spend();
    switch (expression.kind) {
      case Expression::Kind::literal:
        return builder_.literal(expression.text);
      case Expression::Kind::tokens:
        return builder_.tokens(expression.ids, expression.negated);
      case Expression::Kind::recipe:
        return builder_.embed((*expression.recipe)(workspace_));
      case Expression::Kind::sequence:
        return builder_.sequence(nodes(expression, around));
      case Expression::Kind::choice:
        return builder_.choice(nodes(expression, around));
      case Expression::Kind::repeat:
        return builder_.repeat(node(*expression.parts[0], around.followed_if(expression.max > 1)),
                               expression.min, expression.max);
      case Expression::Kind::free_text:
        return text_node(*expression.free_text, around);
      case Expression::Kind::excluding:
        break;
    }
    return node(*expression.parts[0],
                {around.followed, with_marker(around.excluded, expression.text)});
  }

  std::vector<Node*> nodes(const Expression& whole, Surroundings around) {
    std::vector<Node*> parts;
    parts.reserve(whole.parts.size());
    for (const Part& part : whole.parts) {
      const bool more = whole.kind == Expression::Kind::sequence && &part != &whole.parts.back();
      parts.push_back(node(*part, around.followed_if(more)));
    }
    return parts;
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
  [[gnu::noinline]] Node* text_node(const FreeText& text, Surroundings around) {
    const Nested nested;
    std::vector<std::string_view> markers(text.markers.begin(), text.markers.end());
    for (const ExcludedMarker* entry = around.excluded; entry != nullptr; entry = entry->outer) {
      markers.push_back(entry->marker);
    }
    const FreeTextLanguage languages(workspace_.expressions, std::move(markers));
    Node* whole = builder_.rule();
    std::vector<std::string_view> all_prefixes;
    std::vector<ExitGroup> groups;
    for (const FreeText::Exit& exit : text.exits) {
      std::vector<std::string_view> prefixes(exit.prefixes.begin(), exit.prefixes.end());
      // With no prefix, any text may follow, unless the output ends here.
      if (prefixes.empty() && around.followed) prefixes.emplace_back();
      all_prefixes.insert(all_prefixes.end(), prefixes.begin(), prefixes.end());
      const regular::Expr* language = languages.before(prefixes);
      auto group = std::ranges::find(groups, language, &ExitGroup::language);
      if (group == groups.end()) group = groups.insert(group, {language, {}});
      Node* part = node(*exit.part, around.followed_if(exit.again));
      group->exits.push_back(exit.again ? builder_.sequence(part, whole) : part);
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
    return whole;
  }

  Node* bounded(const regular::Expr* language, const FreeText& text) {
    if (text.max_tokens == std::size_t{0} || text.max_chars == 0) return builder_.literal("");
    regular::Store& store = workspace_.expressions;
    if (text.max_chars != regular::kUnbounded) {
      language = store.both(language, store.repeat(store.any_char(), 0, text.max_chars));
    }
    const std::size_t most = std::numeric_limits<std::uint32_t>::max();
    return builder_.free_text(
        language, static_cast<std::uint32_t>(std::min(text.max_tokens.value_or(0), most)));
  }

  grammar::Workspace& workspace_;
  grammar::Builder builder_;
  std::map<NodeKey, Node*> nodes_;
  std::map<std::pair<const ExcludedMarker*, std::string_view>, ExcludedMarker> excluded_;
};

}  // namespace

grammar::RuleState* lower(const Expression& root, grammar::Workspace& workspace) {
  return Lowering(workspace).run(root);
}

}  // namespace guideway::composition
