#include "parser/clip_search.h"

#include <utility>
#include <vector>

#include "support/work.h"

namespace guideway::parser {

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
      write(unread.substr(0, 1));
      read_byte(symbol.output.substr(0, symbol.output.size() - unread.size() + 1),
                symbol.may_spell_markers);
    }
  } else {
    write(unread);
    scans_.clear();
  }
  for (Scan& scan : scans_) scan.item.count_token();
  std::erase_if(scans_, [](const Scan& scan) { return scan.item.is_out_of_tokens(); });
  arrivals_.insert(arrivals_.end(), after_token.begin(), after_token.end());
  run_round();
}

void ClipSearch::write(std::string_view text) {
  text_ += text;
  trails_.move_to(text_.size());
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
  const Parser::Moves moves = parser_.move_alone(scan.item, output, notes_);
  for (const Config& config : moves.ends) arrivals_.push_back({config, scan.progress});
  for (const ScanItem& item : moves.items) {
    const auto [number, is_new] = moved_numbers_.number({item, scan.progress.frame});
    if (is_new) {
      moved_.push_back({item, scan.progress});
    } else if (trails_.is_better(scan.progress.trail, moved_[number].progress.trail)) {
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
    if (!trails_.is_better(progress.trail, ways_[number].progress.trail)) return;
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
    return reach(edge.next, {frame, trails_.join(trail, trails_.through(mark))}, number);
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
    reach(edge.next, {frame, trails_.join(trail, ways_[callee.end].progress.trail)}, number);
  }
}

void ClipSearch::end_rule(std::uint32_t number) {
  const auto [called, trail] = ways_[number].progress;
  Frame& frame = frames_[called];
  if (frame.ended_in == round_ && frame.end != number &&
      !trails_.is_better(trail, ways_[frame.end].progress.trail)) {
    return;
  }
  frame.ended_in = round_;
  frame.end = number;
  for (const Caller* caller = frame.callers; caller != nullptr; caller = caller->others) {
    reach(caller->next, {caller->progress.frame, trails_.join(caller->progress.trail, trail)},
          number);
  }
}

// For each frame that the ways are in: the best trail from the start of the output to that frame.
// Only earlier frames count as callers, since left recursion has yet to say how deep it goes.
MeteredVector<const Trail*> ClipSearch::trails_before(const MeteredVector<Progress>& ways) {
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
      const Trail* trail = trails_.join(trails[caller.frame], caller.trail);
      if (std::exchange(is_first, false) || trails_.is_better(trail, trails[frame])) {
        trails[frame] = trail;
      }
    });
  }
  return trails;
}

MeteredVector<Crossing> ClipSearch::finish() {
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
    const Trail* trail = trails_.join(before[way.frame], way.trail);
    if (&way == &ways.front() || trails_.is_better(trail, best)) best = trail;
  }
  return Trails::list(best);
}

}  // namespace guideway::parser
