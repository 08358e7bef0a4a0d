#include "matcher/closing/rule_endings.h"

#include <algorithm>
#include <deque>
#include <memory_resource>
#include <queue>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "support/work.h"

namespace guideway::matcher {
namespace {

using grammar::Edge;
using grammar::FilterState;
using grammar::RuleState;

// Empty texts that carry a mark into whatever they are joined to.
const Text kDependent = {.dependent = true};
const Text kBlind = {.dependent = true, .blind = true};

bool reads_string(const Edge& edge) {
  return edge.terminal != nullptr && edge.terminal->expr() != nullptr &&
         edge.terminal->encoding() != terminal::Encoding::utf8;
}

// Whether the edge is JSON's punctuation, and the capture after it says if it may end.
bool capture_decides(const Edge& edge) {
  return edge.kind == Edge::Kind::terminal && !reads_string(edge) && edge.next->captures();
}

struct RuleSpot {
  std::uint32_t rule;
  RuleState* state;
  FilterState filter;

  bool operator==(const RuleSpot&) const = default;
};

struct RuleSpotHash {
  std::size_t operator()(const RuleSpot& spot) const {
    return hash_of(spot.rule, spot.state, spot.filter.hash());
  }
};

}  // namespace

// Knuth's extension of Dijkstra's search to grammars. Each called rule is searched once from each
// filter state, and shares its endings with all its callers.
class RuleEndings::Search {
 public:
  // With no `output`, captures that would need it are passed blind.
  Search(RuleEndings& owner, std::string* output)
      : owner_(owner), arena_(owner.arena_), output_(output) {}

  std::span<const Ending> run(RuleState* state, const FilterState& filter) {
    if (state->captures() && output_ != nullptr) state = state->after_text(*output_);
    if (state == nullptr) return {};
    if (state->captures()) skipped_capture_ = state;
    rules_.push_back({state, filter});
    reach({{0, state, filter}, &kNoText, nullptr, &kNoText});
    while (!queue_.empty() && queue_.top().first <= rules_.front().enough) {
      const Item* item = queue_.top().second;
      queue_.pop();
      if (best_[item->spot] == item) expand(*item);
    }
    remember_findings();
    const Known* known = output_ == nullptr ? owner_.find(state, filter) : nullptr;
    return known != nullptr ? known->endings : endings_of(rules_.front());
  }

  // The first capture on the way whose text came before the search's start.
  RuleState* skipped_capture() const { return skipped_capture_; }

 private:
  struct Item {
    RuleSpot spot;
    const Text* text;        // From the start of the rule.
    const Item* before;      // Null at the start, and after a capture.
    const Text* last;        // The part of the text since then.
    bool has_value = false;  // The text holds what a capture would look at.
  };
  struct Call {
    const Item* caller;
    RuleState* next;
  };
  struct Rule {
    RuleState* state;
    FilterState filter;
    std::uint64_t offset = 0;  // The size of the text before its first call.
    std::vector<Ending> endings = {};
    std::vector<Call> calls = {};
    std::uint64_t enough =
        Text::kLongest;              // The size of an ending that makes longer ones needless.
    const Text* shortest = nullptr;  // Of its endings,
    const Item* winner = nullptr;    // where that left off,
    const Text* rest = nullptr;      // and its text from there.
  };
  // With the grammar state that is made for it. It takes about 500 bytes.
  static constexpr std::size_t kWorkOfItem = 32;

  using Queued = std::pair<std::uint64_t, const Item*>;

  void reach(const Item& item) {
    spend(kWorkOfItem);
    const Item*& best = best_[item.spot];
    if (best != nullptr && !precedes(*item.text, *best->text)) return;
    best = &items_.emplace_back(item);
    queue_.emplace(rules_[item.spot.rule].offset + item.text->size, best);
  }

