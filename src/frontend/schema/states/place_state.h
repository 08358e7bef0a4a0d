#pragma once

#include <cstdint>

#include "frontend/schema/states/context.h"

namespace guideway::schema {

// A state that is all told by a Place: a value with a hash(), and a keep() if it has text to copy
// to the arena. `Self` is the derived class.
template <typename Self, typename Place>
class PlaceState : public grammar::RuleState {
 public:
  // The one state of a place.
  static Self* at(Context& context, Place place) {
    return std::get<InternTable<Self>>(context.states)
        .intern(
            place.hash(), [&](const Self& state) { return state.place_ == place; },
            [&] {
              if constexpr (requires { place.keep(context.arena); }) place.keep(context.arena);
              return context.arena.make<Self>(context, place);
            });
  }

 protected:
  PlaceState(Context& context, const Place& place, bool captures = false)
      : RuleState(captures), context_(context), place_(place) {}
  ~PlaceState() = default;

  template <typename Phase>
  Place moved_to(Phase phase) const {
    Place next = place_;
    next.phase = phase;
    return next;
  }

  // For a state that only this one leads to, which needs no interning.
  Self* follower(const Place& place) { return context_.arena.template make<Self>(context_, place); }

  Context& context_;
  Place place_;
};

}  // namespace guideway::schema
