#pragma once

#include <cstddef>
#include <deque>
#include <utility>

#include "frontend/schema/normal/normal_form.h"

namespace guideway::schema {

// Counts the containers that an automaton over members can write, shortest first, for a while.
// visit(place, go_on) returns whether a container may end there, and calls go_on(next, ways, times)
// for each class of members that can lead to an end. Each container must then have been met `times`
// times as often as before.
template <typename Place, typename Visit>
Count count_walks(Place start, Visit visit) {
  constexpr std::size_t kMostPlaces = 1024;
  std::deque<std::pair<Place, Count>> queue;
  queue.emplace_back(std::move(start), Count{1});
  Count total;
  for (std::size_t places = 0; !queue.empty() && places < kMostPlaces; ++places) {
    const Count before = queue.front().second;
    const bool may_end =
        visit(queue.front().first, [&](Place next, Count ways, std::uint64_t times = 1) {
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
