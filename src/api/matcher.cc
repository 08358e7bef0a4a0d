#include "guideway/matcher.h"

#include <utility>

#include "api/arguments.h"
#include "api/compiler_impl.h"
#include "matcher/draft.h"
#include "matcher/forced.h"
#include "matcher/sequence.h"
#include "support/work.h"

namespace guideway {
namespace {

void check_parents(Span<const std::int32_t> parents, std::size_t tokens) {
  if (parents.size() != tokens) {
    throw_invalid_argument("the draft has {} tokens and {} parents", tokens, parents.size());
  }
  for (std::size_t i = 0; i < tokens; ++i) {
    if (parents[i] < -1 || std::cmp_greater_equal(parents[i], i)) {
      throw_invalid_argument("the parent of draft token {} must be -1 or an earlier one, not {}", i,
                             parents[i]);
    }
  }
}

}  // namespace

// Checks arguments, meters work, and follows the Compiler from one cache to the next.
class Matcher::Impl {
 public:
  Impl(const Constraint& constraint, const MatcherOptions& options)
      : constraint_(constraint.impl()),
        sequence_(constraint_->program(),
                  options.stop_token_ids.value_or(constraint.vocabulary().eos_token_ids()),
                  options.max_tokens),
        vocabulary_size_(constraint.vocabulary().size()) {
    if (!options.stop_token_ids) return;
    for (const TokenId token : *options.stop_token_ids) check(token);
  }

  matcher::Sequence& sequence() { return sequence_; }
  std::size_t mask_words() const { return (vocabulary_size_ + 31) / 32; }

  void check(TokenId token) const {
    if (static_cast<std::size_t>(token) >= vocabulary_size_) {
      throw_invalid_argument("token {} is outside the vocabulary of {} tokens", token,
                             vocabulary_size_);
    }
  }

  void check_draft(Span<const TokenId> draft) const {
    for (const TokenId token : draft) {
      if (token >= 0) check(token);
    }
  }

  void check_mask_size(std::size_t words) const {
    if (words < mask_words()) {
      throw_invalid_argument("the mask has {} words and needs {}", words, mask_words());
    }
  }

  // Runs a call that may have to extend the program.
  template <typename Call>
  auto step(Call&& call) {
    if (--steps_to_check_ == 0) follow_cache();
    const Limits& limits = sequence_.program().cache().limits;
    const WorkScope scope("step_work", limits.step_work, limits.nesting);
    return call(sequence_);
  }

 private:
  static constexpr std::size_t kStepsBetweenChecks = 16;

  void follow_cache() {
    steps_to_check_ = kStepsBetweenChecks;
    const matcher::Cache& cache = sequence_.program().cache();
    if (!cache.retired && !cache.is_full()) return;
    sequence_ = sequence_.replayed_in(constraint_->program());
    // Waiting in proportion to the replay keeps the mean cost of a step constant.
    steps_to_check_ += sequence_.length() / 8;
  }

  std::shared_ptr<Constraint::Impl> constraint_;
  matcher::Sequence sequence_;
  std::size_t vocabulary_size_;
  std::size_t steps_to_check_ = kStepsBetweenChecks;
};

Matcher::Matcher(const Constraint& constraint, const MatcherOptions& options)
    : impl_(std::make_unique<Impl>(constraint, options)) {}
Matcher::Matcher(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}
Matcher::Matcher(Matcher&& other) noexcept = default;
Matcher& Matcher::operator=(Matcher&& other) noexcept = default;
Matcher::~Matcher() = default;

Matcher::Impl& Matcher::impl() const {
  if (impl_ == nullptr) throw_invalid_argument("the matcher has been moved from");
  return *impl_;
}

void Matcher::fill_mask(Span<std::uint32_t> mask) {
  impl().check_mask_size(mask.size());
  const std::size_t words = impl_->mask_words();
  try {
    impl_->step([&](matcher::Sequence& sequence) { sequence.fill_mask({mask.data(), words}); });
  } catch (...) {
    clear_mask(mask);
    throw;
  }
  clear_mask(mask, words);
}

bool Matcher::accept(TokenId token) {
  impl().check(token);
  return impl_->step([&](matcher::Sequence& sequence) { return sequence.accept(token); });
}

bool Matcher::accept_text(std::string_view text) {
  return impl().step([&](matcher::Sequence& sequence) { return sequence.accept_text(text); });
}

void Matcher::rollback(std::size_t count) {
  matcher::Sequence& sequence = impl().sequence();
  if (count > sequence.length()) {
    throw_invalid_argument("cannot roll back {} tokens of {}", count, sequence.length());
  }
  sequence.rollback(count);
}

Matcher Matcher::fork() const { return Matcher(std::make_unique<Impl>(impl())); }

void Matcher::reset() { rollback(impl().sequence().length()); }

bool Matcher::is_complete() const { return impl().sequence().is_complete(); }

bool Matcher::is_finished() const { return impl().sequence().is_finished(); }

bool Matcher::allows(TokenId token) {
  impl().check(token);
  return impl_->step([&](matcher::Sequence& sequence) { return sequence.allows(token); });
}

std::size_t Matcher::count_valid(Span<const TokenId> draft) {
  impl().check_draft(draft);
  return impl_->step(
      [&](matcher::Sequence& sequence) { return matcher::count_valid(sequence, draft); });
}

std::size_t Matcher::fill_draft_masks(Span<const TokenId> draft, const Matrix<std::uint32_t>& masks,
                                      std::optional<Span<const std::int32_t>> parents) {
  impl().check_draft(draft);
  impl_->check_mask_size(masks.columns);
  const std::size_t rows = draft.size() + 1;
  check_mask_rows(masks, rows);
  if (parents) check_parents(*parents, draft.size());
  const std::size_t words = impl_->mask_words();
  const auto clear_from = [&](std::size_t word) {
    for (std::size_t row = 0; row < rows; ++row) clear_mask(mask_row(masks, row), word);
  };
  clear_from(words);
  try {
    return impl_->step([&](matcher::Sequence& sequence) {
      return matcher::fill_draft_masks(sequence, draft,
                                       parents.value_or(Span<const std::int32_t>()),
                                       {masks.data, rows, words, masks.stride});
    });
  } catch (...) {
    clear_from(0);
    throw;
  }
}

std::string Matcher::forced_text(std::size_t max_bytes) {
  return impl().step(
      [&](matcher::Sequence& sequence) { return matcher::forced_text(sequence, max_bytes); });
}

std::vector<TokenId> Matcher::forced_tokens(const Encoder& encode, std::size_t max_bytes) {
  if (!encode) throw_invalid_argument("the encoder is missing");
  return impl().step([&](matcher::Sequence& sequence) {
    return matcher::forced_tokens(sequence, encode, max_bytes);
  });
}

}  // namespace guideway
