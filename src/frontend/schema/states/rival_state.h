#pragma once

#include <cstdint>

#include "frontend/schema/states/context.h"

namespace guideway::schema {

// A place in an array or an object that must come out different from some others.
struct RivalPlace {
  grammar::RuleState* plain;  // Where it would be if there were none.
  bool is_object;
  std::uint32_t depth;
  const Values* rivals;        // Those that have all its members so far, and the key under way.
  std::uint64_t members = 0;   // How many it has so far.
  const Datum* key = nullptr;  // The latest.

  bool operator==(const RivalPlace&) const = default;
  std::uint64_t hash() const { return hash_of(plain, rivals, members, key); }
};

// The plain state itself if there are no rivals, and null if every way on ends in one of them.
grammar::RuleState* rival_state(Context& context, const RivalPlace& place);

// Each of these is for the edges that read a member's key or value which some rival may have too.
// It takes the place in which the rivals have yet to be narrowed by that text.

// After a terminal edge with a key of a class.
grammar::RuleState* after_rival_key(Context& context, const RivalPlace& place);

// After an edge that reads one of `words`, or with null, after a call.
grammar::RuleState* after_rival_value(Context& context, const RivalPlace& place,
                                      const grammar::LiteralTrie* words);

// The place once its rivals are narrowed to those with this key, or with this value at its key.
RivalPlace with_key(History& history, RivalPlace place, const Datum* key);
RivalPlace with_value(History& history, RivalPlace place, const Datum* value);

}  // namespace guideway::schema
