#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "guideway/guideway.h"

namespace guideway::test {

// Token n is byte n. After the bytes come these, and then the control tokens.
inline const std::vector<std::string> kWords = {
    "<tool_call>", "</tool_call>", "<think>", "</think>", "<tool", "_call>", "}}\n",
    "ab",          "ba",           "x<",      "x</th",    "ink>",  ">\n",    "\"}b"};
inline const std::vector<std::string> kControls = {
    "<eos>",      "<|start|>", "<|channel|>", "<|message|>",  "<|end|>",       "<|constrain|>",
    "<|return|>", "<|call|>",  "[ARGS]",      "[TOOL_CALLS]", "<|python_tag|>"};

inline Vocabulary small_vocabulary() {
  std::vector<std::string> tokens;
  tokens.reserve(256);
  for (int byte = 0; byte < 256; ++byte) tokens.emplace_back(1, static_cast<char>(byte));
  tokens.insert(tokens.end(), kWords.begin(), kWords.end());
  VocabularyOptions options;
  options.eos_token_ids = {static_cast<TokenId>(tokens.size())};
  for (const std::string& name : kControls) {
    options.control_token_ids.push_back(static_cast<TokenId>(tokens.size()));
    tokens.push_back(name);
  }
  return Vocabulary::from_tokens(tokens, options);
}

inline const Compiler& compiler() {
  static const Compiler shared(small_vocabulary());
  return shared;
}

// With the longest token each time, control tokens included.
inline std::vector<TokenId> encode(std::string_view text) {
  const Vocabulary& vocabulary = compiler().vocabulary();
  std::vector<TokenId> tokens;
  while (!text.empty()) {
    TokenId best = static_cast<unsigned char>(text.front());
    std::size_t length = 1;
    for (TokenId token = 256; token < static_cast<TokenId>(vocabulary.size()); ++token) {
      const std::string_view spelling = vocabulary.is_control(token)
                                            ? vocabulary.token_name(token)
                                            : vocabulary.token_bytes(token);
      if (spelling.size() <= length || !text.starts_with(spelling)) continue;
      best = token;
      length = spelling.size();
    }
    tokens.push_back(best);
    text.remove_prefix(length);
  }
  return tokens;
}

// Single bytes, but for the control tokens.
inline std::vector<TokenId> encode_finely(std::string_view text) {
  std::vector<TokenId> tokens;
  for (const TokenId token : encode(text)) {
    if (compiler().vocabulary().is_control(token)) tokens.push_back(token);
    for (const unsigned char byte : compiler().vocabulary().token_bytes(token))
      tokens.push_back(byte);
  }
  return tokens;
}

inline std::vector<TokenId> spell_out(std::string_view text) {
  std::vector<TokenId> tokens;
  for (const char byte : text) tokens.push_back(static_cast<unsigned char>(byte));
  return tokens;
}

// Whether the tokens are a whole output. It checks each against the mask too.
inline bool accepts_tokens(const Constraint& constraint, const std::vector<TokenId>& tokens) {
  Matcher matcher(constraint);
  std::vector<std::uint32_t> mask(constraint.vocabulary().mask_words());
  for (const TokenId token : tokens) {
    matcher.fill_mask(mask);
    EXPECT_NE(std::ranges::count(mask, 0U), std::ssize(mask)) << "a dead end";
    const bool allowed = (mask[token / 32] >> token % 32 & 1) != 0;
    EXPECT_EQ(matcher.accept(token), allowed) << "token " << token;
    if (!allowed) return false;
  }
  return matcher.is_complete();
}

// The verdict must be the same for long tokens as for single bytes.
inline bool accepts(const Constraint& constraint, std::string_view text) {
  const bool verdict = accepts_tokens(constraint, encode(text));
  EXPECT_EQ(accepts_tokens(constraint, encode_finely(text)), verdict) << text;
  return verdict;
}

inline void expect_language(const Constraint& constraint, const std::vector<std::string>& members,
                            const std::vector<std::string>& others) {
  for (const std::string& text : members) EXPECT_TRUE(accepts(constraint, text)) << text;
  for (const std::string& text : others) EXPECT_FALSE(accepts(constraint, text)) << text;
}

// The code and any pointer of the Error that the call throws, such as "syntax /0/name".
template <typename Call>
std::string fault_of(const Call& call) {
  try {
    call();
  } catch (const Error& error) {
    const std::string code = to_string(error.code());
    return error.location().pointer ? code + " " + *error.location().pointer : code;
  }
  return "none";
}

}  // namespace guideway::test
