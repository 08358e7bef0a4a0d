#include "completion/recognizer.h"

#include <algorithm>

namespace guideway::completion {

std::optional<Position> Recognizer::advance(const Position& from,
                                            const parser::Symbol& symbol) const {
  const parser::ParserState* state = read(from, symbol);
  if (state == nullptr) return std::nullopt;
  const std::optional<FilterState> filter = filter_after(from, symbol);
  if (!filter) return std::nullopt;
  return Position{state, *filter, symbol.output.size()};
}

const parser::ParserState* Recognizer::read(const Position& from,
                                            const parser::Symbol& symbol) const {
  if (from.bank.empty()) return parser_.advance(*from.state, symbol);
  parser::Bank bank(from.bank.begin(), from.bank.end());
  return parser_.advance(*from.state, symbol, counters_, bank);
}

std::optional<FilterState> Recognizer::filter_after(const Position& from,
                                                    const parser::Symbol& symbol) const {
  std::optional<FilterState> state = from.filter;
  for (std::size_t i = from.size; filter_ != nullptr && state && i < symbol.output.size(); ++i) {
    const char byte = symbol.output[i];
    const bool is_backslash = byte == '\\' && state->between_characters();
    state = filter_->next(*state, static_cast<std::uint8_t>(byte),
                          is_backslash ? backslash_at(from, symbol, i) : Backslash::plain);
  }
  return state;
}

// What the backslash at an offset of the output is to the edges that read it.
Backslash Recognizer::backslash_at(const Position& from, const parser::Symbol& symbol,
                                   std::size_t offset) const {
  if (!parser_.reads_as_text(*from.state, symbol)) return Backslash::plain;
  const parser::ParserState* state = read(from, {.output = symbol.output.substr(0, offset + 1),
                                                 .length = offset + 1 - from.size,
                                                 .may_spell_markers = symbol.may_spell_markers,
                                                 .notes = symbol.notes});
  if (state == nullptr) return Backslash::plain;
  const auto escapes = std::ranges::count_if(
      state->items, [](const parser::ScanItem& item) { return item.edge->escapes; });
  if (escapes == 0) return Backslash::plain;
  // An edge that has ended with it has read no escape.
  const bool only_escapes = escapes == std::ssize(state->items) && state->closure->configs.empty();
  return only_escapes ? Backslash::escape : Backslash::either;
}

}  // namespace guideway::completion
