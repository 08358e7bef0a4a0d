#include "completion/word_filter.h"

#include <algorithm>

#include "support/metered.h"
#include "support/work.h"

namespace guideway::completion {

WordFilter::WordFilter(const grammar::Ban& ban, Arena& arena)
    : word_characters_(arena.copy(ban.word_characters)), arena_(arena) {
  for (const regular::CharRange range : word_characters_) {
    for (char32_t c = range.first; c <= range.last && c < 128; ++c)
      ascii_word_characters_[c] = true;
  }
  add_symbols(ban);
  add_words(ban);
  for (std::uint8_t byte = '~'; byte >= ' '; --byte) {
    if (is_neutral(byte)) neutral_bytes_.push_back(byte);
  }
}

void WordFilter::add_symbols(const grammar::Ban& ban) {
  Symbol last = kBoundary;
  const auto assign = [&](char32_t c) { (c < 128 ? ascii_symbols_[c] : wide_symbols_[c]) = last; };
  for (const std::u32string& word : ban.words) {
    spend(4 + word.size() / 2);
    for (const char32_t character : word) {
      if (symbol_of(character) != kOther) continue;
      ++last;
      assign(character);
      const auto variants = ban.variants.find(character);
      if (variants != ban.variants.end()) std::ranges::for_each(variants->second, assign);
    }
  }
}

// All words grow together, one symbol a round, so that shallower nodes have their fallbacks.
void WordFilter::add_words(const grammar::Ban& ban) {
  struct Growing {
    std::vector<Symbol> symbols;
    std::uint32_t node = 0;
  };
  std::vector<Growing> growing;
  for (const std::u32string& word : ban.words) {
    std::vector<Symbol>& symbols = growing.emplace_back().symbols;
    bool in_word = false;
    for (const char32_t character : word) {
      if (in_word != is_word_character(character)) symbols.push_back(kBoundary);
      in_word = is_word_character(character);
      symbols.push_back(symbol_of(character));
    }
    if (in_word) symbols.push_back(kBoundary);
  }
  MeteredVector<Node> nodes(1);
  nodes_ = nodes;
  for (std::size_t depth = 0; !growing.empty(); ++depth) {
    for (Growing& word : growing) {
      spend(4);
      const Symbol symbol = word.symbols[depth];
      const Child* child = find_child(word.node, symbol);
      if (child == nullptr) {
        spend(14);
        const std::uint32_t fallback = depth == 0 ? 0 : step(nodes_[word.node].fallback, symbol);
        const auto node = static_cast<std::uint32_t>(nodes_.size());
        nodes.push_back({fallback, nodes_[fallback].banned});
        nodes_ = nodes;
        child = children_.insert(hash_of(word.node, symbol),
                                 arena_.make<Child>(word.node, symbol, node));
      }
      word.node = child->node;
      nodes_[word.node].banned |= depth + 1 == word.symbols.size();
    }
    std::erase_if(growing, [&](const Growing& word) { return depth + 1 == word.symbols.size(); });
  }
  nodes_ = arena_.copy(nodes);
}

const WordFilter::Child* WordFilter::find_child(std::uint32_t parent, Symbol symbol) const {
  return children_.find(hash_of(parent, symbol), [&](const Child& child) {
    return child.parent == parent && child.symbol == symbol;
  });
}

WordFilter::Symbol WordFilter::symbol_of(char32_t character) const {
  if (character < 128) return ascii_symbols_[character];
  const auto found = wide_symbols_.find(character);
  return found != wide_symbols_.end() ? found->second : kOther;
}

bool WordFilter::is_word_character(char32_t character) const {
  if (character < 128) return ascii_word_characters_[character];
  const auto range =
      std::ranges::lower_bound(word_characters_, character, {}, &regular::CharRange::last);
  return range != word_characters_.end() && range->first <= character;
}

std::uint32_t WordFilter::step(std::uint32_t node, Symbol symbol) const {
  if (symbol == kOther) return 0;
  for (;; node = nodes_[node].fallback) {
    if (const Child* child = find_child(node, symbol)) return child->node;
    if (node == 0) return 0;
    spend();
  }
}

std::optional<FilterState> WordFilter::read(FilterState state, char32_t character) const {
  const bool in_word = is_word_character(character);
  if (in_word != state.in_word) state.node = step(state.node, kBoundary);
  if (nodes_[state.node].banned) return std::nullopt;
  const std::uint32_t node = step(state.node, symbol_of(character));
  return nodes_[node].banned ? std::nullopt : std::optional(FilterState{node, in_word});
}

bool WordFilter::allows_any(const FilterState& state, regular::CharRange range) const {
  const bool word_must_go_on = !may_end({state.node, state.in_word});
  for (char32_t character = range.first; character <= range.last; ++character) {
    if (word_must_go_on) {
      const auto run =
          std::ranges::lower_bound(word_characters_, character, {}, &regular::CharRange::last);
      if (run == word_characters_.end() || run->first > range.last) return false;
      character = std::max(character, run->first);
    }
    if (read(state, character)) return true;
    spend();
  }
  return false;
}

// Whether they are one range of characters that no word has, all in words or all between them.
bool WordFilter::are_alike(std::span<const regular::CharRange> ranges) const {
  if (ranges.size() != 1 || ranges.front().first < 128) return false;
  const auto [first, last] = ranges.front();
  const auto symbol = wide_symbols_.lower_bound(first);
  if (symbol != wide_symbols_.end() && symbol->first <= last) return false;
  const auto run = std::ranges::lower_bound(word_characters_, first, {}, &regular::CharRange::last);
  return run == word_characters_.end() || run->first > last ||
         (run->first <= first && last <= run->last);
}

std::optional<FilterState> WordFilter::next(const FilterState& state, std::uint8_t byte,
                                            Backslash backslash) const {
  const bool escapes = backslash != Backslash::plain;
  if (!state.plain && backslash != Backslash::either)
    return next_in_one_reading(state, byte, escapes);
  const FilterState::Plain before =
      state.plain.value_or(FilterState::Plain{state.node, state.in_word});
  const std::optional<FilterState> plain = next_in_one_reading(
      {before.node, before.in_word, state.in_escape() ? terminal::DecoderState{} : state.partial},
      byte, false);
  if (!plain || breaks_escape(state, byte)) return plain;
  std::optional<FilterState> both =
      next_in_one_reading({state.node, state.in_word, state.partial}, byte, escapes);
  if (both && both != plain) both->plain = {plain->node, plain->in_word};
  return both;
}

std::optional<FilterState> WordFilter::next_in_one_reading(const FilterState& state,
                                                           std::uint8_t byte, bool escapes) const {
  using terminal::Encoding;
  const bool between = state.between_characters();
  const bool in_escape = between ? escapes && byte == '\\' : state.in_escape();
  if (between && !in_escape && byte < 0x80) return read(state, byte);
  const Encoding spelling = in_escape ? Encoding::json_any_escape : Encoding::utf8;
  const std::optional<terminal::DecoderState> position =
      terminal::advance(spelling, state.partial, byte);
  if (!position) return std::nullopt;
  if (position->phase == terminal::Phase::boundary) {
    return state.partial.settled ? FilterState{state.node, state.in_word}
                                 : read(state, position->first);
  }
  if (state.partial.settled)
    return FilterState{state.node, state.in_word, terminal::settle(spelling, *position)};
  const terminal::Candidates candidates(spelling, *position);
  if (are_alike(candidates.ranges())) {
    std::optional<FilterState> after = read(state, candidates.ranges().front().first);
    if (after) after->partial = terminal::settle(spelling, *position);
    return after;
  }
  const bool lives = std::ranges::any_of(
      candidates.ranges(), [&](regular::CharRange range) { return allows_any(state, range); });
  return lives ? std::optional(FilterState{state.node, state.in_word, *position}) : std::nullopt;
}

bool WordFilter::may_end(const FilterState& state) const {
  if (state.plain && !may_end({state.plain->node, state.plain->in_word})) return false;
  if (state.plain && state.in_escape()) return true;
  return state.between_characters() &&
         !(state.in_word && nodes_[step(state.node, kBoundary)].banned);
}

bool WordFilter::breaks_escape(const FilterState& state, std::uint8_t byte) {
  return state.in_escape() &&
         !terminal::advance(terminal::Encoding::json_any_escape, state.partial, byte);
}

bool WordFilter::is_foreign(std::uint8_t byte) const {
  return byte < 0x80 && byte != '\\' && ascii_symbols_[byte] == kOther;
}

bool WordFilter::is_neutral(std::uint8_t byte) const {
  return is_foreign(byte) && (word_characters_.empty() || is_word_character(byte));
}

}  // namespace guideway::completion
