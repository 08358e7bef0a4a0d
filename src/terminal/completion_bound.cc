#include "terminal/completion_bound.h"

#include <algorithm>

#include "number/completion_bound.h"

namespace guideway::terminal {

std::optional<CompletionBound> completion_bound(Store& terminals, const DfaState& state,
                                                bool has_exclusions) {
  regular::Store& expressions = terminals.expressions();
  const regular::Expr* expr = state.expr();
  if (state.number() != nullptr && !has_exclusions) {
    return {{number::completion_bound(state.number()), true}};
  }
  if (expr == nullptr) return std::nullopt;
  const std::uint64_t closing = max_bytes_to_close(state.encoding());
  if (has_exclusions ? expr == expressions.anything() : regular::limits_only_length(expr)) {
    return {{closing + (has_exclusions ? kCharactersToBeNew : regular::least_length(expr)), true}};
  }
  const std::uint32_t characters =
      has_exclusions ? expressions.new_string_bound(expr) : expressions.completion_bound(expr);
  if (characters == regular::kUnbounded) return std::nullopt;
  // The character under way may have to be one with a long spelling.
  const std::uint64_t widest = max_character_bytes(state.encoding());
  if (!has_exclusions && regular::has_plain_completions(expr)) {
    return {{std::max(closing, widest + 1) + characters, true}};
  }
  return {{closing + (characters + 1) * widest, false}};
}

std::uint64_t fewest_bytes(const DfaState& state) {
  if (state.accepting()) return 0;
  if (state.expr() == nullptr) return std::max<std::size_t>(likely_tail(state).size(), 1);
  std::uint64_t bytes = regular::least_length(state.expr());
  if (state.encoding() != Encoding::utf8) ++bytes;
  const DecoderState& decoder = state.decoder();
  if (decoder.phase == Phase::opening || decoder.settled) ++bytes;
  // That has counted one byte of the character under way.
  return bytes + std::max<int>(decoder.digits, 1) - 1;
}

std::string likely_tail(const DfaState& state) {
  if (final_byte(state)) return "\"";
  return state.number() != nullptr ? number::likely_completion(state.number()) : std::string();
}

std::optional<std::uint8_t> final_byte(const DfaState& state) {
  if (state.expr() == nullptr || state.encoding() == Encoding::utf8) return std::nullopt;
  return '"';
}

bool is_inside_character(const DfaState& state) {
  return state.expr() != nullptr && state.decoder().phase > Phase::closed;
}

const DfaState* after_any_character(Store& terminals, const DfaState& state) {
  // A canonical escape spells only a few characters.
  if (!state.decoder().settled ||
      (state.encoding() == Encoding::json_canonical && state.decoder().phase != Phase::utf8)) {
    return nullptr;
  }
  return between_characters(terminals, state.expr(), state.encoding());
}

bool may_respell(const DfaState& state, std::uint8_t byte) {
  if (state.expr() == nullptr || state.encoding() != Encoding::json_any_escape) return false;
  return byte == '\\' || state.decoder().phase > Phase::utf8;
}

const DfaState* at_end(Store& terminals, Encoding encoding) {
  return terminals.after(terminals.text(terminals.expressions().empty_string(), encoding),
                         encoding == Encoding::utf8 ? "" : R"("")");
}

const DfaState* between_characters(Store& terminals, const regular::Expr* language,
                                   Encoding encoding) {
  const DfaState* start = terminals.text(language, encoding);
  return encoding == Encoding::utf8 ? start : terminals.next(start, '"');
}

}  // namespace guideway::terminal
