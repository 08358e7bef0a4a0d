#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "number/store.h"
#include "regular/store.h"
#include "support/arena.h"

namespace guideway::terminal {

// How code points become bytes.
enum class Spelling : std::uint8_t {
  utf8,
  json_canonical,   // A JSON string with its quotes, each character in its canonical spelling.
  json_any_escape,  // The same, with every escape that JSON allows and surrogates in pairs.
};

// A state of a byte automaton, interned. An accepting state can be reached from every state.
class State {
 public:
  bool accepting() const;
  // Whether any byte may follow.
  bool continues() const;
};

// Owns the automata of all terminals, and builds them as they are walked. Any number of threads
// may use it at once.
class Store {
 public:
  Store(regular::Store& expressions, number::Store& numbers, MemoryGauge* gauge = nullptr);

  // Each gives a start state, or null for a language with no strings.
  const State* text(const regular::Expr* language, Spelling spelling);
  const State* number(const number::Set* set);
  // What `state` accepts, less every string that starts with one of `prefixes`.
  const State* avoiding(const State* state, std::span<const std::string_view> prefixes);

  // Null if no string continues that way. A known transition is inline and takes no lock.
  const State* next(const State* state, std::uint8_t byte);
};

}  // namespace guideway::terminal
