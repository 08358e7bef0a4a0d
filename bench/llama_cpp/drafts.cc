// Times greedy outputs in llama.cpp: with no constraint, under its own grammar sampler, and under
// Guideway with and without drafts. `python -m bench.answers.speed` writes the cases and runs it.
//
//   llama_drafts MODEL_GGUF CASES_JSON THREADS
//
// A case is {"prompt": [token, ...], "max_tokens": 256, "gbnf": "...", "schema" or "tools": "..."}.
// For each it prints a line of JSON, with the seconds of the prompt and each method's output.

#include <fmt/ranges.h>
#include <guideway/guideway.h>
#include <guideway/llama_cpp.h>

#include <chrono>
#include <cmath>
#include <cstdlib>
#include <string>
#include <vector>

#include "chat_model.h"
#include "support/format.h"
#include "vocabulary/document.h"

namespace guideway {
namespace {

using Clock = std::chrono::steady_clock;
using Tokens = std::vector<llama_token>;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

class Runner {
 public:
  Runner(const std::string& path, const llama_context_params& parameters)
      : model_(path, parameters), compiler_(llama_cpp::make_vocabulary(model_.vocab())) {}

  void run(const vocabulary::Document& file, const json::Value& entry) {
    prompt_.clear();
    for (const json::Value& token : file.member(entry, "prompt").items())
      prompt_.push_back(file.token_id(token));
    const auto max_tokens =
        static_cast<std::size_t>(file.token_id(file.member(entry, "max_tokens")));
    llama_memory_clear(llama_get_memory(model_.context()), false);
    const Clock::time_point start = Clock::now();
    model_.decode(Tokens(prompt_.begin(), prompt_.end() - 1));
    fmt::print(R"({{"prompt": {}, "outputs": {{)", seconds_since(start));

    const std::size_t length =
        report("Guideway", [&] { return guided(compile(file, entry), max_tokens, {}); });
    fmt::print(", ");
    report("Guideway, no drafts",
           [&] { return guided(compile(file, entry), max_tokens, {.max_draft = 0}); });
    fmt::print(", ");
    report("Unconstrained", [&] { return plain(nullptr, length); });
    fmt::print(", ");
    report("llama.cpp's grammar", [&] {
      const std::string source(file.text(file.member(entry, "gbnf")));
      const llama_sampler_ptr grammar(
          llama_sampler_init_grammar(model_.vocab(), source.c_str(), "root"));
      if (!grammar) throw std::runtime_error("llama.cpp refused a grammar");
      return plain(grammar.get(), max_tokens);
    });
    fmt::print("}}}}\n");
  }

 private:
  Constraint compile(const vocabulary::Document& file, const json::Value& entry) const {
    const json::Value* tools = entry.find("tools");
    if (tools == nullptr) return compiler_.json_schema(file.text(file.member(entry, "schema")));
    ToolOptions options;
    options.tool_choice = ToolChoice::required;
    return compiler_.tools(file.text(*tools), ToolFormat::named("hermes"), options);
  }

  template <typename Method>
  std::size_t report(const char* name, Method method) {
    llama_memory_seq_rm(llama_get_memory(model_.context()), 0,
                        static_cast<llama_pos>(prompt_.size() - 1), -1);
    const Clock::time_point start = Clock::now();
    const Tokens output = method();
    fmt::print(R"("{}": {{"seconds": {}, "tokens": {}}})", name, seconds_since(start), output);
    return output.size();
  }

  Tokens guided(const Constraint& constraint, std::size_t max_tokens,
                const llama_cpp::GenerateOptions& options) {
    llama_sampler* const guide =
        llama_cpp::make_sampler(constraint, {.max_tokens = max_tokens, .prompt = prompt_});
    const llama_sampler_ptr chain(llama_sampler_chain_init(llama_sampler_chain_default_params()));
    llama_sampler_chain_add(chain.get(), guide);
    llama_sampler_chain_add(chain.get(), llama_sampler_init_greedy());
    Tokens output =
        llama_cpp::generate(model_.context(), chain.get(), guide, {&prompt_.back(), 1}, options);
    output.push_back(llama_vocab_eos(model_.vocab()));
    return output;
  }

  // With no grammar, it goes on past any stop token. With one, it masks only once the free choice
  // is refused, as llama.cpp's own programs do.
  Tokens plain(llama_sampler* grammar, std::size_t max_tokens) {
    const llama_sampler_ptr greedy(llama_sampler_init_greedy());
    Tokens output;
    for (llama_token token = prompt_.back(); output.size() < max_tokens;) {
      model_.decode(llama_batch_get_one(&token, 1));
      token = llama_sampler_sample(greedy.get(), model_.context(), -1);
      if (grammar != nullptr) token = within(grammar, token);
      output.push_back(token);
      if (grammar != nullptr && llama_vocab_is_eog(model_.vocab(), token)) break;
    }
    return output;
  }

  llama_token within(llama_sampler* grammar, llama_token token) {
    std::vector<llama_token_data> records = {{token, 1, 0}};
    const auto apply = [&] {
      llama_token_data_array candidates = {records.data(), records.size(), -1, false};
      llama_sampler_apply(grammar, &candidates);
    };
    apply();
    if (std::isinf(records.front().logit)) {
      const float* const logits = llama_get_logits_ith(model_.context(), -1);
      records.clear();
      for (llama_token id = 0; id < llama_vocab_n_tokens(model_.vocab()); ++id)
        records.push_back({id, logits[id], 0});
      apply();
      token = std::ranges::max(records, {}, &llama_token_data::logit).id;
    }
    llama_sampler_accept(grammar, token);
    return token;
  }

  ChatModel model_;
  Compiler compiler_;
  Tokens prompt_;
};

}  // namespace
}  // namespace guideway

int main(int argc, char** argv) try {
  if (argc != 4) throw std::runtime_error("usage: llama_drafts MODEL_GGUF CASES_JSON THREADS");
  llama_context_params parameters = llama_context_default_params();
  parameters.n_ctx = 2048;
  parameters.n_threads = parameters.n_threads_batch = std::atoi(argv[3]);
  guideway::Runner runner(argv[1], parameters);
  const guideway::vocabulary::Document file(argv[2]);
  for (const guideway::json::Value& entry : file.root().items()) runner.run(file, entry);
} catch (const std::exception& error) {
  fmt::print(stderr, "llama_drafts: {}\n", error.what());
  return 1;
}
