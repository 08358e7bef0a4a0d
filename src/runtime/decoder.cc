#include "runtime/decoder.h"

#include <algorithm>
#include <bitset>
#include <string>
#include <utility>

#include "guideway/error.h"
#include "support/check.h"
#include "support/format.h"
#include "support/text.h"
#include "support/work.h"

namespace guideway::runtime {

using completion::Allowance;
using completion::Judge;

Decoder::Decoder(Program& program, std::vector<TokenId> stop_tokens,
                 std::optional<std::size_t> max_tokens)
    : history_(program, std::move(stop_tokens)) {
  if (!max_tokens && program.recognizer().filter() == nullptr) return;
  const WorkScope scope = program.cache().step_scope();
  conditions_ = &program.conditions(history_.stop_tokens());
  if (max_tokens) budget_.emplace(history_, conditions_->completer, *max_tokens);
}

Judge Decoder::judge(std::uint64_t spent) {
  GUIDEWAY_DCHECK(!budget_ || budget_->left(history_) > 0);
  return {conditions_->completer, history_.position(history_.length()), history_.buffer(),
          budget_ ? budget_->left(history_) - spent : Allowance::kEndless};
}

void Decoder::fill_mask(mask::Mask mask) {
  fill_judged_mask(mask);
  if (!mask.is_empty()) [[likely]] {
    return;
  }
  const std::optional<TokenId> guide = budget_ && !history_.is_finished()
                                           ? budget_->guide(history_, conditions_->completer)
                                           : std::nullopt;
  if (!guide) throw_empty_mask();
  mask.add(*guide);
}

void Decoder::fill_judged_mask(mask::Mask mask) {
  if (history_.is_finished()) {
    mask.clear();
    return mask.add({nullptr, history_.stop_tokens()});
  }
  if (needs_judge()) {
    Judge here = judge(1);
    conditions_->refiner.fill_mask(here, mask);
    for (const TokenId token : history_.stop_tokens()) mask.set(token, here.allows(token));
  } else {
    Program& program = history_.program();
    const mask::MaskPlan& plan = program.planner().plan(history_.state());
    plan.write(program.cache().index, mask);
    for (const TokenId token : plan.uncertain) {
      if (!mask.has(token) && history_.allows(token)) mask.add(token);
    }
    const bool may_name_stop = history_.state().closure->reads_tokens;
    for (const TokenId token : history_.stop_tokens()) {
      mask.set(token, history_.is_complete() || (may_name_stop && history_.allows(token)));
    }
  }
  if (kDebugChecks && conditions_ != nullptr) check_against_judge(mask);
}

bool Decoder::accept(TokenId token) {
  if (history_.is_finished()) return false;
  if (conditions_ == nullptr) return history_.accept(token);
  bool by_guide = false;
  if (needs_judge()) {
    Judge here = judge(1);
    if (!conditions_->refiner.admits(here, token)) {
      if (!budget_ || !history_.allows(token)) return false;
      // The mask may have a token that the judge refuses: the guide, or one that a shortcut proved.
      const bool may_be_guide = budget_->guide(history_, conditions_->completer) == token;
      if (!may_be_guide && !conditions_->completer.estimator().has_dived()) return false;
      std::vector<std::uint32_t> words(history_.program().cache().vocabulary.mask_words());
      const mask::Mask mask(words);
      fill_judged_mask(mask);
      by_guide = may_be_guide && mask.is_empty();
      if (!by_guide && !mask.has(token)) return false;
    }
  }
  if (budget_) budget_->prepare_step(history_);
  if (!history_.accept(token)) return false;
  if (budget_) budget_->count_step(history_, by_guide);
  return true;
}

bool Decoder::accept_text(std::string_view text) {
  if (history_.is_finished()) return false;
  const bool is_safe =
      text.empty() || (budget_ ? budget_->has_room_for(history_, text) : conditions_ == nullptr);
  if (!is_safe && !judge(0).after_text(text).is_known()) return false;
  if (budget_) budget_->prepare_step(history_);
  if (!history_.accept_text(text)) return false;
  if (budget_) budget_->count_step(history_, false);
  return true;
}

bool Decoder::accept_text_past_budget(std::string_view text) {
  if (history_.is_finished()) return false;
  if (history_.program().recognizer().filter() != nullptr) {
    Judge endless(conditions_->completer, history_.position(history_.length()), history_.buffer(),
                  Allowance::kEndless);
    if (!endless.after_text(text).is_known()) return false;
  }
  return history_.accept_text(text);
}

bool Decoder::allows(TokenId token) {
  const LookAhead look_ahead(*this);
  return accept(token);
}

void Decoder::move_to(Program& program) {
  // Far more than a schema, a regex or an LR grammar takes, so that their length never matters.
  constexpr std::size_t kWorkForEachByte = 128;
  constexpr std::size_t kMemoryForEachByte = 1024;
  const std::size_t size = history_.text().size() + history_.length();
  WorkScope scope = program.cache().step_scope();
  scope.extend(size * kWorkForEachByte, size * kMemoryForEachByte);

  MemoryAccount& essential = program.essential();
  const MemoryScope memory(essential);
  try {
    history_.move_to(program);
    if (conditions_ != nullptr) conditions_ = &program.conditions(history_.stop_tokens());
  } catch (...) {
    essential.remove(memory.bytes());
    throw;
  }
  // A long replay puts off the next one even if it allocated nothing.
  essential.add(history_.length() * sizeof(History::Step));
}

// Every shortcut, the static bound included, must give the judge's verdict. A large vocabulary is
// sampled. The work is not metered, so that a debug build fails on no input that a release takes.
void Decoder::check_against_judge(mask::Mask mask) {
  constexpr std::size_t kMostTokens = 512;
  const WorkScope unmetered("", kAnyWork, kAnyWork);
  const std::size_t size = history_.program().cache().vocabulary.size();
  const std::size_t stride = (size + kMostTokens - 1) / kMostTokens;
  Judge here = judge(1);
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
  if (history_.is_complete()) {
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
