#pragma once

// A Vocabulary says which bytes each token id writes, and which tokens are control tokens and write
// none. Every mask rests on one invariant: a token writes the same bytes wherever it stands. The
// only exception allowed is a single space that some tokenizers strip from the start of the output.
//
// Loading takes three steps:
//  1. Document reads one of a tokenizer's JSON files, and gives errors that name the file.
//  2. read_tokens() in hugging_face.h lists its tokens as a TokenList. Decoder turns the file's
//     spelling of each token into bytes, and refuses any decoder that would break the invariant.
//  3. Vocabulary::Impl applies the user's options, and copies all the text that it needs.
// Tokens that the user gives as bytes go straight to the last step.
//
// A TokenList borrows from the Document and from an arena, and all three are gone once loading
// ends. The Vocabulary is immutable, so its copies share it between threads without a lock.

#include <cstddef>
#include <string_view>
#include <vector>

#include "guideway/token.h"

namespace guideway::vocabulary {

// Far above any model's vocabulary. It keeps a wrong id or size from exhausting memory.
inline constexpr std::size_t kMaxVocabularySize = std::size_t{1} << 24;
// The index counts bytes and trie nodes in 32 bits.
inline constexpr std::size_t kMaxVocabularyBytes = std::size_t{1} << 30;

// What a loader found, before VocabularyOptions apply. It borrows all its text.
struct TokenList {
  struct Token {
    std::string_view bytes;
    std::string_view spelling;  // As the tokenizer's file writes it.
    std::string_view name;      // Only added and control tokens have one.
    bool is_control = false;
  };

  std::vector<Token> tokens;  // By id.
  bool strips_leading_space = false;
};

}  // namespace guideway::vocabulary
