#include "guideway/matcher.h"

#include <atomic>
#include <utility>

#include "api/arguments.h"
#include "api/constraint_impl.h"
#include "api/matcher_step.h"
#include "drafting/drafter.h"
#include "runtime/captures.h"
#include "runtime/decoder.h"
#include "runtime/draft.h"
#include "runtime/forced.h"
#include "support/prefetch.h"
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
  using Programs = runtime::Lease::Programs;

 public:
  Impl(const Constraint& constraint, const MatcherOptions& options)
      : Impl(constraint.impl(), constraint.impl()->program(), options) {}

  // A fork. The use must be of the other's lease.
  Impl(const Impl& other, const runtime::Lease::Use& use)
      : constraint_(other.constraint_),
        vocabulary_size_(other.vocabulary_size_),
        decoder_(other.decoder_),
        prompt_(other.prompt_),
        lease_(constraint_->compiler().leases()) {
    runtime::Lease::Use(lease_).programs() = {use.programs().current, nullptr,
                                              use.programs().has_steps};
    note_status();
  }

  std::unique_ptr<Impl> fork() {
    const runtime::Lease::Use use(lease_, runtime::Lease::State::paused);
    return std::make_unique<Impl>(*this, use);
  }

  bool is_complete() const { return complete_.load(std::memory_order_relaxed); }
  bool is_finished() const { return finished_.load(std::memory_order_relaxed); }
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

  void check(const Batch::Request& request, std::size_t words) const {
    check_draft(request.tokens);
    check_draft(request.draft);
    check_mask_size(words);
    if (request.propose != 0 && !request.draft.empty()) {
      throw_invalid_argument("a request cannot both bring a draft and ask for one");
    }
    if (request.parents) check_parents(*request.parents, request.draft.size());
  }

  void check_mask_size(std::size_t words) const {
    if (words < mask_words()) {
      throw_invalid_argument("the mask has {} words and needs {}", words, mask_words());
    }
  }

  // Runs a call that may have to extend the program, and that leaves the position as it was.
  template <typename Call>
  auto step(Call&& call) {
    const runtime::Lease::Use use(lease_);
    Programs& programs = use.programs();
    if (programs.current == nullptr || programs.current->cache().needs_review()) [[unlikely]] {
      follow_cache(programs);
    }
    programs.has_steps = true;
    const WorkScope scope = programs.current->cache().step_scope();
    return call(decoder_);
  }

  // The same, for a call that returns whether it has moved on.
  template <typename Call>
  bool advance(Call&& call) {
    return step([&](runtime::Decoder& decoder) {
      const bool moved = call(decoder);
      note_status();
      return moved;
    });
  }

  // For a call inside step().
  void propose(std::size_t max_tokens, float min_chance, std::vector<TokenId>& draft) {
    if (drafter_ == nullptr) {
      drafter_ = std::make_unique<drafting::Drafter>(
          decoder_, prompt_ != nullptr ? *prompt_ : std::span<const TokenId>());
    }
    drafter_->propose(decoder_, max_tokens, min_chance, draft);
  }

  std::size_t backed_off() const { return decoder_.backed_off(); }

  const runtime::Recipe& recipe() const { return constraint_->recipe(); }

  std::optional<std::size_t> shortened_at() {
    const runtime::Lease::Use use(lease_);
    return decoder_.shortened_at();
  }

  // Needs no program. With no count, it goes back to the start.
  void rollback(std::optional<std::size_t> count) {
    const runtime::Lease::Use use(lease_);
    const std::size_t length = decoder_.length();
    if (count > length) throw_invalid_argument("cannot roll back {} tokens of {}", *count, length);
    count ? decoder_.rollback(*count) : decoder_.reset();
    note_status();
  }

 private:
  Impl(std::shared_ptr<Constraint::Impl> constraint, std::shared_ptr<runtime::Program> program,
       const MatcherOptions& options)
      : constraint_(std::move(constraint)),
        vocabulary_size_(program->cache().vocabulary.size()),
        decoder_(*program, checked_stop_tokens(options), checked(options)),
        prompt_(options.prompt ? std::make_shared<const std::vector<TokenId>>(*options.prompt)
                               : nullptr),
        lease_(constraint_->compiler().leases()) {
    runtime::Lease::Use(lease_).programs().current = std::move(program);
    note_status();
  }

  std::vector<TokenId> checked_stop_tokens(const MatcherOptions& options) const {
    if (!options.stop_token_ids) return constraint_->compiler().vocabulary().eos_token_ids();
    for (const TokenId token : *options.stop_token_ids) check(token);
    return *options.stop_token_ids;
  }

  const MatcherOptions& checked(const MatcherOptions& options) const {
    if (!options.prompt) return options;
    for (const TokenId token : *options.prompt) check(token);
    return options;
  }

  void follow_cache(Programs& programs) {
    // Each call replays so many steps, which soon outruns the output and delays a batch little.
    constexpr std::size_t kStepsForEachCall = 8;
    if (programs.current != nullptr && !programs.current->cache().is_retired()) {
      if (constraint_->compiler().cache().get() == &programs.current->cache()) return;
    }
    programs.is_moving = true;
    if (programs.next != nullptr && programs.next->cache().is_retired()) {
      // It has fallen two caches behind.
      programs.current = programs.next = nullptr;
    }
    if (programs.current == nullptr) {
      if (programs.next == nullptr) start_move(programs, constraint_->program());
      return move_on(programs, kAnyWork);
    }
    if (is_stuck_) return;
    try {
      if (programs.next == nullptr) start_move(programs, constraint_->program_in_turn());
      if (programs.next != nullptr) move_on(programs, kStepsForEachCall);
    } catch (const Error& /*limit*/) {
      is_stuck_ = true;
    }
  }

  void start_move(Programs& programs, std::shared_ptr<runtime::Program> next) {
    if (next == nullptr) return;
    const std::span<const TokenId> stop_tokens = decoder_.history().stop_tokens();
    follower_ = std::make_unique<runtime::History>(
        *next, std::vector<TokenId>(stop_tokens.begin(), stop_tokens.end()));
    programs.next = std::move(next);
  }

  void move_on(Programs& programs, std::size_t steps) {
    if (!decoder_.move_to(*follower_, steps)) return;
    programs.current = std::exchange(programs.next, nullptr);
    follower_.reset();
    is_stuck_ = false;
  }

  void note_status() {
    complete_.store(decoder_.is_complete(), std::memory_order_relaxed);
    finished_.store(decoder_.history().is_finished(), std::memory_order_relaxed);
  }

  const std::shared_ptr<Constraint::Impl> constraint_;
  const std::size_t vocabulary_size_;
  runtime::Decoder decoder_;  // It borrows the program of the lease, while there is one.
  std::shared_ptr<const std::vector<TokenId>> prompt_;
  std::unique_ptr<drafting::Drafter> drafter_;  // Made for the first draft.
  std::unique_ptr<runtime::History> follower_;  // In the lease's next program, if it has one.
  bool is_stuck_ = false;  // The move has failed, and waits until it is forced.
  runtime::Lease lease_;
  // Kept apart, so that reading them needs no use of the lease.
  std::atomic<bool> complete_ = false;
  std::atomic<bool> finished_ = false;
};

