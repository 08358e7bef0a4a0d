#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "frontend/schema/states/room.h"
#include "frontend/schema/states/value_state.h"
#include "frontend/style/python.h"
#include "frontend/style/rules.h"
#include "grammar/static_bound.h"

// The rule for one value: each of the style's forms, for the types that it writes.
namespace guideway::style {
namespace {

using grammar::Edge;
using grammar::RuleState;
using regular::Expr;
using schema::Shape;

// The strings of a shape. The language has none of the listed ones, and may be null.
struct Strings {
  std::vector<std::string_view> listed;
  const Expr* language = nullptr;
};

Strings strings_of(schema::Context& context, Shape& shape) {
  regular::Store& store = context.workspace.expressions;
  const schema::StringSet& set = context.normal.scalars().strings(shape);
  Strings strings;
  std::vector<const Expr*> excluded;
  for (const auto& [text, is_member] : set.exceptions) {
    is_member ? strings.listed.push_back(text) : excluded.push_back(store.literal(text));
  }
  if (context.normal.scalars().count_unlisted(set, 1) == 0) return strings;
  strings.language = excluded.empty()
                         ? set.language
                         : store.both(set.language, store.complement(store.either(excluded)));
  return strings;
}

bool has_sets(schema::NormalForm& normal, Shape& shape) {
  return std::ranges::any_of(normal.arrays(shape), [](schema::ArrayForm* form) {
    return form->is_satisfiable() && form->compares_items();
  });
}

class StyledValue final : public RuleState {
 public:
  StyledValue(Rules& rules, Shape* shape)
      : rules_(rules),
        context_(rules.context()),
        store_(context_.workspace.expressions),
        shape_(shape) {}

  std::optional<grammar::StaticBound> static_bound(terminal::Store& terminals) override {
    body();
    if (is_container_) return std::nullopt;
    std::optional<grammar::StaticBound> bound = grammar::bound_of(bodies_, terminals);
    if (bound) bound->bytes += frame_bytes_;
    return bound;
  }

 private:
  Body expand() override {
    const bool is_set = rules_.style().has_form_for_sets() && has_sets(context_.normal, *shape_);
    std::vector<Edge> edges;
    for (const ValueForm& form : rules_.style().values) {
      const bool leaves_arrays = form.is_for_sets != is_set;
      const schema::Types arrays = leaves_arrays ? schema::type_bit(json::Kind::array) : 0;
      Shape* shape = context_.normal.shapes().of_types(shape_, form.types & ~arrays);
      if (!context_.normal.is_satisfiable(shape)) continue;
      frame_bytes_ = std::max(frame_bytes_, bytes_to_finish(form.text.segments()));
      if (form.body() == Placeholder::text) {
        edges.push_back(Edge::skip(bare_string(form, *shape)));
        continue;
      }
      RuleState* inside = body_state(form, shape, rules_.chain(form.after(), context_.end));
      edges.push_back(Edge::skip(rules_.chain(form.before(), inside)));
    }
    return {context_.arena.copy(edges)};
  }

  RuleState* body_state(const ValueForm& form, Shape* shape, RuleState* next) {
    std::vector<Edge> edges;
    is_container_ |= form.body() == Placeholder::parameters || form.body() == Placeholder::items;
    if (form.body() == Placeholder::parameters) {
      for (const MemberForm& member : rules_.style().members) {
        edges.push_back(Edge::call(rules_.members(shape, member), next));
      }
    } else if (form.body() == Placeholder::items) {
      for (schema::ArrayForm* array : context_.normal.arrays(*shape)) {
        if (array->is_satisfiable()) edges.push_back(Edge::call(rules_.items(*array), next));
      }
    } else if (form.body() == Placeholder::python) {
      add_python(*shape, next, edges);
      shape = context_.normal.shapes().of_types(shape, schema::type_bit(json::Kind::number));
    }
    const bool is_json = form.body() == Placeholder::json || form.body() == Placeholder::python;
    if (is_json && context_.normal.is_satisfiable(shape)) {
      edges.push_back(Edge::call(schema::value_state(context_, shape, 0), next));
    }
    return first_state(edges);
  }

  // The constants and the strings.
  void add_python(Shape& shape, RuleState* next, std::vector<Edge>& edges) {
    std::vector<std::string_view> literals;
    if (shape.may_be(json::Kind::null)) literals.emplace_back("None");
    if (shape.may_be(json::Kind::boolean)) literals.emplace_back("False");
    if ((shape.sorts & schema::kTrueSort) != 0) literals.emplace_back("True");
    const Strings strings = strings_of(context_, shape);
    for (const char quote : kPythonQuotes) {
      for (const std::string_view text : strings.listed) {
        literals.push_back(context_.arena.copy_text(python_string(text, quote)));
      }
      if (strings.language == nullptr) continue;
      add_terminal(python_strings(store_, strings.language, quote), strings.language, next, edges);
    }
    add_literals(std::move(literals), next, edges);
    for (Edge& edge : edges) edge.escapes = true;
    give_room(shape, edges);
  }

