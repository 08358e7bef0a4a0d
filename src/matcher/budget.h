#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "matcher/path.h"
#include "matcher/pricing.h"

namespace guideway::matcher {

// Keeps one path to the tokens after which it can still be finished in time.
//
// A token is allowed if the price of finishing after it fits. The price need not fall along its own
// witness, so the budget also holds on to a witness that fits, and allows its next token.
class Budget {
 public:
  // Throws if no output fits.
  Budget(const Path& path, std::uint64_t max_tokens);

  // Each takes the same path every time. It may have been rolled back in between.
  void fill_mask(Path& path, Mask mask);
  bool accept(Path& path, TokenId token);
  bool accept_text(Path& path, std::string_view text);

 private:
  // What is known at one step of the path.
  struct Note {
    std::uint64_t left;  // Tokens, the stop token included.
    std::shared_ptr<const Pricing::Witness> witness = nullptr;
    std::size_t used = 0;  // How many of the witness's tokens are behind.
  };

  static constexpr std::size_t kNoStep = ~std::size_t{0};

  // What finishing may cost after the next token.
  std::uint64_t limit(const Path& path) const;
  bool has_room(Path& path) const;
  bool fits_after(Path& path, TokenId token) const;
  const std::vector<std::uint32_t>& tight_mask(Path& path);
  void allow_affordable(Path& path, Mask mask, const std::uint32_t* ordinary) const;
  void allow_affordable(Path& path, const Survey::Scan& scan, Mask mask) const;
  void push(const Path& path, Note note);

  Pricing pricing_;
  std::vector<Note> notes_;  // One for each of the path's steps, and perhaps some that it has left.
  std::vector<std::uint32_t> tight_mask_;
  std::size_t tight_step_ = kNoStep;  // The step that tight_mask_ is for.
  Note tight_note_ = {};              // Its note, with the better of two witnesses.
};

}  // namespace guideway::matcher
