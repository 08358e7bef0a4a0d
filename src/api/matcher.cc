#include "guideway/matcher.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "api/compiler_impl.h"
#include "guideway/error.h"
#include "matcher/sequence.h"
#include "support/work.h"

namespace guideway {
namespace {

[[noreturn]] void throw_unknown_token(TokenId token, std::size_t size) {
  throw Error(ErrorCode::invalid_argument,
              fmt::format("token {} is outside the vocabulary of {} tokens", token, size));
}

}  // namespace

// Checks arguments, meters work, and follows the Compiler from one cache to the next.
class Matcher::Impl {
 public:
  Impl(const Constraint& constraint, const MatcherOptions& options)
      : constraint_(constraint.impl()),
        sequence_(constraint_->program(),
                  options.stop_token_ids.value_or(constraint.vocabulary().eos_token_ids())),
        vocabulary_size_(constraint.vocabulary().size()) {
    if (!options.stop_token_ids) return;
    for (const TokenId token : *options.stop_token_ids) check(token);
  }

  matcher::Sequence& sequence() { return sequence_; }
  std::size_t mask_words() const { return (vocabulary_size_ + 31) / 32; }

  void check(TokenId token) const {
    if (static_cast<std::size_t>(token) >= vocabulary_size_) {
      throw_unknown_token(token, vocabulary_size_);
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
  if (impl_ == nullptr) throw Error(ErrorCode::invalid_argument, "the matcher has been moved from");
  return *impl_;
}

void Matcher::fill_mask(Span<std::uint32_t> mask) {
  const std::size_t words = impl().mask_words();
  if (mask.size() < words) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("the mask has {} words and needs {}", mask.size(), words));
  }
  try {
    impl_->step([&](matcher::Sequence& sequence) { sequence.fill_mask({mask.data(), words}); });
  } catch (...) {
    std::fill(mask.begin(), mask.end(), 0);
    throw;
  }
  std::fill(mask.begin() + words, mask.end(), 0);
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
    throw Error(ErrorCode::invalid_argument,
                fmt::format("cannot roll back {} tokens of {}", count, sequence.length()));
  }
  sequence.rollback(count);
}

Matcher Matcher::fork() const { return Matcher(std::make_unique<Impl>(impl())); }

void Matcher::reset() { rollback(impl().sequence().length()); }

bool Matcher::is_complete() const { return impl().sequence().is_complete(); }

bool Matcher::is_finished() const { return impl().sequence().is_finished(); }

}  // namespace guideway
