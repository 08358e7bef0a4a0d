#include "completion/estimator.h"

#include <algorithm>
#include <functional>
#include <queue>
#include <utility>

#include "completion/text_search.h"
#include "support/flat_set.h"
#include "support/work.h"

namespace guideway::completion {
namespace {

using grammar::RuleState;
using parser::Config;
using parser::GssNode;
using parser::ScanItem;

// The shortest of some texts, each of which comes in two parts.
class Shortest {
 public:
  explicit Shortest(Arena& arena) : arena_(arena) {}

  // Whether it is the shortest so far. A null `second` is no text.
  bool offer(const Text* first, const Text* second) {
    spend(2);
    if (second == nullptr || (best_ != nullptr && best_->length < first->length + second->length)) {
      return false;
    }
    const Text* text = concat(arena_, first, second);
    if (best_ != nullptr && !precedes(*text, *best_)) return false;
    best_ = text;
    return true;
  }

  const Text* best() const { return best_; }

 private:
  Arena& arena_;
  const Text* best_ = nullptr;
};

// Calls visit(node, length) for each literal at or below the cursor, with the length of its rest.
// It goes down only where enter(node) holds.
template <typename Enter, typename Visit>
void for_each_literal(const SearchContext& context, grammar::LiteralCursor start, Enter enter,
                      Visit visit) {
  for (MeteredVector<std::pair<grammar::LiteralCursor, Length>> pending = {{start, {}}};
       !pending.empty();) {
    auto [at, length] = pending.back();
    pending.pop_back();
    const std::string_view label = at.node->label.substr(at.offset);
    spend(2 + label.size() / 32);
    const auto is_lacking = [&](char byte) {
      return context.lacking[static_cast<std::uint8_t>(byte)];
    };
    length =
        length + Length{.lacking = std::ranges::any_of(label, is_lacking), .bytes = label.size()};
    if (at.node->ends_literal) visit(*at.node, length);
    for (const grammar::LiteralTrie& child : at.node->children) {
      if (enter(child)) pending.push_back({{&child}, length});
    }
  }
}

}  // namespace

Estimator::Estimator(const Recognizer& recognizer, terminal::Store& terminals, Mutex& program_mutex,
                     MemoryGauge& gauge, std::span<const TokenId> stop_tokens,
                     const std::bitset<256>& lacking, Effort effort)
    : arena_(&gauge),
      context_{recognizer,  terminals, program_mutex, arena_,
               stop_tokens, lacking,   effort,        has_dived_},
      rules_(context_, [this](RuleState* rule, const FilterState& filter) {
        mutex_.assume_held();
        return realize_rule(rule, filter);
      }) {}

Completion Estimator::of(const Config& config, const FilterState& filter) {
  spend();
  return Completion(configs_.get(mutex_, {config, filter}, [&] {
    mutex_.assume_held();
    return from_config(config, filter);
  }));
}

Completion Estimator::of(const ScanItem& item, const FilterState& filter) {
  return Completion(item_estimate(item, filter).text);
}

std::uint64_t Estimator::bytes_in_edge(const ScanItem& item, const FilterState& filter) {
  return item_estimate(item, filter).bytes_in_edge;
}

// Items with the same key have the same estimate.
Estimator::ItemKey Estimator::key_of(ScanItem item, const FilterState& filter) {
  if (item.edge->max_tokens != 0) {
    item.tokens = item.edge->max_tokens - RuleSearch::room_in_edge(item);
  }
  if (!item.cursor.at) item.cursor = {};
  return {item, filter};
}

const Estimator::ItemEstimate& Estimator::item_estimate(const ScanItem& item,
                                                        const FilterState& filter) {
  spend();
  const ItemKey key = key_of(item, filter);
  return items_.get(mutex_, key, [&] {
    mutex_.assume_held();
    return from_item(key);
  });
}

const Text* Estimator::from_config(const Config& config, const FilterState& filter) {
  if (config.state == nullptr) return context_.may_end(filter) ? &kEmptyText : nullptr;
  Shortest shortest(arena_);
  for (const Ending& ending :
       rules_.of(rules_.after_literal(config.state, config.literal), filter)) {
    shortest.offer(ending.text, from_stack(config.stack, ending.filter));
  }
  return shortest.best();
}

Estimator::ItemEstimate Estimator::from_item(const ItemKey& key) {
  Shortest shortest(arena_);
  std::uint64_t bytes_in_edge = 0;
  rules_.for_each_tail(key.first, key.second, false, [&](const Ending& tail, RuleState* next) {
    mutex_.assume_held();
    const Config config{next, key.first.stack};
    const Text* rest = configs_.get({config, tail.filter}, [&] {
      mutex_.assume_held();
      return from_config(config, tail.filter);
    });
    if (shortest.offer(tail.text, rest)) bytes_in_edge = tail.text->length.bytes;
  });
  return {shortest.best(), bytes_in_edge};
}

Completion Estimator::from_position(const Position& position) {
  Completion shortest = Completion::none();
  for (const ScanItem& item : position.state->items) {
    const ItemKey key = key_of(item, position.filter);
    const ItemEstimate* known = items_.find(key);
    shortest.keep_shorter(
        Completion((known != nullptr ? *known : items_.insert(key, from_item(key))).text));
  }
  for (const Config& config : position.state->closure->configs) {
    shortest.keep_shorter(Completion(from_config(config, position.filter)));
  }
  return shortest;
}

const Text* Estimator::from_stack(const GssNode* stack, const FilterState& filter) {
  if (const Text* const* known = stacks_.find({stack, filter})) return *known;
  // Mostly there is one way out, to a node that is known.
  const Config& outer = stack->returns.front();
  if (context_.filter() != nullptr || stack->returns.size() > 1 ||
      (outer.state != nullptr && stacks_.find({outer.stack, filter}) == nullptr)) {
    return search_stacks(stack, filter);
  }
  return stacks_.insert({stack, filter}, from_config(outer, filter));
}

// Dijkstra's search outwards through the graph-structured stack, which may have cycles.
const Text* Estimator::search_stacks(const GssNode* stack, const FilterState& filter) {
  constexpr std::uint32_t kNone = ~std::uint32_t{0};
  using Spot = std::pair<const GssNode*, FilterState>;
  struct Step {
    std::uint32_t spot;
    std::uint32_t before;
    const Text* text;
    const Text* last;  // The part of the text since the step before.
  };
  using Queued = std::pair<Length, std::uint32_t>;
  FlatSet<Spot> spots;
  MeteredVector<std::uint32_t> best;  // The shortest step to each spot.
  MeteredVector<Step> steps;
  std::priority_queue<Queued, MeteredVector<Queued>, std::greater<>> queue;
  const auto reach = [&](const Spot& spot, std::uint32_t before, const Text* last) {
    spend(12);
    const Text* text = before != kNone ? concat(arena_, steps[before].text, last) : last;
    const auto [number, is_new] = spots.number(spot);
    if (is_new) best.push_back(kNone);
    if (!is_new && !precedes(*text, *steps[best[number]].text)) return;
    best[number] = static_cast<std::uint32_t>(steps.size());
    steps.push_back({number, before, text, last});
    queue.emplace(text->length, best[number]);
  };

  Shortest shortest(arena_);
  std::uint32_t winner = kNone;
  const Text* rest = nullptr;
  const auto offer = [&](std::uint32_t step, const Text* text) {
    if (shortest.offer(steps[step].text, text)) std::tie(winner, rest) = std::pair(step, text);
  };
  for (reach({stack, filter}, kNone, &kEmptyText); !queue.empty();) {
    const auto [length, step] = queue.top();
    queue.pop();
    if (winner != kNone && length > shortest.best()->length) break;
    if (best[steps[step].spot] != step) continue;
    const Spot spot = spots[steps[step].spot];
    if (const Text* const* known = stacks_.find(spot)) {
      offer(step, *known);
      continue;
    }
    for (const Config& config : spot.first->returns) {
      spend();
      if (config.state == nullptr) {
        offer(step, from_config(config, spot.second));
        continue;
      }
      for (const Ending& ending : rules_.of(config.state, spot.second)) {
        reach({config.stack, ending.filter}, step, ending.text);
      }
    }
  }
  for (std::uint32_t i = winner; i != kNone; i = steps[i].before) {
    rest = concat(arena_, steps[i].last, stacks_.insert(spots[steps[i].spot], rest));
  }
  return stacks_.insert({stack, filter}, shortest.best());
}

std::optional<Estimator::LiteralsBound> Estimator::literals_bound(const ScanItem& item) {
  spend();
  return literals_bounds_.get(mutex_, item, [&] {
    mutex_.assume_held();
    return find_literals_bound(item);
  });
}

std::optional<Estimator::LiteralsBound> Estimator::find_literals_bound(const ScanItem& item) {
  GUIDEWAY_DCHECK(context_.filter() == nullptr);
  const grammar::Edge& edge = *item.edge;
  const auto [is_final, common] = context_.with_grammar(
      [&] { return std::pair(edge.next->is_final(), edge.next->after_any_literal()); });
  Length longest;
  const Text* rest = nullptr;
  if (common) {
    const std::span<RuleState* const> values = common->values;
    longest = longest_literal(*item.cursor.at.node) + longest_values_.get(values.data(), [&] {
      mutex_.assume_held();
      Length most;
      for (RuleState* value : values) most.widen(to_end_of_rule(value));
      return most;
    });
    rest = from_config({common->rest, item.stack}, {});
  } else if (is_final) {
    longest = longest_literal(*item.cursor.at.node);
    rest = from_stack(item.stack, {});
  } else {
    for_each_literal(
        context_, item.cursor.at,
        [&](const grammar::LiteralTrie& node) { return parser::offers_below(edge, {&node}); },
        [&](const grammar::LiteralTrie& node, const Length& length) {
          mutex_.assume_held();
          if (edge.enabled != nullptr && !edge.enabled->has(node.first_literal)) return;
          longest.widen(length +
                        to_end_of_rule(rules_.after_literal(edge.next, node.first_literal)));
        });
    rest = from_stack(item.stack, {});
  }
  if (!longest.is_plain() || !Completion(rest).is_known()) return std::nullopt;
  return LiteralsBound{longest.bytes, Completion(rest)};
}

// With no ban. A rule with no way to its end counts as a guess.
Length Estimator::to_end_of_rule(RuleState* state) {
  const std::span<const Ending> endings = rules_.of(state, {});
  return endings.empty() ? kGuessMark.length : endings.front().text->length;
}

// From the start of the node's label, whether the literal is on offer or not.
Length Estimator::longest_literal(const grammar::LiteralTrie& node) {
  return longest_literals_.get(&node, [&] {
    Length longest;
    for_each_literal(
        context_, {&node}, [](const grammar::LiteralTrie& /*any*/) { return true; },
        [&](const grammar::LiteralTrie& /*end*/, const Length& length) { longest.widen(length); });
    return longest;
  });
}

Completion Estimator::realize(const Position& position, Output& output, Completion hint) {
  if (hint.kind() == Completion::Kind::exact) return hint;
  const MutexLock lock(mutex_);
  return search_text(position, output, hint);
}

Completion Estimator::search_text(const Position& position, Output& output, Completion hint) {
  const auto estimate = [this](const Position& at) {
    mutex_.assume_held();
    return from_position(at);
  };
  return TextSearch(context_, rules_.tails(), estimate, position, output).run(hint);
}

// A rule's captures look only at its own text, so it can be read as if it were the whole output.
Completion Estimator::realize_rule(RuleState* rule, const FilterState& filter) {
  parser::Parser& parser = context_.recognizer.parser();
  const Completion estimate(from_config({rule, parser.closures().outermost()}, filter));
  if (estimate.kind() == Completion::Kind::exact) return estimate;
  Output output;
  return search_text({parser.start(rule, false), filter}, output, estimate);
}

}  // namespace guideway::completion
