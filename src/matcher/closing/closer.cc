#include "matcher/closing/closer.h"

#include <algorithm>
#include <deque>
#include <queue>
#include <unordered_map>
#include <utility>

#include "support/work.h"

namespace guideway::matcher {
namespace {

using grammar::FilterState;

// The shortest of some texts, each in two parts.
class Shortest {
 public:
  explicit Shortest(Arena& arena) : arena_(arena) {}

  bool offer(const Text* first, const Text* second) {
    spend(2);
    if (second == nullptr || (best_ != nullptr && best_->size < first->size + second->size)) {
      return false;
    }
    const Text* text = join(arena_, first, second);
    if (best_ != nullptr && !precedes(*text, *best_)) return false;
    best_ = text;
    return true;
  }

  const Text* best() const { return best_; }

 private:
  Arena& arena_;
  const Text* best_ = nullptr;
};

}  // namespace

Closer::Closer(grammar::Workspace& workspace, std::mutex& mutex, Effort effort)
    : workspace_(workspace),
      arena_(workspace.arena),
      mutex_(mutex),
      filter_(workspace.filter),
      rules_(workspace, effort),
      known_(arena_),
      cuts_(arena_, mutex) {}

Closer& Closer::thorough(Effort effort) {
  const std::lock_guard lock(mutex_);
  if (thorough_ == nullptr) thorough_ = arena_.make<Closer>(workspace_, mutex_, effort);
  return *thorough_;
}

std::uint64_t Closer::closing_bound(const Position& start) {
  if (filter_) return Text::kLongest;
  if (closing_bound_ == 0) {
    const std::lock_guard lock(mutex_);
    grammar::RuleState& state = *start.closure->points.front().state;
    closing_bound_ = 1 + std::min(state.closing_bound().value_or(Text::kLongest), Text::kLongest);
  }
  return closing_bound_ - 1;
}

Closer::Known Closer::question(const Point& point, const FilterState& filter) {
  return {point.state, point.word, {nullptr, point.stack}, filter};
}

const Closer::Known* Closer::find(const Known& question) const {
  return known_.find(question.hash(), [&](const Known& known) {
    return known.state == question.state && known.word == question.word &&
           known.thread == question.thread && known.filter == question.filter;
  });
}

const Text* Closer::remember(Known question, const Text* text) {
  if (const Known* known = find(question)) return known->text;
  question.text = text;
  return known_.insert(question.hash(), arena_.make<Known>(question))->text;
}

template <typename Work>
const Text* Closer::answer(const Known& question, Work work) {
  if (const Known* known = find(question)) return known->text;
  const std::lock_guard lock(mutex_);
  return remember(question, work());
}

const Text* Closer::from(const Point& point, const FilterState& filter) {
  return answer(question(point, filter), [&] { return close_point(point, filter); });
}

const Text* Closer::from(const Thread& thread, const FilterState& filter) {
  Known question{nullptr, grammar::kNoLiteral, thread, filter};
  question.thread.tokens = 0;
  return answer(question, [&] {
    Shortest shortest(arena_);
    for (const Tails::Tail& tail : rules_.tails().of(thread, filter)) {
      const Point point{thread.edge->next, thread.stack, tail.word};
      shortest.offer(tail.ending.text, close_point(point, tail.ending.filter));
    }
    return shortest.best();
  });
}

const Text& Closer::tail(const Thread& thread) {
  const std::lock_guard lock(mutex_);
  return *rules_.tails().of(thread, {}).front().ending.text;
}

Extent Closer::dearest_word(const Thread& thread) {
  struct Step {
    grammar::LiteralCursor at;
    Extent above;
  };
  const grammar::Edge& edge = *thread.edge;
  const std::lock_guard lock(mutex_);
  Extent dearest;
  for (MeteredVector<Step> pending = {{thread.words.at, {}}}; !pending.empty();) {
    auto [at, word] = pending.back();
    pending.pop_back();
    const std::string_view label = at.node->label.substr(at.offset);
    spend(2 + label.size() / 32);
    word.size += label.size();
    word.has_rare_byte |= std::ranges::any_of(label, is_rare);
    if (offers(edge, {at.node, static_cast<std::uint32_t>(at.node->label.size())})) {
      const Extent rest =
          extent_of(*rules_.of(edge.next->after_literal(at.node->first_literal), {}).front().text);
      dearest.size = std::max(dearest.size, word.size + rest.size);
      dearest.has_rare_byte |= word.has_rare_byte || rest.has_rare_byte;
    }
    for (const grammar::LiteralTrie& child : at.node->children) {
      if (offers_below(edge, {&child})) pending.push_back({{&child}, word});
    }
  }
  const Extent outside = extent_of(*close_stack(thread.stack, {}));
  return {dearest.size + outside.size, dearest.has_rare_byte || outside.has_rare_byte};
}

const Text* Closer::close_point(const Point& point, const FilterState& filter) {
  if (point.state == nullptr) return filter_.may_end(filter) ? &kNoText : nullptr;
  Shortest shortest(arena_);
  for (const Ending& ending : rules_.of(after_literal(point.state, point.word), filter)) {
    shortest.offer(ending.text, close_stack(point.stack, ending.filter));
  }
  return shortest.best();
}

const Text* Closer::close_stack(const Stack* stack, const FilterState& filter) {
  const Known asked = question({nullptr, stack}, filter);
  if (const Known* known = find(asked)) return known->text;
  // Mostly there is one way out, to a stack that is known.
  const Point& outer = stack->returns.front();
  if (filter_ || stack->returns.size() > 1 ||
      (outer.state != nullptr && find(question({nullptr, outer.stack}, filter)) == nullptr)) {
    return search_stacks(stack, filter);
  }
  return remember(asked, close_point(outer, filter));
}

// Dijkstra's search outwards through the stacks, which may form cycles.
const Text* Closer::search_stacks(const Stack* stack, const FilterState& filter) {
  struct Visit {
    Known where;
    const Text* text;
    const Visit* before;
    const Text* last;
  };
  using Queued = std::pair<std::uint64_t, const Visit*>;
  std::deque<Visit, Metered<Visit>> visits = {
      {question({nullptr, stack}, filter), &kNoText, nullptr, &kNoText}};
  std::priority_queue<Queued, MeteredVector<Queued>, std::greater<>> queue;
  const auto hash = [](const Visit* visit) { return visit->where.hash(); };
  const auto same = [](const Visit* a, const Visit* b) {
    return a->where.thread == b->where.thread && a->where.filter == b->where.filter;
  };
  std::unordered_map<const Visit*, const Visit*, decltype(hash), decltype(same)> best;
  const auto reach = [&](const Visit& visit) {
    spend(12);
    const Visit*& known = best[&visit];
    if (known != nullptr && !precedes(*visit.text, *known->text)) return;
    known = &visit;
    queue.emplace(visit.text->size, known);
  };

  Shortest shortest(arena_);
  const Visit* winner = nullptr;
  const Text* rest = nullptr;
  const auto offer = [&](const Visit* visit, const Text* text) {
    if (shortest.offer(visit->text, text)) std::tie(winner, rest) = std::pair(visit, text);
  };
  for (reach(visits.front()); !queue.empty();) {
    const Visit* visit = queue.top().second;
    queue.pop();
    if (winner != nullptr && visit->text->size > shortest.best()->size) break;
    if (best[visit] != visit) continue;
    if (const Known* known = find(visit->where)) {
      offer(visit, known->text);
      continue;
    }
    for (const Point& point : visit->where.thread.stack->returns) {
      spend();
      if (point.state == nullptr) {
        offer(visit, close_point(point, visit->where.filter));
        continue;
      }
      for (const Ending& ending : rules_.of(point.state, visit->where.filter)) {
        reach(
            visits.emplace_back(Visit{question({nullptr, point.stack}, ending.filter),
                                      join(arena_, visit->text, ending.text), visit, ending.text}));
      }
    }
  }
  for (const Visit* visit = winner; visit != nullptr; visit = visit->before) {
    rest = join(arena_, visit->last, remember(visit->where, rest));
  }
  return remember(visits.front().where, shortest.best());
}

// Goes outwards a rule at a time, for as long as what remains depends on the text. Only JSON has
// such rules, and its stacks have no cycles.
const Text* Closer::close_point_after(std::string& output, const Point& start,
                                      const FilterState& start_filter) {
  const Continuation cut_back(output, kNoText);
  Point point = start;
  FilterState filter = start_filter;
  for (const Text* done = &kNoText;;) {
    const Text* usual = close_point(point, filter);
    if (usual == nullptr) return nullptr;
    if (!usual->dependent) return join(arena_, done, usual);
    Shortest shortest(arena_);
    Ending chosen = {};
    const Stack* stack = point.stack;
    for (const Ending& ending :
         rules_.after(output, after_literal(point.state, point.word), filter)) {
      for (const Point& outer : stack->returns) {
        if (!shortest.offer(ending.text, close_point(outer, ending.filter))) continue;
        chosen = ending;
        point = outer;
      }
    }
    if (chosen.text == nullptr) return nullptr;
    output += chosen.text->bytes();
    done = join(arena_, done, chosen.text);
    filter = chosen.filter;
  }
}

const Text* Closer::after(std::string& output, const Point& point, const FilterState& filter) {
  const std::lock_guard lock(mutex_);
  return close_point_after(output, point, filter);
}

const Text* Closer::after(std::string& output, const Thread& thread, const FilterState& filter) {
  const std::lock_guard lock(mutex_);
  Shortest shortest(arena_);
  for (const Tails::Tail& tail : rules_.tails().of(thread, filter)) {
    const Continuation continuation(output, *tail.ending.text);
    shortest.offer(tail.ending.text,
                   close_point_after(output, {thread.edge->next, thread.stack, tail.word},
                                     tail.ending.filter));
  }
  return shortest.best();
}

}  // namespace guideway::matcher
