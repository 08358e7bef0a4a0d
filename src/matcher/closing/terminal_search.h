#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <queue>
#include <string>
#include <tuple>
#include <unordered_set>

#include "matcher/barred_cursor.h"
#include "matcher/closing/text.h"
#include "support/hash.h"
#include "support/metered.h"

namespace guideway::matcher {

enum class Effort : std::uint8_t {
  quick,  // Where the shortest way through a terminal is hard to find, any will do.
  thorough,
  thorough_without_rare_bytes,
};

inline bool may_write(Effort effort, std::uint8_t byte) {
  return effort != Effort::thorough_without_rare_bytes || !is_rare(byte);
}

// No way to the terminal's end has fewer bytes.
std::uint64_t fewest_bytes(const terminal::DfaState* state);

struct TerminalSpot {
  const terminal::DfaState* terminal;
  BarredCursor words;
  grammar::FilterState filter;

  bool operator==(const TerminalSpot&) const = default;
  std::uint64_t hash() const {
    return hash_of(terminal, words.at.node, words.at.offset + words.escape, filter.hash());
  }
};

// A* search through a terminal, past its barred words and the filter. Of equally promising steps it
// takes the deepest, so that it mostly goes straight on. Where the estimate misleads a quick search
// for long, it settles for the first goal that it can dive to.
class TerminalSearch {
 public:
  TerminalSearch(terminal::Store& terminals, const OptionalFilter& filter, bool json, Effort effort,
                 const TerminalSpot& start);

  // Each moves to the next such spot: where the terminal may end, or has at most this estimate.
  bool find_end() { return find_next(std::nullopt); }
  bool find_within(std::uint64_t bytes) { return find_next(bytes); }

  const TerminalSpot& spot() const { return steps_[*found_].spot; }
  std::string bytes() const;

 private:
  struct Step {
    TerminalSpot spot;
    std::uint32_t before;
    std::uint32_t length;
    char byte;
  };
  struct SpotHash {
    std::size_t operator()(const TerminalSpot& spot) const { return spot.hash(); }
  };
  using Priority = std::tuple<std::uint64_t, std::uint64_t, std::uint32_t, std::uint32_t>;

  bool find_next(std::optional<std::uint64_t> distance);
  bool is_outdone(TerminalSpot spot) const;
  void push(const Step& step);
  void expand(std::uint32_t number);

  terminal::Store& terminals_;
  const OptionalFilter& filter_;
  bool json_;
  Effort effort_;
  MeteredVector<Step> steps_;
  std::priority_queue<Priority, MeteredVector<Priority>, std::greater<>> queue_;
  std::unordered_set<TerminalSpot, SpotHash, std::equal_to<>, Metered<TerminalSpot>> settled_;
  std::optional<std::uint32_t> found_;
};

}  // namespace guideway::matcher
