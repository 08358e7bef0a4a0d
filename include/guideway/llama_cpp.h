#pragma once

#include <llama.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <limits>
#include <memory>
#include <numeric>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "guideway/constraint.h"
#include "guideway/error.h"
#include "guideway/matcher.h"
#include "guideway/span.h"
#include "guideway/vocabulary.h"

// A sampler and a decoding loop for llama.cpp. It is all in this header, so that it compiles
// against the host's own llama.h and the library never depends on one.
namespace guideway::llama_cpp {

// The model's tokens. By default, its end-of-generation tokens are the stop tokens, and a leading
// space is stripped if llama_detokenize() strips it.
inline Vocabulary make_vocabulary(const llama_vocab* vocab, VocabularyOptions options = {});

// A sampler that sets the logit of each disallowed candidate to -inf. Put it before any sampler
// that drops or picks candidates, and have it accept the output's tokens, never the prompt's. Give
// it to a chain, or free it with llama_sampler_free(). Throws what Matcher's constructor throws.
//
// If a step fails, or it is made to accept a disallowed token, it allows only the stop tokens until
// it is reset. Call throw_if_failed() to tell such an ending from a whole output.
inline llama_sampler* make_sampler(const Constraint& constraint,
                                   const MatcherOptions& options = {});

// Throws the first failure since the last reset. `sampler` is from make_sampler(), or is a clone.
inline void throw_if_failed(const llama_sampler* sampler);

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

// The token's text, or the name of a control token.
inline std::string piece(const llama_vocab* vocab, llama_token token) {
  const auto write = [&](std::string& text) {
    return llama_token_to_piece(vocab, token, text.data(), static_cast<std::int32_t>(text.size()),
                                /*lstrip=*/0, /*special=*/true);
  };
  std::string text;
  text.resize(static_cast<std::size_t>(-write(text)));  // Minus the length, as it does not fit.
  write(text);
  return text;
}

// llama.h has no call for the space prefix, so this decodes a token that starts with a space.
inline bool strips_leading_space(const llama_vocab* vocab, const std::vector<std::string>& tokens) {
  for (llama_token token = 0; token < static_cast<llama_token>(tokens.size()); ++token) {
    std::string text = tokens[static_cast<std::size_t>(token)];
    const auto size = static_cast<std::int32_t>(text.size());
    if (size < 2 || text[0] != ' ' || text[1] < 'a' || text[1] > 'z') continue;
    if ((llama_vocab_get_attr(vocab, token) & LLAMA_TOKEN_ATTR_NORMAL) == 0) continue;
    return llama_detokenize(vocab, &token, 1, text.data(), size, false, false) == size - 1;
  }
  return false;
}

// A sampler's context. None of the calls that llama.cpp makes can throw.
class Sampler {
 public:
  Sampler(const Constraint& constraint, const MatcherOptions& options)
      : matcher_(constraint, options),
        stops_(options.stop_token_ids.value_or(constraint.vocabulary().eos_token_ids())),
        vocabulary_size_(constraint.vocabulary().size()),
        mask_(constraint.vocabulary().mask_words()) {}

  Sampler(const Sampler& other)
      : matcher_(other.matcher_.fork()),
        stops_(other.stops_),
        vocabulary_size_(other.vocabulary_size_),
        mask_(other.mask_.size()),
        failure_(other.failure_) {}

  void accept(llama_token token) noexcept {
    attempt([&] {
      if (matcher_.accept(token) || (matcher_.is_finished() && is_stop(token))) return;
      throw Error(ErrorCode::invalid_argument,
                  "the constraint does not allow token " + std::to_string(token) + " here");
    });
  }

  void apply(llama_token_data_array& candidates) noexcept {
    const Span<llama_token_data> records(candidates.data, candidates.size);
    attempt([&] {
      // llama.cpp first asks about the one token that it sampled freely, which needs no mask.
      if (records.size() == 1 && !matcher_.is_finished()) {
        if (!is_known(records[0].id) || !matcher_.allows(records[0].id)) records[0].logit = kBarred;
      } else {
        matcher_.fill_mask(mask_);
        apply_mask_to(records);
      }
    });
    // Barring every token would not stop llama.cpp: it would go on to pick a barred one.
    if (failure_) {
      for (llama_token_data& record : records) {
        if (!is_stop(record.id)) record.logit = kBarred;
      }
    }
    candidates.sorted = false;
  }

  void reset() noexcept {
    failure_ = nullptr;
    attempt([&] { matcher_.reset(); });
  }

  const std::exception_ptr& failure() const noexcept { return failure_; }
  Matcher& matcher() noexcept { return matcher_; }

 private:
  static constexpr float kBarred = -std::numeric_limits<float>::infinity();

  template <typename Step>
  void attempt(const Step& step) noexcept {
    if (failure_) return;
    try {
      step();
    } catch (...) {
      failure_ = std::current_exception();
    }
  }

  bool is_known(llama_token token) const noexcept {
    return static_cast<std::size_t>(token) < vocabulary_size_;
  }

  bool is_stop(llama_token token) const noexcept {
    return std::find(stops_.begin(), stops_.end(), token) != stops_.end();
  }

