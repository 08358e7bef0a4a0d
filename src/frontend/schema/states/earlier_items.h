#pragma once

#include <cstddef>
#include <cstdint>

#include "frontend/schema/states/context.h"
#include "grammar/capture.h"

namespace guideway::schema {

// What an array has so far, as captures read it from the output. It is kept in the output's notes
// and not in the states, so the states inside one item serve the next too.

struct EarlierItems {
  std::uint64_t count = 0;
  const ValueList* values = nullptr;  // Only if they are asked for.
};

// An item or a member, with any white space around it.
struct Part {
  std::size_t start;          // Just after a comma or an opening bracket.
  std::int64_t fewest_bytes;  // In any spelling of an item.
};

// The one that ends at an offset of the output. Trials that come back to a long one, step after
// step, read only what is new.
Part part_before(const grammar::Written& output, std::size_t end);

// The items of an array, up to an offset just after one of its commas or its opening bracket.
EarlierItems items_before(Context& context, const grammar::Written& output, std::size_t end,
                          bool with_values);
// Says what they are at the end of the output, for a trial that can do without the last.
void note_items(Context& context, const grammar::Written& output, const EarlierItems& items);

// A bound on a count of earlier items that many counts share.
std::uint32_t rounded_up(std::uint64_t count);

}  // namespace guideway::schema
