#pragma once

#include <cstdint>
#include <span>

#include "index/index.h"
#include "matcher/mask.h"
#include "matcher/thread.h"

namespace guideway::matcher {

// A position's mask, as the pieces of the index that make it up.
struct Plan {
  const index::TokenSetUnion* shared;
  std::span<const index::TokenSet> own;  // Those that come from words, or that the grammar names.
  // Tokens that are allowed or not according to the text so far, and must be tried each time.
  // Sorted.
  std::span<const TokenId> suspects;

  // Overwrites the mask with all but the suspects.
  void write(index::Index& index, Mask mask) const {
    index.unions().write(*shared, mask);
    for (const index::TokenSet& tokens : own) allow(mask, tokens);
  }
};

// The same tokens, the suspects aside, by where they lead. Budgets and filters need to know.
struct Survey {
  // Tokens that end inside a terminal.
  struct Scan {
    index::TrieCursor place;
    const terminal::DfaState* state;  // The thread's own, less what is barred.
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
