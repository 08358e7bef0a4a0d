#include "completion/rule_search.h"

#include <functional>
#include <optional>
#include <queue>
#include <tuple>
#include <vector>

#include "support/flat_set.h"
#include "support/work.h"

namespace guideway::completion {

using grammar::Edge;
using grammar::RuleState;

// One search. Each rule that is called is searched once from each state of the filter, and shares
// its endings with all its callers, so recursion needs no special care.
class RuleSearch::Run {
 public:
  explicit Run(RuleSearch& owner) : owner_(owner), context_(owner.context_) { steps_.reserve(16); }

  void search(RuleState* state, const FilterState& filter) {
    open_rule(state, filter, {});
    while (!queue_.empty() && queue_.top().first <= rules_.front().enough) {
      const std::uint32_t number = queue_.top().second;
      queue_.pop();
      if (best_[steps_[number].spot] == number) expand(number);
    }
    for (Rule& rule : rules_) {
      // A rule that was called late may have been cut short.
      if (queue_.empty() || rule.offset + rule.enough <= rules_.front().enough) remember(rule);
    }
  }

 private:
  static constexpr std::uint32_t kNone = ~std::uint32_t{0};
  static constexpr Length kEndless = {0xFFFF, 0xFFFF, 0xFFFF, 0xFFFF, Length::kMostBytes};

  // The number of a rule, a state in it, and the filter's.
  using Spot = std::tuple<std::uint32_t, RuleState*, FilterState>;

  // A way from the start of a rule to a spot.
  struct Step {
    std::uint32_t spot;
    std::uint32_t before;  // kNone at the start.
    const Text* text;
    const Text* last;  // The part of the text since the step before.
  };
  struct Caller {
    std::uint32_t step;
    const Edge* call;
  };
  struct Rule {
    RuleState* state;
    FilterState filter;
    bool delimited;
    Length offset;             // Of the text before its first call.
    Length enough = kEndless;  // Of an ending that makes longer ones needless.
    std::vector<Ending> endings = {};
    std::vector<Caller> callers = {};
    std::uint32_t last_step = kNone;  // Where its latest ending left off,
    const Text* rest = nullptr;       // and that ending's text from there.
  };
  using Queued = std::pair<Length, std::uint32_t>;

  // The rule's number.
  std::uint32_t open_rule(RuleState* state, const FilterState& filter, const Length& offset) {
    const auto [number, is_new] = rule_numbers_.number({state, filter});
    if (is_new) {
      const bool delimited = context_.filter() != nullptr &&
                             context_.with_grammar([&] { return state->body().delimited; });
      rules_.push_back({state, filter, delimited, offset});
      reach({number, state, filter}, kNone, &kEmptyText, &kEmptyText);
    }
    return number;
  }

  void reach(const Spot& spot, std::uint32_t before, const Text* first, const Text* last) {
    spend(2);
    const auto [number, is_new] = spots_.number(spot);
    if (is_new) best_.push_back(kNone);
    const Text* known = is_new ? nullptr : steps_[best_[number]].text;
    if (known != nullptr && known->length < first->length + last->length) return;
    const Text* text = concat(context_.arena, first, last);
    if (known != nullptr && !precedes(*text, *known)) return;
    // With the grammar state that is made for it, a step takes about 500 bytes.
    spend(32);
    best_[number] = static_cast<std::uint32_t>(steps_.size());
    steps_.push_back({number, before, text, last});
    queue_.emplace(rules_[std::get<0>(spot)].offset + text->length, best_[number]);
  }

  void go_on(std::uint32_t from, const Ending& step, RuleState* next) {
    const std::uint32_t rule = std::get<0>(spots_[steps_[from].spot]);
    reach({rule, next, step.filter}, from, steps_[from].text, step.text);
  }

  void expand(std::uint32_t number) {
    const Spot spot = spots_[steps_[number].spot];
    RuleState* state = std::get<1>(spot);
    const FilterState& filter = std::get<2>(spot);
    if (steps_[number].text->length > rules_[std::get<0>(spot)].enough) return;
    if (const std::span<const Ending>* known = owner_.endings_.find({state, filter})) {
      for (const Ending& ending : *known) end(number, ending);
      return;
    }
    const auto [accepting, edges] = context_.with_grammar(
        [&] { return std::pair(state->body().accepting, state->closing_edges()); });
    if (accepting) end(number, {&kEmptyText, filter});
    for (const Edge& edge : edges) {
      if (edge.kind == Edge::Kind::skip) {
        const Text* mark = edge.detour ? &kDetourMark : &kEmptyText;
        go_on(number, {is_in_doubt(edge) ? &kGuessMark : mark, filter}, edge.next);
      } else if (edge.kind == Edge::Kind::call) {
        call({number, &edge}, filter);
      } else {
        owner_.for_each_tail(
            parser::item_at_start(edge), filter, true, [&](const Ending& tail, RuleState* next) {
              go_on(number, {with_room(context_.arena, edge.room, tail.text), tail.filter}, next);
            });
      }
    }
  }

