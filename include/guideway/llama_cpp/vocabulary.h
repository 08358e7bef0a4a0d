#pragma once

#include <llama.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "guideway/error.h"
#include "guideway/vocabulary.h"

namespace guideway::llama_cpp {

// The model's tokens. By default, its end-of-generation tokens are the stop tokens, and a leading
// space is stripped if llama_detokenize() strips it.
inline Vocabulary make_vocabulary(const llama_vocab* vocab, VocabularyOptions options = {});

namespace detail {

// The token's text, or the name of a control token.
inline std::string piece(const llama_vocab* vocab, llama_token token) {
  const auto write = [&](std::string& text) {
    return llama_token_to_piece(vocab, token, text.data(), static_cast<std::int32_t>(text.size()),
                                /*lstrip=*/0, /*special=*/true);
  };
  std::string text;
  text.resize(static_cast<std::size_t>(-write(text)));  // Minus the length, as it does not fit.
  write(text);
  return text;
}

// llama.h has no call for the space prefix, so this decodes a token that starts with a space.
inline bool strips_leading_space(const llama_vocab* vocab, const std::vector<std::string>& tokens) {
  for (llama_token token = 0; token < static_cast<llama_token>(tokens.size()); ++token) {
    std::string text = tokens[static_cast<std::size_t>(token)];
    const auto size = static_cast<std::int32_t>(text.size());
    if (size < 2 || text[0] != ' ' || text[1] < 'a' || text[1] > 'z') continue;
    if ((llama_vocab_get_attr(vocab, token) & LLAMA_TOKEN_ATTR_NORMAL) == 0) continue;
    return llama_detokenize(vocab, &token, 1, text.data(), size, false, false) == size - 1;
  }
  return false;
}

}  // namespace detail

inline Vocabulary make_vocabulary(const llama_vocab* vocab, VocabularyOptions options) {
  if (vocab == nullptr || llama_vocab_type(vocab) == LLAMA_VOCAB_TYPE_NONE) {
    throw Error(ErrorCode::invalid_argument, "the model has no vocabulary");
  }
  constexpr int kNotText =
      LLAMA_TOKEN_ATTR_UNKNOWN | LLAMA_TOKEN_ATTR_UNUSED | LLAMA_TOKEN_ATTR_CONTROL;
  std::vector<std::string> tokens;
  std::vector<TokenId> stops;
  for (llama_token token = 0; token < llama_vocab_n_tokens(vocab); ++token) {
    tokens.push_back(detail::piece(vocab, token));
    if (llama_vocab_is_eog(vocab, token)) stops.push_back(token);
    if ((llama_vocab_get_attr(vocab, token) & kNotText) != 0) {
      options.control_token_ids.push_back(token);
    } else if ((llama_vocab_get_attr(vocab, token) & LLAMA_TOKEN_ATTR_USER_DEFINED) != 0) {
      options.added_token_ids.push_back(token);
    }
  }
  if (!options.eos_token_ids && !stops.empty()) options.eos_token_ids = std::move(stops);
  if (!options.strips_leading_space) {
    options.strips_leading_space = detail::strips_leading_space(vocab, tokens);
  }
  return Vocabulary::from_tokens(tokens, options);
}

}  // namespace guideway::llama_cpp
