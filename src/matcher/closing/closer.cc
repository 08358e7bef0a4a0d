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

grammar::State* state_of(const Point& point) {
  return point.word != grammar::kNoWord ? point.state->after_word(point.word) : point.state;
}

}  // namespace

Closer::Closer(grammar::Workspace& workspace, std::mutex& mutex)
    : arena_(workspace.arena),
      mutex_(mutex),
      filter_(workspace.filter),
      rules_(workspace),
      known_(arena_),
      known_words_(arena_) {}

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
  Known question{nullptr, grammar::kNoWord, thread, filter};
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

std::uint64_t Closer::tail_size(const Thread& thread) {
  const std::lock_guard lock(mutex_);
  return rules_.tails().of(thread, {}).front().ending.text->size;
}

std::uint64_t Closer::dearest_word(const Thread& thread) {
  const auto matches = [&](const KnownWords& known) { return known.thread == thread; };
  if (const KnownWords* known = known_words_.find(thread.hash(), matches)) return known->dearest;
  const std::lock_guard lock(mutex_);
  const auto make = [&] {
    const Text* outside = close_stack(thread.stack, {});
    std::uint64_t dearest = 0;
    for (const Tails::Tail& tail : rules_.tails().of(thread, {})) {
      const Text* rest = rules_.of(thread.edge->next->after_word(tail.word), {}).front().text;
      const std::uint64_t size = tail.ending.text->size + rest->size + outside->size;
      dearest = std::max(dearest, rest->blind || outside->blind ? Text::kLongest : size);
    }
    return arena_.make<KnownWords>(thread, dearest);
  };
  return known_words_.intern(thread.hash(), matches, make)->dearest;
}

const Text* Closer::close_point(const Point& point, const FilterState& filter) {
  if (point.state == nullptr) return filter_.may_end(filter) ? &kNoText : nullptr;
  Shortest shortest(arena_);
  for (const Ending& ending : rules_.of(state_of(point), filter)) {
    shortest.offer(ending.text, close_stack(point.stack, ending.filter));
  }
  return shortest.best();
}

// Dijkstra's search outwards through the stacks, which may form cycles.
const Text* Closer::close_stack(const Stack* stack, const FilterState& filter) {
  if (const Known* known = find(question({nullptr, stack}, filter))) return known->text;
  struct Visit {
    Known where;
    const Text* text;
    const Visit* before;
    const Text* last;
  };
  using Queued = std::pair<std::uint64_t, const Visit*>;
  std::deque<Visit> visits = {{question({nullptr, stack}, filter), &kNoText, nullptr, &kNoText}};
  std::priority_queue<Queued, std::vector<Queued>, std::greater<>> queue;
  const auto hash = [](const Visit* visit) { return visit->where.hash(); };
  const auto same = [](const Visit* a, const Visit* b) {
    return a->where.thread == b->where.thread && a->where.filter == b->where.filter;
  };
  std::unordered_map<const Visit*, const Visit*, decltype(hash), decltype(same)> best;
  const auto reach = [&](const Visit& visit) {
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
      spend(4);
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
const Text* Closer::close_point_after(std::string output, Point point, FilterState filter) {
  for (const Text* done = &kNoText;;) {
    const Text* usual = close_point(point, filter);
    if (usual == nullptr) return nullptr;
    if (!usual->dependent) return join(arena_, done, usual);
    Shortest shortest(arena_);
    Ending chosen = {};
    const Stack* stack = point.stack;
    for (const Ending& ending : rules_.after(output, state_of(point), filter)) {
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

const Text* Closer::after(std::string_view output, const Point& point, const FilterState& filter) {
  const std::lock_guard lock(mutex_);
  return close_point_after(std::string(output), point, filter);
}

const Text* Closer::after(std::string_view output, const Thread& thread,
                          const FilterState& filter) {
  const std::lock_guard lock(mutex_);
  Shortest shortest(arena_);
  for (const Tails::Tail& tail : rules_.tails().of(thread, filter)) {
    shortest.offer(
        tail.ending.text,
        close_point_after(std::string(output) + tail.ending.text->bytes(),
                          {thread.edge->next, thread.stack, tail.word}, tail.ending.filter));
  }
  return shortest.best();
}

}  // namespace guideway::matcher
