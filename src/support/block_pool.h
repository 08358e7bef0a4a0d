#pragma once

#include <array>
#include <cstddef>

#include "support/mutex.h"

namespace guideway {

// The start of a piece of memory that an arena hands out.
struct Block {
  Block* previous;
  std::size_t size;  // This header included.
};

// Takes blocks from the allocator, and keeps those that come back for other arenas. To return a
// full cache to the system, and to fault its pages in again, would take tens of milliseconds in
// whichever step came upon it. Any number of threads may use it at once.
class BlockPool {
 public:
  // Only these sizes are kept. They lie below the size at which allocators map fresh pages.
  static constexpr std::array<std::size_t, 3> kSizes = {8 << 10, 34 << 10, 100 << 10};

  // It keeps at most so many bytes.
  explicit BlockPool(std::size_t most) : most_(most) {}
  BlockPool(const BlockPool&) = delete;
  BlockPool& operator=(const BlockPool&) = delete;
  ~BlockPool();

  // A block of this size. The pool may be null.
  static Block* take(BlockPool* pool, std::size_t size);
  // Takes back a chain of blocks, of so many bytes in all. The pool may be null.
  static void give(BlockPool* pool, Block* chain, std::size_t bytes) noexcept;

 private:
  const std::size_t most_;
  Mutex mutex_;  // Nothing else is locked under it.
  std::size_t bytes_ GUIDEWAY_GUARDED_BY(mutex_) = 0;
  std::array<Block*, kSizes.size()> kept_ GUIDEWAY_GUARDED_BY(mutex_) = {};
};

}  // namespace guideway
