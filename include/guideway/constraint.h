#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "guideway/cancellation.h"
#include "guideway/vocabulary.h"

namespace guideway {

// A part of a schema or a grammar that the output may violate.
struct Unenforced {
  std::string pointer;  // The JSON Pointer of the keyword. Empty for a grammar.
  std::string reason;
};

// A compiled set of outputs. Copies are cheap and share their state. Any number of threads may use
// one at once, and it may outlive its Compiler.
class Constraint {
 public:
  class Impl;
  explicit Constraint(std::shared_ptr<Impl> impl);

  const Vocabulary& vocabulary() const;

  // Unknown formats, and whatever JsonSchemaOptions::lenient let through.
  const std::vector<Unenforced>& unenforced() const;

  // Prepares the masks of up to `limit` positions, nearest to the start first, and returns how
  // many. Call it off the decoding thread; matchers may run meanwhile, and their masks do not
  // change. It stops early once half of Limits::cache_bytes is in use. Each position may take
  // step_work.
  std::size_t precompute(std::size_t limit = kPrecomputeLimit) const;
  // The same, but it throws Error with ErrorCode::cancelled soon after a cancel(). What it has
  // prepared by then is kept.
  std::size_t precompute(std::size_t limit, const Cancellation& cancellation) const;
  static constexpr std::size_t kPrecomputeLimit = 1000;

  // For the library's own use. Throws Error if the constraint has been moved from.
  const std::shared_ptr<Impl>& impl() const;

 private:
  std::shared_ptr<Impl> impl_;
};

}  // namespace guideway
