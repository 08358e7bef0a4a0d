#pragma once

#include <algorithm>
#include <array>
#include <bitset>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string_view>

#include "grammar/bit_tree.h"
#include "grammar/capture.h"
#include "grammar/clip.h"
#include "grammar/literal_trie.h"
#include "guideway/token.h"
#include "terminal/store.h"

// The one form that every frontend produces, and all that the parser knows of a constraint.
//
// A grammar is a recursive transition network. Each rule is an automaton whose edges read a
// terminal, a literal or a token, or call a rule. States are made on demand, so a rule may have
// endlessly many, and only those that an output comes near are ever built.
//
// Invariant: from every state that an edge leads to, an accepting state can be reached, and no
// edge's language is empty. That is what rules out dead ends, and it is the frontend's to keep.
// Memory: states and edges live in the Workspace's arena, as long as the program does.
// Lock: every call on a RuleState is made under the program's lock. Edges never change once body()
// has returned them, so they are read without it.

namespace guideway::mask {
struct SummaryNode;
}

namespace guideway::grammar {

// Tokens as symbols of a grammar, whatever their bytes.
struct NamedTokens {
  std::span<const TokenId> ids;  // Sorted.
  bool negated = false;          // Every token that has text, except these.
  // If they are a marker: its spelling, which a caller's text may have in their place. No mask or
  // search starts it, since in pieces it is plain text to the model.
  const LiteralTrie* spelling = nullptr;
  mutable const std::uint32_t* members = nullptr;  // A negated set as a mask, once planned.

  bool lists(TokenId token) const { return !negated && std::ranges::binary_search(ids, token); }
};

// The token of a marker, with its spelling, which is copied.
inline const NamedTokens* marker_token(Arena& arena, TokenId token, std::string_view spelling) {
  spelling = arena.copy_text(spelling);
  return arena.make<NamedTokens>(arena.copy(std::array{token}), false,
                                 LiteralTrie::build(arena, {&spelling, 1}));
}

inline constexpr std::uint32_t kNoLiteral = std::numeric_limits<std::uint32_t>::max();

// The tokens that a real value takes beyond its shortest text, which a budget tries to leave it.
struct Room {
  std::uint8_t firm : 3 = 0;   // Without these, it would be wrong: a number's digits.
  std::uint8_t loose : 5 = 0;  // Without these, it would be short: words, items and white space.

  bool is_none() const { return firm == 0 && loose == 0; }
};

// A way from one state to the next.
struct Edge {
  enum class Kind : std::uint8_t {
    skip,      // Reads nothing.
    terminal,  // Reads a string of `terminal`, which may be empty, but none that is `excluded`.
    literals,  // Reads one of `literals`, which may be empty.
    tokens,    // Reads one whole token of `tokens`.
    call,      // Reads from `callee` up to an accepting state.
  };

  static Edge skip(RuleState* next) { return {.kind = Kind::skip, .next = next}; }
  static Edge read(const terminal::DfaState* terminal, RuleState* next) {
    return {.kind = Kind::terminal, .next = next, .terminal = terminal};
  }
  static Edge read(const LiteralTrie* literals, RuleState* next) {
    return {.kind = Kind::literals, .next = next, .literals = literals};
  }
  static Edge read(const NamedTokens* tokens, RuleState* next) {
    return {.kind = Kind::tokens, .next = next, .tokens = tokens};
  }
  static Edge call(RuleState* callee, RuleState* next) {
    return {.kind = Kind::call, .next = next, .callee = callee};
  }

  bool guesses(Guess::Extent extent) const { return guess != nullptr && guess->extent == extent; }

