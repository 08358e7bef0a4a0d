#include "frontend/schema/states/value_state.h"

#include <utility>
#include <vector>

#include "frontend/schema/normal/array_form.h"
#include "frontend/schema/normal/object_form.h"
#include "frontend/schema/states/distinct_container.h"
#include "frontend/schema/states/distinct_number.h"
#include "frontend/schema/states/object_state.h"
#include "frontend/schema/states/room.h"
#include "frontend/schema/states/static_bound.h"

namespace guideway::schema {

using grammar::BitTree;
using grammar::Edge;
using grammar::LiteralTrie;
using Mark = Punctuation::Mark;

grammar::RuleState::Body ValueState::expand() {
  if (key_.excluded != nullptr) return expand_less_excluded();
  if (key_.earlier != 0) return expand_deferred();
  std::vector<Edge> edges;
  std::vector<std::string_view> literals;
  const bool all_listed = context_.normal.scalars().list(*key_.shape, literals);
  if (!literals.empty()) {
    edges.push_back(Context::read(context_.trie(std::move(literals)), context_.end));
    edges.back().exact = true;
  }
  if (!all_listed) add_unlisted(edges);
  const grammar::Room room = room_for_value(context_, *key_.shape, edges);
  for (Edge& edge : edges) edge.room = room;
  return context_.body(edges);
}

void ValueState::add_unlisted(std::vector<Edge>& edges) {
  NormalForm& normal = context_.normal;
  if (key_.shape->may_be(json::Kind::string)) add_strings(edges);
  if (key_.shape->may_be(json::Kind::number)) add_numbers(edges);
  for (ArrayForm* form : normal.arrays(*key_.shape)) {
    if (!form->is_satisfiable()) continue;
    edges.push_back(context_.mark(Mark::open_array, 0, array_state(context_, *form, key_.depth)));
  }
  for (ObjectForm* form : normal.objects(*key_.shape)) {
    if (!form->is_satisfiable()) continue;
    edges.push_back(context_.mark(Mark::open_object, 0, object_state(context_, *form, key_.depth)));
  }
}

void ValueState::add_strings(std::vector<Edge>& edges) {
  Scalars& scalars = context_.normal.scalars();
  const StringSet& strings = scalars.strings(*key_.shape);
  if (scalars.count_unlisted(strings, 1) == 0) return;
  std::vector<std::string_view> excluded;
  for (const StringSet::Exception& exception : strings.exceptions) {
    if (!exception.is_member) excluded.push_back(spell(context_.arena, exception.text));
  }
  edges.push_back(
      context_.string(strings.language, {context_.trie(std::move(excluded))}, context_.end));
  classify_strings(strings.language, edges.back());
}

void ValueState::add_numbers(std::vector<Edge>& edges) {
  const number::Set* numbers = context_.normal.scalars().numbers(*key_.shape);
  if (context_.workspace.numbers.listed_spellings(numbers)) return;
  if (const terminal::DfaState* terminal = context_.workspace.terminals.number(numbers)) {
    edges.push_back(Context::read(terminal, context_.end));
    edges.back().exact = true;
  }
}

std::optional<grammar::StaticBound> ValueState::static_bound(terminal::Store& /*terminals*/) {
  return key_.excluded == nullptr ? schema::static_bound(context_, *key_.shape) : std::nullopt;
}

grammar::ValueSet* ValueState::excluding(std::string_view text) {
  WrittenValues& written = context_.written;
  return without(written.add(nullptr, written.read(text)));
}

ValueState* ValueState::without(const ValueList* values) {
  if (values == nullptr) return this;
  ValueState* state =
      at(context_, {key_.shape, key_.depth, context_.written.join(key_.excluded, values)});
  return state->body().edges.empty() ? nullptr : state;
}

bool ValueState::can_defer() {
  return std::ranges::all_of(body().edges, [&](const Edge& edge) {
    return edge.next != context_.end && starts_with(edge, '{') &&
           ObjectState::cast(edge.next).key().rules->deciding_slot(context_).has_value();
  });
}

grammar::RuleState::Body ValueState::expand_deferred() {
  const std::span<Edge> edges =
      context_.arena.copy(value_state(context_, key_.shape, key_.depth)->body().edges);
  for (Edge& edge : edges) {
    ObjectKey start = ObjectState::cast(edge.next).key();
    start.earlier = key_.earlier;
    edge.next = ObjectState::at(context_, start);
  }
  return {.edges = edges, .delimited = true};
}

ValueState::Leftovers ValueState::all_of(std::span<const Edge> edges) {
  Leftovers all;
  for (const Edge& edge : edges) {
    if (edge.kind == Edge::Kind::literals) {
      spend(edge.literals->end_literal / 8);
      BitTree* open = BitTree::empty(context_.arena, edge.literals->end_literal);
      for (std::uint32_t i = 0; i < edge.literals->end_literal; ++i) {
        open->assign(context_.arena, i, true);
      }
      all.literals = edge.literals;
      all.open_literals = open;
    } else if (starts_with(edge, '"')) {
      Scalars& scalars = context_.normal.scalars();
      all.strings = edge.terminal;
      all.excluded_strings = {edge.excluded};
      all.open_strings = scalars.count_unlisted(scalars.strings(*key_.shape), kPlenty);
    }
  }
  return all;
}

ValueState::Leftovers ValueState::take_out(Leftovers left, const Datum* value) {
  Arena& arena = context_.arena;
  WrittenValues& written = context_.written;
  if (value->kind == json::Kind::array) {
    left.excluded_arrays = written.add(left.excluded_arrays, value);
  } else if (value->kind == json::Kind::object) {
    left.excluded_objects = written.add(left.excluded_objects, value);
  } else if (const LiteralTrie* literal = LiteralTrie::find(left.literals, value->text)) {
    BitTree* open = left.open_literals->copy(arena);
    open->assign(arena, literal->first_literal, false);
    left.open_literals = open;
  } else if (value->kind == json::Kind::number) {
    left.excluded_numbers = written.add(left.excluded_numbers, value);
  } else if (context_.reads_string(left.strings, left.excluded_strings, value->text)) {
    left.excluded_strings = context_.exclude(left.strings, left.excluded_strings, value->text);
    --left.open_strings;
  }
  return left;
}

bool ValueState::starts_with(const Edge& edge, char byte) const {
  return context_.workspace.terminals.next(edge.terminal, byte) != nullptr;
}

grammar::RuleState::Body ValueState::expand_less_excluded() {
  ValueState* whole = value_state(context_, key_.shape, key_.depth);
  if (whole->leftovers_ == nullptr) {
    whole->leftovers_ = context_.arena.make<LeftoversMemo>(context_.arena);
  }
  const Leftovers left = WrittenValues::fold(
      *whole->leftovers_, key_.excluded, {}, [&] { return all_of(whole->body().edges); },
      [&](const Leftovers& before, const ValueList& list) { return take_out(before, list.last); });
  Scalars& scalars = context_.normal.scalars();
  std::vector<Edge> edges;
  for (Edge edge : whole->body().edges) {
    if (edge.kind == Edge::Kind::literals) {
      edge.enabled = left.open_literals;
      if (left.open_literals->size() == 0) continue;
    } else if (edge.terminal == left.strings) {
      const Edge fewer =
          context_.string(scalars.strings(*key_.shape).language, left.excluded_strings, edge.next);
      edge.excluded = fewer.excluded;
      edge.exclusions_end = fewer.exclusions_end;
      if (left.open_strings == 0) continue;
    } else if (edge.next != context_.end) {
      const bool is_object = starts_with(edge, '{');
      const ValueList* matches = is_object ? left.excluded_objects : left.excluded_arrays;
      if (!is_object && matches != nullptr) edge.next = without_notes(edge.next);
      edge.next = distinct_container(context_, {edge.next, is_object, key_.depth, matches});
    } else if (left.excluded_numbers != nullptr) {
      edge = Edge::skip(
          distinct_number(context_, scalars.numbers(*key_.shape), left.excluded_numbers));
    }
    if (edge.next != nullptr) edges.push_back(edge);
  }
  return context_.body(edges);
}

ValueState* value_state(Context& context, Shape* shape, std::uint32_t depth) {
  if (depth != 0) return ValueState::at(context, {shape, depth});
  if (shape->state == nullptr) {
    shape->state = context.arena.make<ValueState>(context, ValueKey{shape});
  }
  return shape->state;
}

}  // namespace guideway::schema
