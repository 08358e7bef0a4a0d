#pragma once

#include <tuple>

#include "frontend/schema/states/context.h"
#include "support/check.h"

namespace guideway::schema {

// A state that is all told by its Key: a value with == and hash(), and a keep() if it has text to
// copy to the arena. `Self` is the derived class.
template <typename Self, typename Key>
class InternedState : public grammar::RuleState {
 public:
  // The one state of a key.
  static Self* at(Context& context, Key key) {
    return std::get<InternTable<Self>>(context.states)
        .intern(
            key.hash(), [&](const Self& state) { return state.key_ == key; },
            [&] {
              if constexpr (requires { key.keep(context.arena); }) key.keep(context.arena);
              return context.arena.make<Self>(context, key);
            });
  }

  // For a state that is known to be of this class.
  static Self& cast(grammar::RuleState* state) {
    GUIDEWAY_DCHECK(dynamic_cast<Self*>(state) != nullptr);
    return *static_cast<Self*>(state);
  }

  const Key& key() const { return key_; }

 protected:
  InternedState(Context& context, const Key& key, grammar::Capture* capture = nullptr)
      : RuleState(capture), context_(context), key_(key) {}
  ~InternedState() = default;

  template <typename Phase>
  Key moved_to(Phase phase) const {
    Key next = key_;
    next.phase = phase;
    return next;
  }

  // For a state that only this one leads to, which needs no interning.
  Self* follower(const Key& key) { return context_.arena.template make<Self>(context_, key); }

  Context& context_;
  Key key_;
};

}  // namespace guideway::schema
