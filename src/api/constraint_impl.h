#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "api/compiler_core.h"
#include "api/lease.h"
#include "guideway/constraint.h"
#include "matcher/program.h"
#include "support/work.h"

namespace guideway {

// The allowance of one compile. Throws if it has been cancelled already.
WorkScope compile_scope(const Limits& limits, const std::atomic<bool>* cancelled);

// A constraint's source, and its program in the current cache.
class Constraint::Impl {
 public:
  // Runs the recipe in the caller's WorkScope, unless the notes are given.
  Impl(std::shared_ptr<CompilerCore> compiler, matcher::Recipe recipe,
       std::optional<std::vector<Unenforced>> notes);

  CompilerCore& compiler() const { return *compiler_; }
  const matcher::Recipe& recipe() const { return recipe_; }
  const std::vector<Unenforced>& unenforced() const { return unenforced_; }
  // No other constraint of this process has the same one.
  std::uint64_t serial() const { return serial_; }
  // The memory of its program before any matcher has used it.
  std::size_t compiled_bytes() const { return compiled_bytes_; }

  // Compiles again if the cache has been replaced.
  std::shared_ptr<matcher::Program> program(const std::atomic<bool>* cancelled = nullptr);

 private:
  const std::shared_ptr<CompilerCore> compiler_;
  const matcher::Recipe recipe_;
  const std::uint64_t serial_;
  std::size_t compiled_bytes_ = 0;
  std::vector<Unenforced> unenforced_;
  std::mutex mutex_;  // Guards the rest.
  Lease lease_;
  bool has_compiled_ = false;
};

}  // namespace guideway
