#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "matcher/path.h"

namespace guideway::matcher {

// What it costs, in tokens and with the stop token, to finish a path. The true minimum is
// intractable. The price is that of a shortest completion in bytes, cut into the fewest tokens.
class Pricing {
 public:
  static constexpr std::uint64_t kUnaffordable = Text::kLongest;

  // A way to finish.
  struct Witness {
    std::uint64_t cost = kUnaffordable;
    std::vector<TokenId> tokens = {};  // Without the stop token, unless the grammar names it.
  };

  explicit Pricing(const Path& path);

  // Whether a completion of so many bytes, whatever they are, costs at most `limit`.
  bool bytes_fit(std::uint64_t bytes, std::uint64_t limit) const {
    return (has_every_byte_ || bytes == 0) && bytes < limit;
  }

  // Whether `extra` bytes and then the completion cost at most `limit`.
  bool fits(const Path& path, const Text& completion, std::uint64_t limit,
            std::uint64_t extra = 0) const;

  // Whether witness(path) costs at most `limit`.
  bool fits(const Path& path, std::uint64_t limit) const;

  // The same, by bounds alone. It may say no where fits() would search and say yes.
  bool surely_fits(const Path& path, std::uint64_t limit) const;

  Witness witness(const Path& path) const;

 private:
  Witness cut(const Path& path, const Text& completion, bool strips_space) const;

  bool has_every_byte_ = true;  // Each ordinary byte is a token.
  bool has_usual_stops_;        // So that costs can be shared with other paths.
};

// The most bytes that one token, a suspect aside, can leave to be written.
std::uint64_t ceiling(Path& path);

// The most bytes that it takes to finish a scan's terminal after any of its tokens, or after those
// that leave it in `outcome` if that is given.
std::uint64_t longest_tail(Program& program, const Survey::Scan& scan,
                           const terminal::State* outcome = nullptr);

}  // namespace guideway::matcher
