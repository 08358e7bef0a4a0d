#include "parser/clip_search.h"

#include <algorithm>
#include <optional>
#include <tuple>
#include <utility>

#include "support/work.h"

namespace guideway::parser {

// Goes through a trail from its start, by whole parts or by their halves.
class ClipSearch::TrailReader {
 public:
  explicit TrailReader(const Trail* trail) {
    if (trail != nullptr) parts_.push_back(trail);
  }

  const Trail* next() const { return parts_.empty() ? nullptr : parts_.back(); }
  std::size_t next_size() const { return parts_.empty() ? 0 : parts_.back()->size; }
  void skip() { parts_.pop_back(); }
  void split() {
    const Trail* whole = parts_.back();
    parts_.back() = whole->right;
    parts_.push_back(whole->left);
  }

 private:
  std::vector<const Trail*> parts_;
};

ClipSearch::ClipSearch(Parser& parser, Mutex& program_mutex, grammar::RuleState* start)
    : parser_(parser), program_mutex_(program_mutex), frames_(1) {
  arrivals_.push_back({{start, nullptr}, {0, nullptr}});
  run_round();
}

void ClipSearch::read(const ParserState& from, const Symbol& symbol, std::string_view name) {
  if (symbol.has_text && symbol.length == 0) return;
  std::vector<Arrival> after_token;
  for (const Scan& start : starts_) {
    const grammar::Edge& edge = *start.item.edge;
    if (edge.tokens != nullptr && symbol.token >= 0 && names(*edge.tokens, symbol)) {
      after_token.push_back({{edge.next, nullptr}, start.progress});
    }
  }
  std::string_view unread = symbol.has_text ? symbol.text() : name;
  if (parser_.reads_as_text(from, symbol)) {
    for (; !unread.empty(); unread.remove_prefix(1)) {
      if (unread.size() != symbol.length) run_round();
      text_ += unread.front();
      read_byte(symbol.output.substr(0, symbol.output.size() - unread.size() + 1),
                symbol.may_spell_markers);
    }
  } else {
    text_ += unread;
    scans_.clear();
  }
  for (Scan& scan : scans_) scan.item.count_token();
  std::erase_if(scans_, [](const Scan& scan) { return scan.item.is_out_of_tokens(); });
  arrivals_.insert(arrivals_.end(), after_token.begin(), after_token.end());
  run_round();
}

void ClipSearch::read_byte(std::string_view output, bool may_spell_markers) {
  moved_.clear();
  moved_numbers_.clear();
  for (const Scan& scan : scans_) move(scan, output);
  for (const Scan& scan : starts_) {
    if (scan.item.edge->tokens == nullptr) move(scan, output);
  }
  if (may_spell_markers) {
    for (const Scan& scan : spellings_) move(scan, output);
  }
  scans_.swap(moved_);
}

void ClipSearch::move(const Scan& scan, std::string_view output) {
  spend();
  const Parser::Moves moves = parser_.move_alone(scan.item, output);
  for (const Config& config : moves.ends) arrivals_.push_back({config, scan.progress});
  for (const ScanItem& item : moves.items) {
    const auto [number, is_new] = moved_numbers_.number({item, scan.progress.frame});
    if (is_new) {
      moved_.push_back({item, scan.progress});
    } else if (is_better(scan.progress.trail, moved_[number].progress.trail)) {
      moved_[number].progress = scan.progress;
    }
  }
}

void ClipSearch::run_round() {
  ++round_;
  first_new_frame_ = static_cast<std::uint32_t>(frames_.size());
  callees_.clear();
  way_numbers_.clear();
  ways_.clear();
  queue_.clear();
  starts_.clear();
  spellings_.clear();
  if (arrivals_.empty()) return;
  const MutexLock lock(program_mutex_);
  for (const auto& [config, progress] : arrivals_) {
    reach(after_literal(config.state, config.literal), progress, kNone);
  }
  arrivals_.clear();
  // NOLINTNEXTLINE(modernize-loop-convert): the queue grows.
  for (std::size_t i = 0; i < queue_.size(); ++i) expand(queue_[i]);
  for (const Way& way : ways_) {
    for (const grammar::Edge& edge : way.state->body().edges) {
      if (edge.tokens == nullptr && !reads_text(edge)) continue;
      starts_.push_back({item_at_start(edge), way.progress});
      if (edge.tokens == nullptr || edge.tokens->spelling == nullptr) continue;
      spellings_.push_back({item_at_start(parser_.closures().spelled(edge)), way.progress});
    }
  }
}

// A way whose trail improves is expanded again.
void ClipSearch::reach(grammar::RuleState* state, Progress progress, std::uint32_t cause) {
  spend();
  const auto [number, is_new] = way_numbers_.number({address_of(state), progress.frame});
  if (is_new) {
    ways_.push_back({state, progress, cause});
  } else {
    if (!is_better(progress.trail, ways_[number].progress.trail)) return;
    // A rule that is one of its own alternatives could wrap one text in clips without end.
    for (std::uint32_t earlier = cause; earlier != kNone; earlier = ways_[earlier].cause) {
      spend();
      if (earlier == number) return;
    }
    ways_[number].progress = progress;
    ways_[number].cause = cause;
  }
  if (!std::exchange(ways_[number].is_queued, true)) queue_.push_back(number);
}

void ClipSearch::expand(std::uint32_t number) {
  ways_[number].is_queued = false;
  const grammar::RuleState::Body& body = ways_[number].state->body();
  spend(body.edges.size());
  if (body.accepting) end_rule(number);
  for (const grammar::Edge& edge : body.edges) {
    if (edge.kind == grammar::Edge::Kind::call) {
      call(edge, number);
    } else if (grammar::RuleState* next = after_nothing(edge)) {
      reach(next, ways_[number].progress, number);
    }
  }
}

void ClipSearch::call(const grammar::Edge& edge, std::uint32_t number) {
  const auto [frame, trail] = ways_[number].progress;
  if (const grammar::ClipMark* mark = edge.callee->clip_mark()) {
    const Trail* leaf = arena_.make<Trail>(nullptr, nullptr, 1U, Crossing{mark, text_.size()});
    return reach(edge.next, {frame, join(trail, leaf)}, number);
  }
  // A call that is last in its rule stays in that rule's frame, so right recursion is linear.
  if (edge.next->is_final()) return reach(edge.callee, {frame, trail}, number);
  const auto [order, is_new] = callees_.number(edge.callee);
  const std::uint32_t called = first_new_frame_ + order;
  if (is_new) {
    frames_.emplace_back();
    reach(edge.callee, {called, nullptr}, kNone);
  }
  Frame& callee = frames_[called];
  callee.callers = arena_.make<Caller>(edge.next, Progress{frame, trail}, callee.callers);
  if (callee.ended_in == round_) {
    reach(edge.next, {frame, join(trail, ways_[callee.end].progress.trail)}, number);
  }
}

void ClipSearch::end_rule(std::uint32_t number) {
  const auto [called, trail] = ways_[number].progress;
  Frame& frame = frames_[called];
  if (frame.ended_in == round_ && frame.end != number &&
      !is_better(trail, ways_[frame.end].progress.trail)) {
    return;
  }
  frame.ended_in = round_;
  frame.end = number;
  for (const Caller* caller = frame.callers; caller != nullptr; caller = caller->others) {
    reach(caller->next, {caller->progress.frame, join(caller->progress.trail, trail)}, number);
  }
}

const ClipSearch::Trail* ClipSearch::join(const Trail* left, const Trail* right) {
  if (left == nullptr || right == nullptr) return left != nullptr ? left : right;
  return arena_.make<Trail>(left, right, left->size + right->size, Crossing{});
}

// Parts that the two share are passed over whole, so it takes only as long as they differ.
bool ClipSearch::is_better(const Trail* trail, const Trail* other) const {
  if (trail == other) return false;
  // Less is better. A clip that opens here has no text yet, so it counts for less than none.
  const auto rank = [&](const Trail* leaf, const Trail* whole) {
    using Rank = std::tuple<int, std::size_t, std::uint32_t>;
    if (leaf == nullptr) return Rank(2, 0, 0);
    const auto [mark, offset] = leaf->crossing;
    const std::size_t age = text_.size() - offset;
    if (!mark->opens) return Rank(age == 0 ? 1 : 4, age, 0);
    return age == 0 ? Rank(3, whole->size, mark->number) : Rank(0, offset, mark->number);
  };
  TrailReader first(trail);
  TrailReader second(other);
  while (first.next() != nullptr || second.next() != nullptr) {
    spend();
    if (first.next() != second.next()) {
      TrailReader& larger = first.next_size() > second.next_size() ? first : second;
      if (larger.next_size() > 1) {
        larger.split();
        continue;
      }
      const auto order = rank(first.next(), trail) <=> rank(second.next(), other);
      if (std::is_neq(order)) return std::is_lt(order);
    }
    first.skip();
    second.skip();
  }
  return false;
}

// For each frame that the ways are in: the best trail from the start of the output to that frame.
// Only earlier frames count as callers, since left recursion has yet to say how deep it goes.
MeteredVector<const ClipSearch::Trail*> ClipSearch::trails_before(
    const MeteredVector<Progress>& ways) {
  MeteredVector<std::uint8_t> is_open(frames_.size());
  for (const Progress& way : ways) is_open[way.frame] = 1;
  const auto for_each_caller = [&](std::size_t frame, auto visit) {
    const Caller* caller = is_open[frame] != 0 ? frames_[frame].callers : nullptr;
    for (; caller != nullptr; caller = caller->others) {
      if (caller->progress.frame < frame) visit(caller->progress);
    }
  };
  for (std::size_t frame = frames_.size(); frame-- > 0;) {
    for_each_caller(frame, [&](Progress caller) { is_open[caller.frame] = 1; });
  }
  MeteredVector<const Trail*> trails(frames_.size());
  for (std::size_t frame = 0; frame < frames_.size(); ++frame) {
    bool is_first = true;
    for_each_caller(frame, [&](Progress caller) {
      const Trail* trail = join(trails[caller.frame], caller.trail);
      if (std::exchange(is_first, false) || is_better(trail, trails[frame])) trails[frame] = trail;
    });
  }
  return trails;
}

MeteredVector<ClipSearch::Crossing> ClipSearch::finish() {
  MeteredVector<Progress> ways;
  if (frames_.front().ended_in == round_) {
    ways.push_back(ways_[frames_.front().end].progress);
  } else {
    for (const Way& way : ways_) ways.push_back(way.progress);
    for (const Scan& scan : scans_) ways.push_back(scan.progress);
  }
  const MeteredVector<const Trail*> before = trails_before(ways);
  const Trail* best = nullptr;
  for (const Progress& way : ways) {
    const Trail* trail = join(before[way.frame], way.trail);
    if (&way == &ways.front() || is_better(trail, best)) best = trail;
  }
  MeteredVector<Crossing> crossings;
  for (TrailReader reader(best); reader.next() != nullptr;) {
    spend();
    if (reader.next_size() > 1) {
      reader.split();
    } else {
      crossings.push_back(reader.next()->crossing);
      reader.skip();
    }
  }
  return crossings;
}

}  // namespace guideway::parser
