#pragma once

#include <ggml-cpp.h>
#include <gguf.h>
#include <gtest/gtest.h>
#include <llama-cpp.h>

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

namespace guideway::llama_cpp {

using Tokens = std::vector<llama_token>;

enum : llama_token { kUnknown, kBos, kEos, kEot, kUnused, kTag, kSpaceAb, kAb, kFirstByte };
constexpr llama_token kTokens = kFirstByte + 256;
constexpr llama_token byte(char c) { return kFirstByte + static_cast<unsigned char>(c); }

inline void add_tiny_vocabulary(gguf_context* file, bool adds_space_prefix) {
  std::vector<std::string> texts = {"<unk>",    "<s>",   "</s>",     "<|im_end|>",
                                    "<unused>", "<tag>", "\u2581ab", "ab"};
  std::vector<std::int32_t> types = {LLAMA_TOKEN_TYPE_UNKNOWN, LLAMA_TOKEN_TYPE_CONTROL,
                                     LLAMA_TOKEN_TYPE_CONTROL, LLAMA_TOKEN_TYPE_CONTROL,
                                     LLAMA_TOKEN_TYPE_UNUSED,  LLAMA_TOKEN_TYPE_USER_DEFINED,
                                     LLAMA_TOKEN_TYPE_NORMAL,  LLAMA_TOKEN_TYPE_NORMAL};
  for (int value = 0; value < 256; ++value) {
    const char* const digits = "0123456789ABCDEF";
    texts.push_back({'<', '0', 'x', digits[value / 16], digits[value % 16], '>'});
    types.push_back(LLAMA_TOKEN_TYPE_BYTE);
  }
  std::vector<const char*> pointers;
  pointers.reserve(texts.size());
  for (const std::string& text : texts) pointers.push_back(text.c_str());
  gguf_set_val_str(file, "tokenizer.ggml.model", "llama");
  gguf_set_arr_str(file, "tokenizer.ggml.tokens", pointers.data(), pointers.size());
  gguf_set_arr_data(file, "tokenizer.ggml.token_type", GGUF_TYPE_INT32, types.data(), types.size());
  gguf_set_val_bool(file, "tokenizer.ggml.add_space_prefix", adds_space_prefix);
}

// One layer of random weights, whose memory `tensors` owns.
inline void add_tiny_weights(gguf_context* file, ggml_context* tensors) {
  constexpr int kWidth = 32;
  gguf_set_val_u32(file, "llama.context_length", 512);
  gguf_set_val_u32(file, "llama.embedding_length", kWidth);
  gguf_set_val_u32(file, "llama.feed_forward_length", kWidth);
  gguf_set_val_u32(file, "llama.block_count", 1);
  gguf_set_val_u32(file, "llama.attention.head_count", 1);
  gguf_set_val_f32(file, "llama.attention.layer_norm_rms_epsilon", 1e-5F);
  std::mt19937 random(1);
  std::uniform_real_distribution<float> weight(-0.6F, 0.6F);
  const auto add = [&](const std::string& name, int rows) {
    ggml_tensor* const tensor = ggml_new_tensor_2d(tensors, GGML_TYPE_F32, kWidth, rows);
    ggml_set_name(tensor, (name + ".weight").c_str());
    std::generate_n(ggml_get_data_f32(tensor), kWidth * rows,
                    [&] { return rows == 1 ? 1.0F : weight(random); });
    gguf_add_tensor(file, tensor);
  };
  for (const char* name : {"token_embd", "output"}) add(name, kTokens);
  for (const char* name : {"output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"}) add(name, 1);
  for (const std::string name :
       {"attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"}) {
    add("blk.0." + name, kWidth);
  }
}

// Writes a GGUF file with a SentencePiece vocabulary, and has llama.cpp load it.
inline llama_model_ptr load_tiny_model(bool adds_space_prefix = false) {
  const std::string path =
      ::testing::TempDir() + "guideway-" + std::to_string(std::random_device()()) + ".gguf";
  const gguf_context_ptr file(gguf_init_empty());
  const ggml_context_ptr tensors(ggml_init({std::size_t{1} << 20, nullptr, false}));
  gguf_set_val_str(file.get(), "general.architecture", "llama");
  add_tiny_vocabulary(file.get(), adds_space_prefix);
  add_tiny_weights(file.get(), tensors.get());
  gguf_write_to_file(file.get(), path.c_str(), false);

  llama_log_set([](ggml_log_level, const char*, void*) {}, nullptr);
  llama_backend_init();
  llama_model_ptr model(llama_model_load_from_file(path.c_str(), llama_model_default_params()));
  std::filesystem::remove(path);
  if (!model) throw std::runtime_error("llama.cpp refused the test's model");
  return model;
}

}  // namespace guideway::llama_cpp