  // A ${newline} beside the string is optional, and the reader takes one away if it is there. So a
  // string that itself starts or ends with a line break needs it.
  RuleState* bare_string(const ValueForm& form, Shape& shape) {
    const bool leads = form.has_newline_before();
    const bool trails = form.has_newline_after();
    RuleState* next = rules_.chain(form.after().subspan(trails ? 1 : 0), context_.end);
    const Strings strings = strings_of(context_, shape);
    std::vector<Edge> edges;
    std::vector<std::string_view> literals;
    for (const std::string_view text : strings.listed) {
      for (const auto& [lead, trail] : std::array<std::pair<bool, bool>, 4>{
               {{false, false}, {false, true}, {true, false}, {true, true}}}) {
        if (lead ? !leads : leads && text.starts_with('\n')) continue;
        if (trail ? !trails : trails && text.ends_with('\n')) continue;
        literals.push_back(context_.arena.copy_text(
            std::string(lead ? "\n" : "").append(text).append(trail ? "\n" : "")));
      }
    }
    add_literals(std::move(literals), next, edges);
    RuleState* after_newline = nullptr;
    if (strings.language != nullptr) {
      const Expr* bare = store_.both(strings.language, rules_.style().bare_strings(store_));
      if (bare == rules_.style().bare_strings(store_) || !leads) {
        add_bare(bare, strings.language, trails, next, edges);
      } else {
        std::vector<Edge> later;
        add_bare(bare, strings.language, trails, next, later);
        give_room(shape, later);
        after_newline = first_state(later);
        add_bare(without(bare, store_.sequence(store_.literal("\n"), store_.anything())),
                 strings.language, trails, next, edges);
      }
    }
    give_room(shape, edges);
    if (after_newline != nullptr) edges.push_back(newline_edge(after_newline));
    return rules_.chain(form.before().first(form.before().size() - (leads ? 1 : 0)),
                        first_state(edges));
  }

  void add_bare(const Expr* bare, const Expr* strings, bool trails, RuleState* next,
                std::vector<Edge>& edges) {
    if (!trails) return add_terminal(bare, strings, next, edges);
    const bool is_free = bare == rules_.style().bare_strings(store_);
    const Expr* unbroken =
        is_free ? bare : without(bare, store_.sequence(store_.anything(), store_.literal("\n")));
    std::vector<Edge> ends = {newline_edge(next)};
    if (unbroken == bare) {
      ends.push_back(Edge::skip(next));
    } else {
      add_terminal(unbroken, strings, next, edges);
    }
    add_terminal(bare, strings, rules_.state(ends), edges);
  }

  // The language itself if it has none of the others, so that it stays one terminal.
  const Expr* without(const Expr* language, const Expr* others) {
    if (store_.is_empty(store_.both(language, others))) return language;
    return store_.both(language, store_.complement(others));
  }

  Edge newline_edge(RuleState* next) { return Edge::read(context_.trie({"\n"}), next); }

  // `written` is how some of the `strings` are written.
  void add_terminal(const Expr* written, const Expr* strings, RuleState* next,
                    std::vector<Edge>& edges) {
    const terminal::DfaState* terminal =
        context_.workspace.terminals.text(written, terminal::Encoding::utf8);
    if (terminal != nullptr)
      schema::classify_strings(strings, edges.emplace_back(Edge::read(terminal, next)));
  }

  void add_literals(std::vector<std::string_view> literals, RuleState* next,
                    std::vector<Edge>& edges) {
    if (literals.empty()) return;
    edges.emplace_back(Edge::read(context_.trie(std::move(literals)), next)).exact = true;
  }

  void give_room(Shape& shape, std::span<Edge> edges) {
    const grammar::Room room = schema::room_for_value(context_, shape, edges);
    for (Edge& edge : edges) edge.room = room;
  }

  // A state whose edges each read a whole body.
  RuleState* first_state(std::span<const Edge> edges) {
    bodies_.insert(bodies_.end(), edges.begin(), edges.end());
    return rules_.state(edges);
  }

  Rules& rules_;
  schema::Context& context_;
  regular::Store& store_;
  Shape* shape_;
  // For the static bound.
  std::vector<Edge> bodies_;
  std::size_t frame_bytes_ = 0;
  bool is_container_ = false;
};

}  // namespace

RuleState* Rules::value(Shape* shape) {
  return values_.get(shape, [&] { return context_.arena.make<StyledValue>(*this, shape); });
}

}  // namespace guideway::style