  // `if_skipped` marks the text if the next state's capture cannot be made.
  void go_on(const Item& from, RuleState* next, const Ending& step, bool is_value,
             const Text* if_skipped = &kNoText) {
    spend(2);
    const auto known = best_.find({from.spot.rule, next, step.filter});
    const bool too_long =
        known != best_.end() && known->second->text->size < from.text->size + step.text->size;
    if (too_long && !next->captures()) return;
    Item item{{from.spot.rule, next, step.filter},
              join(arena_, from.text, step.text),
              &from,
              step.text,
              from.has_value || is_value};
    if (next->captures()) {
      item.before = nullptr;
      if (item.has_value) {
        item.spot.state = next->after_text(item.text->bytes());
      } else if (output_ != nullptr && from.spot.rule == 0) {
        const Continuation continuation(*output_, *item.text);
        item.spot.state = next->after_text(*output_);
      } else {
        if (skipped_capture_ == nullptr) skipped_capture_ = next;
        item.text = join(arena_, item.text, if_skipped);
      }
    }
    if (item.spot.state != nullptr) reach(item);
  }

  void expand(const Item& item) {
    RuleState& state = *item.spot.state;
    if (item.text->size > rules_[item.spot.rule].enough) return;
    if (const Known* known = owner_.find(&state, item.spot.filter)) {
      const auto is_dependent = [](const Ending& ending) { return ending.text->dependent; };
      if (std::ranges::none_of(known->endings, is_dependent)) {
        for (const Ending& ending : known->endings) end(item, ending);
        return;
      }
    }
    const RuleState::Body& body = state.body();
    if (body.accepting) end(item, {&kNoText, item.spot.filter});
    const bool trusting = owner_.filter_.trusts_closing_edges();
    for (const Edge& edge : trusting ? state.closing_edges() : body.edges) {
      const bool is_guess = body.speculative && edge.kind != Edge::Kind::literals;
      const Text* mark =
          is_guess || (edge.unsure_end && !capture_decides(edge)) ? &kBlind : &kNoText;
      if (edge.kind == Edge::Kind::skip) {
        go_on(item, edge.next, {mark, item.spot.filter}, false);
      } else if (edge.kind == Edge::Kind::call) {
        call(mark == &kNoText ? item : marked(item), edge);
      } else {
        read(item, edge, mark);
      }
    }
  }

  const Item& marked(Item item) {
    item.text = join(arena_, item.text, &kBlind);
    item.before = nullptr;
    return items_.emplace_back(item);
  }

  void read(const Item& item, const Edge& edge, const Text* mark) {
    const Text* if_skipped = edge.unsure_end ? &kBlind : &kNoText;
    for (const Tails::Tail& tail : owner_.tails_.of(thread_at_start(edge), item.spot.filter)) {
      go_on(item, after_literal(edge.next, tail.word),
            {join(arena_, mark, tail.ending.text), tail.ending.filter}, reads_string(edge),
            if_skipped);
    }
  }

  void call(const Item& item, const Edge& edge) {
    if (const Known* known = owner_.find(edge.callee, item.spot.filter)) {
      for (const Ending& ending : known->endings) go_on(item, edge.next, ending, true);
      return;
    }
    const auto [entry, is_new] = rule_numbers_.emplace(RuleSpot{0, edge.callee, item.spot.filter},
                                                       static_cast<std::uint32_t>(rules_.size()));
    const std::uint32_t number = entry->second;
    if (is_new) {
      rules_.push_back(
          {edge.callee, item.spot.filter, rules_[item.spot.rule].offset + item.text->size});
      reach({{number, edge.callee, item.spot.filter}, &kNoText, nullptr, &kNoText});
    }
    rules_[number].calls.push_back({&item, edge.next});
    for (const Ending& ending : rules_[number].endings) go_on(item, edge.next, ending, true);
  }

  void end(const Item& item, const Ending& rest) {
    Rule& rule = rules_[item.spot.rule];
    const Ending ending{join(arena_, item.text, rest.text), rest.filter};
    spend(1 + rule.endings.size() / 8);
    const auto old = std::ranges::find(rule.endings, ending.filter, &Ending::filter);
    if (old == rule.endings.end()) {
      rule.endings.push_back(ending);
    } else if (precedes(*ending.text, *old->text)) {
      *old = ending;
    } else {
      return;
    }
    if (rule.winner == nullptr || precedes(*ending.text, *rule.shortest)) {
      rule.shortest = ending.text;
      rule.winner = &item;
      rule.rest = rest.text;
    }
    if (owner_.filter_.is_best(ending.filter, rule.state->body().json)) {
      rule.enough = std::min(rule.enough, ending.text->size);
    }
    for (const Call& call : rule.calls) go_on(*call.caller, call.next, ending, true);
  }

