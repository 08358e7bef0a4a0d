#include "support/arena.h"

#include <algorithm>
#include <utility>

#include "support/memory_account.h"
#include "support/work.h"

namespace guideway {

Arena::~Arena() {
  for (const Cleanup* cleanup = cleanups_; cleanup != nullptr; cleanup = cleanup->previous) {
    cleanup->destroy(cleanup->object);
  }
  for (Block* block = blocks_; kGap != 0 && block != nullptr; block = block->previous) {
    mark_unusable(block + 1, block->size - sizeof(Block));
  }
  BlockPool::give(pool(), blocks_, bytes_);
  if (gauge_ != nullptr) {
    gauge_->bytes.fetch_sub(bytes_, std::memory_order_relaxed);
  } else if (bytes_ != 0) {
    refund_bytes(bytes_);
  }
}

void Arena::add_block(std::size_t least) {
  const auto& sizes = BlockPool::kSizes;
  least += sizeof(Block);
  const auto* usual =
      std::ranges::lower_bound(sizes, std::max(least, std::min(bytes_ / 3, sizes.back())));
  const std::size_t size = usual != sizes.end() ? *usual : least;
  spend_bytes(size);
  Block* block = BlockPool::take(pool(), size);
  block->previous = std::exchange(blocks_, block);
  free_ = reinterpret_cast<std::byte*>(block + 1);
  room_ = size - sizeof(Block);
  mark_unusable(free_, room_);
  bytes_ += size;
  if (gauge_ == nullptr) return;
  MemoryScope::add(size);
  gauge_->bytes.fetch_add(size, std::memory_order_relaxed);
}

}  // namespace guideway
