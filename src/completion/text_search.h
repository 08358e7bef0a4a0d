#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <queue>
#include <string>
#include <tuple>

#include "completion/search_context.h"
#include "completion/tails.h"
#include "support/flat_set.h"

namespace guideway::completion {

// Finds an exact completion of one real output. It is the only search that sees captured text, and
// it knows nothing of captures: it gives each text to the recognizer, so what it returns is valid
// whatever a frontend has promised.
//
// From a known estimate it has only to pick a value at each choice. From an unknown one it searches
// best first, an edge at a time, until the estimate is known. That is seldom more than a few edges,
// since each capture that it passes leaves less to guess.
class TextSearch {
 public:
  using Estimate = std::function<Completion(const Position&)>;

  // `output` is as for the Recognizer, and holds the text up to `start`.
  TextSearch(const SearchContext& context, Tails& tails, Estimate estimate, const Position& start,
             Output& output);

  // The result is exact, none, or unknown if the search gave up. If `hint` is known to complete
  // this output and has no copy, the result is one of its texts.
  Completion run(Completion hint);

 private:
  struct Node {
    Position position;
    std::u32string symbols;  // From the start.
    Completion estimate;
  };
  // The estimate's length, a node, and how many more tails of its terminals to try: none at first.
  using Task = std::tuple<Length, std::uint32_t, std::uint32_t>;

  std::optional<Position> read(Position position, std::u32string_view symbols);
  std::optional<std::u32string> fill(const Node& node, const Text& text);
  void add(const Node& parent, const Text& step);
  // Returns whether some terminal has tails that are still untried.
  bool expand(const Node& node, std::uint32_t width);

  const SearchContext& context_;
  Tails& tails_;
  Estimate estimate_;
  Position start_;
  Output& output_;
  MeteredVector<Node> nodes_;
  FlatSet<std::uint64_t> tried_;  // The hashes of texts.
  std::priority_queue<Task, MeteredVector<Task>, std::greater<>> queue_;
};

}  // namespace guideway::completion
