#include "frontend/lark/machine.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "support/flat_set.h"
#include "support/memo.h"
#include "support/metered.h"
#include "support/work.h"

namespace guideway::lark {
namespace {

using Move = Machine::Move;
using Position = std::pair<std::uint32_t, std::uint64_t>;  // A rule and its parameter.

bool uses_parameter(const Item& item) {
  const Nested nested;
  spend();
  return item.kind == Item::Kind::conditional ||
         (item.argument != nullptr && !item.argument->is_constant()) ||
         std::ranges::any_of(item.parts, uses_parameter);
}

bool is_open(const Move& move, std::uint64_t parameter) {
  spend();
  return move.condition == nullptr || move.condition->holds(parameter);
}

Position after_move(const Move& move, std::uint64_t parameter) {
  return {move.rule, move.argument->value(parameter)};
}

class MachineState;

// The states of one machine. It lies in the workspace's arena.
class MachineStates {
 public:
  MachineStates(Machine machine, grammar::Workspace& workspace)
      : machine_(std::move(machine)), workspace_(workspace), end_(workspace.final_state()) {}

  // Null if no end can be reached from there.
  MachineState* live_state(Position position);
  grammar::RuleState::Body body(Position position);
  std::span<const grammar::Edge> closing_edges(MachineState& state);

 private:
  grammar::Edge edge(const Move& move, std::uint64_t parameter);

  Machine machine_;
  grammar::Workspace& workspace_;
  grammar::RuleState* end_;
  Memo<Position, MachineState*> states_{workspace_.arena};
};

class MachineState final : public grammar::RuleState {
 public:
  MachineState(MachineStates& owner, Position at, const Move& way_out)
      : position(at), closing(way_out), owner_(owner) {}

  std::span<const grammar::Edge> closing_edges() override { return owner_.closing_edges(*this); }

  const Position position;
  const Move& closing;  // Following these moves reaches an end.
  std::span<const grammar::Edge> closing_edges_made;

 private:
  Body expand() override { return owner_.body(position); }

  MachineStates& owner_;
};

// A search in depth, which finishes a permutation without turning back. If it finds an end, the
// positions on its path are live. If not, all that it saw are dead.
MachineState* MachineStates::live_state(Position position) {
  if (MachineState* const* known = states_.find(position)) return *known;
  FlatSet<Position> seen;
  seen.insert(position);
  MeteredVector<std::pair<Position, std::size_t>> path = {{position, 0}};
  for (bool is_found = false; !is_found && !path.empty();) {
    const auto [rule, parameter] = path.back().first;
    if (path.back().second == machine_.rules[rule].size()) {
      path.pop_back();
      continue;
    }
    const Move& move = machine_.rules[rule][path.back().second++];
    if (!is_open(move, parameter)) continue;
    is_found = move.argument == nullptr;
    if (is_found) break;
    const Position next = after_move(move, parameter);
    spend(4);
    if (MachineState* const* known = states_.find(next)) {
      is_found = *known != nullptr;
    } else if (seen.insert(next)) {
      path.emplace_back(next, 0);
    }
  }
  if (path.empty()) {
    for (std::uint32_t i = 0; i < seen.size(); ++i) states_.insert(seen[i], nullptr);
  }
  for (; !path.empty(); path.pop_back()) {
    const auto [at, tried] = path.back();
    states_.insert(
        at, workspace_.arena.make<MachineState>(*this, at, machine_.rules[at.first][tried - 1]));
  }
  return *states_.find(position);
}

// Its `next` is null if the move leads nowhere.
grammar::Edge MachineStates::edge(const Move& move, std::uint64_t parameter) {
  grammar::RuleState* next =
      move.argument != nullptr ? live_state(after_move(move, parameter)) : end_;
  return move.text != nullptr ? grammar::Edge::call(move.text, next) : grammar::Edge::skip(next);
}

grammar::RuleState::Body MachineStates::body(Position position) {
  std::vector<grammar::Edge> edges;
  for (const Move& move : machine_.rules[position.first]) {
    if (!is_open(move, position.second)) continue;
    const grammar::Edge way = edge(move, position.second);
    if (way.next != nullptr) edges.push_back(way);
  }
  return {.edges = workspace_.arena.copy(edges)};
}

// One way is enough, and spares a budget the search of all the others. A ban may rule it out.
std::span<const grammar::Edge> MachineStates::closing_edges(MachineState& state) {
  if (!state.closing_edges_made.empty()) return state.closing_edges_made;
  std::vector<grammar::Edge> edges = {edge(state.closing, state.position.second)};
  if (workspace_.ban) {
    edges.push_back(grammar::Edge::skip(workspace_.arena.make<grammar::FixedState>(state.body())));
    edges.back().detour = true;
  }
  return state.closing_edges_made = workspace_.arena.copy(edges);
}

}  // namespace

Machine Machine::of(const Syntax& syntax, const Definition& rule) {
  Machine machine;
  FlatSet<const Definition*> definitions;
  definitions.insert(&rule);
  for (std::uint32_t i = 0; i < definitions.size(); ++i) {
    const Definition& definition = *definitions[i];
    if (!definition.parameters.empty() || definition.options != RuleOptions{}) return {};
    const Item& body = definition.body;
    std::vector<Move>& moves = machine.rules.emplace_back();
    for (const Item& option : body.kind == Item::Kind::choice ? body.parts : std::span(&body, 1)) {
      const Item& read = option.kind == Item::Kind::conditional ? option.parts.front() : option;
      Move move{option.condition,
                read.kind == Item::Kind::sequence ? read.parts : std::span(&read, 1)};
      if (const Item& last = move.items.back(); last.argument != nullptr) {
        move.argument = last.argument;
        move.rule = definitions.number(syntax.find(last.text)).first;
        move.items = move.items.first(move.items.size() - 1);
      } else if (read.kind == Item::Kind::string && read.text.empty()) {
        move.items = {};
      }
      if (std::ranges::any_of(move.items, uses_parameter)) return {};
      moves.push_back(move);
    }
    // The search for an end tries them in this order.
    std::stable_partition(moves.begin(), moves.end(),
                          [](const Move& move) { return move.argument == nullptr; });
  }
  return machine;
}

bool Machine::is_larger(std::uint64_t parameter, std::size_t states) const {
  FlatSet<Position> seen;
  if (!rules.empty()) seen.insert({0, parameter});
  for (std::uint32_t i = 0; i < seen.size() && seen.size() <= states; ++i) {
    const auto [rule, value] = seen[i];
    for (const Move& move : rules[rule]) {
      if (move.argument != nullptr && is_open(move, value)) seen.insert(after_move(move, value));
    }
  }
  return seen.size() > states;
}

grammar::RuleState* Machine::start(std::uint64_t parameter, grammar::Workspace& workspace) const {
  return workspace.arena.make<MachineStates>(*this, workspace)->live_state({0, parameter});
}

}  // namespace guideway::lark
