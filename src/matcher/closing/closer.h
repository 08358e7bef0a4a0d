#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <string>

#include "matcher/closing/cuts.h"
#include "matcher/closing/rule_endings.h"
#include "matcher/parser.h"
#include "support/work.h"

namespace guideway::matcher {

// Finds a shortest text that completes the output. A token budget measures it, and a filter needs
// to know that there is one. Every result is null if the filter leaves none.
//
// Any number of threads may use it at once, and a repeated question takes no lock.
class Closer {
 public:
  Closer(grammar::Workspace& workspace, std::mutex& mutex, Effort effort = Effort::quick);

  // A closer of the same grammar whose every text is truly a shortest one. A program may ask for
  // only one such effort.
  Closer& thorough(Effort effort);

  // The grammar's RuleState::closing_bound(), or Text::kLongest. A filter leaves none.
  std::uint64_t closing_bound(const Position& start);

  Cuts& cuts() { return cuts_; }

  const Text* from(const Point& point, const grammar::FilterState& filter);
  const Text* from(const Thread& thread, const grammar::FilterState& filter);

  // The dearest of the shortest completions of each word that a thread may go on to, with no
  // filter.
  Extent dearest_word(const Thread& thread);

  // The shortest way to the end of the thread's own edge, with no filter.
  const Text& tail(const Thread& thread);

  // The output so far, as a buffer that may be written on and cut back.
  using Output = std::function<std::string&()>;

  // Calls visit(text) with a completion for each of the position's ways on. If the `output` that
  // led there is given, none is dependent.
  template <typename Visit>
  void for_each(const Position& position, const grammar::FilterState& filter, const Output* output,
                Visit visit) {
    const auto visit_way = [&](const auto& way) {
      spend();
      const Text* text = from(way, filter);
      if (text != nullptr && text->dependent && output != nullptr) {
        text = after((*output)(), way, filter);
      }
      if (text != nullptr) visit(*text);
    };
    for (const Thread& thread : position.threads) visit_way(thread);
    for (const Point& point : position.closure->points) visit_way(point);
  }

 private:
  // The answer for a point, for a thread, or (with neither state nor edge) for a stack.
  struct Known {
    grammar::RuleState* state;
    std::uint32_t word;
    Thread thread;
    grammar::FilterState filter;
    const Text* text = nullptr;

    std::uint64_t hash() const { return hash_of(state, word, thread.hash(), filter.hash()); }
  };

  static Known question(const Point& point, const grammar::FilterState& filter);
  const Known* find(const Known& question) const;
  const Text* remember(Known question, const Text* text);
  template <typename Work>
  const Text* answer(const Known& question, Work work);

  // These need the lock.
  const Text* close_point(const Point& point, const grammar::FilterState& filter);
  const Text* close_stack(const Stack* stack, const grammar::FilterState& filter);
  const Text* search_stacks(const Stack* stack, const grammar::FilterState& filter);
  const Text* close_point_after(std::string& output, const Point& start,
                                const grammar::FilterState& start_filter);

  const Text* after(std::string& output, const Point& point, const grammar::FilterState& filter);
  const Text* after(std::string& output, const Thread& thread, const grammar::FilterState& filter);

  grammar::Workspace& workspace_;
  Arena& arena_;
  std::mutex& mutex_;
  OptionalFilter filter_;
  RuleEndings rules_;
  InternTable<const Known> known_;
  Cuts cuts_;
  Closer* thorough_ = nullptr;
  std::atomic<std::uint64_t> closing_bound_ = 0;  // Plus one, once it is known.
};

}  // namespace guideway::matcher
