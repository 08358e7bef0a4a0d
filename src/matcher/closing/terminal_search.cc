#include "matcher/closing/terminal_search.h"

#include <array>
#include <utility>

#include "support/work.h"

namespace guideway::matcher {
namespace {

constexpr std::size_t kPatience = 150;  // In spots.

// Where any byte will do, letters and digits make the fewest tokens. Rare bytes come last.
constexpr std::array<std::uint8_t, 256> kBytesByPreference = [] {
  std::array<std::uint8_t, 256> bytes{};
  std::size_t count = 0;
  constexpr std::array<std::pair<int, int>, 7> kRuns = {
      {{'a', 'z'}, {'0', '9'}, {'A', '`'}, {' ', '/'}, {':', '@'}, {'{', 255}, {0, 31}}};
  for (const bool rare : {false, true}) {
    for (const auto& [first, last] : kRuns) {
      for (int value = first; value <= last; ++value) {
        const auto byte = static_cast<std::uint8_t>(value);
        if (is_rare(byte) == rare) bytes[count++] = byte;
      }
    }
  }
  return bytes;
}();

}  // namespace

std::uint64_t fewest_bytes(const terminal::DfaState* state) {
  if (state->expr() == nullptr) return state->accepting() ? 0 : 1;
  const terminal::DecoderState& position = state->decoder();
  std::uint64_t bytes = regular::least_length(state->expr());
  if (state->encoding() != terminal::Encoding::utf8) ++bytes;
  if (position.phase == terminal::Phase::opening || position.settled) ++bytes;
  return bytes;
}

TerminalSearch::TerminalSearch(terminal::Store& terminals, const OptionalFilter& filter, bool json,
                               Effort effort, const TerminalSpot& start)
    : terminals_(terminals), filter_(filter), json_(json), effort_(effort) {
  steps_.reserve(16);
  push({start, 0, 0, 0});
}

bool TerminalSearch::find_next(std::optional<std::uint64_t> distance) {
  if (found_) expand(*found_);
  while (!queue_.empty()) {
    const auto [total, rest, depth, number] = queue_.top();
    queue_.pop();
    spend(4);
    if (is_outdone(steps_[number].spot) || !settled_.insert(steps_[number].spot).second) continue;
    found_ = number;
    if (distance ? rest <= *distance : spot().terminal->accepting()) return true;
    expand(number);
  }
  return false;
}

std::string TerminalSearch::bytes() const {
  std::string result;
  for (std::uint32_t i = *found_; i != 0; i = steps_[i].before) result += steps_[i].byte;
  spend(result.size() / 8);
  return {result.rbegin(), result.rend()};
}

// Whether the same place has been reached with a filter that allows all this one does.
bool TerminalSearch::is_outdone(TerminalSpot spot) const {
  if (!filter_ || !spot.filter.between_characters()) return false;
  spot.filter = filter_.most_lenient();
  return settled_.contains(spot);
}

void TerminalSearch::push(const Step& step) {
  spend(2);
  const std::uint64_t rest = fewest_bytes(step.spot.terminal);
  const bool dives = effort_ == Effort::quick && settled_.size() > kPatience;
  steps_.push_back(step);
  queue_.emplace(dives ? 0 : step.length + rest, rest, ~step.length,
                 static_cast<std::uint32_t>(steps_.size() - 1));
}

void TerminalSearch::expand(std::uint32_t number) {
  spend(40);
  const Step from = steps_[number];
  const std::size_t first_child = steps_.size();
  for (const std::uint8_t byte : kBytesByPreference) {
    if (!from.spot.terminal->may_take(byte) || !may_write(effort_, byte)) continue;
    const terminal::DfaState* terminal = terminals_.next(from.spot.terminal, byte);
    if (terminal == nullptr) continue;
    const char c = static_cast<char>(byte);
    const BarredCursor barred = from.spot.words.at ? from.spot.words.next(c) : BarredCursor{};
    if (filter_) spend();
    const std::optional<grammar::FilterState> filter = filter_.next(from.spot.filter, c, json_);
    if (!filter || (barred.at && barred.at.at_literal())) continue;
    const TerminalSpot spot{terminal, barred.at ? barred : BarredCursor{}, *filter};
    if (steps_.size() > first_child && steps_.back().spot == spot) continue;
    push({spot, number, from.length + 1, c});
    // No other byte can do better than to end the terminal.
    if (!filter_ && terminal->accepting()) return;
  }
}

}  // namespace guideway::matcher