Matcher::Matcher(const Constraint& constraint, const MatcherOptions& options)
    : impl_(std::make_unique<Impl>(constraint, options)) {}
Matcher::Matcher(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}
Matcher::Matcher(Matcher&& other) noexcept = default;
Matcher& Matcher::operator=(Matcher&& other) noexcept = default;
Matcher::~Matcher() = default;

void prefetch(const Matcher& matcher) noexcept {
  constexpr std::size_t kLine = 64;
  const auto* first = reinterpret_cast<const char*>(matcher.impl_.get());
  for (std::size_t i = 0; first != nullptr && i < sizeof(Matcher::Impl); i += kLine) {
    prefetch_to_write(first + i);
  }
}

Matcher::Impl& Matcher::impl() const {
  if (impl_ == nullptr) throw_invalid_argument("the matcher has been moved from");
  return *impl_;
}

void Matcher::fill_mask(Span<std::uint32_t> mask) {
  impl().check_mask_size(mask.size());
  const std::size_t words = impl_->mask_words();
  try {
    impl_->step([&](runtime::Decoder& decoder) {
      decoder.fill_mask(mask::Mask({mask.data(), words}));
    });
  } catch (...) {
    clear_mask(mask);
    throw;
  }
  clear_mask(mask, words);
}

bool Matcher::accept(TokenId token) {
  impl().check(token);
  return impl_->advance([&](runtime::Decoder& decoder) { return decoder.accept(token); });
}

