#include "support/arena.h"

#include <algorithm>

#include "support/tally.h"
#include "support/work.h"

namespace guideway {

Arena::~Arena() {
  for (const Cleanup* cleanup = cleanups_; cleanup != nullptr; cleanup = cleanup->previous) {
    cleanup->destroy(cleanup->object);
  }
  while (blocks_ != nullptr) ::operator delete(std::exchange(blocks_, blocks_->previous));
  if (gauge_ != nullptr) {
    gauge_->fetch_sub(bytes_, std::memory_order_relaxed);
  } else if (bytes_ != 0) {
    refund_bytes(bytes_);
  }
}

void Arena::add_block(std::size_t least) {
  // Blocks stay below the size at which allocators map fresh pages, so that they are recycled.
  constexpr std::size_t kSmallest = std::size_t{8} << 10;
  constexpr std::size_t kLargest = std::size_t{100} << 10;
  const std::size_t size = std::max(least + sizeof(Block), std::clamp(bytes_, kSmallest, kLargest));
  spend_bytes(size);
  auto* start = static_cast<std::byte*>(::operator new(size));
  blocks_ = new (start) Block{blocks_};
  free_ = start + sizeof(Block);
  room_ = size - sizeof(Block);
  bytes_ += size;
  if (gauge_ == nullptr) return;
  Tally::add(size);
  gauge_->fetch_add(size, std::memory_order_relaxed);
}

}  // namespace guideway
