#pragma once

#include <cstddef>
#include <utility>

#include "support/arena.h"

namespace guideway {

// While it lives, whatever this thread adds to arenas that have a gauge is added to `total` too.
// In the end it takes back all that was not kept.
class Tally {
 public:
  explicit Tally(MemoryGauge& total) : total_(total), outer_(std::exchange(current, this)) {}
  Tally(const Tally&) = delete;
  Tally& operator=(const Tally&) = delete;
  ~Tally() {
    current = outer_;
    total_ -= bytes_;
  }

  static void add(std::size_t bytes) {
    if (current == nullptr) return;
    current->bytes_ += bytes;
    current->total_ += bytes;
  }

  // The bytes so far, which the caller must take from the total one day.
  std::size_t keep() { return std::exchange(bytes_, 0); }

 private:
  static inline thread_local Tally* current = nullptr;

  MemoryGauge& total_;
  Tally* outer_;
  std::size_t bytes_ = 0;
};

}  // namespace guideway
