#pragma once

#include <cstdint>
#include <string_view>
#include <tuple>
#include <vector>

#include "frontend/schema/normal/normal_form.h"
#include "frontend/schema/states/history.h"
#include "frontend/schema/states/punctuation.h"
#include "grammar/rule_state.h"
#include "support/intern_table.h"

namespace guideway::schema {

class ArrayState;
class MemberSyntax;
class NewNumber;
class ObjectState;
class RivalState;
class ValueState;

// Canonical JSON strings that an edge does not read.
struct BarredStrings {
  const grammar::LiteralTrie* trie = nullptr;
  // False only if each could have gone on to a longer string, so that every prefix stays alive.
  bool may_bar_prefixes = true;

  bool operator==(const BarredStrings&) const = default;
};

// What the states of one schema share.
struct Context {
  Context(grammar::Workspace& place, const json::Value& document, const JsonSchemaOptions& options)
      : workspace(place),
        arena(place.arena),
        normal(place, document, options.key_order == KeyOrder::any, options.close_objects),
        punctuation(place, options),
        end(place.final_state()),
        history(arena),
        states(arena, arena, arena, arena, arena) {}

  grammar::Edge mark(Punctuation::Mark mark, std::uint32_t depth, grammar::RuleState* next) {
    return read(punctuation.get(mark, depth), next);
  }

  template <typename Language>
  static grammar::Edge read(const Language* language, grammar::RuleState* next) {
    grammar::Edge edge = grammar::Edge::read(language, next);
    edge.json = true;
    return edge;
  }

  template <typename Edges>
  grammar::RuleState::Body body(const Edges& edges, bool speculative = false) {
    return {.edges = arena.copy(edges), .speculative = speculative, .json = true};
  }

  // Null if there are no words. They must live as long as the arena.
  const grammar::LiteralTrie* trie(std::vector<std::string_view> words);

  // Reads a JSON string from a language that is not empty, less the `barred` ones.
  grammar::Edge string(const regular::Expr* language, BarredStrings barred,
                       grammar::RuleState* next);

  // Whether such an edge, if it has a terminal, reads a string that is spelled canonically.
  bool reads_string(const terminal::DfaState* terminal, BarredStrings barred,
                    std::string_view text);

  // With one more such string.
  BarredStrings bar(const terminal::DfaState* terminal, BarredStrings barred,
                    std::string_view text);

  // Whether the terminal reads a string, and none that starts with the same characters.
  bool is_last_string(const terminal::DfaState* terminal, std::string_view text);

  grammar::Workspace& workspace;
  Arena& arena;
  NormalForm normal;
  Punctuation punctuation;
  grammar::RuleState* end;
  History history;
  std::tuple<InternTable<ValueState>, InternTable<ArrayState>, InternTable<ObjectState>,
             InternTable<NewNumber>, InternTable<RivalState>>
      states;
  MemberSyntax* json_syntax = nullptr;
  const grammar::LiteralTrie* number_bytes = nullptr;  // Each as a word.
  std::size_t rival_searches = 0;                      // How many are under way.
};

// The states just after an opening bracket, for satisfiable forms.
grammar::RuleState* array_state(Context& context, ArrayForm& form, std::uint32_t depth);
grammar::RuleState* object_state(Context& context, ObjectForm& form, std::uint32_t depth);

// The rule for the members of a satisfiable form, written in another syntax.
grammar::RuleState* members_state(Context& context, ObjectForm& form, MemberSyntax& syntax);

}  // namespace guideway::schema
