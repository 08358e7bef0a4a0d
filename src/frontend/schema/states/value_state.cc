#include "frontend/schema/states/value_state.h"

#include <utility>
#include <vector>

#include "frontend/schema/normal/array_form.h"
#include "frontend/schema/normal/object_form.h"
#include "support/sorted.h"

namespace guideway::schema {

using grammar::Edge;
using grammar::LiteralTrie;
using Mark = Punctuation::Mark;

grammar::RuleState::Body ValueState::expand() {
  if (place_.barred != nullptr) return expand_less_barred();
  NormalForm& normal = context_.normal;
  std::vector<Edge> edges;
  std::vector<std::string_view> words;
  const bool all_listed = normal.scalars().list(*place_.shape, words);
  if (!words.empty()) edges.push_back(Context::read(context_.trie(std::move(words)), context_.end));
  if (all_listed) return context_.body(edges);
  if (place_.shape->may_be(json::Kind::string)) add_strings(edges);
  if (place_.shape->may_be(json::Kind::number)) add_numbers(edges);
  for (ArrayForm* form : normal.arrays(*place_.shape)) {
    if (!form->is_satisfiable()) continue;
    edges.push_back(context_.mark(Mark::open_array, 0, array_state(context_, *form, place_.depth)));
  }
  for (ObjectForm* form : normal.objects(*place_.shape)) {
    if (!form->is_satisfiable()) continue;
    edges.push_back(
        context_.mark(Mark::open_object, 0, object_state(context_, *form, place_.depth)));
  }
  return context_.body(edges);
}

void ValueState::add_strings(std::vector<Edge>& edges) {
  Scalars& scalars = context_.normal.scalars();
  const StringSet& strings = scalars.strings(*place_.shape);
  if (scalars.count_unlisted(strings, 1) == 0) return;
  std::vector<std::string_view> barred;
  for (const StringSet::Exception& exception : strings.exceptions) {
    if (!exception.is_member) barred.push_back(spell(context_.arena, exception.text));
  }
  edges.push_back(
      context_.string(strings.language, {context_.trie(std::move(barred))}, context_.end));
}

void ValueState::add_numbers(std::vector<Edge>& edges) {
  const number::Set* numbers = context_.normal.scalars().numbers(*place_.shape);
  if (context_.workspace.numbers.listed_spellings(numbers)) return;
  if (const terminal::DfaState* terminal = context_.workspace.terminals.number(numbers)) {
    edges.push_back(Context::read(terminal, context_.end));
  }
}

const LiteralTrie* Context::trie(std::vector<std::string_view> words) {
  sort_distinct(words);
  return words.empty() ? nullptr : LiteralTrie::build(arena, words);
}

Edge Context::string(const regular::Expr* language, BarredStrings barred,
                     grammar::RuleState* next) {
  const bool is_free = regular::limits_only_length(language);
  const auto spelling =
      is_free ? terminal::Encoding::json_any_escape : terminal::Encoding::json_canonical;
  Edge edge = Context::read(workspace.terminals.text(language, spelling), next);
  edge.words = barred.trie;
  edge.open_ended = language == workspace.expressions.anything() || !barred.may_bar_prefixes ||
                    (barred.trie != nullptr && workspace.expressions.is_open_ended(language));
  return edge;
}

bool Context::reads_string(const terminal::DfaState* terminal, BarredStrings barred,
                           std::string_view text) {
  spend(1 + text.size() / 16);
  return workspace.terminals.after(terminal, text) != nullptr &&
         LiteralTrie::find(barred.trie, text) == nullptr;
}

BarredStrings Context::bar(const terminal::DfaState* terminal, BarredStrings barred,
                           std::string_view text) {
  return {LiteralTrie::insert(arena, barred.trie, text),
          (barred.trie != nullptr && barred.may_bar_prefixes) || is_last_string(terminal, text)};
}

bool Context::is_last_string(const terminal::DfaState* terminal, std::string_view text) {
  if (terminal->expr() == workspace.expressions.anything()) return false;
  spend(1 + text.size() / 16);
  const terminal::DfaState* open =
      workspace.terminals.after(terminal, text.substr(0, text.size() - 1));
  return open != nullptr && workspace.expressions.transitions(open->expr()).empty();
}

ValueState* value_state(Context& context, Shape* shape, std::uint32_t depth) {
  if (depth != 0) return ValueState::at(context, {shape, depth});
  if (shape->state == nullptr)
    shape->state = context.arena.make<ValueState>(context, ValuePlace{shape});
  return shape->state;
}

}  // namespace guideway::schema