  std::span<const Ending> endings_of(Rule& rule) {
    std::erase_if(rule.endings,
                  [&](const Ending& ending) { return ending.text->size > rule.enough; });
    std::ranges::sort(rule.endings, [](Ending a, Ending b) { return precedes(*a.text, *b.text); });
    return arena_.copy(rule.endings);
  }

  void remember_findings() {
    for (Rule& rule : rules_) {
      if (!queue_.empty() && rule.offset + rule.enough > rules_.front().enough) continue;
      const std::span<const Ending> endings = endings_of(rule);
      if (endings.size() == 1) remember_way(rule);
      if (&rule != &rules_.front()) owner_.remember(rule.state, rule.filter, endings);
    }
  }

  // The rest of the only way that matters is the only one that matters from there.
  void remember_way(const Rule& rule) {
    const Text* rest = rule.rest;
    for (const Item* item = rule.winner; item != nullptr && !rest->dependent; item = item->before) {
      if (item->spot.state->body().speculative) break;
      if (!item->spot.state->captures()) {
        owner_.remember(item->spot.state, item->spot.filter,
                        {arena_.make<Ending>(rest, rule.endings.front().filter), 1});
      }
      rest = join(arena_, item->last, rest);
    }
  }

  RuleEndings& owner_;
  Arena& arena_;
  std::string* output_;
  RuleState* skipped_capture_ = nullptr;
  std::pmr::monotonic_buffer_resource memory_{4096};  // Most searches need no more.
  std::pmr::deque<Rule> rules_{&memory_};             // The first is the one asked about.
  std::pmr::deque<Item> items_{&memory_};
  std::pmr::unordered_map<RuleSpot, std::uint32_t, RuleSpotHash> rule_numbers_{&memory_};
  std::pmr::unordered_map<RuleSpot, const Item*, RuleSpotHash> best_{&memory_};
  std::priority_queue<Queued, std::pmr::vector<Queued>, std::greater<>> queue_{
      std::greater<>(), std::pmr::vector<Queued>(&memory_)};
};

RuleEndings::RuleEndings(grammar::Workspace& workspace, Effort effort)
    : arena_(workspace.arena),
      filter_(workspace.filter),
      tails_(workspace, effort),
      known_(arena_) {}

const RuleEndings::Known* RuleEndings::find(RuleState* state, const FilterState& filter) const {
  return known_.find(hash_of(state, filter.hash()), [&](const Known& known) {
    return known.state == state && known.filter == filter;
  });
}

void RuleEndings::remember(RuleState* state, const FilterState& filter,
                           std::span<const Ending> endings) {
  if (find(state, filter) != nullptr) return;
  known_.insert(hash_of(state, filter.hash()), arena_.make<Known>(state, filter, endings));
}

std::span<const Ending> RuleEndings::of(RuleState* state, const FilterState& filter) {
  if (const Known* known = find(state, filter)) return known->endings;
  Search search(*this, nullptr);
  std::span<const Ending> endings = search.run(state, filter);
  const bool is_blind = std::ranges::any_of(endings, [](Ending e) { return e.text->blind; });
  RuleState* captured = is_blind && search.skipped_capture() != nullptr
                            ? search.skipped_capture()->captured_rule()
                            : nullptr;
  if (captured != nullptr) {
    const Nested nested;
    const std::span<const Ending> stand_ins = of(captured, {});
    std::string output = stand_ins.empty() ? "" : stand_ins.front().text->bytes();
    const std::span<Ending> bounds =
        arena_.copy(stand_ins.empty() ? stand_ins : after(output, state, filter));
    for (Ending& bound : bounds) bound.text = join(arena_, &kDependent, bound.text);
    endings = bounds;
  }
  remember(state, filter, endings);
  return endings;
}

std::span<const Ending> RuleEndings::after(std::string& output, RuleState* state,
                                           const FilterState& filter) {
  return Search(*this, &output).run(state, filter);
}

}  // namespace guideway::matcher
