#include "support/block_pool.h"

#include <algorithm>
#include <new>
#include <utility>

#include "support/pages.h"

namespace guideway {
namespace {

Block* pop(Block*& chain) { return std::exchange(chain, chain->previous); }

void push(Block*& chain, Block* block) { block->previous = std::exchange(chain, block); }

// Allocators keep a heap for each thread, and each heap stays at its peak. So that their sum does
// not far outgrow the cache's budget, the pages of a cache's blocks are handed back to the system.
void free_blocks(Block* chain, bool releases_pages) {
  while (chain != nullptr) {
    Block* block = pop(chain);
    if (releases_pages) release_pages(block, block->size);
    ::operator delete(block);
  }
}

// Fewer bytes than this are soon used again by the same thread.
constexpr std::size_t kManyBytes = std::size_t{2} << 20;

std::size_t class_of(std::size_t size) {
  return std::ranges::find(BlockPool::kSizes, size) - BlockPool::kSizes.begin();
}

}  // namespace

BlockPool::~BlockPool() {
  for (Block* chain : kept_) free_blocks(chain, bytes_ > kManyBytes);
}

Block* BlockPool::take(BlockPool* pool, std::size_t size) {
  Block* surplus = nullptr;
  if (pool != nullptr) {
    const MutexLock lock(pool->mutex_);
    if (const std::size_t i = class_of(size); i < kSizes.size() && pool->kept_[i] != nullptr) {
      pool->bytes_ -= size;
      return pop(pool->kept_[i]);
    }
    // Blocks of other sizes make way, so that the pool does not raise the peak.
    const std::size_t target = pool->bytes_ - std::min(pool->bytes_, size);
    for (Block*& chain : pool->kept_) {
      while (chain != nullptr && pool->bytes_ > target && pool->bytes_ > pool->most_ / 16) {
        pool->bytes_ -= chain->size;
        push(surplus, pop(chain));
      }
    }
  }
  free_blocks(surplus, true);
  return new (::operator new(size)) Block{nullptr, size};
}

void BlockPool::give(BlockPool* pool, Block* chain, std::size_t bytes) noexcept {
  if (pool != nullptr && chain != nullptr) {
    const MutexLock lock(pool->mutex_);
    for (Block* rest = std::exchange(chain, nullptr); rest != nullptr;) {
      Block* block = pop(rest);
      const std::size_t i = class_of(block->size);
      const bool is_kept = i < kSizes.size() && pool->bytes_ + block->size <= pool->most_;
      if (is_kept) pool->bytes_ += block->size;
      push(is_kept ? pool->kept_[i] : chain, block);
    }
  }
  free_blocks(chain, pool != nullptr || bytes > kManyBytes);
}

}  // namespace guideway
