#pragma once

// A grammar as it is before the lexer has its say: nodes of a grammar::Builder whose leaves are
// lexemes. The builder's own passes bring it into a form with loops for recursion, in which rivals
// are easier to see, and then lexer.h makes the grammar that is matched.

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "frontend/lark/lexicon.h"
#include "frontend/lark/parts.h"
#include "frontend/regex/pattern.h"
#include "grammar/builder.h"
#include "support/arena.h"

namespace guideway::lark {

class Outline {
 public:
  using Node = grammar::Node;

  Outline(grammar::Workspace& workspace, regex::Patterns& patterns)
      : workspace_(workspace),
        store_(workspace.expressions),
        patterns_(patterns),
        builder_(workspace),
        lexicon_(store_, sets_) {}

  // For sequences, choices, repeats, rules and the empty literal. All other leaves come from here.
  grammar::Builder& builder() { return builder_; }

  // `traits` is a Lexeme with no text. Text and tokens must outlive this object.
  Node* words(std::vector<std::string_view> words, Lexeme traits);
  Node* terminal(const regex::Pattern* pattern, const Lexeme& traits);
  Node* lexeme(const Lexeme& lexeme);
  // Any number of the terminals, or one at most.
  Node* gap(std::span<const std::pair<const regex::Pattern*, Place>> ignored, bool once);
  Node* capture(const grammar::Clip& clip, Node* body);

  // Throws unsatisfiable if there is no output. Call it once, last.
  grammar::RuleState* finish(Node* root);
  // In place of finish(): whether a longest match could run from one text of the node into another.
  bool runs_together(Node* node);

 private:
  // The strings of a terminal that have a token: text, the first token, and the rest.
  struct TokenCut {
    const regular::Expr* before;
    TokenId token;
    const regex::Pattern* rest;
  };

  Node* leaf(Part* part);
  Part* part_of(const Lexeme& lexeme);
  Node* spelled(const regex::Pattern* pattern, const Lexeme& traits);
  std::vector<Part*> spellings(const regex::Pattern* pattern, const Lexeme& traits, bool& nullable);
  Lexeme lexeme_of(const regex::Patterns::Ending& ending, Lexeme lexeme);
  const regex::Pattern* then(const regex::Pattern* first, const regex::Pattern* rest);
  void cut_at_tokens(const regular::Expr* before, const regex::Pattern* pattern,
                     const regex::Pattern* rest, std::vector<TokenCut>& cuts);

  grammar::Workspace& workspace_;
  regular::Store& store_;
  regex::Patterns& patterns_;
  Arena scratch_;
  grammar::Builder builder_;
  IdSets sets_;
  Lexicon lexicon_;
  MeteredVector<Part*> leaves_;        // By the ids of their nodes.
  MeteredVector<Part*> lexeme_parts_;  // By the ids of their lexemes.
  // The sequences that then() has made, by their two parts.
  FlatSet<std::pair<const regex::Pattern*, const regex::Pattern*>> pairs_;
  MeteredVector<const regex::Pattern*> sequences_;
};

}  // namespace guideway::lark
