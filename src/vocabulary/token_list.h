#pragma once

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
