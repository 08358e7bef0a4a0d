#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "guideway/constraint.h"
#include "guideway/span.h"
#include "guideway/token.h"

namespace guideway {

struct MatcherOptions {
  // The tokens that end this output, in place of the vocabulary's.
  std::optional<std::vector<TokenId>> stop_token_ids;
};

// One sequence's position in a Constraint. Use it from one thread at a time; matchers that share a
// Constraint or a Compiler may run concurrently. A call that fails leaves the position as it was.
class Matcher {
 public:
  explicit Matcher(const Constraint& constraint, const MatcherOptions& options = {});
  Matcher(Matcher&& other) noexcept;
  Matcher& operator=(Matcher&& other) noexcept;
  ~Matcher();

  // Sets bit t % 32 of mask[t / 32] exactly when token t can lead to a complete output, and clears
  // every other bit. Once finished, only the stop tokens are set, so that a row which stays in its
  // batch still has something to sample. Throws Error if mask is shorter than mask_words().
  void fill_mask(Span<std::uint32_t> mask);

  // Advances by one token. Returns false, and changes nothing, if the token is not allowed or the
  // output is finished. Throws Error if the id is outside the vocabulary.
  [[nodiscard]] bool accept(TokenId token);

  // Advances by some bytes, which count as one token for rollback(). Returns false, and changes
  // nothing, if no output continues that way.
  [[nodiscard]] bool accept_text(std::string_view text);

  // Undoes the last `count` tokens, a stop token included. Throws Error if there are fewer.
  void rollback(std::size_t count);

  // An independent matcher with the same position and history.
  Matcher fork() const;

  // Returns to the start.
  void reset();

  // Whether the text so far is a whole output, so that a stop token is allowed.
  bool is_complete() const;

  // Whether a stop token has been accepted.
  bool is_finished() const;

 private:
  class Impl;
  explicit Matcher(std::unique_ptr<Impl> impl);
  Impl& impl() const;
  std::unique_ptr<Impl> impl_;
};

}  // namespace guideway
