#include "completion/tails.h"

#include <algorithm>
#include <bit>
#include <optional>
#include <string>
#include <unordered_set>

#include "support/work.h"
#include "terminal/completion_bound.h"

namespace guideway::completion {
namespace {

using grammar::Edge;

// Where only length matters, every step towards the end is on a shortest way. Elsewhere the
// estimate may mislead, and a longer leg gives it less chance to.
std::uint64_t leg_length(const terminal::DfaState& state) {
  return state.expr() != nullptr && regular::limits_only_length(state.expr()) ? 4 : 64;
}

TerminalSpot spot_of(const parser::ScanItem& item, const FilterState& filter) {
  return {item.terminal, item.cursor.at ? item.cursor : grammar::ExclusionCursor{}, filter,
          item.edge->escapes};
}

}  // namespace

Tails::Tails(const SearchContext& context)
    : context_(context),
      quotes_(context),
      in_terminals_(context.arena),
      in_other_edges_(context.arena),
      distinct_(context.arena) {}

std::span<const Tails::Tail> Tails::of(const parser::ScanItem& item, const FilterState& filter) {
  const Edge& edge = *item.edge;
  if (edge.kind == Edge::Kind::terminal) return of_terminal(spot_of(item, filter), edge.delimited);
  return in_other_edges_.get({&edge, item.cursor, filter}, [&] {
    return context_.arena.copy(edge.kind == Edge::Kind::literals ? of_literals(item, filter, false)
                                                                 : of_tokens(*edge.tokens, filter));
  });
}

// A distant end is reached in legs, which stop at round distances from it. So the states of a long
// string share most of their tails, and none depends on which was asked about first.
std::span<const Tails::Tail> Tails::of_terminal(TerminalSpot spot, bool delimited) {
  static constexpr Tail kNothingLeft = {{&kEmptyText, {}}};
  if (context_.filter() == nullptr && spot.terminal->accepting()) return {&kNothingLeft, 1};
  struct Leg {
    TerminalSpot start;
    const Text* text;
  };
  MeteredVector<Leg> legs;
  while (context_.effort == Effort::quick && in_terminals_.find({spot, delimited}) == nullptr) {
    const std::uint64_t distance = terminal::fewest_bytes(*spot.terminal);
    const std::uint64_t leg = leg_length(*spot.terminal);
    if (distance <= 2 * leg) break;
    TerminalSearch search(context_, quotes_, Effort::quick, spot);
    if (!search.find_within((distance - 1) / leg * leg)) break;
    legs.push_back({spot, search.text()});
    spot = search.spot();
  }
  std::span<const Tail> rest = in_terminals_.get(
      {spot, delimited}, [&] { return search_to_end(spot, delimited, context_.effort); });
  for (; !legs.empty(); legs.pop_back()) {
    const Leg& leg = legs.back();
    const std::span<Tail> tails = context_.arena.copy(rest);
    for (Tail& tail : tails) tail.ending.text = concat(context_.arena, leg.text, tail.ending.text);
    // Otherwise there may be a better way, which misses the leg's end.
    const bool will_do = !tails.empty() && is_best(tails.back().ending, leg.start, delimited) &&
                         !exceeds_bound(leg.start, tails);
    rest =
        in_terminals_.insert({leg.start, delimited},
                             will_do ? tails : search_to_end(leg.start, delimited, Effort::quick));
  }
  return rest;
}

std::span<const Tails::Tail> Tails::search_to_end(const TerminalSpot& start, bool delimited,
                                                  Effort effort) {
  TerminalSearch search(context_, quotes_, effort, start);
  TailList tails;
  while (search.find_end()) {
    const FilterState end = search.spot().filter;
    spend(tails.size() / 8);
    if (std::ranges::any_of(tails, [&](const Tail& tail) { return tail.ending.filter == end; })) {
      continue;
    }
    tails.push_back({{search.text(), end}});
    if (is_best(tails.back().ending, start, delimited)) break;
  }
  if (search.is_diving() && exceeds_bound(start, tails)) {
    return search_to_end(start, delimited, Effort::thorough);
  }
  return context_.arena.copy(tails);
}

bool Tails::is_best(const Ending& ending, const TerminalSpot& start, bool delimited) const {
  if (context_.is_best(ending.filter, delimited)) return true;
  const std::optional<std::uint8_t> last = terminal::final_byte(*start.terminal);
  return last && context_.is_best_after(*last, ending.filter);
}

// Shortcuts count on the terminal's bound, so a quick search must not settle for more.
bool Tails::exceeds_bound(const TerminalSpot& start, std::span<const Tail> tails) const {
  if (context_.filter() != nullptr || tails.empty()) return false;
  const std::optional<terminal::CompletionBound> bound =
      terminal::completion_bound(context_.terminals, *start.terminal, bool(start.cursor.at));
  return bound && tails.front().ending.text->length.bytes > bound->bytes;
}

// An A* search, so the shortest come first.
Tails::TailList Tails::of_literals(const parser::ScanItem& item, const FilterState& filter,
                                   bool wants_all) {
  struct Step {
    grammar::LiteralCursor at;
    FilterState filter;
    std::size_t before;
    std::size_t bytes;
    std::uint8_t byte;
  };
  // The bytes of the shortest literal that way, and the step's number. The newest comes first.
  using Queued = std::pair<std::size_t, std::size_t>;
  const Edge& edge = *item.edge;
  const bool any_will_do =
      !wants_all && context_.with_grammar([&] { return edge.next->is_final(); });
  TailList tails;
  MeteredVector<Step> steps = {{item.cursor.at, filter, 0, 0, 0}};
  std::priority_queue<Queued, MeteredVector<Queued>, std::greater<>> queue;
  std::u32string symbols;
  for (queue.emplace(0, ~std::size_t{0}); !queue.empty();) {
    spend(2);
    const std::size_t i = ~queue.top().second;
    queue.pop();
    const Step step = steps[i];
    if (parser::offers(edge, step.at)) {
      symbols.clear();
      for (std::size_t j = i; j != 0; j = steps[j].before) symbols += steps[j].byte;
      std::ranges::reverse(symbols);
      spend(2 + symbols.size() / 16);
      const Text* text = context_.text_of(symbols);
      tails.push_back({{text, step.filter}, step.at.node->first_literal});
      if (any_will_do && text->length.is_plain() && context_.is_best(step.filter, edge.delimited)) {
        break;
      }
    }
    step.at.for_each_next([&](char next, grammar::LiteralCursor at) {
      const auto byte = static_cast<std::uint8_t>(next);
      if (!parser::still_offers(edge, at)) return;
      if (const auto after = context_.next(step.filter, byte, edge.escapes)) {
        const std::size_t rest = at.node->label.size() - at.offset + at.node->fewest_bytes;
        queue.emplace(step.bytes + 1 + rest, ~steps.size());
        steps.push_back({at, *after, i, step.bytes + 1, byte});
      }
    });
  }
  return tails;
}

Tails::TailList Tails::of_tokens(const grammar::NamedTokens& tokens, const FilterState& filter) {
  const Vocabulary& vocabulary = context_.recognizer.vocabulary();
  TailList tails;
  FlatSet<FilterState> ends;
  const std::size_t count = tokens.negated ? vocabulary.size() : tokens.ids.size();
  for (std::size_t i = 0; i < count; ++i) {
    spend(4);
    const TokenId token = tokens.negated ? static_cast<TokenId>(i) : tokens.ids[i];
    const std::string_view bytes = vocabulary.token_bytes(token);
    if (tokens.negated && (bytes.empty() || std::ranges::binary_search(tokens.ids, token) ||
                           context_.is_stop(token))) {
      continue;
    }
    std::optional<FilterState> end = filter;
    for (const char byte : context_.is_stop(token) ? std::string_view() : bytes) {
      if (end) end = context_.next(*end, static_cast<std::uint8_t>(byte), false);
    }
    if (!end || !ends.insert(*end)) continue;
    const char32_t symbol = Text::kFirstToken + static_cast<char32_t>(token);
    tails.push_back({{context_.text_of({&symbol, 1}), *end}});
    if (context_.is_best(*end, false)) break;
  }
  return tails;
}

std::span<const Ending> Tails::distinct(const parser::ScanItem& item, const FilterState& filter,
                                        std::size_t count) {
  if (item.terminal == nullptr) {
    const TailList tails = of_literals(item, filter, true);
    const std::span<Ending> endings = context_.arena.array<Ending>(tails.size());
    std::ranges::transform(tails, endings.begin(), &Tail::ending);
    return endings;
  }
  const TerminalSpot spot = spot_of(item, filter);
  count = std::bit_ceil(std::max<std::size_t>(count, 4));
  return distinct_.get({spot, item.edge->delimited, count},
                       [&] { return list_tails(spot, item.edge->delimited, count); });
}

// Each prefix is finished by its own shortest tails. Its children are looked at only once longer
// texts are wanted, so the work grows with the count and not with the number of prefixes.
std::span<const Ending> Tails::list_tails(const TerminalSpot& start, bool delimited,
                                          std::size_t count) {
  struct Prefix {
    TerminalSpot spot;
    std::u32string symbols;
    std::span<const Tail> tails;
  };
  // A length, whether it is the prefix's children that have it, and the prefix.
  using Task = std::tuple<Length, bool, std::size_t>;
  MeteredVector<Prefix> prefixes;
  std::priority_queue<Task, MeteredVector<Task>, std::greater<>> queue;
  const auto add = [&](const TerminalSpot& spot, std::u32string symbols) {
    spend(4 + symbols.size() / 8);
    const std::span<const Tail> tails = of_terminal(spot, delimited);
    if (tails.empty()) return;
    const Length length = context_.length_of(symbols) + tails.front().ending.text->length;
    queue.emplace(length, false, prefixes.size());
    queue.emplace(length + Length{.bytes = 1}, true, prefixes.size());
    prefixes.push_back({spot, std::move(symbols), tails});
  };

  MeteredVector<Ending> endings;
  std::unordered_set<std::u32string> listed;
  for (add(start, {}); !queue.empty() && endings.size() < count;) {
    const auto [length, is_for_children, number] = queue.top();
    queue.pop();
    const Prefix prefix = prefixes[number];
    if (is_for_children) {
      for (const std::uint8_t byte : kBytesByPreference) {
        if (terminal::may_respell(*prefix.spot.terminal, byte)) continue;
        if (const std::optional<TerminalSpot> spot = prefix.spot.next(context_, byte)) {
          add(*spot, prefix.symbols + char32_t{byte});
        }
      }
      continue;
    }
    for (const Tail& tail : prefix.tails) {
      const std::u32string rest = symbols_of(*tail.ending.text);
      const terminal::DfaState* state = prefix.spot.terminal;
      const bool is_sole_spelling = std::ranges::all_of(rest, [&](char32_t symbol) {
        const auto byte = static_cast<std::uint8_t>(symbol);
        return !terminal::may_respell(*std::exchange(state, context_.terminals.next(state, byte)),
                                      byte);
      });
      spend(4 + (prefix.symbols.size() + rest.size()) / 8);
      if (is_sole_spelling && listed.insert(prefix.symbols + rest).second) {
        endings.push_back({context_.text_of(prefix.symbols + rest), tail.ending.filter});
      }
    }
  }
  return context_.arena.copy(endings);
}

}  // namespace guideway::completion
