#include "runtime/budget.h"

#include <algorithm>
#include <string>
#include <utility>

#include "guideway/error.h"
#include "support/check.h"
#include "support/format.h"

namespace guideway::runtime {
namespace {

using completion::Allowance;
using completion::Completer;
using completion::Completion;
using completion::Effort;
using completion::Length;

constexpr std::uint64_t kMostTokens = Length::kMostBytes - 1;

// Throws unless some output fits.
void require_room(History& history, Completer& completer, std::uint64_t max_tokens) {
  const completion::Position start = history.position(0);
  // A leading space that will be stripped must be written twice.
  const std::uint64_t space = start.state->strips_space ? 1 : 0;
  const Completion estimate = completer.estimator().of(start.state->closure->configs.front(), {});
  if ((space == 0 || completer.spells_bytes(true)) &&
      completer.fits(estimate, {max_tokens}, space)) {
    return;
  }
  const std::optional<std::vector<TokenId>> least =
      completer.witness(start, history.buffer(), {kMostTokens}, Effort::quick);
  if (least && completer.price(*least) <= max_tokens) return;
  std::string message =
      "max_tokens cannot be kept: the vocabulary cannot spell the shortest output";
  if (least) {
    message = fmt::format(
        "max_tokens ({}) is too small for a complete output and a stop token: {} is enough",
        max_tokens, completer.price(*least));
  } else if (estimate.is_known() && estimate.text().length.bytes >= Length::kMostBytes) {
    message = fmt::format("max_tokens cannot be kept: the shortest output has over {} bytes",
                          kMostTokens);
  }
  throw Error(ErrorCode::invalid_argument, message);
}

}  // namespace

Budget::Budget(History& history, Completer& completer, std::uint64_t max_tokens) {
  Step start{std::min(max_tokens, kMostTokens), Length::kMostBytes};
  const grammar::StaticBound* bound =
      completer.spells_bytes() ? history.program().static_bound() : nullptr;
  if (bound != nullptr) {
    openers_ = bound->openers;
    // The next token may be all openers.
    start.static_bound = bound->bytes + completer.max_token_bytes();
  }
  steps_.reserve(History::kUsualLength);
  steps_.push_back(start);
  if (!is_roomy(history)) require_room(history, completer, start.left);
}

bool Budget::has_room_for(const History& history, std::string_view text) const {
  const Step& step = steps_[history.length()];
  return step.static_bound + count_openers(text) < step.left;
}

std::uint64_t Budget::count_openers(std::string_view text) const {
  return std::ranges::count_if(
      text, [&](char byte) { return openers_[static_cast<std::uint8_t>(byte)]; });
}

std::optional<TokenId> Budget::guide(History& history, Completer& completer) {
  Witness& witness = steps_[history.length()].witness;
  if (witness.tokens == nullptr) {
    witness = {std::make_shared<const Tokens>(find_witness(history, completer))};
  }
  if (witness.used == witness.tokens->size()) return std::nullopt;
  return (*witness.tokens)[witness.used];
}

// Each source depends only on the steps so far, so the guide does too.
Budget::Tokens Budget::find_witness(History& history, Completer& completer) const {
  const std::size_t number = history.length();
  const completion::Position position = history.position(number);
  std::string& output = history.buffer();
  const Allowance allowance{left(history), position.size};
  const auto fits = [&](const std::optional<Tokens>& tokens) {
    return tokens && completer.price(*tokens) <= allowance.tokens;
  };
  std::optional<Tokens> tokens = completer.witness(position, output, allowance, Effort::quick);
  // The proof by which the latest step with any effect was allowed.
  std::size_t last = number;
  while (last > 0 && history.step(last).token < 0 &&
         history.step(last).text_size == history.step(last - 1).text_size) {
    --last;
  }
  if (!fits(tokens) && last > 0) {
    const completion::Position before = history.position(last - 1);
    const std::string text(history.text().substr(before.size));
    const TokenId token = history.step(last).token;
    completion::Judge judge(completer, before, output, allowance.tokens);
    const Completion proof = token >= 0 ? judge.after(token) : judge.after_text(text);
    tokens = completer.witness(position, output, allowance, proof);
  }
  // Then a bound in bytes allowed that step, and no bound is less than the shortest completion.
  if (!fits(tokens)) tokens = completer.witness(position, output, allowance, Effort::thorough);
  if (!fits(tokens)) throw_failed_check("some completion fits the budget", __FILE__, __LINE__);
  return std::move(*tokens);
}

void Budget::prepare_step(const History& history) {
  if (steps_.size() == history.length() + 1) steps_.emplace_back();
}

void Budget::count_step(const History& history, bool by_guide) noexcept {
  const std::size_t number = history.length();
  const Step& before = steps_[number - 1];
  const std::string_view text = history.text().substr(history.step(number - 1).text_size);
  const bool is_token = history.step(number).token >= 0;
  Step& step = steps_[number];
  step.left = before.left - (is_token ? 1 : 0);
  step.static_bound = before.static_bound + count_openers(text);
  step.witness = by_guide || (!is_token && text.empty()) ? before.witness : Witness{};
  if (by_guide) ++step.witness.used;
}

}  // namespace guideway::runtime
