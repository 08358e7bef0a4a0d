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

// The price of a completion that fits in so many tokens, or else of the cheapest that is known.
std::optional<std::uint64_t> price_of_rest(History& history, Completer& completer,
                                           std::uint64_t tokens) {
  const completion::Position position = history.position(history.length());
  // A leading space that will be stripped must be written twice.
  const std::uint64_t space = position.state->strips_space ? 1 : 0;
  bool fits = false;
  completion::for_each_way(*position.state, [&](const auto& way) {
    fits = fits || ((space == 0 || completer.spells_bytes(true)) &&
                    completer.fits(completer.estimator().of(way, position.filter),
                                   {tokens, position.size}, space));
  });
  if (fits) return tokens;
  const std::optional<std::vector<TokenId>> least =
      completer.witness(position, history.buffer(), {kMostTokens}, Effort::quick);
  return least ? std::optional(completer.price(*least)) : std::nullopt;
}

// The same, after what is pending is written in the fewest tokens.
std::optional<std::uint64_t> price_with_text(History& history, Completer& completer,
                                             const Pending::Rest& pending, std::uint64_t tokens) {
  const std::optional<std::vector<TokenId>> cut =
      completer.cut(pending.symbols(), history.state().strips_space);
  if (!cut) return std::nullopt;
  const History::LookAhead look_ahead(history);
  if (!std::ranges::all_of(*cut, [&](TokenId token) { return history.accept(token); })) return {};
  if (tokens == Allowance::kEndless) return cut->size();
  const std::optional<std::uint64_t> rest =
      price_of_rest(history, completer, tokens - std::min<std::uint64_t>(tokens, cut->size()));
  return rest ? std::optional(cut->size() + *rest) : std::nullopt;
}

// Why no output fits, given the price of the cheapest if one is known.
std::string explain_misfit(const History& history, Completer& completer, std::uint64_t max_tokens,
                           std::optional<std::uint64_t> least) {
  if (least) {
    return fmt::format(
        "max_tokens ({}) is too small for a complete output and a stop token: {} is enough",
        max_tokens, *least);
  }
  const completion::Position position = history.position(history.length());
  Completion shortest = Completion::none();
  completion::for_each_way(*position.state, [&](const auto& way) {
    shortest.keep_shorter(completer.estimator().of(way, position.filter));
  });
  if (shortest.is_known() && shortest.text().length.bytes >= Length::kMostBytes) {
    return fmt::format("max_tokens cannot be kept: the shortest output has over {} bytes",
                       kMostTokens);
  }
  return "max_tokens cannot be kept: the vocabulary cannot spell the shortest output";
}

}  // namespace

Budget::Budget(History& history, Completer& completer, std::uint64_t max_tokens,
               const Pending::Rest& pending) {
  Step start{std::min(max_tokens, kMostTokens), Length::kMostBytes};
  const grammar::StaticBound* bound =
      completer.spells_bytes() ? history.program().static_bound() : nullptr;
  if (bound != nullptr) {
    openers_ = bound->openers;
    // The next token may be all openers.
    start.static_bound = bound->bytes + count_openers(history.text()) + completer.max_token_bytes();
  }
  while (steps_.size() <= history.length()) steps_.push_back(start);
  if (has_room_for(history, pending)) return;
  const std::optional<std::uint64_t> least =
      price_with_text(history, completer, pending, start.left);
  if (least && *least <= start.left) return;
  throw Error(ErrorCode::invalid_argument, explain_misfit(history, completer, start.left, least));
}

bool Budget::fits(History& history, Completer& completer, const Pending::Rest& pending,
                  std::uint64_t tokens) {
  const std::optional<std::uint64_t> least = price_with_text(history, completer, pending, tokens);
  return least && *least <= tokens;
}

bool Budget::has_room_for(const History& history, std::string_view text,
                          std::uint64_t tokens) const {
  const Step& step = steps_[history.length()];
  return step.static_bound + count_openers(text) + tokens < step.left;
}

std::optional<std::size_t> Budget::shortened_at(const History& history) const {
  const Step& step = steps_[history.length()];
  if (step.was_shortened) return shortened_at_;
  return step.is_narrowed && step.has_given_mask ? std::optional(history.text().size())
                                                 : std::nullopt;
}

std::uint64_t Budget::count_openers(std::string_view text) const {
  return std::ranges::count_if(
      text, [&](char byte) { return openers_[static_cast<std::uint8_t>(byte)]; });
}

std::optional<TokenId> Budget::guide(History& history, Completer& completer) {
  if (witness_at(history.length()) == nullptr) {
    witnesses_.push_back(
        {history.length(), std::make_shared<const Tokens>(find_witness(history, completer))});
  }
  const Witness& witness = witnesses_.back();
  if (witness.used == witness.tokens->size()) return std::nullopt;
  return (*witness.tokens)[witness.used];
}

const Budget::Witness* Budget::witness_at(std::size_t step) {
  while (!witnesses_.empty() && witnesses_.back().step > step) witnesses_.pop_back();
  return !witnesses_.empty() && witnesses_.back().step == step ? &witnesses_.back() : nullptr;
}

// Each source depends only on the steps so far, so the guide does too.
Budget::Tokens Budget::find_witness(History& history, Completer& completer) const {
  const std::size_t number = history.length();
  const completion::Position position = history.position(number);
  completion::Output& output = history.buffer();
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
    const Completion proof =
        token >= 0 ? judge.after(token) : judge.after_text(text, Writer::caller);
    tokens = completer.witness(position, output, allowance, proof);
  }
  // Then a bound in bytes allowed that step, and no bound is less than the shortest completion.
  if (!fits(tokens)) tokens = completer.witness(position, output, allowance, Effort::thorough);
  if (!fits(tokens)) throw_failed_check("some completion fits the budget", __FILE__, __LINE__);
  return std::move(*tokens);
}

void Budget::prepare_step(const History& history) {
  if (steps_.size() == history.length() + 1) steps_.push_back({0, 0});
  if (witnesses_.size() == witnesses_.capacity()) witnesses_.reserve(2 * witnesses_.size());
}

void Budget::count_step(const History& history, bool by_guide) noexcept {
  const std::size_t number = history.length();
  const Step& before = steps_[number - 1];
  const std::string_view text = history.text().substr(history.step(number - 1).text_size);
  const bool is_token = history.step(number).token >= 0;
  const bool is_shortened_now = before.is_narrowed && (is_token || before.has_given_mask);
  if (is_shortened_now) shortened_at_ = history.step(number - 1).text_size;
  steps_[number] = {before.left - (is_token ? 1 : 0), before.static_bound + count_openers(text),
                    before.was_shortened || is_shortened_now};
  const Witness* witness = witness_at(number - 1);
  if (witness != nullptr && (by_guide || (!is_token && text.empty()))) {
    witnesses_.push_back({number, witness->tokens, witness->used + (by_guide ? 1 : 0)});
  }
}

}  // namespace guideway::runtime
