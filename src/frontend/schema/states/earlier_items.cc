#include "frontend/schema/states/earlier_items.h"

#include <algorithm>
#include <bit>
#include <optional>
#include <utility>
#include <vector>

#include "json/tail.h"
#include "support/flat_set.h"
#include "support/work.h"

namespace guideway::schema {
namespace {

using Note = grammar::Notes::Note;

// Values belong to one context, and an output may be read by several.
std::uint64_t key_of_items(const Context& context, bool with_values) {
  return address_of(&context) + (with_values ? 1 : 0);
}

std::uint64_t key_of_finder(const json::StartFinder& finder) {
  return 2 * finder.depth + (finder.in_string ? 1 : 0);
}

}  // namespace

Part part_before(const grammar::Written& output, std::size_t end) {
  constexpr std::size_t kStretch = 64;  // Notes are left at multiples of this.
  json::StartFinder finder{end};
  std::optional<json::StartFinder> first;  // At the latest multiple, if that has no note yet.
  while (finder.offset > 0 &&
         !finder.find(output.text, (finder.offset - 1) / kStretch * kStretch)) {
    spend(kStretch / 16);
    if (!output.rest_of_trial) continue;
    if (const Note* note = output.notes.find(finder.offset, key_of_finder(finder))) {
      finder.offset = note->number;
      finder.fewest_bytes += note->amount;
      break;
    }
    if (!first) first = finder;
  }
  if (first) {
    output.notes.add({first->offset,
                      key_of_finder(*first),
                      finder.offset,
                      {.amount = finder.fewest_bytes - first->fewest_bytes}});
  }
  return {finder.offset, finder.fewest_bytes};
}

EarlierItems items_before(Context& context, const grammar::Written& output, std::size_t end,
                          bool with_values) {
  const std::uint64_t key = key_of_items(context, with_values);
  const auto known_at = [&](std::size_t offset) -> std::optional<EarlierItems> {
    if (output.text[offset - 1] == '[') return EarlierItems{};
    const Note* note = output.notes.find(offset, key);
    if (note == nullptr) return std::nullopt;
    return EarlierItems{note->number, static_cast<const ValueList*>(note->pointer)};
  };
  std::vector<std::size_t> later_ends;  // Mostly the note before the last item is there.
  std::optional<EarlierItems> items = known_at(end);
  if (items) return *items;
  std::size_t start = part_before(output, end - 1).start;
  for (; !(items = known_at(start)); start = part_before(output, end - 1).start) {
    spend();
    later_ends.push_back(std::exchange(end, start));
  }
  for (;; later_ends.pop_back()) {
    ++items->count;
    if (with_values) {
      const std::string_view text = output.text.substr(start, end - 1 - start);
      items->values = context.written.add(items->values, context.written.read(text));
    }
    if (later_ends.empty()) break;
    start = std::exchange(end, later_ends.back());
  }
  output.notes.add({end, key, items->count, {items->values}});
  return *items;
}

void note_items(Context& context, const grammar::Written& output, const EarlierItems& items) {
  output.notes.add({output.text.size(), key_of_items(context, true), items.count, {items.values}});
}

std::uint32_t rounded_up(std::uint64_t count) {
  constexpr std::uint64_t kStride = 64;
  count = count < kStride ? std::bit_ceil(count) : (count + kStride - 1) / kStride * kStride;
  return static_cast<std::uint32_t>(std::min<std::uint64_t>(count, kUncounted));
}

}  // namespace guideway::schema
