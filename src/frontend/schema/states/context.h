#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <tuple>
#include <vector>

#include "frontend/schema/normal/normal_form.h"
#include "frontend/schema/states/punctuation.h"
#include "frontend/schema/states/written_values.h"
#include "grammar/rule_state.h"
#include "support/intern_table.h"
#include "support/memo.h"

// The states that write a schema's values as text. They turn the normal form, which knows values,
// into grammar rules, which know bytes.
//
//   ValueState   The rule for one value of a Shape.
//   ArrayState   Walks an ArrayForm, and ObjectState an ObjectForm in some MemberSyntax.
//
// The forms offer only moves that can be finished, which keeps the grammar free of dead ends.
//
// Uniqueness. The forms count keys and items, but these states keep them distinct, by capturing
// their text (grammar/capture.h). An object excludes its keys so far from the edge for the next.
// A set keeps its items in WrittenValues, and calls the value's rule less those. In that rule a
// listed value is simply not offered, a string is excluded from its edge, and a number or a
// container goes through a DistinctNumber or a DistinctContainer. Those two follow the plain states
// beside the *matches*: the earlier values that agree with all that is written of this one.
//
// The earlier items are in the output's notes (earlier_items.h), and reach the states only for as
// long as there are matches. So the rest of each item is read by states that all items share.
//
// Memory: all is in the workspace's arena. Lock: all is used under the program's.
namespace guideway::schema {

class ArrayState;
class MemberSyntax;
class DistinctNumber;
class ObjectState;
struct ContainerMemos;
struct NumberMemos;
class DistinctContainer;
class ValueState;

// Canonical JSON strings that an edge does not read.
struct ExcludedStrings {
  const grammar::LiteralTrie* trie = nullptr;
  // False only if each could have gone on to a longer string, so that every prefix stays alive.
  bool may_exclude_prefixes = true;

  bool operator==(const ExcludedStrings&) const = default;
};

// As a count of the keys or items whose text is missing: too many to be worth counting. Without it
// a search could go through endlessly many states that differ only in that count.
inline constexpr std::uint32_t kUncounted = ~std::uint32_t{0};

// Guesses with no count in them.
inline constexpr grammar::Guess kBlindGuess = {grammar::Guess::Extent::whole};
inline constexpr grammar::Guess kDeferredEnd = {grammar::Guess::Extent::end,
                                                grammar::Guess::Promise::deferred};

// What the states of one schema share.
struct Context {
  Context(grammar::Workspace& space, const json::Value& document, const JsonSchemaOptions& options)
      : workspace(space),
        arena(space.arena),
        normal(space, document, options.key_order, options.close_objects),
        punctuation(space, options),
        end(space.final_state()),
        written(arena),
        states(arena, arena, arena, arena, arena) {}

  grammar::Edge mark(Punctuation::Mark mark, std::uint32_t depth, grammar::RuleState* next) {
    return mark_edge(punctuation.get(mark, depth), next);
  }

  static grammar::Edge mark_edge(const terminal::DfaState* mark, grammar::RuleState* next) {
    grammar::Edge edge = read(mark, next);
    edge.filler = true;
    return edge;
  }

  template <typename Language>
  static grammar::Edge read(const Language* language, grammar::RuleState* next) {
    grammar::Edge edge = grammar::Edge::read(language, next);
    edge.escapes = edge.delimited = true;
    return edge;
  }

  template <typename Edges>
  grammar::RuleState::Body body(const Edges& edges) {
    return {.edges = arena.copy(edges), .delimited = true};
  }

  // Whether a banned word could reach from one member or item into the next, or past a bracket.
  // If not, each is clean or not by itself, so their order and number do not matter to the ban.
  bool ban_spans_values();

  // Null if there are no literals. They must live as long as the arena.
  const grammar::LiteralTrie* trie(std::vector<std::string_view> literals);

  // Reads a JSON string from a language that is not empty, less the `excluded` ones.
  grammar::Edge string(const regular::Expr* language, ExcludedStrings excluded,
                       grammar::RuleState* next);

  // Whether such an edge, if it has a terminal, reads a string that is spelled canonically.
  bool reads_string(const terminal::DfaState* terminal, ExcludedStrings excluded,
                    std::string_view text);

  // With one more such string.
  ExcludedStrings exclude(const terminal::DfaState* terminal, ExcludedStrings excluded,
                          std::string_view text);

  // Whether the terminal reads a string, and none that starts with the same characters.
  bool is_last_string(const terminal::DfaState* terminal, std::string_view text);

  grammar::Workspace& workspace;
  Arena& arena;
  NormalForm normal;
  Punctuation punctuation;
  grammar::RuleState* end;
  WrittenValues written;
  std::tuple<InternTable<ValueState>, InternTable<ArrayState>, InternTable<ObjectState>,
             InternTable<DistinctNumber>, InternTable<DistinctContainer>>
      states;
  Memo<const Shape*, std::uint64_t> distinct_value_bounds{arena};
  MemberSyntax* json_syntax = nullptr;
  // These are made when they are first needed.
  ContainerMemos* container_memos = nullptr;
  NumberMemos* number_memos = nullptr;
  std::optional<bool> known_ban_spans_values;
};

// Whether a shape is only strings, of which each prefix starts endlessly many. As with keys, to
// exclude some can then refuse only a closing quote.
bool is_open_string(Context& context, Shape& shape);

// The states just after an opening bracket, for satisfiable forms.
grammar::RuleState* array_state(Context& context, ArrayForm& form, std::uint32_t depth);
// The same state for an array whose captures are given only its last item.
grammar::RuleState* without_notes(grammar::RuleState* array);
grammar::RuleState* object_state(Context& context, ObjectForm& form, std::uint32_t depth);

// The rule for the members of a satisfiable form, written in another syntax.
grammar::RuleState* members_state(Context& context, ObjectForm& form, MemberSyntax& syntax);

}  // namespace guideway::schema
