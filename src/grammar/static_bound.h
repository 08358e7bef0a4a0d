#pragma once

#include <optional>
#include <span>

#include "grammar/builder_graph.h"
#include "grammar/rule_state.h"

// Static bounds that follow from the structure of a grammar. Each is nothing if some part has none.
// They need the program's lock.
namespace guideway::grammar {

// For the text of any one of these edges, whatever follows it.
std::optional<StaticBound> bound_of(std::span<const Edge> edges, terminal::Store& terminals);

// For a node whose terminals have been chosen. It has none if it is recursive.
std::optional<StaticBound> bound_of(Node& node, terminal::Store& terminals);

}  // namespace guideway::grammar
