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

TerminalSearch::TerminalSearch(const SearchContext& context, Effort effort,
                               const TerminalSpot& start)
    : context_(context), effort_(effort) {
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
  for (std::uint32_t i = *found_; i != 0; i = steps_[i].before) symbols += steps_[i].byte;
  spend(symbols.size() / 8);
  std::ranges::reverse(symbols);
  return context_.text_of(symbols);
}

bool TerminalSearch::is_diving() const {
  constexpr std::size_t kPatience = 150;  // In spots. It sets only how short the result is.
  return effort_ == Effort::quick && settled_.size() > kPatience;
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
  queue_.emplace(is_diving() ? 0 : total, 2 * rest + (context_.lacking[step.byte] ? 1 : 0),
                 ~step.bytes, static_cast<std::uint32_t>(steps_.size() - 1));
}

void TerminalSearch::expand(std::uint32_t number) {
  const Step from = steps_[number];
  // No other byte can do better than to end the terminal with the filter as well off as it can be.
  if (const std::optional<std::uint8_t> last = terminal::final_byte(*from.spot.terminal)) {
    const std::optional<TerminalSpot> end = from.spot.next(context_, *last);
    if (end && end->terminal->accepting() && !context_.lacking[*last] &&
        context_.is_best_after(*last, end->filter)) {
      return push({*end, number, from.bytes + 1, from.lacking, *last});
    }
  }
  spend(40);
  const std::size_t first_child = steps_.size();
  for (const std::uint8_t byte : kBytesByPreference) {
    const std::optional<TerminalSpot> spot = from.spot.next(context_, byte);
    if (!spot) continue;
    const std::uint32_t lacking = from.lacking + (context_.lacking[byte] ? 1 : 0);
    if (steps_.size() > first_child && steps_.back().spot == *spot &&
        steps_.back().lacking <= lacking) {
      continue;
    }
    push({*spot, number, from.bytes + 1, lacking, byte});
    if (context_.filter() == nullptr && spot->terminal->accepting() && lacking == from.lacking)
      return;
  }
}

}  // namespace guideway::completion
