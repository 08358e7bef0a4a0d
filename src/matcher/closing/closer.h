#pragma once

#include <mutex>
#include <string_view>
#include <vector>

#include "matcher/closing/rule_endings.h"
#include "matcher/parser.h"

namespace guideway::matcher {

// Finds a shortest text that completes the output. A token budget measures it, and a filter needs
// to know that there is one. Every result is null if the filter leaves none.
//
// Any number of threads may use it at once, and a repeated question takes no lock.
class Closer {
 public:
  Closer(grammar::Workspace& workspace, std::mutex& mutex);

  const Text* from(const Point& point, const grammar::FilterState& filter);
  const Text* from(const Thread& thread, const grammar::FilterState& filter);

  // The size of the longest of the shortest completions of each word that a thread may go on to.
  // Text::kLongest if one is blind.
  std::uint64_t dearest_word(const Thread& thread);

  // The bytes of the shortest way to the end of the thread's own edge, with no filter.
  std::uint64_t tail_size(const Thread& thread);

  // Calls visit(text) with a completion for each of the position's ways on. If the `output` that
  // led there is given, none is dependent.
  template <typename Visit>
  void for_each(const Position& position, const grammar::FilterState& filter,
                const std::string_view* output, Visit visit) {
    const auto visit_way = [&](const auto& way) {
      const Text* text = from(way, filter);
      if (text != nullptr && text->dependent && output != nullptr)
        text = after(*output, way, filter);
      if (text != nullptr) visit(*text);
    };
    for (const Thread& thread : position.threads) visit_way(thread);
    for (const Point& point : position.closure->points) visit_way(point);
  }

 private:
  // The answer for a point, for a thread, or (with neither state nor edge) for a stack.
  struct Known {
    grammar::State* state;
    std::uint32_t word;
    Thread thread;
    grammar::FilterState filter;
    const Text* text = nullptr;

    std::uint64_t hash() const { return hash_of(state, word, thread.hash(), filter.hash()); }
  };
  struct KnownWords {
    Thread thread;
    std::uint64_t dearest;
  };

  static Known question(const Point& point, const grammar::FilterState& filter);
  const Known* find(const Known& question) const;
  const Text* remember(Known question, const Text* text);
  template <typename Work>
  const Text* answer(const Known& question, Work work);

  // These need the lock.
  const Text* close_point(const Point& point, const grammar::FilterState& filter);
  const Text* close_stack(const Stack* stack, const grammar::FilterState& filter);
  const Text* close_point_after(std::string output, Point point, grammar::FilterState filter);

  const Text* after(std::string_view output, const Point& point,
                    const grammar::FilterState& filter);
  const Text* after(std::string_view output, const Thread& thread,
                    const grammar::FilterState& filter);

  Arena& arena_;
  std::mutex& mutex_;
  OptionalFilter filter_;
  RuleEndings rules_;
  InternTable<const Known> known_;
  InternTable<const KnownWords> known_words_;
};

}  // namespace guideway::matcher
