#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "cli/display.h"
#include "guideway/token.h"

namespace guideway::cli {

struct Step {
  TokenId token = 0;
  std::string text;
  std::size_t allowed = 0;  // The tokens in the mask before it.
  double microseconds = 0;  // For that mask and its accept.
  bool forced = false;      // Every output goes on with its text, or it is the only token allowed.
  bool refused = false;
  bool drafted = false;  // A draft had it, so it would have needed no pass of the model.
};

struct Trace {
  std::vector<Step> steps;
  std::size_t vocabulary_size = 0;
  std::string fault;  // Lines on why the output is not whole, if it is not.
};

std::string as_table(const Trace& trace, Painter paint);

// A page that needs no other file, and has no script.
std::string as_page(const Trace& trace);

}  // namespace guideway::cli
