#pragma once

#include <gtest/gtest.h>
#include <guideway/llama_cpp.h>
#include <llama-cpp.h>

#include <cmath>
#include <numeric>
#include <string>
#include <vector>

#include "llama_cpp/tiny_model.h"

namespace guideway::llama_cpp {

inline Vocabulary tiny_vocabulary(bool adds_space_prefix = false,
                                  const VocabularyOptions& options = {}) {
  return make_vocabulary(llama_model_get_vocab(load_tiny_model(adds_space_prefix).get()), options);
}

inline Tokens all_tokens() {
  Tokens tokens(kTokens);
  std::iota(tokens.begin(), tokens.end(), 0);
  return tokens;
}

// The candidates that keep their logits. The rest must be -inf, and in their places.
inline Tokens kept(const llama_sampler_ptr& sampler, const Tokens& ids = all_tokens()) {
  std::vector<llama_token_data> records;
  for (const llama_token id : ids) records.push_back({id, static_cast<float>(id), 0});
  llama_token_data_array candidates = {records.data(), records.size(), -1, true};
  llama_sampler_apply(sampler.get(), &candidates);
  if (llama_sampler_name(sampler.get()) == std::string("guideway")) {
    EXPECT_FALSE(candidates.sorted);
  }
  Tokens result;
  for (std::size_t i = 0; i < ids.size(); ++i) {
    EXPECT_EQ(records[i].id, ids[i]);
    if (records[i].logit == -INFINITY) continue;
    EXPECT_EQ(records[i].logit, static_cast<float>(ids[i]));
    result.push_back(ids[i]);
  }
  return result;
}

}  // namespace guideway::llama_cpp
