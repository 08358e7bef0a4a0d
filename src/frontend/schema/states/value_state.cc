#include <utility>
#include <vector>

#include "frontend/schema/normal/array_form.h"
#include "frontend/schema/normal/object_form.h"
#include "frontend/schema/states/context.h"
#include "support/hash.h"
#include "support/sorted.h"

namespace guideway::schema {

using grammar::Edge;
using grammar::WordTrie;
using Mark = Punctuation::Mark;

class ValueState final : public grammar::State {
 public:
  ValueState(Context& context, Shape& shape, std::uint32_t depth, const WordTrie* barred)
      : context_(context), shape_(shape), depth_(depth), barred_(barred) {}

  bool is(const Shape* shape, std::uint32_t depth) const {
    return shape == &shape_ && depth == depth_;
  }

 private:
  Body expand() override {
    NormalForm& normal = context_.normal;
    std::vector<Edge> edges;
    std::vector<std::string_view> words;
    const bool all_listed = normal.scalars().list(shape_, words);
    if (!words.empty())
      edges.push_back(Context::read(context_.trie(std::move(words)), context_.end));
    if (all_listed) return context_.body(edges);
    if (shape_.may_be(json::Kind::string)) add_strings(edges);
    if (shape_.may_be(json::Kind::number)) add_numbers(edges);
    for (ArrayForm* form : normal.arrays(shape_)) {
      if (!form->is_satisfiable()) continue;
      edges.push_back(context_.mark(Mark::open_array, 0, array_state(context_, *form, depth_)));
    }
    for (ObjectForm* form : normal.objects(shape_)) {
      if (!form->is_satisfiable()) continue;
      edges.push_back(context_.mark(Mark::open_object, 0, object_state(context_, *form, depth_)));
    }
    return context_.body(edges);
  }

  void add_strings(std::vector<Edge>& edges) {
    Scalars& scalars = context_.normal.scalars();
    const StringSet& strings = scalars.strings(shape_);
    if (scalars.count_unlisted(strings, 1) == 0) return;
    std::vector<std::string_view> barred;
    for (const StringSet::Exception& exception : strings.exceptions) {
      if (!exception.is_member) barred.push_back(spell(context_.arena, exception.text));
    }
    edges.push_back(context_.string(strings.language,
                                    barred.empty() ? barred_ : context_.trie(std::move(barred)),
                                    context_.end));
  }

  void add_numbers(std::vector<Edge>& edges) {
    const number::Set* numbers = context_.normal.scalars().numbers(shape_);
    if (context_.workspace.numbers.listed_spellings(numbers)) return;
    if (const terminal::State* terminal = context_.workspace.terminals.number(numbers)) {
      edges.push_back(Context::read(terminal, context_.end));
    }
  }

  Context& context_;
  Shape& shape_;
  std::uint32_t depth_;
  const WordTrie* barred_;
};

const WordTrie* Context::trie(std::vector<std::string_view> words) {
  sort_distinct(words);
  return words.empty() ? nullptr : WordTrie::build(arena, words);
}

Edge Context::string(const regular::Expr* language, const WordTrie* barred, grammar::State* next) {
  const bool is_free = regular::limits_only_length(language);
  const auto spelling =
      is_free ? terminal::Spelling::json_any_escape : terminal::Spelling::json_canonical;
  Edge edge = Context::read(workspace.terminals.text(language, spelling), next);
  edge.words = barred;
  edge.open_ended = language == workspace.expressions.anything() ||
                    (barred != nullptr && workspace.expressions.is_open_ended(language));
  return edge;
}

grammar::State* value_state(Context& context, Shape* shape, std::uint32_t depth,
                            const WordTrie* barred) {
  const auto make = [&] { return context.arena.make<ValueState>(context, *shape, depth, barred); };
  if (barred != nullptr) return make();
  if (depth == 0) {
    if (shape->state == nullptr) shape->state = make();
    return shape->state;
  }
  return context.values.intern(
      hash_of(shape, depth), [&](const ValueState& state) { return state.is(shape, depth); }, make);
}

}  // namespace guideway::schema
