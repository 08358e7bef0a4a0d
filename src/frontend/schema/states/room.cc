#include "frontend/schema/states/room.h"

#include <algorithm>

namespace guideway::schema {

using grammar::Edge;

namespace {

bool has_only_integers(Context& context, Shape& shape) {
  number::Store& store = context.workspace.numbers;
  const number::Set* numbers = context.normal.scalars().numbers(shape);
  return store.both(numbers, store.integers()) == numbers;
}

}  // namespace

void classify_strings(const regular::Expr* language, Edge& edge) {
  constexpr std::uint32_t kLongestExact = 48;
  edge.exact = !regular::limits_only_length(language) && !regular::has_quote(language) &&
               regular::greatest_length(language) <= kLongestExact;
  edge.elastic = !edge.exact;
}

grammar::Room room_for_value(Context& context, Shape& shape, std::span<const Edge> edges) {
  constexpr std::uint8_t kLayout = 3;
  constexpr std::uint8_t kWords = 6;
  constexpr std::uint8_t kItems = 12;
  constexpr std::uint8_t kInteger = 3;
  constexpr std::uint8_t kDecimal = 6;
  constexpr std::uint8_t kLonger = 2;  // For an exact value that is longer than most.
  std::uint8_t firm = 0;
  std::uint8_t loose = 0;
  for (const Edge& edge : edges) {
    const bool is_container = !edge.exact && !edge.elastic;
    if (is_container && !shape.may_be(json::Kind::array)) continue;
    loose = std::max(loose, is_container ? kItems : edge.elastic ? kWords : kLonger);
    if (edge.terminal != nullptr && edge.terminal->number() != nullptr) {
      firm = has_only_integers(context, shape) ? kInteger : kDecimal;
    }
  }
  grammar::Room room;
  room.firm = firm;
  room.loose = kLayout + loose;
  return room;
}

grammar::Room room_for_optional_members(std::uint32_t count) {
  constexpr std::uint32_t kMember = 10;
  constexpr std::uint32_t kMostMembers = 3;
  grammar::Room room;
  room.loose = kMember * std::min(count, kMostMembers);
  return room;
}

}  // namespace guideway::schema
