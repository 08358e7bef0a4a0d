// The rule for a value that must differ from some others.

#include <vector>

#include "frontend/schema/states/new_number.h"
#include "frontend/schema/states/rival_state.h"
#include "frontend/schema/states/value_state.h"

namespace guideway::schema {

using grammar::BitTree;
using grammar::Edge;
using grammar::LiteralTrie;

// What the barred values leave of each edge of the rule that has none barred.
struct ValueState::Leftovers {
  const LiteralTrie* words = nullptr;
  const BitTree* open_words = nullptr;
  const terminal::DfaState* strings = nullptr;
  BarredStrings barred_strings;
  std::uint64_t open_strings = 0;  // How many, up to kPlenty.
  const Values* barred_numbers = nullptr;
  const Values* barred_arrays = nullptr;
  const Values* barred_objects = nullptr;
};

ValueState* ValueState::without(const Values* values) {
  if (values == nullptr) return this;
  ValueState* state =
      at(context_, {place_.shape, place_.depth, context_.history.join(place_.barred, values)});
  return state->body().edges.empty() ? nullptr : state;
}

ValueState::Leftovers ValueState::all_of(std::span<const Edge> edges) {
  Leftovers all;
  for (const Edge& edge : edges) {
    if (edge.kind == Edge::Kind::literals) {
      spend(edge.words->end_literal / 8);
      BitTree* open = BitTree::empty(context_.arena, edge.words->end_literal);
      for (std::uint32_t i = 0; i < edge.words->end_literal; ++i)
        open->assign(context_.arena, i, true);
      all.words = edge.words;
      all.open_words = open;
    } else if (starts_with(edge, '"')) {
      Scalars& scalars = context_.normal.scalars();
      all.strings = edge.terminal;
      all.barred_strings = {edge.words};
      all.open_strings = scalars.count_unlisted(scalars.strings(*place_.shape), kPlenty);
    }
  }
  return all;
}

ValueState::Leftovers ValueState::take_out(Leftovers left, const Datum* value) {
  Arena& arena = context_.arena;
  History& history = context_.history;
  if (value->kind == json::Kind::array) {
    left.barred_arrays = history.add(left.barred_arrays, value);
  } else if (value->kind == json::Kind::object) {
    left.barred_objects = history.add(left.barred_objects, value);
  } else if (const LiteralTrie* word = LiteralTrie::find(left.words, value->text)) {
    BitTree* open = left.open_words->copy(arena);
    open->assign(arena, word->first_literal, false);
    left.open_words = open;
  } else if (value->kind == json::Kind::number) {
    left.barred_numbers = history.add(left.barred_numbers, value);
  } else if (context_.reads_string(left.strings, left.barred_strings, value->text)) {
    left.barred_strings = context_.bar(left.strings, left.barred_strings, value->text);
    --left.open_strings;
  }
  return left;
}

bool ValueState::starts_with(const Edge& edge, char byte) const {
  return context_.workspace.terminals.next(edge.terminal, byte) != nullptr;
}

grammar::RuleState::Body ValueState::expand_less_barred() {
  ValueState* whole = value_state(context_, place_.shape, place_.depth);
  const Leftovers left = context_.history.fold(
      place_.barred, {History::Question::Kind::leftovers, whole},
      [&] { return all_of(whole->body().edges); },
      [&](const Leftovers& before, const Values& list) { return take_out(before, list.last); });
  Scalars& scalars = context_.normal.scalars();
  std::vector<Edge> edges;
  for (Edge edge : whole->body().edges) {
    if (edge.kind == Edge::Kind::literals) {
      edge.enabled = left.open_words;
      if (left.open_words->size() == 0) continue;
    } else if (edge.terminal == left.strings) {
      edge =
          context_.string(scalars.strings(*place_.shape).language, left.barred_strings, edge.next);
      if (left.open_strings == 0) continue;
    } else if (edge.next != context_.end) {
      const bool is_object = starts_with(edge, '{');
      edge.next = rival_state(context_, {edge.next, is_object, place_.depth,
                                         is_object ? left.barred_objects : left.barred_arrays});
    } else if (left.barred_numbers != nullptr) {
      edge = Edge::skip(new_number(context_, scalars.numbers(*place_.shape), left.barred_numbers));
    }
    if (edge.next != nullptr) edges.push_back(edge);
  }
  return context_.body(edges);
}

}  // namespace guideway::schema
