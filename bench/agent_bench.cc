// What many tools cost to compile, and what free text costs beside a JSON string.
//
//   agent_bench <tokenizer.json> [Google Benchmark's options]

#include <benchmark/benchmark.h>

#include <array>
#include <cctype>
#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "guideway/guideway.h"
#include "support/format.h"
#include "tokenizer_main.h"

namespace guideway {
namespace {

constexpr std::string_view kProse =
    "The forecast for the coming week is mixed, so I compared three sources before answering. If "
    "the pressure stays < 1005 hPa [see the second chart], rain is likely on Tuesday; otherwise "
    "expect a dry, windy day with highs near 18 degrees. Shall I look up the hourly figures too?";

// No two rounds share a name, so nothing that was compiled before can be used again.
std::string tool_list(std::size_t tools, std::size_t round) {
  constexpr std::array kTypes = {R"("type":"string")", R"("type":"integer")", R"("type":"boolean")",
                                 R"("type":"string","enum":["low","mid","high"])",
                                 R"("type":"array","items":{"type":"number"})"};
  std::string text = "[";
  for (std::size_t tool = 0; tool < tools; ++tool) {
    text += fmt::format(R"({}{{"type":"function","function":{{"name":"tool_{}_{}",)"
                        R"("parameters":{{"type":"object","properties":{{)",
                        tool == 0 ? "" : ",", round, tool);
    for (std::size_t key = 0; key < 10; ++key) {
      text += fmt::format(R"({}"key_{}_{}":{{{}}})", key == 0 ? "" : ",", tool, key,
                          kTypes[key % kTypes.size()]);
    }
    text += fmt::format(
        R"(}},"required":["key_{0}_0","key_{0}_1"],"additionalProperties":false}}}}}})", tool);
  }
  return text + "]";
}

std::vector<TokenId> longest_tokens(const Vocabulary& vocabulary, std::string_view text) {
  std::unordered_map<std::string_view, TokenId> ids;
  for (TokenId token = 0; token < static_cast<TokenId>(vocabulary.size()); ++token) {
    ids.emplace(vocabulary.token_bytes(token), token);
  }
  std::vector<TokenId> tokens;
  for (std::size_t length = 0; !text.empty(); text.remove_prefix(length)) {
    length = text.size();
    while (length > 1 && !ids.contains(text.substr(0, length))) --length;
    tokens.push_back(ids.at(text.substr(0, length)));
  }
  return tokens;
}

// The vocabulary's commonest words that the prose does not use.
std::vector<std::string> words_to_ban(const Vocabulary& vocabulary, std::size_t count) {
  std::string prose(kProse);
  for (char& c : prose) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  std::vector<std::string> words;
  for (TokenId token = 0; words.size() < count; ++token) {
    const std::string_view text = vocabulary.token_bytes(token);
    const bool is_word =
        text.size() > 5 && text.front() == ' ' &&
        text.find_first_not_of("abcdefghijklmnopqrstuvwxyz", 1) == std::string::npos;
    if (is_word && prose.find(text.substr(1)) == std::string::npos)
      words.emplace_back(text.substr(1));
  }
  return words;
}

void compile_tools(benchmark::State& run, const Compiler& compiler, const ToolFormat& format) {
  static std::size_t round = 0;
  std::vector<std::uint32_t> mask(compiler.vocabulary().mask_words());
  for ([[maybe_unused]] auto iteration : run) {
    run.PauseTiming();
    const std::string tools = tool_list(128, ++round);
    run.ResumeTiming();
    Matcher(compiler.tools(tools, format)).fill_mask(mask);
  }
}

// One iteration is a mask and an accept, for the next token of the prose.
void decode(benchmark::State& run, const Constraint& constraint, const std::string& opening,
            const std::vector<TokenId>& prose, const MatcherOptions& options) {
  std::vector<std::uint32_t> mask(constraint.vocabulary().mask_words());
  Matcher matcher(constraint, options);
  bool accepted = matcher.accept_text(opening);
  while (run.KeepRunningBatch(std::ssize(prose))) {
    for (const TokenId token : prose) {
      matcher.fill_mask(mask);
      accepted &= matcher.accept(token);
    }
    if (accepted) matcher.rollback(prose.size());
  }
  if (!accepted) run.SkipWithError("the prose was refused");
}

void register_all(const char* tokenizer) {
  const Compiler compiler(Vocabulary::from_file(tokenizer));
  const std::vector<TokenId> prose = longest_tokens(compiler.vocabulary(), kProse);
  const auto add = [&](const std::string& name, const Constraint& constraint,
                       const std::string& opening, const MatcherOptions& options = {}) {
    benchmark::RegisterBenchmark(("decode/" + name).c_str(), decode, constraint, opening, prose,
                                 options);
  };
  const Constraint string = compiler.json_schema(R"({"type":"string"})");
  add("json_string", string, "\"");
  add("json_string_with_budget", string, "\"", {.max_tokens = 4096});
  add("thinking_with_budget", compiler.reasoning(compiler.json(), {.max_tokens = 4096}), "<think>");
  const std::vector<std::string> words = words_to_ban(compiler.vocabulary(), 1000);
  add("banned_words", compiler.ban_words(words), "");
  add("banned_whole_words", compiler.ban_words(words, {.ignore_case = true, .whole_words = true}),
      "");
  add("banned_words_in_json", compiler.ban_words(words, string), "\"");
  for (const std::string& name : ToolFormat::names()) {
    const ToolFormat format = ToolFormat::named(name);
    const Constraint turn = compiler.tools(tool_list(128, 0), format);
    if (format.answer.starts_with("${text}")) add(name, turn, "");
  }
  for (const std::string& name : ToolFormat::names()) {
    benchmark::RegisterBenchmark(("compile_128_tools/" + name).c_str(), compile_tools, compiler,
                                 ToolFormat::named(name))
        ->Unit(benchmark::kMillisecond);
  }
}

}  // namespace
}  // namespace guideway

int main(int argc, char** argv) {
  return guideway::tokenizer_main(argc, argv, guideway::register_all);
}
