// Grammars that name tokens, beside llama.cpp's own sampler, on the vocabularies that it ships.

#include <gmock/gmock.h>
#include <guideway/guideway.h>
#include <guideway/llama_cpp.h>
#include <llama-cpp.h>

#include <string>

#include "common.h"
#include "llama_cpp/candidates.h"

namespace guideway::llama_cpp {
namespace {

struct TokenCase {
  const char* grammar;
  const char* text;
};

// Both take each token of the text, and agree at each step on all of those tokens and on stopping.
void expect_agreement(const std::string& name, const std::vector<TokenCase>& cases) {
  llama_model_params parameters = llama_model_default_params();
  parameters.vocab_only = true;
  const std::string path = LLAMA_DIR "/models/ggml-vocab-" + name + ".gguf";
  const llama_model_ptr model(llama_model_load_from_file(path.c_str(), parameters));
  ASSERT_NE(model, nullptr) << path;
  const llama_vocab* const vocab = llama_model_get_vocab(model.get());
  const Compiler compiler(make_vocabulary(vocab));
  for (const auto& [grammar, text] : cases) {
    const llama_sampler_ptr ours(make_sampler(compiler.ebnf(grammar)));
    const llama_sampler_ptr theirs(llama_sampler_init_grammar(vocab, grammar, "root"));
    Tokens tokens = common_tokenize(vocab, text, false, true);
    tokens.push_back(llama_vocab_eos(vocab));
    for (const llama_token token : tokens) {
      ASSERT_THAT(kept(ours, tokens), ::testing::Contains(token)) << grammar;
      ASSERT_EQ(kept(ours, tokens), kept(theirs, tokens)) << grammar;
      llama_sampler_accept(ours.get(), token);
      llama_sampler_accept(theirs.get(), token);
    }
  }
}

TEST(LlamaVocabularies, Gemma4) {
  expect_agreement("gemma-4",
                   {{"root ::= <|channel> .*", "<|channel>thought"},
                    {R"(root ::= "<|turn>model\n" [a-z]+)", "<|turn>model\nyes"},
                    {"root ::= <|tool_call> [a-z]+ <tool_call|>", "<|tool_call>call<tool_call|>"}});
}

TEST(LlamaVocabularies, Qwen) {
  expect_agreement("qwen35",
                   {{"root ::= <|im_start|> !<|im_start|>* <|im_start|> [0-9]+",
                     "<|im_start|>Two and two.<|im_start|>4"},
                    {R"(root ::= "<|im_start|>assistant" [0-9])", "<|im_start|>assistant4"}});
}

}  // namespace
}  // namespace guideway::llama_cpp
