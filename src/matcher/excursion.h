#pragma once

#include <cstddef>

#include "matcher/sequence.h"

namespace guideway::matcher {

// Takes a sequence back to where it was, however the scope ends.
class Excursion {
 public:
  explicit Excursion(Sequence& sequence) : sequence_(sequence), start_(sequence.length()) {}
  Excursion(const Excursion&) = delete;
  Excursion& operator=(const Excursion&) = delete;
  ~Excursion() { sequence_.rollback(sequence_.length() - start_); }

 private:
  Sequence& sequence_;
  std::size_t start_;
};

}  // namespace guideway::matcher
