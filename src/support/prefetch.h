#pragma once

namespace guideway {

// Hints that memory is about to be used. They do nothing where the compiler has no way to give one.

inline void prefetch_to_read([[maybe_unused]] const void* address) {
#ifdef __GNUC__
  __builtin_prefetch(address);
  asm volatile("");  // Or else the compiler drops the calls of a function that does nothing more.
#endif
}

inline void prefetch_to_write(const void* address) {
#if defined(__GNUC__) && defined(__x86_64__)
  asm volatile("prefetchw (%0)" : : "r"(address));
#else
  prefetch_to_read(address);
#endif
}

}  // namespace guideway
