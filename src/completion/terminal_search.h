#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <queue>
#include <string>
#include <tuple>

#include "completion/quote_tails.h"
#include "completion/search_context.h"
#include "grammar/exclusion_cursor.h"
#include "support/flat_set.h"

namespace guideway::completion {

// A state of the product of a terminal, its edge's exclusions and the word filter.
struct TerminalSpot {
  const terminal::DfaState* terminal;
  grammar::ExclusionCursor cursor;
  FilterState filter;
  bool escapes;  // As on the edge.

  bool operator==(const TerminalSpot&) const = default;
  std::uint64_t hash() const { return hash_of(terminal, cursor, filter); }

  // Nothing if the terminal refuses the byte, or if it ends an excluded literal or a banned word.
  std::optional<TerminalSpot> next(const SearchContext& context, std::uint8_t byte) const;
};

// Every byte, in the order in which searches try them. Where any will do, letters and digits make
// the fewest tokens.
extern const std::array<std::uint8_t, 256> kBytesByPreference;

// A* search to the end of a terminal. Of equally promising steps it takes the deepest, so that it
// mostly goes straight on. Where the estimate misleads a quick search for long, that one dives: it
// settles for the first goal that a greedy search reaches. From inside a quote it leaps to the end.
class TerminalSearch {
 public:
  TerminalSearch(const SearchContext& context, QuoteTails& quotes, Effort effort,
                 const TerminalSpot& start);

  // Each moves to the next such spot: where the terminal may end, or needs at most so many bytes by
  // terminal::fewest_bytes().
  bool find_end() { return find_next(std::nullopt); }
  bool find_within(std::uint64_t bytes) { return find_next(bytes); }

  const TerminalSpot& spot() const { return steps_[*found_].spot; }
  // The way there.
  const Text* text() const;
  bool is_diving() const;

 private:
  struct Step {
    TerminalSpot spot;
    std::uint32_t before;
    std::uint32_t bytes;
    std::uint32_t lacking;
    std::uint8_t byte;
    const Text* leap = nullptr;  // If there is one, it was read in place of the byte.
  };
  using Priority = std::tuple<std::uint64_t, std::uint64_t, std::uint32_t, std::uint32_t>;

  bool find_next(std::optional<std::uint64_t> distance);
  bool is_outdone(TerminalSpot spot) const;
  void push(const Step& step);
  void expand(std::uint32_t number);
  bool take_likely_tail(std::uint32_t number);
  bool is_best_end(const terminal::DfaState& from, const FilterState& end) const;
  bool leap(std::uint32_t number);

  const SearchContext& context_;
  QuoteTails& quotes_;
  Effort effort_;
  bool has_leapt_too_far_ = false;  // Perhaps, by a way that is not the shortest.
  MeteredVector<Step> steps_;
  std::priority_queue<Priority, MeteredVector<Priority>, std::greater<>> queue_;
  FlatSet<TerminalSpot> settled_;
  std::optional<std::uint32_t> found_;
};

}  // namespace guideway::completion