bool Matcher::accept_text(std::string_view text) {
  return impl().advance([&](runtime::Decoder& decoder) { return decoder.accept_text(text); });
}

void Matcher::rollback(std::size_t count) { impl().rollback(count); }

Matcher Matcher::fork() const { return Matcher(impl().fork()); }

void Matcher::reset() { impl().rollback(std::nullopt); }

bool Matcher::is_complete() const { return impl().is_complete(); }

bool Matcher::is_finished() const { return impl().is_finished(); }

std::optional<std::size_t> Matcher::shortened_at() const { return impl().shortened_at(); }

std::size_t Matcher::backed_off() const { return impl().backed_off(); }

std::vector<CapturedText> Matcher::captures() {
  return impl().step([&](const runtime::Decoder& decoder) {
    return runtime::captures(decoder.history(), impl_->recipe());
  });
}

bool Matcher::allows(TokenId token) {
  impl().check(token);
  return impl_->step([&](runtime::Decoder& decoder) { return decoder.allows(token); });
}

std::size_t Matcher::count_valid(Span<const TokenId> draft) {
  impl().check_draft(draft);
  return impl_->step(
      [&](runtime::Decoder& decoder) { return runtime::count_valid(decoder, draft); });
}

std::size_t Matcher::fill_draft_masks(Span<const TokenId> draft, const Matrix<std::uint32_t>& masks,
                                      std::optional<Span<const std::int32_t>> parents) {
  const Batch::Request request{this, {}, draft, parents};
  impl().check(request, masks.columns);
  const std::size_t rows = draft.size() + 1;
  check_mask_rows(masks, rows);
  Batch::Result result;
  try {
    MatcherStep::run(request, {masks.data, rows, masks.columns, masks.stride}, nullptr, 1, result);
  } catch (...) {
    for (std::size_t row = 0; row < rows; ++row) clear_mask(mask_row(masks, row));
    throw;
  }
  return result.valid;
}

void MatcherStep::run(const Batch::Request& request, const Matrix<std::uint32_t>& masks,
                      mask::Row* known, float min_chance, Batch::Result& result) {
  Matcher::Impl& matcher = request.matcher->impl();
  matcher.check(request, masks.columns);
  const std::size_t words = matcher.mask_words();
  matcher.advance([&](runtime::Decoder& decoder) {
    runtime::Decoder::LookAhead attempt(decoder);
    const std::size_t accepted = runtime::accept_valid(decoder, request.tokens);
    std::vector<TokenId> padded;
    if (request.propose != 0) {
      matcher.propose(request.propose, min_chance, result.proposed);
      padded = result.proposed;
      padded.resize(request.propose, -1);
    }
    result.valid = runtime::fill_draft_masks(decoder, request.propose != 0 ? padded : request.draft,
                                             request.parents.value_or(Span<const std::int32_t>()),
                                             {masks.data, masks.rows, words, masks.stride}, known);
    result.accepted = accepted;
    attempt.keep();
    return true;
  });
  for (std::size_t row = 0; row < masks.rows; ++row) clear_mask(mask_row(masks, row), words);
}

std::vector<TokenId> Matcher::propose(std::size_t max_tokens, float min_chance) {
  check_min_chance(min_chance);
  std::vector<TokenId> draft;
  impl().step([&](runtime::Decoder& /*own*/) { impl_->propose(max_tokens, min_chance, draft); });
  return draft;
}

std::string Matcher::forced_text(std::size_t max_bytes) {
  return impl().step(
      [&](runtime::Decoder& decoder) { return runtime::forced_text(decoder, max_bytes); });
}

std::vector<TokenId> Matcher::forced_tokens(const Encoder& encode, std::size_t max_bytes) {
  if (!encode) throw_invalid_argument("the encoder is missing");
  return impl().step([&](runtime::Decoder& decoder) {
    return runtime::forced_tokens(decoder, encode, max_bytes);
  });
}

}  // namespace guideway
