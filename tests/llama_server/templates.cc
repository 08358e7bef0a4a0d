// The grammars that the patched llama.cpp writes for each of its chat templates. A reply, as the
// template itself writes it, must get as far under Guideway as under llama.cpp's own sampler.

#include <gmock/gmock.h>
#include <guideway/llama_cpp.h>
#include <llama-cpp.h>

#include <filesystem>
#include <fstream>
#include <iterator>
#include <optional>
#include <regex>
#include <set>
#include <sstream>
#include <string>

#include "chat.h"
#include "llama_cpp/candidates.h"
#include "log.h"
#include "sampling.h"

namespace guideway::llama_cpp {
namespace {

// llama.cpp's own converter ignores multipleOf.
constexpr const char* kSchema = R"({
  "type": "object", "required": ["city", "days"],
  "properties": {"city": {"type": "string"}, "days": {"$ref": "#/$defs/weeks"}},
  "$defs": {"weeks": {"type": "integer", "multipleOf": 7}}})";

// Bytes, and a token for each marker in the template: a control token if it has bars or capitals.
llama_model_ptr load_vocabulary_for(const std::string& source) {
  const gguf_context_ptr file(gguf_init_empty());
  gguf_set_val_str(file.get(), "general.architecture", "llama");
  add_tiny_vocabulary(file.get(), false);
  const std::int64_t key = gguf_find_key(file.get(), "tokenizer.ggml.tokens");
  const auto* const first_type = static_cast<const std::int32_t*>(
      gguf_get_arr_data(file.get(), gguf_find_key(file.get(), "tokenizer.ggml.token_type")));
  std::vector<std::int32_t> types(first_type, first_type + kTokens);
  std::vector<std::string> texts;
  for (int i = 0; i < kTokens; ++i) texts.emplace_back(gguf_get_arr_str(file.get(), key, i));
  const auto add = [&](const std::string& text, llama_token_type type) {
    if (std::ranges::count(texts, text) != 0) return;
    texts.push_back(text);
    types.push_back(type);
  };
  add("\u2581", LLAMA_TOKEN_TYPE_NORMAL);
  const std::regex marker(R"((<\|\w+\|>|<｜[^ <>]+｜>|\[/?[A-Z_]{4,}\])|</?(think|tool_call)>)");
  for (std::sregex_iterator match(source.begin(), source.end(), marker), end; match != end;
       ++match) {
    add(match->str(),
        (*match)[1].matched ? LLAMA_TOKEN_TYPE_CONTROL : LLAMA_TOKEN_TYPE_USER_DEFINED);
  }
  std::vector<const char*> pointers;
  for (const std::string& text : texts) pointers.push_back(text.c_str());
  gguf_set_arr_str(file.get(), "tokenizer.ggml.tokens", pointers.data(), pointers.size());
  gguf_set_arr_data(file.get(), "tokenizer.ggml.token_type", GGUF_TYPE_INT32, types.data(),
                    types.size());
  const std::string path = ::testing::TempDir() + std::to_string(std::random_device()()) + ".gguf";
  gguf_write_to_file(file.get(), path.c_str(), false);
  llama_model_params parameters = llama_model_default_params();
  parameters.vocab_only = true;
  llama_model_ptr model(llama_model_load_from_file(path.c_str(), parameters));
  std::filesystem::remove(path);
  return model;
}

// llama.cpp's own sampler after the generation prompt, with loose JSON for each schema.
llama_sampler_ptr own_sampler(const llama_vocab* vocab, const common_params_sampling& params) {
  std::istringstream lines(params.grammar.grammar);
  const std::regex excluded(R"(ExcludeToken\(([0-9, ]*), control_tokens=true\))");
  const std::regex listed(R"((\d), (?=[0-9, ]*\]>))");
  std::string grammar;
  for (std::string line; std::getline(lines, line);) {
    line = std::regex_replace(line, excluded, "!<[$1]>");
    line = std::regex_replace(line, listed, "$1,");
    const std::size_t call = line.find("JsonSchema(");
    grammar += line.substr(0, call) + (call != line.npos ? R"("{" [^}]* "}" | [0-9]+)" : "") + "\n";
  }
  std::vector<std::string> patterns;
  Tokens tokens;
  for (const common_grammar_trigger& trigger : params.grammar_triggers) {
    if (trigger.type == COMMON_GRAMMAR_TRIGGER_TYPE_TOKEN) {
      tokens.push_back(trigger.token);
    } else {
      const bool is_word = trigger.type == COMMON_GRAMMAR_TRIGGER_TYPE_WORD;
      patterns.push_back(is_word ? regex_escape(trigger.value) : trigger.value);
    }
  }
  std::vector<const char*> pointers;
  for (const std::string& pattern : patterns) pointers.push_back(pattern.c_str());
  if (params.grammar_lazy) {
    return llama_sampler_ptr(
        llama_sampler_init_grammar_lazy_patterns(vocab, grammar.c_str(), "root", pointers.data(),
                                                 pointers.size(), tokens.data(), tokens.size()));
  }
  llama_sampler_ptr sampler(llama_sampler_init_grammar(vocab, grammar.c_str(), "root"));
  for (const llama_token token : common_tokenize(vocab, params.generation_prompt, false, true)) {
    llama_sampler_accept(sampler.get(), token);
  }
  return sampler;
}

