#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "matcher/thread.h"
#include "support/arena.h"
#include "support/intern_table.h"

namespace guideway::matcher {

// The closures and stacks of one constraint: Earley's prediction and completion, remembered.
class Closures {
 public:
  explicit Closures(Arena& arena);

  // The stack of the start rule.
  const Stack* outermost() const { return outermost_; }

  // The points must be sorted and distinct. find() takes no lock; make() needs the program's.
  const Closure* find(std::span<const Point> points) const;
  const Closure* make(std::span<const Point> points);

 private:
  class Search;

  // The stacks of the rules called at one position. They may refer to each other, so they are
  // interned together.
  struct Frame {
    std::span<const Stack> stacks;
  };

  Arena& arena_;
  InternTable<const Closure> closures_;
  InternTable<const Frame> frames_;
  const Stack* outermost_;
};

}  // namespace guideway::matcher
