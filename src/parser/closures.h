#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "parser/items.h"
#include "support/arena.h"
#include "support/intern_table.h"
#include "support/memo.h"

namespace guideway::parser {

// The closures and the graph-structured stack of one constraint. A closure follows every call and
// every return that reads nothing, which Earley's parser calls prediction and completion.
//
// Both are interned in the program's arena, so making one needs the program's lock.
class Closures {
 public:
  explicit Closures(Arena& arena);

  // The stack of the start rule.
  const GssNode* outermost() const { return outermost_; }

  // The configs must be sorted and distinct. find() takes no lock; make() needs the program's.
  const Closure* find(std::span<const Config> configs) const;
  const Closure* make(std::span<const Config> configs);

  // The edge that reads the spelling of a marker's edge. It needs the program's lock.
  const grammar::Edge& spelled(const grammar::Edge& marker);

 private:
  class Search;

  // The nodes of the rules that are called at one offset. They may refer to each other, so they are
  // interned together.
  struct Frame {
    std::span<const GssNode> stacks;
  };

  // The items that read the spellings of some items' markers.
  std::span<const ScanItem> spellings_of(std::span<const ScanItem> items);

  Arena& arena_;
  InternTable<const Closure> closures_;
  InternTable<const Frame> frames_;
  Memo<const grammar::Edge*, const grammar::Edge*> spelled_edges_;
  const GssNode* outermost_;
};

}  // namespace guideway::parser
