#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "matcher/path.h"
#include "matcher/pricing.h"

namespace guideway::matcher {

// Keeps one path to the tokens after which it can still be finished in time. It holds no pointer
// into the program.
//
// A token is allowed only if some completion after it is known to fit. So at each step one does,
// and the budget finds it and allows its first token: by the quick search, or else from a witness
// kept at an earlier step, or else by the thorough search, which no bound on bytes can beat.
class Budget {
 public:
  // Throws if no output fits.
  Budget(const Path& path, std::uint64_t max_tokens);

  // Each takes the same path every time. It may have been rolled back in between.
  void fill_mask(Path& path, Mask mask);
  bool accept(Path& path, TokenId token);
  bool accept_text(Path& path, std::string_view text);

 private:
  // Tokens that finish the output in time, without the stop token unless the grammar names it.
  struct Witness {
    std::shared_ptr<const std::vector<TokenId>> tokens = nullptr;
    std::size_t used = 0;  // How many of them are behind.
  };

  // What is known at one step of the path.
  struct Note {
    std::uint64_t left;           // Tokens, the stop token included.
    std::uint64_t closing_bound;  // The grammar's, in bytes, for after the next token.
    Witness witness = {};
  };

  // A step at which not every token of the ordinary mask is known to fit.
  struct TightStep {
    std::size_t number = kNoStep;
    std::vector<std::uint32_t> mask;
    TokenId guide = -1;  // The first token of a completion that fits.
    Witness rest;        // The others, if the quick search would not find as good.
  };

  static constexpr std::size_t kNoStep = ~std::size_t{0};

  // What finishing may cost after the next token.
  std::uint64_t limit(const Path& path) const;
  // Whether every completion is so short that nothing need be priced.
  bool is_far_from_end(const Path& path) const {
    return notes_[path.length()].closing_bound < limit(path);
  }
  bool has_room(Path& path) const;
  const TightStep& tight_step(Path& path);
  void find_guide(Path& path);
  const Cut* cheapest_thoroughly(const Path& path, std::uint64_t limit);
  void push(const Path& path, Note note);

  Pricing pricing_;
  std::vector<Note> notes_;  // One for each of the path's steps, and perhaps some that it has left.
  TightStep tight_;
};

}  // namespace guideway::matcher
