#pragma once

#include <cstdint>

#include "frontend/schema/states/context.h"

namespace guideway::schema {

// A position in an array or an object that must come out different from some earlier ones.
struct ContainerKey {
  grammar::RuleState* plain;  // Where it would be if there were none.
  bool is_object;
  std::uint32_t depth;
  const ValueList* matches;    // Those that have all its members so far, and the key under way.
  std::uint64_t members = 0;   // How many it has so far.
  const Datum* key = nullptr;  // The latest.

  bool operator==(const ContainerKey&) const = default;
  std::uint64_t hash() const { return hash_of(plain, matches, members, key); }
};

// The plain state itself if there are no matches, and null if every way on ends in one of them.
grammar::RuleState* distinct_container(Context& context, const ContainerKey& key);

// For an object that is an item of a set, with the output just before the value of a member: the
// state that follows `plain` from there. `key` is that member's.
grammar::RuleState* distinct_member(Context& context, grammar::RuleState* plain,
                                    std::string_view key, std::uint32_t depth,
                                    const grammar::Written& output);

}  // namespace guideway::schema
