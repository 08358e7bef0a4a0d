#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string_view>

#include "grammar/bit_tree.h"
#include "grammar/literal_trie.h"
#include "guideway/token.h"
#include "terminal/store.h"

namespace guideway::grammar {

class RuleState;

// Tokens as symbols of a grammar, whatever their bytes.
struct NamedTokens {
  std::span<const TokenId> ids;                    // Sorted.
  bool negated = false;                            // Every token that has text, except these.
  mutable const std::uint32_t* members = nullptr;  // A negated set as a mask, once planned.
};

inline constexpr std::uint32_t kNoLiteral = std::numeric_limits<std::uint32_t>::max();

// A way from one state to the next. Its language is never empty.
struct Edge {
  enum class Kind : std::uint8_t {
    skip,      // Reads nothing.
    terminal,  // Reads a string of `terminal`, which may be empty, but none that is in `words`.
    literals,  // Reads one of `words`, which may be empty.
    tokens,    // Reads one whole token.
    call,      // Reads from `callee` up to an accepting state.
  };

  static Edge skip(RuleState* next) { return {.kind = Kind::skip, .next = next}; }
  static Edge read(const terminal::DfaState* terminal, RuleState* next) {
    return {.kind = Kind::terminal, .next = next, .terminal = terminal};
  }
  static Edge read(const LiteralTrie* words, RuleState* next) {
    return {.kind = Kind::literals, .next = next, .words = words};
  }
  static Edge read(const NamedTokens* tokens, RuleState* next) {
    return {.kind = Kind::tokens, .next = next, .tokens = tokens};
  }
  static Edge call(RuleState* callee, RuleState* next) {
    return {.kind = Kind::call, .next = next, .callee = callee};
  }

  Kind kind = Kind::skip;
  // Whether the terminal may end here depends on text that the mask planner does not see.
  bool unsure_end = false;
  // Each barred word could have gone on to a longer string, so `words` can bar only its end.
  bool open_ended = false;
  // It is part of a JSON text, so a filter reads its backslashes as escapes.
  bool json = false;
  // If not zero, the most tokens that may hold bytes of the terminal, which must then accept after
  // every whole character.
  std::uint32_t max_tokens = 0;
  RuleState* next = nullptr;
  const terminal::DfaState* terminal = nullptr;
  // On a terminal edge: JSON strings, spelled canonically, that are barred in every spelling.
  const LiteralTrie* words = nullptr;
  // On a words edge: the sorted positions of the words that it offers. Null enables them all.
  const BitTree* enabled = nullptr;
  const NamedTokens* tokens = nullptr;
  RuleState* callee = nullptr;
};

// A position in a rule. Rules are automata whose edges read terminals or call other rules: the one
// form that every frontend produces. States are made on demand, in their Workspace's arena and
// under its program's lock.
//
// From every state that an edge leads to, an accepting state can be reached. That is what rules
// out dead ends.
class RuleState {
 public:
  struct Body {
    std::span<const Edge> edges;
    bool accepting = false;  // The rule may end here.
    // The edges, those that read words aside, stand on a guess at captured text, and may allow too
    // much.
    bool speculative = false;
    // The rule is a JSON value: any two ends of it that no banned word reaches past are as good.
    bool json = false;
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

  // The state that a words edge to this one really reaches, given the word's sorted position.
  virtual RuleState* after_literal(std::uint32_t /*word*/) { return this; }

  // Whether a terminal edge to this state really reaches one that depends on the output, as
  // uniqueness does. Masks are planned for many tokens at once, so the planner goes on from this
  // state itself, which must allow all that any result of after_text() allows. It checks singly
  // the tokens that meet an unsure end or leave a speculative state.
  bool captures() const { return captures_; }

  // The state reached after `output`, which ends with the edge's text. Null if there is none.
  virtual RuleState* after_text(std::string_view /*output*/) { return this; }

  // A rule for the texts that after_text() looks at. Its shortest can stand in for an unknown one:
  // no other leaves more to write. Without one, a budget narrows masks more than it must.
  virtual RuleState* captured_rule() { return nullptr; }

  // Enough of the edges for a shortest way to the rule's end.
  virtual std::span<const Edge> closing_edges() { return body().edges; }

  // For a rule's first state: so many bytes, and one more for each `[` or `{` in a prefix, are
  // enough to end the rule after that prefix. Where it is quick to tell, it spares a roomy budget
  // all work.
  virtual std::optional<std::uint64_t> closing_bound() { return std::nullopt; }

  // A word that belongs to the mask planner.
  void* note = nullptr;

 protected:
  explicit RuleState(bool captures) : captures_(captures) {}
  ~RuleState() = default;

 private:
  virtual Body expand() = 0;

  Body body_;
  bool expanded_ = false;
  bool captures_ = false;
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