// The text that the sampler lets through, up to any stop token.
std::string passed(const llama_vocab* vocab, const llama_sampler_ptr& sampler,
                   const std::string& reply) {
  std::string text;
  for (const llama_token token : common_tokenize(vocab, reply, false, true)) {
    if (kept(sampler, {token}).empty()) break;
    text += common_token_to_piece(vocab, token);
    if (llama_vocab_is_eog(vocab, token)) break;
    llama_sampler_accept(sampler.get(), token);
  }
  return text;
}

common_chat_msg message(const char* role, const std::string& content) {
  common_chat_msg result;
  result.role = role;
  result.content = content;
  return result;
}

// The turn that has the value as a call's arguments, or else as its content. It is empty if the
// template does not write one that goes on from its own generation prompt.
std::string reply_with(const common_chat_templates* templates, common_chat_templates_inputs inputs,
                       const std::string& value) {
  const std::string prompt = common_chat_templates_apply(templates, inputs).prompt.str();
  inputs.messages.push_back(message("assistant", inputs.tools.empty() ? value : ""));
  if (!inputs.tools.empty()) inputs.messages.back().tool_calls = {{"plan", value, "123456789"}};
  inputs.add_generation_prompt = false;
  const std::string whole = common_chat_templates_apply(templates, inputs).prompt.str();
  return whole.starts_with(prompt) ? whole.substr(prompt.size()) : "";
}

TEST(LlamaTemplates, RepliesGetAsFarAsUnderLlamaCpp) {
  llama_log_set([](ggml_log_level, const char*, void*) {}, nullptr);
  common_log_set_verbosity_thold(-1);
  std::vector<llama_model_ptr> models;  // Kept, since a vocabulary is known by its address.
  int compiled = 0;
  int compared = 0;
  std::set<std::string> left_free;
  for (const auto& entry : std::filesystem::directory_iterator(LLAMA_DIR "/models/templates")) {
    if (entry.path().extension() != ".jinja") continue;
    std::ifstream file(entry.path());
    const std::string source(std::istreambuf_iterator<char>(file), {});
    const llama_model* const model = models.emplace_back(load_vocabulary_for(source)).get();
    const llama_vocab* const vocab = llama_model_get_vocab(model);
    const common_chat_templates_ptr templates = common_chat_templates_init(model, source);
    for (const std::string kind : {"auto", "required", "schema"}) {
      SCOPED_TRACE(entry.path().stem().string() + ", " + kind);
      common_chat_templates_inputs inputs;
      inputs.messages = {message("user", "Plan a trip.")};
      inputs.reasoning_format = COMMON_REASONING_FORMAT_DEEPSEEK;
      inputs.enable_thinking = false;
      if (kind == "schema") {
        inputs.json_schema = kSchema;
      } else {
        inputs.tools = {{"plan", "Plans a trip.", kSchema}};
        inputs.tool_choice = common_chat_tool_choice_parse_oaicompat(kind);
      }
      common_params_sampling params;
      llama_sampler_ptr theirs;
      std::string good;
      std::string bad;
      try {
        common_chat_session(templates.get(), vocab, inputs).apply_sampling(params);
        if (params.grammar.empty()) continue;
        theirs = own_sampler(vocab, params);
        good = reply_with(templates.get(), inputs, R"({"city": "Oslo", "days": 14})");
        bad = reply_with(templates.get(), inputs, R"({"city": "Oslo", "days": 15})");
      } catch (const std::exception&) {
        continue;  // llama.cpp itself cannot serve this.
      }
      EXPECT_NO_THROW(common_sampler_prepare(vocab, params, -1));
      if (!params.guide) continue;
      ++compiled;
      const auto ours = [&](const std::string& reply) {
        const llama_sampler_ptr sampler(llama_sampler_clone(params.guide.get()));
        std::string text = passed(vocab, sampler, reply);
        EXPECT_NO_THROW(throw_if_failed(sampler.get()));
        return text;
      };
      const std::string expected = passed(vocab, theirs, good);
      EXPECT_EQ(ours(good), expected) << params.grammar.grammar;
      if (expected.find("14") == std::string::npos) continue;
      ++compared;
      const std::string name = entry.path().stem().string() + ", " + kind;
      if (ours(bad).size() >= expected.size()) left_free.insert(name);
    }
  }
  EXPECT_GT(compiled, 200);
  EXPECT_GT(compared, 150);
  // llama.cpp's grammars for these leave the values free, or do not yet apply where the reply is.
  const char* const known =
      "^(Kimi-K3|LFM2.5|thinkingmachines-Inkling)|"
      "^(meetkai-functionary-medium-v3.2|muse-spark), auto|Nano-v2, schema";
  EXPECT_THAT(left_free, ::testing::Each(::testing::ContainsRegex(known)));
}

}  // namespace
}  // namespace guideway::llama_cpp
