#pragma once

#include <cstdint>
#include <span>

#include "frontend/schema/states/context.h"

// How long real values are, for budgets. The figures are in the tokens of a vocabulary that has one
// for each digit, and for output that is indented.
namespace guideway::schema {

// Marks an edge that reads dates, identifiers or the like as exact, and any other as elastic.
void classify_strings(const regular::Expr* language, grammar::Edge& edge);

// For a value whose first edges are these, each of which has been marked.
grammar::Room room_for_value(Context& context, Shape& shape, std::span<const grammar::Edge> edges);

// For the end of an object that could have so many more of its named keys.
grammar::Room room_for_optional_members(std::uint32_t count);

}  // namespace guideway::schema
