#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "guideway/guideway.h"

// The `guideway` command. docs/cli.md is its manual.
namespace guideway::cli {

enum ExitStatus {
  kSuccess = 0,
  kRefused = 1,  // The constraint does not compile, or a text does not match it.
  kMisuse = 2,   // The arguments are wrong, or a file cannot be used.
};

enum class Kind {
  any_text,
  schema,
  json,
  regex,
  ebnf,
  lark,
  choice,
  substring,
  request,
  structural_tag,
  tools
};

struct Arguments {
  Kind kind = Kind::any_text;
  std::optional<std::string> source_path;
  std::string pattern;
  std::vector<std::string> choices;
  std::vector<std::string> banned;
  BanOptions ban;
  SubstringOptions substring;
  JsonSchemaOptions schema;
  std::optional<KeyOrder> key_order;
  std::vector<std::string> documents;  // Each is URI=FILE.
  std::string tool_format = "hermes";
  std::string tool_choice = "auto";
  std::optional<Thinking> thinking;

  std::optional<std::string> tokenizer;
  std::vector<TokenId> eos;

  std::vector<std::string> texts;
  std::vector<std::string> text_paths;
  std::vector<TokenId> ids;

  std::size_t count = 1;
  std::uint64_t seed = 0;
  std::optional<std::size_t> max_tokens;
  bool jsonl = false;
  bool html = false;
  bool color = false;
};

ExitStatus check(const Constraint& constraint, const Arguments& arguments);
ExitStatus sample(const Constraint& constraint, const Arguments& arguments);
ExitStatus trace(const Constraint& constraint, const Arguments& arguments);

}  // namespace guideway::cli
