#pragma once

#include <compare>
#include <cstdint>
#include <span>

#include "guideway/token.h"
#include "guideway/vocabulary.h"
#include "support/arena.h"
#include "terminal/store.h"

namespace guideway::index {

// What remains of some tokens after their first bytes: one node of the vocabulary's trie, or an
// interned union of several. The default value holds no token.
class Place {
 public:
  explicit operator bool() const;
  std::uint64_t id() const;
  auto operator<=>(const Place&) const = default;
};

// The tokens that go on from a place by one byte or more, read by one terminal state.
class Entry {
 public:
  // Those whose every remaining byte the terminal takes: a whole mask if they are many, else null.
  const std::uint32_t* bitmap() const;
  // The same tokens, if they are few.
  std::span<const TokenId> list() const;
  // False only if the terminal accepts after none of the bytes of any token.
  bool reaches_end() const;
};

// Memoises which tokens fit which terminal states. It never sees a grammar, so one index serves
// every constraint of a vocabulary. Any number of threads may use it at once; hits take no lock.
class Index {
 public:
  Index(Vocabulary vocabulary, terminal::Store& terminals, MemoryGauge* gauge = nullptr);

  Place root() const;
  Place child(Place place, std::uint8_t byte);
  // The bytes for which child() holds a token, in order.
  std::span<const std::uint8_t> child_bytes(Place place);
  // The tokens that have no byte left at the place.
  std::span<const TokenId> tokens_at(Place place);

  const Entry& scan(Place place, const terminal::State* state);

  // What remains of the entry's tokens wherever the terminal accepts after one byte or more, and
  // the token has bytes left. May be empty.
  Place exit(const Entry& entry);
};

}  // namespace guideway::index
