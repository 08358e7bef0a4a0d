// Answers a prompt with llama.cpp, inside an OpenAI response_format or a vLLM structured_outputs.
//
//   llama_generate model.gguf '{"choice": ["yes", "no"]}' 'Is water wet?'

#include <guideway/guideway.h>
#include <guideway/llama_cpp.h>

#include <exception>
#include <iostream>
#include <string>
#include <vector>

#include "chat_model.h"

namespace {

std::string generate(const ChatModel& model, const char* request, const char* prompt) {
  const guideway::Compiler compiler(guideway::llama_cpp::make_vocabulary(model.vocab()));
  guideway::MatcherOptions options;
  options.max_tokens = 128;  // The output is closed in time, and never cut short.
  options.prompt = model.tokenize_chat({{"user", prompt}});
  llama_sampler* const guide =
      guideway::llama_cpp::make_sampler(compiler.request(request), options);

  // The chain owns its samplers. Guideway's goes first, so that top-k sees only allowed tokens.
  const llama_sampler_ptr chain(llama_sampler_chain_init(llama_sampler_chain_default_params()));
  llama_sampler_chain_add(chain.get(), guide);
  llama_sampler_chain_add(chain.get(), llama_sampler_init_top_k(40));
  llama_sampler_chain_add(chain.get(), llama_sampler_init_temp(0.7F));
  llama_sampler_chain_add(chain.get(), llama_sampler_init_dist(LLAMA_DEFAULT_SEED));

  return model.detokenize(
      guideway::llama_cpp::generate(model.context(), chain.get(), guide, *options.prompt));
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 4) {
    std::cerr << "usage: llama_generate MODEL_GGUF REQUEST_JSON PROMPT\n";
    return 2;
  }
  try {
    llama_context_params parameters = llama_context_default_params();
    parameters.n_ctx = 2048;
    std::cout << generate(ChatModel(argv[1], parameters), argv[2], argv[3]) << '\n';
  } catch (const std::exception& error) {
    std::cerr << "llama_generate: " << error.what() << '\n';
    return 1;
  }
}
