#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "api/compiler_core.h"
#include "guideway/constraint.h"
#include "runtime/lease.h"
#include "runtime/program.h"
#include "support/work.h"

namespace guideway {

// The allowance of one compile. Throws if it has been cancelled already.
WorkScope compile_scope(const Limits& limits, const std::atomic<bool>* cancelled);

// A constraint's source, and its program in the current cache.
class Constraint::Impl {
 public:
  // Runs the recipe in the caller's WorkScope, unless the notes are given.
  Impl(std::shared_ptr<CompilerCore> compiler, runtime::Recipe recipe,
       std::optional<std::vector<Unenforced>> notes);

  CompilerCore& compiler() const { return *compiler_; }
  const runtime::Recipe& recipe() const { return recipe_; }
  const std::vector<Unenforced>& unenforced() const { return unenforced_; }
  // No other constraint of this process has the same one.
  std::uint64_t serial() const { return serial_; }
  // The memory that holding it keeps outside the cache's budget: its source, any parts, and all
  // that its latest compile took.
  std::size_t weight() const { return source_bytes_ + compiled_bytes_; }
  // For its maker, before any other thread has it.
  void set_source_bytes(std::size_t bytes) { source_bytes_ = bytes; }

  // Compiles again if the cache has been replaced.
  std::shared_ptr<runtime::Program> program(const std::atomic<bool>* cancelled = nullptr);
  // The same for a matcher that can wait. Null until a compile is due, and during another's.
  std::shared_ptr<runtime::Program> program_in_turn();

 private:
  std::shared_ptr<runtime::Program> build(std::shared_ptr<runtime::Cache> cache);

  const std::shared_ptr<CompilerCore> compiler_;
  const runtime::Recipe recipe_;
  const std::uint64_t serial_;
  std::size_t source_bytes_ = 0;
  std::atomic<std::size_t> compiled_bytes_ = 0;  // Zero until it has compiled.
  std::vector<Unenforced> unenforced_;
  std::mutex mutex_;  // Held for each use of the lease.
  runtime::Lease lease_;
};

}  // namespace guideway
