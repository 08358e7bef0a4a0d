#pragma once

#include <cstddef>
#include <utility>

#include "support/arena.h"

namespace guideway {

// The bytes that one owner answers for. They are part of a total, and leave it when the account is
// destroyed. Any number of threads may use it at once.
class MemoryAccount {
 public:
  explicit MemoryAccount(std::atomic<std::size_t>& total) : total_(total) {}
  MemoryAccount(const MemoryAccount&) = delete;
  MemoryAccount& operator=(const MemoryAccount&) = delete;
  ~MemoryAccount() { total_ -= bytes_; }

  std::size_t bytes() const { return bytes_; }
  void add(std::size_t bytes) {
    bytes_ += bytes;
    total_ += bytes;
  }
  void remove(std::size_t bytes) {
    bytes_ -= bytes;
    total_ -= bytes;
  }

 private:
  std::atomic<std::size_t>& total_;
  std::atomic<std::size_t> bytes_ = 0;
};

// While it lives, whatever this thread adds to arenas that have a gauge is added to the account
// too. That is how memory in the shared stores, which know nothing of constraints, is put down to
// the constraint that asked for it. Of nested scopes, only the innermost counts.
class MemoryScope {
 public:
  explicit MemoryScope(MemoryAccount& account)
      : account_(account), outer_(std::exchange(current, this)) {}
  MemoryScope(const MemoryScope&) = delete;
  MemoryScope& operator=(const MemoryScope&) = delete;
  ~MemoryScope() { current = outer_; }

  static void add(std::size_t bytes) {
    if (current == nullptr) return;
    current->bytes_ += bytes;
    current->account_.add(bytes);
  }

  std::size_t bytes() const { return bytes_; }

 private:
  static inline thread_local MemoryScope* current = nullptr;

  MemoryAccount& account_;
  MemoryScope* outer_;
  std::size_t bytes_ = 0;
};

}  // namespace guideway
