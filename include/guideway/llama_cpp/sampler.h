#pragma once

#include <llama.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "guideway/constraint.h"
#include "guideway/error.h"
#include "guideway/llama_cpp/triggers.h"
#include "guideway/matcher.h"
#include "guideway/span.h"
#include "guideway/vocabulary.h"

namespace guideway::llama_cpp {

// A sampler that sets the logit of each disallowed candidate to -inf. Put it before any sampler
// that drops or picks candidates, and have it accept the output's tokens, never the prompt's. Give
// it to a chain, or free it with llama_sampler_free(). Throws what Matcher's constructor throws.
//
// If a step fails, or it is made to accept a disallowed token, it allows only the stop tokens until
// it is reset. Call throw_if_failed() to tell such an ending from a whole output.
inline llama_sampler* make_sampler(const Constraint& constraint,
                                   const MatcherOptions& options = {});

// The same, but it allows every token until a trigger comes. The constraint is for the output from
// the trigger on, and so is any max_tokens. It is a failure if the token that completes a trigger
// leaves text that does not fit. Also throws Error if there is no trigger, or one is malformed.
inline llama_sampler* make_lazy_sampler(const Constraint& constraint, const Triggers& triggers,
                                        const MatcherOptions& options = {});

// Throws the first failure since the last reset. `sampler` is from either call, or is a clone.
inline void throw_if_failed(const llama_sampler* sampler);

// Matcher::shortened_at() for the sampler's output. Throws what throw_if_failed() throws.
inline std::optional<std::size_t> shortened_at(const llama_sampler* sampler);

namespace detail {

// A sampler's context. None of the calls that llama.cpp makes can throw.
class Sampler {
 public:
  Sampler(const Constraint& constraint, const MatcherOptions& options,
          std::optional<TriggerSearch> search = std::nullopt)
      : matcher_(constraint, options),
        vocabulary_(constraint.vocabulary()),
        vocabulary_size_(vocabulary_.size()),
        stops_(options.stop_token_ids.value_or(vocabulary_.eos_token_ids())),
        mask_(vocabulary_.mask_words()),
        search_(std::move(search)),
        phase_(search_ ? Phase::waiting : Phase::matching) {}

  Sampler(const Sampler& other)
      : matcher_(other.matcher_.fork()),
        vocabulary_(other.vocabulary_),
        vocabulary_size_(other.vocabulary_size_),
        stops_(other.stops_),
        mask_(other.mask_.size()),
        search_(other.search_),
        phase_(other.phase_),
        failure_(other.failure_) {}

  void accept(llama_token token) noexcept {
    attempt([&] {
      if (phase_ != Phase::matching) return watch(token);
      if (matcher_.accept(token) || (matcher_.is_finished() && is_stop(token))) return;
      throw Error(ErrorCode::invalid_argument,
                  "the constraint does not allow token " + std::to_string(token) + " here");
    });
  }

  // Advances by what was written under no mask, and throws if that does not fit. A whole token may
  // also count as its spelling, since llama.cpp's grammars read a control token's name as text.
  void catch_up(const std::vector<Piece>& pieces, std::string_view subject) {
    const auto fits = [&](const Piece& piece) {
      return (piece.token && matcher_.accept(*piece.token)) || matcher_.accept_text(piece.text);
    };
    if (std::all_of(pieces.begin(), pieces.end(), fits)) return;
    std::string message = std::string(subject) + " does not fit the constraint: ";
    for (const Piece& piece : pieces) message += piece.text;
    throw Error(ErrorCode::unsatisfiable, message);
  }

  void apply(llama_token_data_array& candidates) noexcept {
    const Span<llama_token_data> records(candidates.data, candidates.size);
    attempt([&] {
      if (phase_ != Phase::matching) return;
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
    if (search_) {
      search_->clear();
      phase_ = Phase::waiting;
    }
    attempt([&] { matcher_.reset(); });
  }

  bool is_finished() const { return phase_ == Phase::stopped || matcher_.is_finished(); }

  std::vector<TokenId> propose(std::size_t max_tokens, float min_chance) {
    return matcher_.propose(phase_ == Phase::matching ? max_tokens : 0, min_chance);
  }

  const std::exception_ptr& failure() const noexcept { return failure_; }
  const Matcher& matcher() const noexcept { return matcher_; }

 private:
  // A lazy sampler is waiting until a trigger comes, and is stopped if a stop token comes first.
  enum class Phase { waiting, matching, stopped };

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

  void watch(llama_token token) {
    if (phase_ == Phase::stopped || is_stop(token)) {
      phase_ = Phase::stopped;
    } else if (const auto pieces = search_->add(token, vocabulary_.token_spelling(token))) {
      phase_ = Phase::matching;
      catch_up(*pieces, "the text from the trigger on");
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
  Vocabulary vocabulary_;
  std::size_t vocabulary_size_;  // Read for each candidate, which must not cost a call.
  std::vector<TokenId> stops_;
  std::vector<std::uint32_t> mask_;
  std::optional<TriggerSearch> search_;
  Phase phase_;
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

}  // namespace detail

inline llama_sampler* make_sampler(const Constraint& constraint, const MatcherOptions& options) {
  return detail::wrap(std::make_unique<detail::Sampler>(constraint, options));
}

inline llama_sampler* make_lazy_sampler(const Constraint& constraint, const Triggers& triggers,
                                        const MatcherOptions& options) {
  return detail::wrap(std::make_unique<detail::Sampler>(
      constraint, options, detail::TriggerSearch(triggers, constraint.vocabulary().size())));
}

inline void throw_if_failed(const llama_sampler* sampler) {
  if (sampler == nullptr || llama_sampler_name(sampler) != std::string(detail::kSamplerName)) {
    throw Error(ErrorCode::invalid_argument, "the sampler is not from make_sampler()");
  }
  if (const auto& failure = detail::context_of(sampler).failure()) std::rethrow_exception(failure);
}

inline std::optional<std::size_t> shortened_at(const llama_sampler* sampler) {
  throw_if_failed(sampler);
  return detail::context_of(sampler).matcher().shortened_at();
}

}  // namespace guideway::llama_cpp