  Kind kind = Kind::skip;
  // If not zero, every excluded literal ends with this byte, and the terminal could have gone on
  // otherwise before it. Then exclusions refuse only that last byte, and no search is needed.
  char exclusions_end = 0;
  // Its backslashes begin escapes, which a ban reads as the characters that they stand for.
  bool escapes : 1 = false;
  // It matters to no ban whether its text ends inside a word, as punctuation comes next.
  bool delimited : 1 = false;
  // Its texts all mean the same, as runs of white space do, so a search need not try them all.
  bool filler : 1 = false;
  // On a call: a budget cuts the callee's text into tokens on its own, and so only once.
  bool priced_apart : 1 = false;
  // On a skip among closing edges: a search takes it only where the other edges leave no way.
  bool detour : 1 = false;
  // The next four guide a budget that is running short. See runtime/reserve.h.
  // It reads a value that is wrong if it is cut short.
  bool exact : 1 = false;
  // On a terminal: it reads free text, which may be ended wherever it can end.
  bool elastic : 1 = false;
  // On a terminal: it leads to one more item, where the rule could do without.
  bool repeats : 1 = false;
  Room room = {};  // For the value that it starts.
  // If not zero, the most tokens that may hold bytes of the terminal, which must then accept after
  // every whole character.
  std::uint32_t max_tokens = 0;
  RuleState* next = nullptr;
  const terminal::DfaState* terminal = nullptr;
  const LiteralTrie* excluded = nullptr;  // See ExclusionCursor for their spellings.
  const LiteralTrie* literals = nullptr;
  const BitTree* enabled = nullptr;  // The sorted positions of the literals on offer. Null for all.
  const NamedTokens* tokens = nullptr;
  RuleState* callee = nullptr;
  const Guess* guess = nullptr;  // Null unless captured text could make the edge wrong.
};

// After any prefix of a rule's text, so many bytes are enough to end the rule: `bytes`, and one
// more for each byte of the prefix that is among `openers`, such as the opening brackets.
struct StaticBound {
  std::uint64_t bytes = 0;
  std::bitset<256> openers = {};

  // Makes it hold for another rule too.
  void widen(const StaticBound& other) {
    bytes = std::max(bytes, other.bytes);
    openers |= other.openers;
  }
};

// A position in a rule.
class RuleState {
 public:
  struct Body {
    std::span<const Edge> edges;
    bool accepting = false;  // The rule may end here.
    bool delimited = false;  // As on an Edge, for the rule's end.
  };

  // After any literal of an edge, the way to the rule's end costs no more, in bytes or in tokens,
  // than the shortest text of one of `values` and then the way from `rest`.
  struct AfterAnyLiteral {
    std::span<RuleState* const> values;  // States that have many give the same span.
    RuleState* rest;
  };

  RuleState() = default;
  RuleState(const RuleState&) = delete;
  RuleState& operator=(const RuleState&) = delete;

  const Body& body() {
    if (!expanded_) {
      body_ = expand();
      expanded_ = true;
    }
    return body_;
  }

  // Whether the rule can do nothing here but end.
  bool is_final() { return body().edges.empty() && body().accepting; }

  // The state that a literals edge to this one really reaches, given the literal's sorted position.
  virtual RuleState* after_literal(std::uint32_t /*literal*/) { return this; }

  // Null unless the state that is really reached depends on the output. It needs no lock.
  Capture* capture() const { return capture_; }

  // Null unless the state is a mark: a rule that reads nothing, and is called at one end of a clip.
  virtual const ClipMark* clip_mark() const { return nullptr; }

  // The next two only guide drafts.

  // How likely an edge to this state is to be taken, beside the other edges that may be.
  struct Odds {
    float usual = 1;
    float again = 5;  // If the output took it when it was last there.
  };
  virtual Odds odds() { return {}; }
  // For the target of a literals edge: the offered one that is likeliest among these positions.
  virtual std::optional<std::uint32_t> likely_literal(std::uint32_t /*first*/,
                                                      std::uint32_t /*end*/) {
    return std::nullopt;
  }

  // The next three only save budgets and bans some work. Their defaults are always right, and an
  // override must keep to what its comment says.

  // The edges that a search for a completion takes. They need not be the body's own, but what they
  // read to the rule's end must be a text of the body's, and should be a shortest one. If the body
  // has a way that avoids the workspace's banned words, so must they.
  virtual std::span<const Edge> closing_edges() { return body().edges; }

  // For the target of an edge with many literals, each of which leads to a state of its own.
  virtual std::optional<AfterAnyLiteral> after_any_literal() { return std::nullopt; }

  // For a rule's first state. It must hold for the ways that closing_edges() leave. By default
  // there is one only if each edge ends the rule.
  virtual std::optional<StaticBound> static_bound(terminal::Store& terminals);

  // The mask planner's results for this state. They are kept here to spare it a lookup.
  mask::SummaryNode* summaries = nullptr;

 protected:
  explicit RuleState(Capture* capture) : capture_(capture) {}
  ~RuleState() = default;

 private:
  virtual Body expand() = 0;

  Body body_;
  Capture* capture_ = nullptr;
  bool expanded_ = false;
};

// A state whose body is known when it is made.
class FixedState final : public RuleState {
 public:
  explicit FixedState(Body body) : fixed_(body) {}

 private:
  Body expand() override { return fixed_; }
  Body fixed_;
};

}  // namespace guideway::grammar
