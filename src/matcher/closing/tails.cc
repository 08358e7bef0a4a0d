#include "matcher/closing/tails.h"

#include <algorithm>
#include <array>
#include <queue>
#include <string>
#include <tuple>
#include <unordered_set>

#include "support/work.h"

namespace guideway::matcher {
namespace {

using grammar::Edge;
using grammar::FilterState;

// Where any byte will do, letters and digits make the fewest tokens.
constexpr std::array<std::uint8_t, 256> kBytesByPreference = [] {
  std::array<std::uint8_t, 256> bytes{};
  std::size_t count = 0;
  constexpr std::array<std::pair<int, int>, 7> kRuns = {
      {{'a', 'z'}, {'0', '9'}, {'A', '`'}, {' ', '/'}, {':', '@'}, {'{', 255}, {0, 31}}};
  for (const auto& [first, last] : kRuns) {
    for (int byte = first; byte <= last; ++byte) bytes[count++] = static_cast<std::uint8_t>(byte);
  }
  return bytes;
}();

// No way to the terminal's end has fewer bytes.
std::uint64_t fewest_bytes(const terminal::State* state) {
  if (state->expr() == nullptr) return state->accepting() ? 0 : 1;
  const terminal::Position& position = state->position();
  std::uint64_t bytes = regular::least_length(state->expr());
  if (state->spelling() != terminal::Spelling::utf8) ++bytes;
  if (position.phase == terminal::Phase::opening || position.settled) ++bytes;
  return bytes;
}

struct Spot {
  const terminal::State* terminal;
  BarredCursor barred;
  FilterState filter;

  bool operator==(const Spot&) const = default;
};

struct SpotHash {
  std::size_t operator()(const Spot& spot) const {
    return hash_of(spot.terminal, spot.barred.at.node, spot.barred.at.offset, spot.barred.escape,
                   spot.filter.hash());
  }
};

// A* search. Of equally promising steps it takes the deepest, so that it mostly goes straight on.
// Where the estimate misleads it for long, it settles for the first end that it can dive to.
class TerminalSearch {
 public:
  TerminalSearch(terminal::Store& terminals, const OptionalFilter& filter, bool json, Spot start)
      : terminals_(terminals), filter_(filter), json_(json) {
    push({start, 0, 0, 0});
  }

  // Moves to the next spot at which the terminal may end.
  bool find_next() {
    if (found_) expand(*found_);
    while (!queue_.empty()) {
      const std::uint32_t number = std::get<3>(queue_.top());
      queue_.pop();
      if (is_outdone(steps_[number].spot) || !settled_.insert(steps_[number].spot).second) continue;
      found_ = number;
      if (spot().terminal->accepting()) return true;
      expand(number);
    }
    return false;
  }

  const Spot& spot() const { return steps_[*found_].spot; }

  std::string bytes() const {
    std::string result;
    for (std::uint32_t i = *found_; i != 0; i = steps_[i].before) result += steps_[i].byte;
    return {result.rbegin(), result.rend()};
  }

 private:
  struct Step {
    Spot spot;
    std::uint32_t before;
    std::uint32_t length;
    char byte;
  };
  using Priority = std::tuple<std::uint64_t, std::uint64_t, std::uint32_t, std::uint32_t>;

  static constexpr std::size_t kPatience = 150;  // In spots.

  // Whether the same place has been reached with a filter that allows all this one does.
  bool is_outdone(Spot spot) const {
    if (!filter_ || !spot.filter.between_characters()) return false;
    spot.filter = filter_.most_lenient();
    return settled_.contains(spot);
  }

  void push(const Step& step) {
    const std::uint64_t rest = fewest_bytes(step.spot.terminal);
    const bool dives = settled_.size() > kPatience;
    queue_.emplace(dives ? 0 : step.length + rest, rest, ~step.length,
                   static_cast<std::uint32_t>(steps_.size()));
    steps_.push_back(step);
  }

  void expand(std::uint32_t number) {
    spend(16);
    const Step from = steps_[number];
    const std::size_t first_child = steps_.size();
    for (const std::uint8_t byte : kBytesByPreference) {
      const terminal::State* terminal = terminals_.next(from.spot.terminal, byte);
      if (terminal == nullptr) continue;
      const char c = static_cast<char>(byte);
      const BarredCursor barred = from.spot.barred.at ? from.spot.barred.next(c) : BarredCursor{};
      const std::optional<FilterState> filter = filter_.next(from.spot.filter, c, json_);
      if (!filter || (barred.at && barred.at.at_word())) continue;
      const Spot spot{terminal, barred.at ? barred : BarredCursor{}, *filter};
      if (steps_.size() > first_child && steps_.back().spot == spot) continue;
      push({spot, number, from.length + 1, c});
    }
  }

