#pragma once

#include <llama.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <numeric>
#include <string>
#include <vector>

#include "guideway/error.h"
#include "guideway/llama_cpp/sampler.h"
#include "guideway/matcher.h"
#include "guideway/span.h"

namespace guideway::llama_cpp {

struct GenerateOptions {
  // For Matcher::propose(). With a max_draft of 0, each pass of the model gives one token.
  std::size_t max_draft = 16;
  float min_chance = Matcher::kMinChance;
  llama_seq_id sequence = 0;
  // Is shown each token of the output as it comes. If it returns false, the output ends there.
  std::function<bool(llama_token token)> on_token = nullptr;
};

// Appends the tokens to the sequence, and then samples an output. Each pass of the model also
// checks a draft, which changes no sampler's choices. `guide` is from make_sampler(), and is part
// of `chain`. Returns the output less its stop token. The sequence then holds all of the output but
// the token that was sampled last. Throws Error if the constraint fails, or if llama_decode() does.
inline std::vector<llama_token> generate(llama_context* context, llama_sampler* chain,
                                         llama_sampler* guide, Span<const llama_token> tokens,
                                         const GenerateOptions& options = {});

namespace detail {

// Late releases of llama.cpp deprecate llama_decode(), and earlier ones have nothing else.
#ifdef __GNUC__
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#endif

// Appends tokens to one sequence of a context, and takes the last ones back.
class Sequence {
 public:
  Sequence(llama_context* context, llama_seq_id id)
      : context_(context),
        id_(id),
        size_(llama_memory_seq_pos_max(llama_get_memory(context), id) + 1) {}

  // How many tokens may follow so many more in one pass, and be taken back. A recurrent state
  // cannot forget.
  std::size_t room_for_draft(std::size_t tokens) const {
    const llama_model* const model = llama_get_model(context_);
    if (llama_model_is_recurrent(model) || llama_model_is_hybrid(model)) return 0;
    const std::size_t end = llama_n_ctx_seq(context_);
    const std::size_t left = end - std::min(end, static_cast<std::size_t>(size_) + tokens);
    return std::min<std::size_t>(left, llama_n_ubatch(context_) - 1);
  }

  // The model's logits are kept for the last `outputs` of them.
  void append(std::vector<llama_token>& tokens, std::size_t outputs) {
    const std::size_t most = llama_n_batch(context_);
    for (std::size_t start = 0, count = 0; start < tokens.size(); start += count) {
      count = (tokens.size() - start - 1) % most + 1;  // So the last batch is a full one.
      std::vector<llama_pos> positions(count);
      std::iota(positions.begin(), positions.end(), size_);
      std::vector<std::int32_t> id_counts(count, 1);
      std::vector<llama_seq_id*> ids(count, &id_);
      std::vector<std::int8_t> has_logits(count);
      if (start + count == tokens.size()) std::fill_n(has_logits.rbegin(), outputs, 1);
      llama_batch batch = llama_batch_get_one(&tokens[start], static_cast<std::int32_t>(count));
      batch.pos = positions.data();
      batch.n_seq_id = id_counts.data();
      batch.seq_id = ids.data();
      batch.logits = has_logits.data();
      if (const std::int32_t status = llama_decode(context_, batch); status != 0) {
        throw Error(status == 1 ? ErrorCode::limit_exceeded : ErrorCode::invalid_argument,
                    status == 1 ? "the output does not fit in the model's context"
                                : "llama_decode() gave " + std::to_string(status));
      }
      size_ += batch.n_tokens;
    }
  }

  void take_back(std::size_t count) {
    size_ -= static_cast<llama_pos>(count);
    if (count != 0) llama_memory_seq_rm(llama_get_memory(context_), id_, size_, -1);
  }

 private:
  llama_context* context_;
  llama_seq_id id_;
  llama_pos size_;
};

#ifdef __GNUC__
#pragma GCC diagnostic pop
#endif

}  // namespace detail

inline std::vector<llama_token> generate(llama_context* context, llama_sampler* chain,
                                         llama_sampler* guide, Span<const llama_token> tokens,
                                         const GenerateOptions& options) {
  throw_if_failed(guide);
  if (tokens.size() == 0) {
    throw Error(ErrorCode::invalid_argument, "at least the prompt's last token must be given");
  }
  detail::Sampler& sampler = detail::context_of(guide);
  detail::Sequence sequence(context, options.sequence);
  std::vector<llama_token> output;
  std::vector<llama_token> next(tokens.begin(), tokens.end());
  for (bool goes_on = true; goes_on;) {
    const std::vector<TokenId> draft = sampler.propose(
        std::min(options.max_draft, sequence.room_for_draft(next.size())), options.min_chance);
    next.insert(next.end(), draft.begin(), draft.end());
    sequence.append(next, draft.size() + 1);
    std::size_t right = 0;
    for (;; ++right) {
      const auto from_end = static_cast<std::int32_t>(draft.size() + 1 - right);
      const llama_token token = llama_sampler_sample(chain, context, -from_end);
      throw_if_failed(guide);
      next = {token};
      goes_on = !sampler.is_finished();
      if (goes_on) output.push_back(token);
      goes_on = goes_on && (!options.on_token || options.on_token(token));
      if (!goes_on || right == draft.size() || token != draft[right]) break;
    }
    sequence.take_back(draft.size() - right);
  }
  return output;
}

}  // namespace guideway::llama_cpp
