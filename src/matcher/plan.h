#pragma once

#include <cstdint>
#include <span>

#include "index/index.h"
#include "matcher/mask.h"
#include "matcher/thread.h"

namespace guideway::matcher {

// A position's mask, as the pieces of the index that make it up.
struct Plan {
  std::span<const std::uint32_t* const> bitmaps;
  std::span<const std::span<const TokenId>> lists;
  // Tokens that are allowed or not according to the text so far, and must be tried each time.
  // Sorted.
  std::span<const TokenId> suspects;

  // Overwrites the mask with the bitmaps and the lists.
  void write(Mask mask) const;
};

// The same tokens, the suspects aside, by where they lead. Budgets and filters need to know.
struct Survey {
  // Tokens that end inside a terminal.
  struct Scan {
    index::Place place;
    const terminal::State* state;  // The thread's own, less what is barred.
    index::TokenSet tokens;
    Thread thread;
  };
  // Tokens that an edge names.
  struct Named {
    index::TokenSet tokens;
    Point point;
  };

  std::span<const Scan> scans;
  std::span<const Named> named;
  std::span<const TokenId> others;       // Mostly those that end inside words.
  std::span<const Thread> word_threads;  // The threads that read them.
};

}  // namespace guideway::matcher