  terminal::Store& terminals_;
  const OptionalFilter& filter_;
  bool json_;
  std::vector<Step> steps_;
  std::priority_queue<Priority, std::vector<Priority>, std::greater<>> queue_;
  std::unordered_set<Spot, SpotHash> settled_;
  std::optional<std::uint32_t> found_;
};

}  // namespace

Tails::Tails(grammar::Workspace& workspace)
    : workspace_(workspace), filter_(workspace.filter), known_(workspace.arena) {}

std::span<const Tails::Tail> Tails::of(const Thread& thread, const FilterState& filter) {
  const Edge& edge = *thread.edge;
  const void* subject = thread.terminal;
  if (subject == nullptr) subject = &edge;
  const auto matches = [&](const Known& known) {
    return known.subject == subject && known.words == thread.words && known.json == edge.json &&
           known.filter == filter;
  };
  const auto make = [&] {
    const std::vector<Tail> tails = edge.kind == Edge::Kind::terminal ? of_terminal(thread, filter)
                                    : edge.kind == Edge::Kind::words
                                        ? of_words(thread, filter)
                                        : of_tokens(*edge.tokens, filter);
    Arena& arena = workspace_.arena;
    return arena.make<Known>(subject, thread.words, edge.json, filter, arena.copy(tails));
  };
  const std::uint64_t hash =
      hash_of(subject, thread.words.at.node, thread.words.at.offset, filter.hash());
  return known_.intern(hash, matches, make)->tails;
}

std::vector<Tails::Tail> Tails::of_terminal(const Thread& thread, const FilterState& filter) {
  if (!filter_ && thread.terminal->accepting()) return {{{&kNoText, filter}}};
  const bool json = thread.edge->json;
  TerminalSearch search(workspace_.terminals, filter_, json,
                        {thread.terminal, thread.words, filter});
  std::vector<Tail> tails;
  while (search.find_next()) {
    const FilterState end = search.spot().filter;
    spend(tails.size() / 8);
    if (std::ranges::any_of(tails, [&](const Tail& tail) { return tail.ending.filter == end; })) {
      continue;
    }
    tails.push_back({{text_of(workspace_.arena, search.bytes()), end}});
    if (filter_.is_best(end, json)) break;
  }
  return tails;
}

std::vector<Tails::Tail> Tails::of_words(const Thread& thread, const FilterState& filter) {
  struct Step {
    grammar::WordCursor at;
    FilterState filter;
    std::size_t length;
    char byte;
  };
  const Edge& edge = *thread.edge;
  std::vector<Tail> tails;
  std::string path;
  for (std::vector<Step> pending = {{thread.words.at, filter, 0, 0}}; !pending.empty();) {
    const Step step = pending.back();
    pending.pop_back();
    spend();
    path.resize(step.length);
    if (step.length > 0) path.back() = step.byte;
    if (offers(edge, step.at)) {
      tails.push_back({{text_of(workspace_.arena, path), step.filter}, step.at.node->first_word});
    }
    step.at.for_each_next([&](char byte, grammar::WordCursor at) {
      if (!offers_below(edge, at)) return;
      if (const auto next = filter_.next(step.filter, byte, edge.json)) {
        pending.push_back({at, *next, step.length + 1, byte});
      }
    });
  }
  return tails;
}

std::vector<Tails::Tail> Tails::of_tokens(const grammar::TokenSet& tokens,
                                          const FilterState& filter) {
  std::vector<Tail> tails;
  const std::size_t count = tokens.negated ? workspace_.vocabulary.size() : tokens.ids.size();
  for (std::size_t i = 0; i < count; ++i) {
    spend();
    const TokenId token = tokens.negated ? static_cast<TokenId>(i) : tokens.ids[i];
    const std::string_view bytes = workspace_.vocabulary.token_bytes(token);
    if (tokens.negated && (bytes.empty() || std::ranges::binary_search(tokens.ids, token)))
      continue;
    std::optional<FilterState> end = filter;
    for (const char byte : bytes) {
      if (end) end = filter_.next(*end, byte, false);
    }
    if (!end) continue;
    tails.push_back({{text_of(workspace_.arena, token), *end}});
    if (filter_.is_best(*end, false)) break;
  }
  return tails;
}

}  // namespace guideway::matcher
