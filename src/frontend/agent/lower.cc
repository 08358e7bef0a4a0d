#include <algorithm>
#include <limits>
#include <map>
#include <tuple>
#include <utility>

#include "frontend/agent/expression.h"
#include "frontend/agent/free_text.h"
#include "grammar/builder.h"
#include "guideway/error.h"

namespace guideway::agent {
namespace {

using grammar::Node;

// The markers that enclosing expressions add to free text, innermost first.
struct Bars {
  std::string_view marker;
  const Bars* outer;
};

// All that free text needs to know of the expressions around it.
struct Surroundings {
  bool followed = false;  // Some text may come after the expression.
  const Bars* bars = nullptr;

  Surroundings followed_if(bool condition) const { return {followed || condition, bars}; }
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
    const void* identity = &expression;
    if (expression.recipe != nullptr) identity = expression.recipe.get();
    if (!expression.has_free_text) around = {};
    Node*& known = nodes_[{identity, around.followed, around.bars}];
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
      case Expression::Kind::barring:
        break;
    }
    return node(*expression.parts[0], {around.followed, with_bar(around.bars, expression.text)});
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

  const Bars* with_bar(const Bars* bars, std::string_view marker) {
    for (const Bars* bar = bars; bar != nullptr; bar = bar->outer) {
      if (bar->marker == marker) return bars;
    }
    return &bars_.try_emplace({bars, marker}, Bars{marker, bars}).first->second;
  }

  // Apart, so that other levels of the recursion do not hold its large frame.
  [[gnu::noinline]] Node* text_node(const FreeText& text, Surroundings around) {
    const Nested nested;
    std::vector<std::string_view> markers(text.markers.begin(), text.markers.end());
    for (const Bars* bar = around.bars; bar != nullptr; bar = bar->outer) {
      markers.push_back(bar->marker);
    }
    const Unmarked unmarked(workspace_.expressions, std::move(markers));
    Node* whole = builder_.rule();
    std::vector<std::string_view> all_leads;
    std::vector<ExitGroup> groups;
    for (const FreeText::Exit& exit : text.exits) {
      std::vector<std::string_view> leads(exit.leads.begin(), exit.leads.end());
      if (leads.empty() && around.followed) leads.emplace_back();
      all_leads.insert(all_leads.end(), leads.begin(), leads.end());
      const regular::Expr* language = unmarked.before(leads);
      auto group = std::ranges::find(groups, language, &ExitGroup::language);
      if (group == groups.end()) group = groups.insert(group, {language, {}});
      Node* part = node(*exit.part, around.followed_if(exit.again));
      group->exits.push_back(exit.again ? builder_.sequence(part, whole) : part);
    }
    if (text.max_tokens && !unmarked.overlaps_only_leads(all_leads)) {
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
  std::map<std::tuple<const void*, bool, const Bars*>, Node*> nodes_;
  std::map<std::pair<const Bars*, std::string_view>, Bars> bars_;
};

}  // namespace

grammar::RuleState* lower(const Expression& root, grammar::Workspace& workspace) {
  return Lowering(workspace).run(root);
}

}  // namespace guideway::agent
