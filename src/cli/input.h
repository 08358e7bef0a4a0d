#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/command.h"

// Files that cannot be read throw std::runtime_error.
namespace guideway::cli {

// Prints the fault and gives nothing if the source is refused. Warns of what is not enforced.
std::optional<Constraint> load_constraint(const Arguments& arguments);

// An output to hold against a constraint.
struct Text {
  std::string name;
  std::string bytes;
};

// A file loses its byte-order mark, and any line ends that keep it from matching.
std::vector<Text> load_texts(const Constraint& constraint, const Arguments& arguments);

}  // namespace guideway::cli
