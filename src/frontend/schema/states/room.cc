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
  edge.exact =
      !regular::limits_only_length(language) && regular::greatest_length(language) <= kLongestExact;
  edge.elastic = !edge.exact;
}

grammar::Room room_for_value(Context& context, Shape& shape, std::span<const Edge> edges) {
  constexpr std::uint8_t kLayout = 3;
  constexpr std::uint8_t kWords = 6;
  constexpr std::uint8_t kItems = 12;
  constexpr std::uint8_t kLongerLiteral = 1;
  constexpr std::uint8_t kInteger = 3;
  constexpr std::uint8_t kDecimal = 6;
  std::uint8_t firm = 0;
  std::uint8_t loose = 0;
  for (const Edge& edge : edges) {
    if (edge.elastic) {
      loose = std::max(loose, kWords);
    } else if (edge.kind == Edge::Kind::literals) {
      if (edge.literals->end_literal > 1) firm = std::max(firm, kLongerLiteral);
    } else if (edge.exact) {
      const bool is_short = edge.terminal->number() == nullptr || has_only_integers(context, shape);
      firm = std::max(firm, is_short ? kInteger : kDecimal);
    } else if (shape.may_be(json::Kind::array)) {
      loose = kItems;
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
