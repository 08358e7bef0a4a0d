#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "runtime/history.h"

namespace guideway::drafting {

// Where in the grammar each step of an output stood. A *landmark* is a parser state less all that
// changes inside an edge, and less the stack below its top. So the steps inside one value have one
// landmark, and so does the same value in the next item of a list. A *stay* is a run of steps with
// one landmark.
class Landmarks {
 public:
  // So many of the history's steps are as they were.
  void update(const runtime::History& history, std::size_t unchanged);

  struct Steps {
    std::size_t first;
    std::size_t last;
  };

  Steps present_stay() const { return {stays_.back().first_step, steps_ - 1}; }
  // The latest one at the same landmark.
  std::optional<Steps> earlier_stay() const;

 private:
  struct Stay {
    std::uint64_t landmark;  // A hash.
    std::size_t first_step;
  };

  std::vector<Stay> stays_;
  std::size_t steps_ = 0;  // How many are known, the start included.
};

}  // namespace guideway::drafting