  // Records may come in any order, so each one's id is read. A branch on its bit would often be
  // mispredicted, so the bit is used as an index.
  void apply_mask_to(Span<llama_token_data> records) const noexcept {
    const std::uint32_t* const mask = mask_.data();
    for (llama_token_data& record : records) {
      const auto id = static_cast<std::uint32_t>(record.id);
      const std::uint32_t bit = is_known(record.id) ? mask[id / 32] >> (id % 32) & 1 : 0;
      const float outcomes[2] = {kBarred, record.logit};
      record.logit = outcomes[bit];
    }
  }

  Matcher matcher_;
  std::vector<TokenId> stops_;
  std::size_t vocabulary_size_;
  std::vector<std::uint32_t> mask_;
  std::exception_ptr failure_;
};

inline Sampler& context_of(const llama_sampler* sampler) {
  return *static_cast<Sampler*>(sampler->ctx);
}

inline constexpr const char* kSamplerName = "guideway";

inline llama_sampler* wrap(std::unique_ptr<Sampler> context) {
  // Set by name, since releases of llama.cpp add optional callbacks.
  static llama_sampler_i callbacks = [] {
    llama_sampler_i table = {};
    table.name = [](const llama_sampler*) { return kSamplerName; };
    table.accept = [](llama_sampler* self, llama_token token) { context_of(self).accept(token); };
    table.apply = [](llama_sampler* self, llama_token_data_array* candidates) {
      context_of(self).apply(*candidates);
    };
    table.reset = [](llama_sampler* self) { context_of(self).reset(); };
    table.clone = [](const llama_sampler* self) -> llama_sampler* {
      try {
        return wrap(std::make_unique<Sampler>(context_of(self)));
      } catch (...) {
        return nullptr;  // Out of memory.
      }
    };
    table.free = [](llama_sampler* self) { delete &context_of(self); };
    return table;
  }();
  llama_sampler* const sampler = llama_sampler_init(&callbacks, nullptr);
  sampler->ctx = context.release();
  return sampler;
}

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

inline Vocabulary make_vocabulary(const llama_vocab* vocab, VocabularyOptions options) {
  if (vocab == nullptr || llama_vocab_type(vocab) == LLAMA_VOCAB_TYPE_NONE) {
    throw Error(ErrorCode::invalid_argument, "the model has no vocabulary");
  }
  constexpr int kNotText =
      LLAMA_TOKEN_ATTR_UNKNOWN | LLAMA_TOKEN_ATTR_UNUSED | LLAMA_TOKEN_ATTR_CONTROL;
  std::vector<std::string> tokens;
  std::vector<TokenId> stops;
  for (llama_token token = 0; token < llama_vocab_n_tokens(vocab); ++token) {
    tokens.push_back(detail::piece(vocab, token));
    if (llama_vocab_is_eog(vocab, token)) stops.push_back(token);
    if ((llama_vocab_get_attr(vocab, token) & kNotText) != 0) {
      options.control_token_ids.push_back(token);
    } else if ((llama_vocab_get_attr(vocab, token) & LLAMA_TOKEN_ATTR_USER_DEFINED) != 0) {
      options.added_token_ids.push_back(token);
    }
  }
  if (!options.eos_token_ids && !stops.empty()) options.eos_token_ids = std::move(stops);
  if (!options.strips_leading_space) {
    options.strips_leading_space = detail::strips_leading_space(vocab, tokens);
  }
  return Vocabulary::from_tokens(tokens, options);
}

inline llama_sampler* make_sampler(const Constraint& constraint, const MatcherOptions& options) {
  return detail::wrap(std::make_unique<detail::Sampler>(constraint, options));
}

inline void throw_if_failed(const llama_sampler* sampler) {
  if (sampler == nullptr || llama_sampler_name(sampler) != std::string(detail::kSamplerName)) {
    throw Error(ErrorCode::invalid_argument, "the sampler is not from make_sampler()");
  }
  if (const auto& failure = detail::context_of(sampler).failure()) std::rethrow_exception(failure);
}

inline std::vector<llama_token> generate(llama_context* context, llama_sampler* chain,
                                         llama_sampler* guide, Span<const llama_token> tokens,
                                         const GenerateOptions& options) {
  throw_if_failed(guide);
  if (tokens.size() == 0) {
    throw Error(ErrorCode::invalid_argument, "at least the prompt's last token must be given");
  }
  Matcher& matcher = detail::context_of(guide).matcher();
  detail::Sequence sequence(context, options.sequence);
  std::vector<llama_token> output;
  std::vector<llama_token> next(tokens.begin(), tokens.end());
  for (bool goes_on = true; goes_on;) {
    const std::vector<TokenId> draft = matcher.propose(
        std::min(options.max_draft, sequence.room_for_draft(next.size())), options.min_chance);
    next.insert(next.end(), draft.begin(), draft.end());
    sequence.append(next, draft.size() + 1);
    std::size_t right = 0;
    for (;; ++right) {
      const auto from_end = static_cast<std::int32_t>(draft.size() + 1 - right);
      const llama_token token = llama_sampler_sample(chain, context, -from_end);
      throw_if_failed(guide);
      next = {token};
      goes_on = !matcher.is_finished();
      if (goes_on) output.push_back(token);
      goes_on = goes_on && (!options.on_token || options.on_token(token));
      if (!goes_on || right == draft.size() || token != draft[right]) break;
    }
    sequence.take_back(draft.size() - right);
  }
  return output;
}

}  // namespace guideway::llama_cpp
