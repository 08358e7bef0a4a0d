#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "grammar/notes.h"

// Captured text: how a grammar says that what may come depends on what was written.
//
// Rules alone cannot say "no key twice" or "no two items equal". So a state may be a *capture*:
// when the parser reaches it, it hands over the output, and gets back the state that really
// follows, which knows the key or item just written.
//
// Masks and completions are worked out once for all the outputs that reach a parser state, so that
// work has no text to hand over. It goes on through the capture's own edges, which *guess*. A
// frontend that captures makes three promises:
//
//  1. The guess allows too much, never too little. Whatever may follow some after_text() may
//     follow the capture itself.
//  2. Every edge at which the guess could be wrong has a Guess, which says how far to trust it. Any
//     other edge is right whatever the text was. Tokens that rely on a guess are tried against the
//     real output at each step, so a needless Guess costs time, but a missing one gives wrong
//     masks.
//  3. A Guess's `promise` holds for every text. Budgets and bans build on it. Promise::none is
//     always safe, but then each token that comes before the edge takes a search of its own.
//
// What a capture learns may go into the state that it returns, or stay in the output's Notes for a
// later capture to find. States that hold less are shared more widely.
//
// after_text() may look only at text that the state's own rule has read, its callees' included.
// Every call here is made under the program's lock.
namespace guideway::grammar {

class RuleState;

// An output, as far as the end of an edge's text.
struct Written {
  std::string_view text;
  Notes& notes;
  // If set, all that is asked is whether a token that has so many more bytes may come. The state
  // need then be right only about that.
  std::optional<std::size_t> rest_of_trial = std::nullopt;
};

// The side of a state that takes the text. Only a terminal edge may lead to such a state.
class Capture {
 public:
  // The state reached after `output`, which ends with the edge's text. Null if there is none, which
  // may happen only if that edge has a Guess.
  virtual RuleState* after_text(const Written& output) = 0;

 protected:
  ~Capture() = default;
};

// The values of a rule, from which single values can be taken out.
class ValueSet {
 public:
  virtual RuleState* rule() = 0;
  // The set without the value that `text` spells, in any of its spellings. Null if none is left.
  virtual ValueSet* excluding(std::string_view text) = 0;

 protected:
  ~ValueSet() = default;
};

// What is known of an edge that was made without some captured texts.
struct Guess {
  // Which of the edge's text may be wrong.
  enum class Extent : std::uint8_t {
    end,    // A terminal's prefixes are all right, but it may not be allowed to end.
    whole,  // Any of it, and all that its callee reads.
  };

  // What a search for a completion may count on.
  enum class Promise : std::uint8_t {
    none,
    // The edge is right if a later edge can be taken, and that one has a Guess of its own.
    deferred,
    // It reads any of its values but at most `taken` of them. So of any `taken` + 1 values one is
    // right, by the pigeonhole principle, and the same state follows whichever it is.
    fresh,
    // It reads a copy of a text that came earlier in the output. It must be `isolated`.
    copy,
  };

  Extent extent = Extent::whole;
  Promise promise = Promise::none;
  // No banned word reaches into the edge's text or out of it, so all its clean values are as good.
  bool isolated = false;
  // Exactly `taken` of its clean values are gone. So if it has no more, it has none to give.
  bool is_exact = false;
  std::uint32_t taken = 0;
  ValueSet* values = nullptr;  // The callee, for a `fresh` call. A terminal lists its own.
};

}  // namespace guideway::grammar