  void call(Caller caller, const FilterState& filter) {
    const Edge& edge = *caller.call;
    if (is_in_doubt(edge)) {
      const StandIns::Result stand_in =
          owner_.stand_ins_.of(parser::item_at_start(edge), filter, true);
      if (stand_in.ending) go_on(caller.step, *stand_in.ending, edge.next);
      if (!stand_in.may_have_others) return;
    }
    if (const std::span<const Ending>* known = owner_.endings_.find({edge.callee, filter})) {
      for (const Ending& ending : *known) return_to(caller, ending);
      return;
    }
    const Step& step = steps_[caller.step];
    const Length offset = rules_[std::get<0>(spots_[step.spot])].offset + step.text->length;
    Rule& callee = rules_[open_rule(edge.callee, filter, offset)];
    callee.callers.push_back(caller);
    for (const Ending& ending : callee.endings) return_to(caller, ending);
  }

  void return_to(Caller caller, Ending ending) {
    if (caller.call->priced_apart) ending.text = apart(context_.arena, ending.text);
    if (is_in_doubt(*caller.call)) ending.text = concat(context_.arena, &kGuessMark, ending.text);
    go_on(caller.step, ending, caller.call->next);
  }

  void end(std::uint32_t number, const Ending& rest) {
    Rule& rule = rules_[std::get<0>(spots_[steps_[number].spot])];
    const Ending ending{concat(context_.arena, steps_[number].text, rest.text), rest.filter};
    spend(1 + rule.endings.size() / 8);
    const auto old = std::ranges::find(rule.endings, ending.filter, &Ending::filter);
    if (old == rule.endings.end()) {
      rule.endings.push_back(ending);
    } else if (precedes(*ending.text, *old->text)) {
      *old = ending;
    } else {
      return;
    }
    rule.last_step = number;
    rule.rest = rest.text;
    if (context_.is_best(ending.filter, rule.delimited)) {
      rule.enough = std::min(rule.enough, ending.text->length);
    }
    for (const Caller caller : rule.callers) return_to(caller, ending);
  }

  void remember(Rule& rule) {
    Arena& arena = context_.arena;
    if (rule.endings.size() == 1) {
      // The rest of the only way that matters is the only one that matters from there.
      const Text* rest = rule.rest;
      for (std::uint32_t i = rule.last_step; i != kNone; i = steps_[i].before) {
        const auto& [number, state, filter] = spots_[steps_[i].spot];
        owner_.endings_.insert({state, filter},
                               {arena.make<Ending>(rest, rule.endings.front().filter), 1});
        rest = concat(arena, steps_[i].last, rest);
      }
      return;
    }
    std::erase_if(rule.endings, [&](const Ending& e) { return e.text->length > rule.enough; });
    std::ranges::sort(rule.endings, [](Ending a, Ending b) { return precedes(*a.text, *b.text); });
    owner_.endings_.insert({rule.state, rule.filter}, arena.copy(rule.endings));
  }

  RuleSearch& owner_;
  const SearchContext& context_;
  FlatSet<std::pair<RuleState*, FilterState>> rule_numbers_;
  MeteredVector<Rule> rules_;  // The first is the one that was asked about.
  FlatSet<Spot> spots_;
  MeteredVector<std::uint32_t> best_;  // The shortest step to each spot.
  MeteredVector<Step> steps_;
  std::priority_queue<Queued, MeteredVector<Queued>, std::greater<>> queue_;
};

RuleSearch::RuleSearch(const SearchContext& context, StandIns::Realize realize)
    : context_(context),
      tails_(context),
      stand_ins_(context, tails_, std::move(realize)),
      endings_(context.arena) {}

std::span<const Ending> RuleSearch::of(RuleState* state, const FilterState& filter) {
  if (const std::span<const Ending>* known = endings_.find({state, filter})) return *known;
  Run(*this).search(state, filter);
  return *endings_.find({state, filter});
}

RuleState* RuleSearch::after_literal(RuleState* state, std::uint32_t literal) const {
  if (literal == grammar::kNoLiteral) return state;
  return context_.with_grammar([&] { return state->after_literal(literal); });
}

}  // namespace guideway::completion
