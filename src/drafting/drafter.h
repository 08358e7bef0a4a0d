#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "drafting/cutter.h"
#include "drafting/landmarks.h"
#include "drafting/lookup.h"
#include "runtime/decoder.h"

// Drafts: likely next tokens of an output, which a model can check in one pass.
//
//   Drafter     goes on from the output one forecast at a time, while all so far is likely enough.
//               It then cuts that text into tokens, and keeps those that the decoder takes.
//   Forecaster  makes one forecast from a parser state. What the grammar leaves open comes from:
//   Lookup      where the latest text has come before, in the output or in the prompt.
//   Landmarks   where the output has been at this point of the grammar before.
//   layout.h    the white space between two pieces.
//   Cutter      cuts text as the model's tokenizer would.
//
// A wrong forecast costs only time, so nothing here need be exact. The chances are rough figures
// for text in general. Nothing here knows of JSON: a frontend says what it expects through
// RuleState::odds() and RuleState::likely_literal().
//
// Invariant: a draft depends only on the constraint, the prompt and the steps so far.
namespace guideway::drafting {

// Serves one decoder. All that it keeps can be worked out again from that and the prompt.
class Drafter {
 public:
  // The decoder's Compiler must outlive it.
  Drafter(const runtime::Decoder& decoder, std::span<const TokenId> prompt);

  // As Matcher::propose(). It appends the tokens, and leaves the decoder where it was.
  void propose(runtime::Decoder& decoder, std::size_t max_tokens, float min_chance,
               std::vector<TokenId>& draft);

 private:
  class Attempt;

  Cutter cutter_;
  Lookup lookup_;
  Landmarks landmarks_;
};

}  // namespace guideway::drafting
