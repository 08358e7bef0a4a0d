#pragma once

// A regex as a tree, for the frontends to which it is more than a set of strings: where the name of
// a control token stands for that token, or where a lexer decides which match is found. The tree
// has only the branches that lead to such a part, and all else is a leaf.

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "guideway/vocabulary.h"
#include "regular/store.h"
#include "support/arena.h"

namespace guideway::regex {

struct Pattern {
  enum class Kind : std::uint8_t {
    text,
    token,  // A token, or else the strings of `language`.
    sequence,
    choice,
    repeat,
    start,  // The anchors ^ and $.
    end,
    ahead,  // Lookaround, whose body is the one part.
    behind,
  };

  bool is_plain() const { return !has_token && !has_lazy && !has_look; }

  Kind kind = Kind::text;
  bool lazy = false;     // Of a repeat.
  bool negated = false;  // Of lookaround.
  // What it is or holds.
  bool has_token = false;
  bool has_lazy = false;
  bool has_look = false;  // Anchors or lookaround.
  std::uint32_t min = 0;
  std::uint32_t max = 0;
  TokenId token = 0;
  // The strings that it can match. Store::whole() has not been applied.
  const regular::Expr* language = nullptr;
  std::span<const Pattern* const> parts = {};
};

// Makes patterns in an arena.
class Patterns {
 public:
  using Parts = std::span<const Pattern* const>;

  // One way in which a pattern ends: `body`, and then any lookahead past the end of the match.
  struct Ending {
    const Pattern* body;
    const Pattern* ahead;
  };

  Patterns(regular::Store& store, const Vocabulary& vocabulary, Arena& arena)
      : store_(store), vocabulary_(vocabulary), arena_(arena) {}

  regular::Store& store() const { return store_; }

  // Whether the name of a control token is in the text.
  bool has_name(std::string_view text) const;

  const Pattern* text(const regular::Expr* language);
  // The name of a control token in it stands for that token too.
  const Pattern* literal(std::string_view text);
  const Pattern* token(TokenId token, const regular::Expr* spelling);
  const Pattern* sequence(Parts parts);
  const Pattern* choice(Parts options);
  const Pattern* repeat(const Pattern* body, std::uint32_t min, std::uint32_t max,
                        bool lazy = false);
  // `kind` is start or end.
  const Pattern* anchor(Pattern::Kind kind);
  // `kind` is ahead or behind.
  const Pattern* look(Pattern::Kind kind, const Pattern* body, bool negated);

  // The pattern without the anchors that it starts and ends with.
  const Pattern* unanchored(const Pattern* pattern);

  // The pattern as a union. The endings that have no lookahead are one, which comes first.
  std::vector<Ending> endings(const Pattern* pattern);

  // The strings that a backtracking matcher could give as its match: each lazy repeat stops as soon
  // as the rest of the pattern matches.
  const regular::Expr* first_matches(const Pattern* pattern);

 private:
  const Pattern* branch(Pattern pattern, Parts parts);
  const Pattern* without(Pattern::Kind anchor, const Pattern* pattern);
  const regular::Expr* first_matches(const Pattern* pattern, const regular::Expr* rest);

  regular::Store& store_;
  const Vocabulary& vocabulary_;
  Arena& arena_;
};

// Whether a lookbehind may stand at the start of a match.
bool looks_before_start(const Pattern* pattern);

// Whether a lookahead inside a repeat may reach past the end of a match, as in ((?!END).)*.
bool loop_looks_past_end(const Pattern* pattern);

}  // namespace guideway::regex
