#include "runtime/decoder.h"

#include <algorithm>
#include <bitset>
#include <string>
#include <utility>

#include "guideway/error.h"
#include "runtime/prefix.h"
#include "support/check.h"
#include "support/format.h"
#include "support/text.h"
#include "support/work.h"

namespace guideway::runtime {

using completion::Judge;
using mask::Mask;

namespace {

std::vector<std::uint32_t> words_for_mask(const History& history) {
  return std::vector<std::uint32_t>(history.program().cache().vocabulary.mask_words());
}

}  // namespace

Decoder::Decoder(Program& program, std::vector<TokenId> stop_tokens, const MatcherOptions& options)
    : history_(program, std::move(stop_tokens)), leaves_room_(options.leave_room) {
  if (!has_ban() && !options.max_tokens && options.prefix.empty()) return;
  WorkScope scope = program.cache().step_scope();
  extend_for_text(scope, options.prefix.size());
  if (has_ban()) conditions_ = &program.conditions(history_.stop_tokens());
  if (!options.prefix.empty()) {
    backed_off_ = prefill(*this, options);
    start_ = history_.length();
  }
  if (options.max_tokens) {
    conditions_ = &program.conditions(history_.stop_tokens());
    budget_.emplace(history_, conditions_->completer, *options.max_tokens, pending());
  }
}

void Decoder::write_again(std::size_t kept, const Pending::CutMarker& cut) {
  if (kept == history_.length()) return;
  pending_ = std::make_shared<const Pending>(history_, kept, cut);
  pending_end_ = pending_->end();
  history_.rollback(history_.length() - kept);
}

Judge Decoder::judge(std::uint64_t tokens) {
  return {conditions_->completer, history_.position(history_.length()), history_.buffer(), tokens};
}

void Decoder::fill_mask(Mask mask, mask::Row* row) {
  if (!has_ban() && !is_short() && !has_pending() && !history_.is_finished()) [[likely]] {
    fill_planned_mask(mask, row);
  } else {
    if (row != nullptr) row->forget();
    fill(mask);
  }
  if (mask.is_empty()) [[unlikely]] {
    throw_empty_mask();
  }
  if (budget_) budget_->note_mask(history_, true);
}

bool Decoder::fill(Mask mask) {
  const bool is_pending = has_pending();
  if (!is_pending && (!is_short() || history_.is_finished())) {
    fill_judged_mask(mask, kEndless);
    return false;
  }
  const Reserve held = is_pending ? Reserve{} : reserve();
  bool by_guide = false;
  if (is_pending) {
    fill_pending_mask(mask, budget_ ? budget_->left(history_) - 1 : kEndless);
  } else {
    by_guide = fill_short_mask(mask, held);
  }
  if (budget_ && budget_->needs_comparison(history_)) {
    bool is_narrowed = is_pending || !is_unaffected(held);
    if (is_narrowed) {
      std::vector<std::uint32_t> words = words_for_mask(history_);
      is_pending ? fill_pending_mask(Mask(words), kEndless) : fill_endless_mask(Mask(words));
      is_narrowed = !std::ranges::equal(words, mask.words());
    }
    budget_->note_comparison(history_, is_narrowed);
  }
  return by_guide;
}

// The reserve gives way as far as it must: first its tokens, and then its barriers.
bool Decoder::fill_short_mask(Mask mask, const Reserve& reserve) {
  const std::uint64_t tokens = budget_->left(history_) - 1;
  std::vector<std::uint32_t> unbarred;
  if (!reserve.barriers.empty()) {
    unbarred = words_for_mask(history_);
    history_.program().planner().write_unbarred(history_.state(), reserve.barriers, Mask(unbarred));
    Mask(unbarred).add({nullptr, history_.stop_tokens()});
  }
  const auto has_tokens = [&](std::uint64_t held, bool is_barred) {
    fill_judged_mask(mask, tokens - held);
    if (is_barred) mask.keep_only(unbarred.data());
    return !mask.is_empty();
  };
  if ((reserve.tokens != 0 && has_tokens(reserve.tokens, !unbarred.empty())) ||
      (!unbarred.empty() && has_tokens(0, true)) || has_tokens(0, false)) {
    return false;
  }
  const std::optional<TokenId> guide = budget_->guide(history_, conditions_->completer);
  if (guide) mask.add(*guide);
  return guide.has_value();
}

Reserve Decoder::reserve() {
  if (!leaves_room_) return {};
  return find_reserve(history_, conditions_->completer, budget_->left(history_));
}

bool Decoder::is_unaffected(const Reserve& reserve) {
  return reserve.barriers.empty() &&
         conditions_->refiner.has_room(judge(budget_->left(history_) - 1 - reserve.tokens));
}

void Decoder::fill_judged_mask(Mask mask, std::uint64_t tokens) {
  if (history_.is_finished()) {
    mask.clear();
    return mask.add({nullptr, history_.stop_tokens()});
  }
  if (tokens == kEndless && !has_ban()) return fill_planned_mask(mask, nullptr);
  Judge here = judge(tokens);
  conditions_->refiner.fill_mask(here, mask);
  for (const TokenId token : history_.stop_tokens()) mask.set(token, here.allows(token));
  if (kDebugChecks) check_against_judge(mask, tokens);
}

void Decoder::fill_planned_mask(Mask mask, mask::Row* row) {
  Program& program = history_.program();
  const mask::MaskPlan& plan = program.planner().plan(history_.state());
  plan.write(program.cache().index, mask, row);
  if (row != nullptr) {
    row->note({nullptr, plan.uncertain}, mask);
    row->note({nullptr, history_.stop_tokens()}, mask);
  }
  for (const TokenId token : plan.uncertain) {
    if (!mask.has(token) && history_.allows(token)) mask.add(token);
  }
  const bool may_name_stop = history_.state().reads_tokens;
  for (const TokenId token : history_.stop_tokens()) {
    mask.set(token, history_.is_complete() || (may_name_stop && history_.allows(token)));
  }
  if (kDebugChecks && budget_ && !is_short()) {
    check_against_judge(mask, budget_->left(history_) - 1);
  }
}

// A token that runs on past the pending text is judged as any other is. The judge knows nothing of
// that text, so the few that end inside it are tried with the rest of it.
void Decoder::fill_pending_mask(Mask mask, std::uint64_t tokens) {
  index::Index& index = history_.program().cache().index;
  const std::size_t longest = index.tables()->trie().max_token_bytes();
  const Pending::Rest rest = pending();
  const std::string text(rest.plain().substr(0, longest + 1));
  std::vector<std::string> spellings;
  if (history_.state().strips_space) spellings.push_back(' ' + text);
  if (!history_.state().strips_space || !text.starts_with(' ')) spellings.push_back(text);

  if (rest.named.empty()) {
    std::vector<std::uint32_t> longer = words_for_mask(history_);
    for (const std::string& spelling : spellings) {
      Mask(longer).add({nullptr, index.tokens_starting_with(spelling)});
    }
    fill_judged_mask(mask, is_short() ? tokens : kEndless);
    mask.keep_only(longer.data());
  } else {
    mask.clear();
  }
  const bool is_roomy = !budget_ || budget_->has_room_for(history_, rest);
  const auto try_each = [&](std::span<const TokenId> candidates) {
    for (const TokenId token : candidates) {
      const LookAhead look_ahead(*this);
      mask.set(token, history_.accept(token) && can_finish_pending(is_roomy ? kEndless : tokens));
    }
  };
  if (text.empty()) try_each(rest.named.front().tokens);
  for (const std::string_view spelling : spellings) {
    for (std::size_t size = 1; size <= spelling.size(); ++size) {
      try_each(index.tokens_at(index.after(spelling.substr(0, size))));
    }
  }
  mask.remove({nullptr, history_.stop_tokens()});
}

// Even with no budget, the vocabulary may lack the tokens, or an edge may limit their number. That
// shows only near the end of the text. But a token that is read as a symbol may lead away anywhere.
bool Decoder::can_finish_pending(std::uint64_t tokens) {
  constexpr std::size_t kNearBytes = 256;
  const Pending::Rest rest = pending();
  const std::size_t last = history_.length();
  const bool was_named = history_.step(last - 1).state->closure->lists(history_.step(last).token);
  if (tokens == kEndless && rest.text.size() > kNearBytes && !was_named) return true;
  completion::Completer& completer =
      history_.program().conditions(history_.stop_tokens()).completer;
  return Budget::fits(history_, completer, rest, tokens);
}

bool Decoder::is_plainly_allowed(TokenId token) {
  if (has_pending()) return false;
  std::uint64_t tokens = kEndless;
  if (is_short()) {
    const Reserve held = reserve();
    if (budget_->needs_comparison(history_) ? !is_unaffected(held) : !held.barriers.empty()) {
      return false;
    }
    tokens = budget_->left(history_) - 1 - held.tokens;
  } else if (budget_) {
    return true;
  }
  Judge here = judge(tokens);
  return conditions_->refiner.admits(here, token);
}

template <typename Move>
bool Decoder::take_step(Move move, bool by_guide) {
  if (budget_) budget_->prepare_step(history_);
  if (!move()) return false;
  if (budget_) budget_->count_step(history_, by_guide);
  return true;
}

bool Decoder::accept(TokenId token) {
  if (history_.is_finished()) return false;
  if (conditions_ == nullptr && !has_pending()) return history_.accept(token);
  bool by_guide = false;
  if (!is_plainly_allowed(token)) {
    // Under a ban alone, the judge has the last word.
    if ((!budget_ && !has_pending()) || !history_.allows(token)) return false;
    std::vector<std::uint32_t> words = words_for_mask(history_);
    by_guide = fill(Mask(words));
    if (!Mask(words).has(token)) return false;
  }
  return take_step([&] { return history_.accept(token); }, by_guide);
}

bool Decoder::accept_text(std::string_view text, Writer writer) {
  const Pending::Rest rest = pending();
  if (history_.is_finished() || !rest.agrees_with(text)) return false;
  const std::uint64_t tokens = budget_ ? budget_->left(history_) : kEndless;
  if (!rest.empty() && text.size() <= rest.text.size()) {
    const LookAhead look_ahead(*this);
    if (!history_.accept_text(text, writer) || !can_finish_pending(tokens)) return false;
  } else {
    const bool is_safe =
        text.empty() || (budget_ ? budget_->has_room_for(history_, text, 0) : !has_ban());
    if (!is_safe && !judge(tokens).after_text(text, writer).is_known()) return false;
  }
  return take_step([&] { return history_.accept_text(text, writer); }, false);
}

bool Decoder::accept_text_past_budget(std::string_view text, Writer writer) {
  if (history_.is_finished() || !pending().agrees_with(text)) return false;
  if (has_ban() && !judge(kEndless).after_text(text, writer).is_known()) return false;
  return history_.accept_text(text, writer);
}

bool Decoder::accept_past_budget(TokenId token) {
  if (history_.is_finished()) return false;
  if (const Pending::Rest rest = pending(); !rest.empty()) {
    const std::string_view text = history_.program().cache().vocabulary.token_bytes(token);
    const bool agrees = rest.plain().empty()
                            ? std::ranges::count(rest.named.front().tokens, token) != 0
                            : !text.empty() && rest.agrees_with(text);
    if (!agrees) return false;
  }
  return (!has_ban() || judge(kEndless).allows(token)) && history_.accept(token);
}

void Decoder::reset() {
  history_.rollback(length());
  if (budget_) budget_->note_mask(history_, false);
}

bool Decoder::allows(TokenId token) {
  const LookAhead look_ahead(*this);
  return accept(token);
}

bool Decoder::move_to(History& follower, std::size_t most) {
  Program& program = follower.program();
  WorkScope scope = program.cache().step_scope();
  extend_for_text(scope, history_.text().size() + history_.length());
  MemoryAccount& essential = program.essential();
  const MemoryScope memory(essential);
  try {
    if (!follower.catch_up(history_, most)) return false;
    if (conditions_ != nullptr) conditions_ = &program.conditions(history_.stop_tokens());
  } catch (...) {
    essential.remove(memory.bytes());
    throw;
  }
  history_ = std::move(follower);
  // A long replay puts off the next one even if it allocated nothing.
  essential.add(history_.length() * sizeof(History::Step));
  return true;
}

// Every shortcut, the static bound included, must give the judge's verdict. A large vocabulary is
// sampled. The work is not metered, so that a debug build fails on no input that a release takes.
void Decoder::check_against_judge(Mask mask, std::uint64_t tokens) {
  constexpr std::size_t kMostTokens = 512;
  const WorkScope unmetered("", kAnyWork, kAnyWork);
  const std::size_t size = history_.program().cache().vocabulary.size();
  const std::size_t stride = (size + kMostTokens - 1) / kMostTokens;
  Judge here = judge(tokens);
  for (std::size_t i = history_.length() % stride; i < size; i += stride) {
    const auto token = static_cast<TokenId>(i);
    if (mask.has(token) == here.allows(token)) continue;
    if (mask.has(token) && budget_ && conditions_->completer.estimator().has_dived() &&
        here.with(completion::Effort::thorough).allows(token)) {
      continue;
    }
    const std::string fault =
        fmt::format("the judge {} token {} after {}", mask.has(token) ? "allows" : "refuses", token,
                    quote(history_.text()));
    throw_failed_check(fault.c_str(), __FILE__, __LINE__);
  }
}

void Decoder::throw_empty_mask() const {
  const Vocabulary& vocabulary = history_.program().cache().vocabulary;
  const std::bitset<256> bytes = history_.state().next_bytes();
  std::string cause;
  for (const TokenId token : history_.stop_tokens()) {
    const std::string_view text = vocabulary.token_bytes(token);
    if (text.empty() || !bytes[static_cast<std::uint8_t>(text.front())]) continue;
    cause = fmt::format("it needs {}, and token {}, which spells that, is a stop token",
                        quote(text.substr(0, 1)), token);
  }
  if (is_complete()) {
    cause = "it is complete, and there is no stop token to end it";
  } else if (cause.empty() && bytes.count() == 1) {
    std::size_t byte = 0;
    while (!bytes[byte]) ++byte;
    cause = fmt::format("it needs {}, and no token that starts so is valid here",
                        quote(std::string(1, static_cast<char>(byte))));
  } else if (cause.empty()) {
    cause = "the vocabulary has no token for any text that may come next";
  }
  throw Error(ErrorCode::unsatisfiable,
              fmt::format("no token can follow the output after {} bytes: {}",
                          history_.text().size(), cause));
}

}  // namespace guideway::runtime
