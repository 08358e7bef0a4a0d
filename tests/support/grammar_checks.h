#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "guideway/guideway.h"
#include "support/grammar_oracle.h"
#include "support/random_grammar.h"
#include "support/text.h"

// What the tests of the grammar dialects share.
namespace guideway::test {

inline bool is_set(const std::vector<std::uint32_t>& mask, TokenId token) {
  return (mask[token / 32] >> (token % 32) & 1) != 0;
}

// Takes a random walk, and checks every bit of every mask, and accept(), against the oracle.
inline void check_walk(const Constraint& constraint, const Vocabulary& vocabulary,
                       GrammarOracle oracle, Dice& dice, int steps) {
  Matcher matcher(constraint);
  std::vector<std::uint32_t> mask(vocabulary.mask_words());
  std::string path;
  for (int step = 0; step < steps; ++step) {
    bool is_stuck = false;  // The vocabulary may lack what the grammar needs.
    try {
      matcher.fill_mask(mask);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::unsatisfiable) throw;
      is_stuck = true;
    }
    ASSERT_EQ(matcher.is_complete(), oracle.complete()) << "after" << path;
    ASSERT_EQ(is_set(mask, kStopToken), oracle.complete()) << "after" << path;
    std::vector<TokenId> allowed;
    for (TokenId token = kStopToken + 1; token < static_cast<TokenId>(vocabulary.size()); ++token) {
      const std::string_view bytes = vocabulary.token_bytes(token);
      oracle.push(token, bytes);
      const bool viable = oracle.viable();
      oracle.pop();
      ASSERT_EQ(is_set(mask, token), viable) << token << quote(bytes) << " after" << path;
      ASSERT_EQ(matcher.accept(token), viable) << token << quote(bytes) << " after" << path;
      if (!viable) continue;
      matcher.rollback(1);
      allowed.push_back(token);
    }
    ASSERT_EQ(is_stuck, allowed.empty() && !oracle.complete()) << "after" << path;
    if (allowed.empty()) return;
    const TokenId token = allowed[dice.below(allowed.size())];
    ASSERT_TRUE(matcher.accept(token));
    oracle.push(token, vocabulary.token_bytes(token));
    path += " " + std::to_string(token) + quote(vocabulary.token_bytes(token));
  }
}

inline constexpr TokenId kEnd = 256;
inline constexpr TokenId kThink = 257;
inline constexpr TokenId kEndThink = 258;

// A token for each byte, whose id is the byte, and then the three control tokens above.
inline Vocabulary byte_vocabulary(const std::vector<std::string>& more = {}) {
  std::vector<std::string> tokens;
  tokens.reserve(259 + more.size());
  for (int byte = 0; byte < 256; ++byte) tokens.emplace_back(1, static_cast<char>(byte));
  tokens.insert(tokens.end(), {"<end>", "<think>", "</think>"});
  tokens.insert(tokens.end(), more.begin(), more.end());
  VocabularyOptions options;
  options.eos_token_ids = std::vector{kEnd};
  options.control_token_ids = {kThink, kEndThink};
  return Vocabulary::from_tokens(tokens, options);
}

inline const Compiler& byte_compiler() {
  static const Compiler compiler(byte_vocabulary());
  return compiler;
}

inline bool matches(const Constraint& constraint, std::string_view text) {
  Matcher matcher(constraint);
  return matcher.accept_text(text) && matcher.is_complete();
}

inline bool matches_tokens(const Constraint& constraint, std::initializer_list<TokenId> tokens) {
  Matcher matcher(constraint);
  for (const TokenId token : tokens) {
    if (!matcher.accept(token)) return false;
  }
  return matcher.is_complete();
}

struct LanguageCase {
  std::string grammar;
  std::vector<std::string> accepted;
  std::vector<std::string> rejected;
};

struct ErrorCase {
  std::string grammar;
  ErrorCode code;
  std::string message_part;
  std::size_t line;
  std::size_t column;
};

using CompileGrammar = Constraint (Compiler::*)(std::string_view) const;

inline void check_languages(CompileGrammar compile, const std::vector<LanguageCase>& cases) {
  for (const LanguageCase& example : cases) {
    SCOPED_TRACE(quote(example.grammar));
    const Constraint constraint = (byte_compiler().*compile)(example.grammar);
    for (const std::string& text : example.accepted) {
      EXPECT_TRUE(matches(constraint, text)) << quote(text);
    }
    for (const std::string& text : example.rejected) {
      EXPECT_FALSE(matches(constraint, text)) << quote(text);
    }
  }
}

inline void check_errors(CompileGrammar compile, const std::vector<ErrorCase>& cases) {
  for (const ErrorCase& example : cases) {
    SCOPED_TRACE(quote(example.grammar));
    try {
      (byte_compiler().*compile)(example.grammar);
      ADD_FAILURE() << "it compiled";
    } catch (const Error& error) {
      EXPECT_EQ(error.code(), example.code) << error.what();
      EXPECT_NE(error.message().find(example.message_part), std::string::npos) << error.what();
      EXPECT_EQ(error.location().line, example.line) << error.what();
      EXPECT_EQ(error.location().column, example.column) << error.what();
    }
  }
}

inline std::string repeated(std::string_view text, std::size_t count) {
  std::string result;
  for (std::size_t i = 0; i < count; ++i) result += text;
  return result;
}

}  // namespace guideway::test
