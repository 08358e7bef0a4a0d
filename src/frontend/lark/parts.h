#pragma once

// A grammar over lexemes, in the form that is multiplied with the joints: sequences are pairs, and
// each part knows what it can start with.
//
// A lexeme's rivals are what else could be read at the same place. They are found along one parse,
// from the options and repeats that it passes by, so a lexeme that only another parse could read is
// missed. That errs towards allowing more. To make it rare, options that start alike are joined.

#include <cstdint>
#include <span>

#include "frontend/lark/id_sets.h"
#include "frontend/lark/lexicon.h"
#include "grammar/builder_graph.h"
#include "grammar/clip.h"
#include "support/arena.h"
#include "support/metered.h"

namespace guideway::lark {

struct Part {
  enum class Kind : std::uint8_t { empty, lexeme, pair, choice, repeat, capture };

  Kind kind = Kind::empty;
  bool is_rest = false;    // It is a pair that was made as the later parts of one sequence.
  bool is_gap = false;     // It repeats ignored lexemes.
  bool may_go_on = false;  // Wherever this repeat ends, another round could have been read.
  std::span<Part*> parts = {};
  LexemeId lexeme = 0;
  std::uint32_t min = 0;
  std::uint32_t max = 0;
  const grammar::Clip* clip = nullptr;

  // make_parts() works out the rest.
  bool is_listed = false;
  bool nullable = false;
  bool has_capture = false;
  IdSet firsts = IdSet::none;  // The lexemes that it can start with.
  Initials initials = {};
  Initials followers = {};
  IdSet rivals_offered = IdSet::none;   // Its firsts that are rivals of some lexeme.
  IdSet rivals_at_start = IdSet::none;  // The rivals of its firsts.
  // The rivals of what it can read at a place where it could also have ended.
  IdSet rivals_at_end = IdSet::none;
};

// The part for a simplified graph of grammar::Builder, whose embedded nodes stand for the `leaves`
// with their ids. A capture is a sequence of three, between two leaves of that kind. It also gives
// the lexemes their followers and their rivals.
const Part* make_parts(const grammar::Node* root, std::span<Part* const> leaves, Lexicon& lexicon,
                       IdSets& sets, Arena& arena);

}  // namespace guideway::lark
