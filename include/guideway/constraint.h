#pragma once

#include <memory>
#include <string>
#include <vector>

#include "guideway/vocabulary.h"

namespace guideway {

// A part of a schema that the output may violate.
struct Unenforced {
  std::string pointer;  // The JSON Pointer of the keyword.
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

  // For the library's own use.
  const std::shared_ptr<Impl>& impl() const { return impl_; }

 private:
  std::shared_ptr<Impl> impl_;
};

}  // namespace guideway
