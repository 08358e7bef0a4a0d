#include "frontend/style/in_string.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "guideway/error.h"
#include "json/spelling.h"
#include "support/flat_set.h"
#include "support/memo.h"
#include "support/text.h"

namespace guideway::style {
namespace {

using grammar::Edge;
using grammar::RuleState;

// Makes a twin of each state of a grammar as it is reached, whose edges read the written texts.
class Respeller {
 public:
  Respeller(const Style* bare_in, grammar::Workspace& workspace)
      : bare_in_(bare_in), workspace_(workspace), twins_(workspace.arena) {}

  RuleState* twin_of(RuleState* state) {
    if (state->capture() != nullptr) refuse("JSON");
    return twins_.get(state, [&] { return workspace_.arena.make<Twin>(*this, state); });
  }

 private:
  class Twin final : public RuleState {
   public:
    Twin(Respeller& respeller, RuleState* original) : respeller_(respeller), original_(original) {}

   private:
    Body expand() override {
      const Body& body = original_->body();
      const std::span<Edge> edges = respeller_.workspace_.arena.copy(body.edges);
      for (Edge& edge : edges) respeller_.respell(edge);
      return {edges, body.accepting};
    }

    Respeller& respeller_;
    RuleState* original_;
  };

  // Escaping changes the order of literals, and so their positions.
  class AfterLiteral final : public RuleState {
   public:
    explicit AfterLiteral(std::span<RuleState*> states) : states_(states) {}
    RuleState* after_literal(std::uint32_t literal) override { return states_[literal]; }

   private:
    Body expand() override { return {}; }

    std::span<RuleState*> states_;
  };

  [[noreturn]] static void refuse(const std::string& what) {
    throw Error(ErrorCode::unsupported, "a grammar inside a string cannot have " + what);
  }

  void respell(Edge& edge) {
    spend();
    if (edge.kind == Edge::Kind::tokens) refuse("tokens");
    if (edge.escapes || edge.excluded != nullptr) refuse("JSON");
    edge.escapes = bare_in_ == nullptr;
    if (edge.kind == Edge::Kind::literals) return respell_literals(edge);
    edge.next = twin_of(edge.next);
    if (edge.kind == Edge::Kind::call) edge.callee = twin_of(edge.callee);
    if (edge.kind != Edge::Kind::terminal) return;
    regular::Store& store = workspace_.expressions;
    const regular::Expr* language = edge.terminal->expr();
    if (edge.max_tokens != 0 && bare_in_ == nullptr) refuse("a limit on tokens");
    language = bare_in_ != nullptr ? store.both(language, bare_in_->bare_strings(store))
                                   : regular::escaped(store, language, json_escapes());
    if (language == nullptr) refuse("substrings");
    edge.terminal = workspace_.terminals.text(language, terminal::Encoding::utf8);
    if (edge.terminal == nullptr) refuse("the text that ends the string");
  }

  void respell_literals(Edge& edge) {
    Arena& arena = workspace_.arena;
    regular::Store& store = workspace_.expressions;
    std::vector<std::pair<std::string_view, RuleState*>> ways;
    for (std::uint32_t i = 0; i < edge.literals->end_literal; ++i) {
      spend(4);
      if (edge.enabled != nullptr && !edge.enabled->has(i)) continue;
      const std::string text = edge.literals->literal(i);
      std::string written = bare_in_ != nullptr ? text : "";
      if (bare_in_ == nullptr) json::append_escaped(written, text);
      if (bare_in_ != nullptr && !store.matches(bare_in_->bare_strings(store), text))
        refuse(quote(text));
      ways.emplace_back(arena.copy_text(written), twin_of(edge.next->after_literal(i)));
    }
    std::ranges::sort(ways);
    std::vector<std::string_view> literals;
    std::vector<RuleState*> states;
    for (const auto& [literal, state] : ways) {
      literals.push_back(literal);
      states.push_back(state);
    }
    edge.literals = grammar::LiteralTrie::build(arena, literals);
    edge.enabled = nullptr;
    const bool has_one_target = std::ranges::count(states, states.front()) == std::ssize(states);
    edge.next = has_one_target ? states.front() : arena.make<AfterLiteral>(arena.copy(states));
  }

  const Style* bare_in_;
  grammar::Workspace& workspace_;
  Memo<RuleState*, RuleState*> twins_;
};

}  // namespace

RuleState* in_string(RuleState* start, const Style* bare_in, grammar::Workspace& workspace) {
  // So many states are made at once, so that a fault comes now. Only a large count leads to more.
  constexpr std::uint32_t kCheckedStates = 1 << 14;
  FlatSet<RuleState*> reached;
  reached.insert(workspace.arena.make<Respeller>(bare_in, workspace)->twin_of(start));
  for (std::uint32_t i = 0; i < reached.size() && i < kCheckedStates; ++i) {
    for (const Edge& edge : reached[i]->body().edges) {
      if (edge.kind == Edge::Kind::call) reached.insert(edge.callee);
      reached.insert(edge.next);
      for (std::uint32_t n = 0; edge.kind == Edge::Kind::literals && n < edge.literals->end_literal;
           ++n) {
        reached.insert(edge.next->after_literal(n));
      }
    }
  }
  return reached[0];
}

}  // namespace guideway::style
