#pragma once

#include <cstddef>
#include <deque>
#include <utility>

#include "frontend/schema/normal/normal_form.h"

namespace guideway::schema {

// Counts the arrays or objects that an automaton over members can write, by a breadth-first walk.
// The walk gives up after a fixed number of states, and the count is then only a lower bound.
//
// visit(state, go_on) returns whether a container may end at the state. For each class of members
// that can lead to an end, it calls go_on(next, ways), where `ways` is the size of the class. If
// `times` different walks through that step make the same container, it calls
// go_on(next, ways, times) instead.
template <typename State, typename Visit>
Count count_walks(State start, Visit visit) {
  constexpr std::size_t kMostStates = 1024;
  std::deque<std::pair<State, Count>> queue;
  queue.emplace_back(std::move(start), Count{1});
  Count total;
  for (std::size_t states = 0; !queue.empty() && states < kMostStates; ++states) {
    const Count before = queue.front().second;
    const bool may_end =
        visit(queue.front().first, [&](State next, Count ways, std::uint64_t times = 1) {
          ways.multiply(before);
          if (ways.at_least != kPlenty)
            ways = {ways.at_least / times, ways.exact && ways.at_least % times == 0};
          total.exact &= ways.exact;
          if (ways.at_least == kPlenty) total.at_least = kPlenty;
          if (ways.at_least != 0) queue.emplace_back(std::move(next), ways);
        });
    if (may_end) total.add(before);
    if (total.at_least == kPlenty) return {kPlenty};
    queue.pop_front();
  }
  return {total.at_least, total.exact && queue.empty()};
}

}  // namespace guideway::schema
