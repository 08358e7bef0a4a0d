#include "matcher/closing/tails.h"

#include <algorithm>
#include <optional>
#include <string>

#include "support/work.h"

namespace guideway::matcher {
namespace {

// A leg may lead astray, unless only length matters.
std::uint64_t leg_length(const terminal::DfaState& state) {
  return state.expr() != nullptr && regular::limits_only_length(state.expr()) ? 4 : 64;
}

}  // namespace

using grammar::Edge;
using grammar::FilterState;

Tails::Tails(grammar::Workspace& workspace, Effort effort)
    : workspace_(workspace), filter_(workspace.filter), effort_(effort), known_(workspace.arena) {}

const Tails::Known* Tails::find(const Question& question) const {
  return known_.find(question.hash(),
                     [&](const Known& known) { return known.question == question; });
}

const Tails::Known* Tails::remember(const Question& question, const List& tails) {
  Arena& arena = workspace_.arena;
  return known_.insert(question.hash(), arena.make<Known>(question, arena.copy(tails)));
}

std::span<const Tails::Tail> Tails::of(const Thread& thread, const FilterState& filter) {
  static const Tail kNothingLeft = {{&kNoText, {}}};
  const Edge& edge = *thread.edge;
  const bool in_terminal = edge.kind == Edge::Kind::terminal;
  if (in_terminal && !filter_ && thread.terminal->accepting()) return {&kNothingLeft, 1};
  const Question question{
      in_terminal ? nullptr : &edge, {thread.terminal, thread.words, filter}, edge.json};
  if (const Known* known = find(question)) return known->tails;
  if (in_terminal) return of_terminal(question)->tails;
  const bool has_words = edge.kind == Edge::Kind::literals;
  return remember(question, has_words ? of_words(question) : of_tokens(*edge.tokens, filter))
      ->tails;
}

// A distant end is reached in legs, which stop at round distances from it. So the states of a long
// string share most of their tails, and none depends on which was asked about first.
const Tails::Known* Tails::of_terminal(Question question) {
  struct Leg {
    Question start;
    const Text* text;
  };
  MeteredVector<Leg> legs;
  const Known* rest = nullptr;
  while (rest == nullptr) {
    const std::uint64_t distance = fewest_bytes(question.spot.terminal);
    const std::uint64_t leg = leg_length(*question.spot.terminal);
    if (distance <= 2 * leg || effort_ != Effort::quick) break;
    TerminalSearch search(workspace_.terminals, filter_, question.json, effort_, question.spot);
    if (!search.find_within((distance - 1) / leg * leg)) break;
    legs.push_back({question, text_of(workspace_.arena, search.bytes())});
    question.spot = search.spot();
    rest = find(question);
  }
  if (rest == nullptr) rest = remember(question, search_to_end(question));
  for (; !legs.empty(); legs.pop_back()) {
    const Leg& leg = legs.back();
    List tails(rest->tails.begin(), rest->tails.end());
    for (Tail& tail : tails) tail.ending.text = join(workspace_.arena, leg.text, tail.ending.text);
    // Otherwise the filter may have a better way, which misses the leg's end.
    const bool will_do =
        !tails.empty() && filter_.is_best(tails.back().ending.filter, question.json);
    rest = remember(leg.start, will_do ? tails : search_to_end(leg.start));
  }
  return rest;
}

Tails::List Tails::search_to_end(const Question& question) {
  TerminalSearch search(workspace_.terminals, filter_, question.json, effort_, question.spot);
  List tails;
  while (search.find_end()) {
    const FilterState end = search.spot().filter;
    spend(tails.size() / 8);
    if (std::ranges::any_of(tails, [&](const Tail& tail) { return tail.ending.filter == end; })) {
      continue;
    }
    tails.push_back({{text_of(workspace_.arena, search.bytes()), end}});
    if (filter_.is_best(end, question.json)) break;
  }
  return tails;
}

Tails::List Tails::of_words(const Question& question) {
  struct Step {
    grammar::LiteralCursor at;
    FilterState filter;
    std::size_t length;
    char byte;
  };
  const Edge& edge = *question.edge;
  List tails;
  std::string path;
  for (std::vector<Step> pending = {{question.spot.words.at, question.spot.filter, 0, 0}};
       !pending.empty();) {
    const Step step = pending.back();
    pending.pop_back();
    spend();
    path.resize(step.length);
    if (step.length > 0) path.back() = step.byte;
    if (offers(edge, step.at)) {
      spend(2 + path.size() / 16);
      tails.push_back(
          {{text_of(workspace_.arena, path), step.filter}, step.at.node->first_literal});
    }
    step.at.for_each_next([&](char byte, grammar::LiteralCursor at) {
      if (!offers_below(edge, at) || !may_write(effort_, static_cast<std::uint8_t>(byte))) return;
      if (const auto next = filter_.next(step.filter, byte, edge.json)) {
        pending.push_back({at, *next, step.length + 1, byte});
      }
    });
  }
  return tails;
}

Tails::List Tails::of_tokens(const grammar::NamedTokens& tokens, const FilterState& filter) {
  List tails;
  const std::size_t count = tokens.negated ? workspace_.vocabulary.size() : tokens.ids.size();
  for (std::size_t i = 0; i < count; ++i) {
    spend(4);
    const TokenId token = tokens.negated ? static_cast<TokenId>(i) : tokens.ids[i];
    const std::string_view bytes = workspace_.vocabulary.token_bytes(token);
    if (tokens.negated && (bytes.empty() || std::ranges::binary_search(tokens.ids, token)))
      continue;
    std::optional<FilterState> end = filter;
    for (const char byte : bytes) {
      if (end) end = filter_.next(*end, byte, false);
    }
    if (!end || (!tails.empty() && tails.back().ending.filter == *end)) continue;
    tails.push_back({{text_of(workspace_.arena, token), *end}});
    if (filter_.is_best(*end, false)) break;
  }
  return tails;
}

}  // namespace guideway::matcher
