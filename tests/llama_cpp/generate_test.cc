#include <gmock/gmock.h>
#include <guideway/guideway.h>
#include <guideway/llama_cpp.h>

#include <cstdint>
#include <string_view>

#include "llama_cpp/tiny_model.h"

namespace guideway::llama_cpp {
namespace {

class LlamaGenerate : public ::testing::Test {
 protected:
  // Forced text, which drafts get right, between choices, which they often get wrong.
  static constexpr const char* kPattern = "(first=[a-c]{3};second=[x-z]{2};){4}";

  void start(std::uint32_t batch_size) {
    llama_context_params parameters = llama_context_default_params();
    parameters.n_ctx = 256;
    parameters.n_batch = parameters.n_ubatch = batch_size;
    parameters.n_threads = parameters.n_threads_batch = 1;
    // Rounding must not depend on how many tokens a pass has.
    parameters.type_k = parameters.type_v = GGML_TYPE_F32;
    parameters.flash_attn_type = LLAMA_FLASH_ATTN_TYPE_DISABLED;
    parameters.cb_eval_user_data = &passes_;
    parameters.cb_eval = [](ggml_tensor* tensor, bool is_question, void* passes) {
      *static_cast<int*>(passes) += is_question && ggml_get_name(tensor) == kLastTensor ? 1 : 0;
      return !is_question;
    };
    context_.reset(llama_init_from_model(model_.get(), parameters));
    passes_ = 0;
  }

  Tokens run(const char* pattern, std::uint32_t seed, const GenerateOptions& options) {
    llama_sampler* const guide = make_sampler(compiler_.regex(pattern));
    const llama_sampler_ptr chain(llama_sampler_chain_init(llama_sampler_chain_default_params()));
    llama_sampler_chain_add(chain.get(), guide);
    llama_sampler_chain_add(
        chain.get(), seed == 0 ? llama_sampler_init_greedy() : llama_sampler_init_dist(seed));
    return generate(context_.get(), chain.get(), guide, prompt_, options);
  }

  std::size_t sequence_size() const {
    return llama_memory_seq_pos_max(llama_get_memory(context_.get()), 0) + 1;
  }

  static constexpr std::string_view kLastTensor = "result_output";
  const llama_model_ptr model_ = load_tiny_model();
  const Compiler compiler_{make_vocabulary(llama_model_get_vocab(model_.get()))};
  const Tokens prompt_ = Tokens(37, kAb);
  llama_context_ptr context_;
  int passes_ = 0;
};

TEST_F(LlamaGenerate, DraftsSavePassesAndChangeNoOutput) {
  for (std::uint32_t seed = 0; seed < 12; ++seed) {
    const std::uint32_t batch_size = seed % 2 == 0 ? 64 : 8;  // Over and under the prompt's size.
    start(batch_size);
    const Tokens expected = run(kPattern, seed, {.max_draft = 0});
    const int plain_passes = passes_;
    EXPECT_EQ(Matcher(compiler_.regex(kPattern)).count_valid(expected), expected.size());
    for (const float min_chance : {0.0F, Matcher::kMinChance}) {
      start(batch_size);
      EXPECT_EQ(run(kPattern, seed, {.min_chance = min_chance}), expected) << seed;
      EXPECT_LT(passes_, plain_passes / 2);
      EXPECT_EQ(sequence_size(), prompt_.size() + expected.size());
    }
  }
}

TEST_F(LlamaGenerate, ACallbackEndsTheOutputInsideADraft) {
  start(64);
  Tokens shown;
  const auto show = [&](llama_token token) {
    shown.push_back(token);
    return shown.size() < 3;
  };
  const Tokens output = run(kPattern, 0, {.on_token = show});
  EXPECT_EQ(output, (Tokens{byte('f'), byte('i'), byte('r')}));
  EXPECT_EQ(shown, output);
  EXPECT_EQ(sequence_size(), prompt_.size() + 2);
}

TEST_F(LlamaGenerate, AnOutputMayFillTheContextButNotPassIt) {
  start(64);
  EXPECT_EQ(run("x{219}", 0, {}).size(), 256 - prompt_.size());
  start(64);
  EXPECT_THAT([&] { run("x{220}", 0, {}); },
              ::testing::ThrowsMessage<Error>(::testing::HasSubstr("context")));
}

}  // namespace
}  // namespace guideway::llama_cpp
