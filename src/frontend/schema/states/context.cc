#include "frontend/schema/states/context.h"

#include <algorithm>
#include <string>

#include "support/sorted.h"

namespace guideway::schema {

using grammar::Edge;
using grammar::LiteralTrie;

namespace {

// A word that spans values has a joint between them in it, and more. White space counts as a joint
// where the layout demands some, since it then comes only beside some commas and brackets. It also
// does at the start of a word: once it has been written, it rules some members out of coming next.
bool can_span_values(std::u32string_view word, bool demands_spaces) {
  constexpr std::size_t kNone = std::u32string_view::npos;
  constexpr std::u32string_view kOutsideStrings = U"{}[]:, \t\r\n0123456789+-.truefalsnTRUEFALSN";
  const bool has_joint = word.find_first_of(demands_spaces ? U"{}[], \n" : U"{}[],") != kNone ||
                         word.find_first_of(U" \t\r\n") == 0;
  if (word.size() < 2 || !has_joint) return false;
  // Within the JSON text, it cannot reach a joint from inside a string without a quote.
  if (word.find(U'"') != kNone || word.find_first_not_of(kOutsideStrings) == kNone) return true;
  // Any other character is in the text around, so the word passes the outermost bracket.
  for (std::size_t i = 1; i < word.size(); ++i) {
    const bool enters =
        (word[i - 1] == '{' || word[i - 1] == '[') && kOutsideStrings.find(word[i]) != kNone;
    const bool leaves =
        (word[i] == '}' || word[i] == ']') && kOutsideStrings.find(word[i - 1]) != kNone;
    if (enters || leaves) return true;
  }
  return false;
}

}  // namespace

bool Context::ban_spans_values() {
  if (!workspace.ban) return false;
  if (!known_ban_spans_values) {
    spend(workspace.ban->words.size() / 4);
    known_ban_spans_values =
        std::ranges::any_of(workspace.ban->words, [&](std::u32string_view word) {
          return can_span_values(word, punctuation.demands_spaces());
        });
  }
  return *known_ban_spans_values;
}

const LiteralTrie* Context::trie(std::vector<std::string_view> literals) {
  // An enum's strings come in order, unless their quotes or escapes change it.
  if (!is_sorted_distinct(literals)) sort_distinct(literals);
  return literals.empty() ? nullptr : LiteralTrie::build(arena, literals);
}

Edge Context::string(const regular::Expr* language, ExcludedStrings excluded,
                     grammar::RuleState* next) {
  const bool is_free = regular::limits_only_length(language);
  const auto spelling =
      is_free ? terminal::Encoding::json_any_escape : terminal::Encoding::json_canonical;
  Edge edge = Context::read(workspace.terminals.text(language, spelling), next);
  edge.excluded = excluded.trie;
  const bool is_open_ended =
      language == workspace.expressions.anything() || !excluded.may_exclude_prefixes ||
      (excluded.trie != nullptr && workspace.expressions.is_open_ended(language));
  if (is_open_ended) edge.exclusions_end = '"';
  return edge;
}

bool Context::reads_string(const terminal::DfaState* terminal, ExcludedStrings excluded,
                           std::string_view text) {
  spend(1 + text.size() / 16);
  return workspace.terminals.after(terminal, text) != nullptr &&
         LiteralTrie::find(excluded.trie, text) == nullptr;
}

ExcludedStrings Context::exclude(const terminal::DfaState* terminal, ExcludedStrings excluded,
                                 std::string_view text) {
  return {LiteralTrie::insert(arena, excluded.trie, text),
          (excluded.trie != nullptr && excluded.may_exclude_prefixes) ||
              is_last_string(terminal, text)};
}

bool Context::is_last_string(const terminal::DfaState* terminal, std::string_view text) {
  if (terminal->expr() == workspace.expressions.anything()) return false;
  spend(1 + text.size() / 16);
  const terminal::DfaState* open =
      workspace.terminals.after(terminal, text.substr(0, text.size() - 1));
  return open != nullptr && workspace.expressions.transitions(open->expr()).empty();
}

bool is_open_string(Context& context, Shape& shape) {
  if (shape.sorts != type_bit(json::Kind::string)) return false;
  const StringSet& strings = context.normal.scalars().strings(shape);
  return strings.exceptions.empty() &&
         context.workspace.expressions.is_open_ended(strings.language);
}

}  // namespace guideway::schema
