#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "guideway/guideway.h"
#include "support/grammar_checks.h"

// What the tests of deep, large and saved sources share.
namespace guideway::test {

// Reads a source, and returns a constraint that shows what was read.
using Reader = Constraint (*)(const Compiler& compiler, std::string_view source);

inline constexpr Reader kRegexReader = [](auto& c, auto text) { return c.regex(text); };
inline constexpr Reader kGbnfReader = [](auto& c, auto text) { return c.ebnf(text); };
inline constexpr Reader kLarkReader = [](auto& c, auto text) { return c.lark(text); };
inline constexpr Reader kSchemaReader = [](auto& c, auto text) { return c.json_schema(text); };
inline constexpr Reader kTagReader = [](auto& c, auto text) { return c.structural_tag(text); };

// The text of token 1.
inline constexpr Reader kTokenizerReader = [](auto& c, auto text) {
  const VocabularyOptions options = {.eos_token_ids = std::vector<TokenId>{0}};
  return c.literal(Vocabulary::from_json(text, options).token_bytes(1));
};

// "taken" if the source compiles and allows the output, and else the reason.
inline std::string outcome_of(Reader read, std::string_view source, std::string_view output,
                              const Limits& limits = {}) {
  try {
    const Constraint constraint = read(Compiler(byte_compiler().vocabulary(), limits), source);
    std::vector<std::uint32_t> mask(constraint.vocabulary().mask_words());
    Matcher(constraint).fill_mask(mask);
    return matches(constraint, output) ? "taken" : "the output is not allowed";
  } catch (const Error& error) {
    return error.what();
  }
}

// Replaces each «text» in the pattern with `count` copies, in which @ stands for the copy's number.
inline std::string expand(std::string_view pattern, std::size_t count) {
  constexpr std::string_view kOpen = "«";
  constexpr std::string_view kClose = "»";
  std::string result;
  for (std::size_t open = 0; (open = pattern.find(kOpen)) != std::string_view::npos;) {
    const std::size_t close = pattern.find(kClose);
    const std::string_view part = pattern.substr(0, close).substr(open + kOpen.size());
    result += pattern.substr(0, open);
    for (std::size_t i = 0; i < count; ++i) {
      for (const char c : part) c == '@' ? result += std::to_string(i) : result += c;
    }
    pattern.remove_prefix(close + kClose.size());
  }
  return result.append(pattern);
}

// A source and one of its outputs, both for expand().
struct Sample {
  Reader read;
  std::string source;
  std::string output;
};

inline const std::string kLetterA = R"({"type":"const_string","value":"a"})";

}  // namespace guideway::test
