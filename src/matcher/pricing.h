#pragma once

#include <algorithm>
#include <cstdint>
#include <string>

#include "matcher/coverage.h"
#include "matcher/path.h"

namespace guideway::matcher {

// What it costs, in tokens and with the stop token, to finish one path. The true minimum is
// intractable. The price is that of a shortest completion in bytes, cut into the fewest tokens.
// It keeps no pointer into the program.
class Pricing {
 public:
  explicit Pricing(const Path& path);

  // Call it before each use, while the path is at a step that is not just a look ahead.
  void begin(const Path& path) {
    base_size_ = path.text().size();
    copied_size_ = std::min(copied_size_, base_size_);
  }

  Coverage coverage() const { return coverage_; }

  // Whether a completion with so many bytes_of() costs at most `limit`.
  bool bytes_fit(std::uint64_t bytes, std::uint64_t limit) const {
    return bytes < limit && (coverage_ != Coverage::partial || bytes == 0);
  }

  // Whether `extra` bytes and then the completion cost at most `limit`.
  bool fits(const Path& path, const Text& completion, std::uint64_t limit,
            std::uint64_t extra = 0) const;

  // Whether the path can be finished at that cost.
  bool fits(const Path& path, std::uint64_t limit);

  // The cheapest of the path's completions that the closer knows. Null if none can be spelled, or
  // if all are too long for `limit` whatever their tokens.
  const Cut* cheapest(const Path& path, Closer& closer, std::uint64_t limit = Text::kLongest);

 private:
  template <typename Visit>
  void for_each_completion(const Path& path, Closer& closer, bool exact, Visit visit);
  std::string& output(const Path& path);

  Coverage coverage_;
  // A copy of the path's text, made only if a completion depends on it.
  std::string output_;
  std::size_t copied_size_ = 0;  // How much of it is still true.
  std::size_t base_size_ = 0;
};

}  // namespace guideway::matcher
