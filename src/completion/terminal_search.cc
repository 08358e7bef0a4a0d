#include "completion/terminal_search.h"

#include <algorithm>
#include <utility>

#include "support/work.h"
#include "terminal/completion_bound.h"

namespace guideway::completion {

constinit const std::array<std::uint8_t, 256> kBytesByPreference = [] {
  constexpr std::array<std::pair<int, int>, 7> kRuns = {
      {{'a', 'z'}, {'0', '9'}, {'A', '`'}, {' ', '/'}, {':', '@'}, {'{', 255}, {0, 31}}};
  std::array<std::uint8_t, 256> bytes{};
  std::size_t count = 0;
  for (const auto& [first, last] : kRuns) {
    for (int byte = first; byte <= last; ++byte) bytes[count++] = static_cast<std::uint8_t>(byte);
  }
  return bytes;
}();

std::optional<TerminalSpot> TerminalSpot::next(const SearchContext& context,
                                               std::uint8_t byte) const {
  if (!terminal->may_take(byte)) return std::nullopt;
  TerminalSpot after{context.terminals.next(terminal, byte), {}, filter, escapes};
  if (after.terminal == nullptr) return std::nullopt;
  if (cursor.at) {
    const grammar::ExclusionCursor moved = cursor.next(static_cast<char>(byte));
    if (moved.at && moved.at.at_literal()) return std::nullopt;
    if (moved.at) after.cursor = moved;
  }
  if (context.filter() == nullptr) return after;
  spend();
  const std::optional<FilterState> filtered = context.next(filter, byte, escapes);
  if (!filtered) return std::nullopt;
  after.filter = *filtered;
  return after;
}

TerminalSearch::TerminalSearch(const SearchContext& context, QuoteTails& quotes, Effort effort,
                               const TerminalSpot& start)
    : context_(context), quotes_(quotes), effort_(effort) {
  steps_.reserve(16);
  push({start, 0, 0, 0, 0});
}

bool TerminalSearch::find_next(std::optional<std::uint64_t> distance) {
  if (found_) expand(*found_);
  while (!queue_.empty()) {
    const std::uint32_t number = std::get<3>(queue_.top());
    queue_.pop();
    spend(4);
    const TerminalSpot& spot = steps_[number].spot;
    if (is_outdone(spot) || !settled_.insert(spot)) continue;
    found_ = number;
    if (is_diving()) context_.has_dived.store(true, std::memory_order_relaxed);
    if (distance ? terminal::fewest_bytes(*spot.terminal) <= *distance
                 : spot.terminal->accepting()) {
      return true;
    }
    expand(number);
  }
  return false;
}

const Text* TerminalSearch::text() const {
  std::u32string symbols;
  const Text* leap = steps_[*found_].leap;
  for (std::uint32_t i = leap != nullptr ? steps_[*found_].before : *found_; i != 0;
       i = steps_[i].before) {
    symbols += steps_[i].byte;
  }
  spend(symbols.size() / 8);
  std::ranges::reverse(symbols);
  return concat(context_.arena, context_.text_of(symbols), leap != nullptr ? leap : &kEmptyText);
}

bool TerminalSearch::is_diving() const {
  constexpr std::size_t kPatience = 150;  // In spots. It sets only how short the result is.
  return effort_ == Effort::quick && (settled_.size() > kPatience || has_leapt_too_far_);
}

// Whether the same spot has been reached with a filter that allows all that this one does.
bool TerminalSearch::is_outdone(TerminalSpot spot) const {
  if (context_.filter() == nullptr || !spot.filter.between_characters()) return false;
  spot.filter = context_.filter()->most_lenient();
  return settled_.find(spot).has_value();
}

void TerminalSearch::push(const Step& step) {
  spend(2);
  const std::uint64_t rest = terminal::fewest_bytes(*step.spot.terminal);
  const std::uint64_t total = step.lacking * Length::kMostBytes + step.bytes + rest;
  steps_.push_back(step);
  const regular::Expr* expr = step.spot.terminal->expr();
  // The least length is that of the one operand that needs most, so it may stay put for long.
  const std::uint64_t others =
      expr != nullptr ? regular::distance_to_match(expr) - regular::least_length(expr) : 0;
  queue_.emplace(is_diving() ? 0 : total,
                 2 * (rest + others) + (context_.lacking[step.byte] ? 1 : 0), ~step.bytes,
                 static_cast<std::uint32_t>(steps_.size() - 1));
}

void TerminalSearch::expand(std::uint32_t number) {
  const Step from = steps_[number];
  if (take_likely_tail(number)) return;
  if (from.spot.terminal->is_quote() && leap(number)) return;
  spend(40);
  const std::size_t first_child = steps_.size();
  std::bitset<256> tried;  // The classes of which a further byte can do no better.
  tried.set(0);
  for (const std::uint8_t byte : kBytesByPreference) {
    if (tried[from.spot.terminal->classes()[byte]]) continue;
    const std::optional<TerminalSpot> spot = from.spot.next(context_, byte);
    if (!spot) continue;
    const std::uint32_t lacking = from.lacking + (context_.lacking[byte] ? 1 : 0);
    if (context_.filter() == nullptr && !spot->cursor.at && lacking == from.lacking) {
      tried.set(from.spot.terminal->classes()[byte]);
    }
    if (steps_.size() > first_child && steps_.back().spot == *spot &&
        steps_.back().lacking <= lacking) {
      continue;
    }
    push({*spot, number, from.bytes + 1, lacking, byte});
    if (context_.filter() == nullptr && spot->terminal->accepting() && lacking == from.lacking) {
      return;
    }
  }
}

// No other way can do better than a shortest one that leaves the filter as well off as it can be.
bool TerminalSearch::take_likely_tail(std::uint32_t number) {
  const terminal::DfaState& state = *steps_[number].spot.terminal;
  const std::size_t first = steps_.size();
  for (const char symbol : terminal::likely_tail(state)) {
    const auto byte = static_cast<std::uint8_t>(symbol);
    const Step& from = steps_[number];
    const std::optional<TerminalSpot> spot = from.spot.next(context_, byte);
    if (!spot || context_.lacking[byte]) break;
    const Step step{*spot, number, from.bytes + 1, from.lacking, byte};
    if (spot->terminal->accepting() && is_best_end(state, spot->filter)) {
      push(step);
      return true;
    }
    number = static_cast<std::uint32_t>(steps_.size());
    steps_.push_back(step);
  }
  steps_.erase(steps_.begin() + static_cast<std::ptrdiff_t>(first), steps_.end());
  return false;
}

bool TerminalSearch::is_best_end(const terminal::DfaState& from, const FilterState& end) const {
  const std::optional<std::uint8_t> last = terminal::final_byte(from);
  return last ? context_.is_best_after(*last, end) : context_.is_best(end, false);
}

// Pushes the end of the quote, and returns true, if no other way from this step can do better.
bool TerminalSearch::leap(std::uint32_t number) {
  const Step from = steps_[number];
  const terminal::DfaState& state = *from.spot.terminal;
  if (from.spot.cursor.at || state.accepting()) return false;
  const QuoteTails::Tail tail = quotes_.of(state, effort_);
  TerminalSpot end = from.spot;
  end.terminal = terminal::at_end(context_.terminals, state.encoding());
  if (context_.filter() != nullptr) {
    TextReader reader(*tail.text);
    while (const Text* part = reader.next()) {
      spend(part->symbols.size());
      for (const char32_t byte : part->symbols) {
        const std::optional<FilterState> next = context_.next(end.filter, byte, end.escapes);
        if (!next) return false;
        end.filter = *next;
      }
    }
    if (!is_best_end(state, end.filter)) return false;
  }
  has_leapt_too_far_ |= !tail.is_shortest;
  const Length& length = tail.text->length;
  push({end, number, from.bytes + static_cast<std::uint32_t>(length.bytes),
        from.lacking + length.lacking, 0, tail.text});
  return true;
}

}  // namespace guideway::completion
