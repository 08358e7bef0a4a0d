#pragma once

// Nearly everything that the library builds is a graph of small objects that live and die together:
// all the expressions of a cache, or all the states of a constraint. Each such graph has an Arena.
//
// That settles ownership throughout. A raw pointer or a span in a long-lived object points into an
// arena, owns nothing, and is valid for as long as the arena's owner lives. Objects never move and
// are never freed singly, so other threads may read them without a lock once they are published.
//
// An arena's blocks are counted in three ways, for three purposes:
//  - Against the limit of the current call, by spend_bytes() (support/work.h).
//  - In a MemoryGauge, by which a Compiler sees that its cache is full.
//  - In the MemoryAccount of the constraint that caused them (support/memory_account.h).
// An arena with no gauge is taken to be working memory. It has only the first count, and refunds
// that when it is destroyed.

#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <ranges>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>

#include "support/block_pool.h"
#include "support/check.h"

#if defined(__SANITIZE_ADDRESS__)
#define GUIDEWAY_ADDRESS_SANITIZER
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define GUIDEWAY_ADDRESS_SANITIZER
#endif
#endif
#ifdef GUIDEWAY_ADDRESS_SANITIZER
#include <sanitizer/asan_interface.h>
#endif

namespace guideway {

// A group of arenas: the bytes that they hold between them, and where they take their blocks.
struct MemoryGauge {
  std::atomic<std::size_t> bytes = 0;
  BlockPool* pool = nullptr;
};

// Memory that is handed out in pieces and freed all at once. What it returns never moves. Its owner
// serialises the calls. Any call that allocates may throw, as spend_bytes() does.
class Arena {
 public:
  // The gauge, if any, must outlive the arena.
  explicit Arena(MemoryGauge* gauge = nullptr) : gauge_(gauge) {}
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena();

  void* allocate(std::size_t size, std::size_t alignment) {
    GUIDEWAY_DCHECK(std::has_single_bit(alignment));
    size += kGap;
    std::size_t padding = -reinterpret_cast<std::uintptr_t>(free_) & (alignment - 1);
    if (size + padding > room_) {
      add_block(size + alignment);
      padding = -reinterpret_cast<std::uintptr_t>(free_) & (alignment - 1);
    }
    std::byte* start = free_ + padding;
    free_ = start + size;
    room_ -= size + padding;
    mark_usable(start, size - kGap);
    return start;
  }

  // The object's destructor, if it has one, runs with the arena's.
  template <typename T, typename... Arguments>
  T* make(Arguments&&... arguments) {
    void* memory = allocate(sizeof(T), alignof(T));
    if constexpr (std::is_trivially_destructible_v<T>) {
      return new (memory) T{std::forward<Arguments>(arguments)...};
    } else {
      void* record = allocate(sizeof(Cleanup), alignof(Cleanup));
      T* object = new (memory) T{std::forward<Arguments>(arguments)...};
      cleanups_ =
          new (record) Cleanup{cleanups_, object, [](void* p) { static_cast<T*>(p)->~T(); }};
      return object;
    }
  }

  // `count` value-initialised elements.
  template <typename T>
  std::span<T> array(std::size_t count) {
    T* first = storage<T>(count);
    std::uninitialized_value_construct_n(first, count);
    return {first, count};
  }

  template <std::ranges::contiguous_range Range>
  auto copy(const Range& range) {
    using T = std::ranges::range_value_t<Range>;
    T* first = storage<T>(std::size(range));
    std::uninitialized_copy_n(std::data(range), std::size(range), first);
    return std::span<T>(first, std::size(range));
  }

  std::string_view copy_text(std::string_view text) { return {copy(text).data(), text.size()}; }

  std::size_t bytes() const { return bytes_; }

 private:
  struct Cleanup {
    Cleanup* previous;
    void* object;
    void (*destroy)(void*);
  };

  template <typename T>
  T* storage(std::size_t count) {
    static_assert(std::is_trivially_destructible_v<T>);
    // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be a pointer
    return static_cast<T*>(allocate(count * sizeof(T), alignof(T)));
  }

  // Under AddressSanitizer, pieces lie apart and the rest of each block is poisoned.
#ifdef GUIDEWAY_ADDRESS_SANITIZER
  static constexpr std::size_t kGap = 16;
  static void mark_usable(void* start, std::size_t size) {
    __asan_unpoison_memory_region(start, size);
  }
  static void mark_unusable(void* start, std::size_t size) {
    __asan_poison_memory_region(start, size);
  }
#else
  static constexpr std::size_t kGap = 0;
  static void mark_usable(void* /*start*/, std::size_t /*size*/) {}
  static void mark_unusable(void* /*start*/, std::size_t /*size*/) {}
#endif

  BlockPool* pool() const { return gauge_ != nullptr ? gauge_->pool : nullptr; }
  void add_block(std::size_t least);

  std::byte* free_ = nullptr;
  std::size_t room_ = 0;
  std::size_t bytes_ = 0;
  Block* blocks_ = nullptr;
  Cleanup* cleanups_ = nullptr;
  MemoryGauge* gauge_;
};

}  // namespace guideway
