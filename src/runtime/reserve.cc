#include "runtime/reserve.h"

#include <algorithm>

#include "terminal/completion_bound.h"

namespace guideway::runtime {
namespace {

using completion::Completer;
using completion::Completion;
using completion::Room;
using parser::ScanItem;

// What a text may take whatever comes after it: so many tokens or words. Where there is too little
// for all, whole names and addresses are worth more than a piece of each, but prose can be short.
constexpr std::size_t kShareInTokens = 20;
constexpr std::ptrdiff_t kShareInWords = 5;

// An estimate would take a search for each, and the middle of a key or a name needs no reserve.
bool has_many_literals(const ScanItem& item) {
  constexpr std::uint32_t kMany = 8;
  if (item.edge->kind != grammar::Edge::Kind::literals) return false;
  return item.cursor.at.node->end_literal - item.cursor.at.node->first_literal >= kMany;
}

class ReserveFinder {
 public:
  ReserveFinder(const History& history, Completer& completer, std::uint64_t left)
      : history_(history), state_(history.state()), completer_(completer), left_(left) {
    const completion::WordFilter* filter = completer.parts().recognizer.filter();
    if (filter != nullptr) filter_ = filter->most_lenient();
  }

  Reserve run() {
    Completion shortest = Completion::none();
    for (const ScanItem& item : state_.items) {
      if (!has_many_literals(item)) shortest.keep_shorter(estimate(item));
    }
    for (const parser::Config& config : state_.closure->configs) {
      shortest.keep_shorter(estimate(config));
    }
    if (!shortest.is_known()) return {};
    const std::uint64_t firm = shortest.text().room.firm;
    for (const ScanItem& item : state_.items) {
      if (item.edge->elastic && must_end(item)) bar(item, true);
    }
    for (const ScanItem& item : completer_.parts().planner.partition(state_).openings) {
      if (adds_too_much(item, firm)) bar(item, false);
    }
    const auto is_exact = [](const ScanItem& item) { return item.edge->exact; };
    if (firm != 0 && std::ranges::none_of(state_.items, is_exact) &&
        std::ranges::none_of(state_.closure->items, is_exact)) {
      reserve_.tokens = completer_.spare(shortest, left_, firm);
    }
    return std::move(reserve_);
  }

 private:
  template <typename Way>
  Completion estimate(const Way& way) const {
    return completer_.estimator().of(way, filter_);
  }

  // Whether one more token would leave the completion less than so much room.
  bool lacks(Completion completion, std::uint64_t room) const {
    return room != 0 && completer_.spare(completion, left_, room + 1) <= room;
  }

  // The room is an estimate, so a short text is ended only for a clear lack of it.
  bool must_end(const ScanItem& item) const {
    const Completion rest = estimate(item);
    if (!rest.is_known() || !lacks(rest, rest.text().room.total())) return false;
    const std::uint64_t closing = terminal::final_byte(*item.terminal) ? 1 : 0;
    if (completer_.estimator().bytes_in_edge(item, filter_) > closing) return false;
    const std::size_t tokens = latest_steps_in(item);
    if (tokens == kShareInTokens) return true;
    const std::size_t start = history_.step(history_.length() - tokens).text_size;
    const Room room = rest.text().room;
    return std::ranges::count(history_.text().substr(start), ' ') + 1 >= kShareInWords &&
           lacks(rest, room.firm + room.loose * 3 / 4);
  }

  // How many steps in a row have started inside the item's edge, up to kShareInTokens.
  std::size_t latest_steps_in(const ScanItem& item) const {
    const auto is_same = [&](const ScanItem& other) {
      return other.edge == item.edge && other.stack == item.stack;
    };
    std::size_t count = 0;
    while (
        count < std::min(kShareInTokens, history_.length()) &&
        std::ranges::any_of(history_.step(history_.length() - count - 1).state->items, is_same)) {
      ++count;
    }
    return count;
  }

  // A further item may do with half its loose room, since a terse item is worth more than none. Any
  // other value is refused only if it brings numbers that the output could do without, as the first
  // item of a list does.
  bool adds_too_much(const ScanItem& item, std::uint64_t firm_here) const {
    const grammar::Edge& edge = *item.edge;
    if (edge.kind != grammar::Edge::Kind::terminal) return false;
    const Completion rest = estimate(parser::Config{edge.next, item.stack});
    if (!rest.is_known()) return false;
    const Room room = rest.text().room + Room(edge.room);
    if (edge.repeats) return lacks(rest, room.firm + room.loose / 2);
    return room.firm > firm_here && lacks(rest, room.firm);
  }

  void bar(const ScanItem& item, bool may_end) {
    reserve_.barriers.push_back({item.edge, item.stack, may_end});
  }

  const History& history_;
  const parser::ParserState& state_;
  Completer& completer_;
  const std::uint64_t left_;
  completion::FilterState filter_;
  Reserve reserve_;
};

}  // namespace

Reserve find_reserve(const History& history, Completer& completer, std::uint64_t left) {
  return ReserveFinder(history, completer, left).run();
}

}  // namespace guideway::runtime
