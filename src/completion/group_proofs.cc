#include "completion/group_proofs.h"

#include <algorithm>

#include "support/sorted.h"
#include "support/work.h"
#include "terminal/completion_bound.h"

namespace guideway::completion {
namespace {

using mask::Mask;
using parser::ScanItem;

// More bridges would leave fewer counterexamples to the judge, but each takes a search.
constexpr std::size_t kMostBridges = 3;

FilteredTokens::Start start_of(const Position& position) {
  return {position.filter, position.state->strips_space};
}

}  // namespace

void write_passing_tokens(const Judge& judge, Mask mask) {
  Completer& completer = judge.completer();
  completer.parts().planner.plan(*judge.position().state).write(completer.parts().index, mask);
  if (FilteredTokens* filtered = completer.filtered_tokens()) {
    const FilteredTokens::Passing& passing = filtered->passing(start_of(judge.position()));
    mask.keep_only(passing.bitmap);
    mask.remove({nullptr, passing.except});
  }
}

std::optional<Length> prove_literal_tokens(const Judge& judge,
                                           const mask::TokenPartition& partition) {
  Completer& completer = judge.completer();
  if (completer.filtered_tokens() != nullptr) return std::nullopt;
  Length longest;
  for (const ScanItem& item : partition.literal_items) {
    const std::optional<Estimator::LiteralsBound> bound =
        completer.estimator().literals_bound(item);
    if (!bound || !completer.fits(bound->rest, judge.allowance(), bound->bytes))
      return std::nullopt;
    longest.widen(bound->rest.text().length + Length{.bytes = bound->bytes});
  }
  return longest;
}

void GroupProofs::find(const Judge& judge) {
  judge_ = &judge;
  completer_ = &judge.completer();
  filter_ = completer_->parts().recognizer.filter();
  lenient_ = filter_ != nullptr ? filter_->most_lenient() : FilterState{};
  partition_ = &completer_->parts().planner.partition(*judge.position().state);
  longest_ = {};
  all_good_ = true;
  has_bounded_way_ = false;
  for (std::vector<Group>* groups : {&good_, &too_long_, &held_, &captured_}) groups->clear();
  excluded_.clear();
  for (const Scan& scan : partition_->scans) add_scan(scan);
  for (const mask::TokenPartition::Named& named : partition_->named) add_named(named);
  if (!partition_->literal_tokens.empty()) add_literals(*partition_);
}

void GroupProofs::add_scan(const Scan& scan) {
  spend(4);
  if (filter_ == nullptr && prove_by_bound(scan)) return;
  const Completer::Parts& parts = completer_->parts();
  const grammar::Edge* may_merge = scan.start != parts.index.root() ? scan.item.edge : nullptr;

  Group scope{{}, &scan, excluded_.size(), 0, may_merge};
  groups_.clear();
  mask::add_excluded_groups(parts.index, parts.terminals, scan, groups_);
  for (const mask::TokenGroup& group : groups_) {
    excluded_.insert(excluded_.end(), group.tokens.list.begin(), group.tokens.list.end());
    if (!mask::contains(scan.tokens, group.tokens.list.front())) continue;
    add_group(group.item, {.tokens = group.tokens, .may_merge = may_merge}, scan.after_capture);
  }
  scope.end_excluded = excluded_.size();
  std::sort(excluded_.begin() + static_cast<std::ptrdiff_t>(scope.first_excluded), excluded_.end());

  if (prove_by_truncation(scope)) return;
  groups_.clear();
  mask::add_groups(parts.index, parts.terminals, parts.recognizer.vocabulary(), scan,
                   scan.item.terminal, groups_);
  for (const mask::TokenGroup& group : groups_) {
    scope.tokens = group.tokens;
    add_group(group.item, scope, scan.after_capture);
  }
}

bool GroupProofs::prove_by_bound(const Scan& scan) {
  const ScanItem& item = scan.item;
  if (item.edge->guess != nullptr) return false;
  const std::optional<terminal::CompletionBound> bound = terminal::completion_bound(
      completer_->parts().terminals, *item.terminal, bool(item.cursor.at));
  if (!bound || !completer_->spells_bytes(bound->is_plain)) return false;
  // An edge that limits its tokens can end after any character.
  if (RuleSearch::room_in_edge(item) < terminal::max_bytes_to_close(terminal::Encoding::utf8)) {
    return false;
  }
  const Completion rest =
      completer_->estimator().of(parser::Config{item.edge->next, item.stack}, {});
  if (!completer_->fits(rest, judge_->allowance(), bound->bytes)) return false;
  const bool is_first = scan.start == completer_->parts().index.root();
  add_good({.tokens = scan.tokens, .may_merge = is_first ? nullptr : item.edge},
           rest.text().length + Length{.bytes = bound->bytes});
  return true;
}

// A terminal with a count has a new state at each step, and to divide the tokens takes a walk of
// them all. Up to a horizon it has the same strings as one that has forgotten the count, and which
// recurs. So that one's proofs hold, if they leave the edge before the horizon.
bool GroupProofs::prove_by_truncation(Group scope) {
  constexpr std::uint32_t kMostBytesInEdge = 64;  // Any number is right.
  const Completer::Parts& parts = completer_->parts();
  const Scan& scan = *scope.scope;
  const terminal::DfaState* truncated = parts.terminals.truncate_counts(
      scan.item.terminal, completer_->max_token_bytes() + kMostBytesInEdge);
  if (truncated == scan.item.terminal || scan.item.edge->guess != nullptr) return false;
  groups_.clear();
  mask::add_groups(parts.index, parts.terminals, parts.recognizer.vocabulary(), scan, truncated,
                   groups_);
  const std::size_t before = good_.size();
  const bool is_proved = std::ranges::all_of(groups_, [&](const mask::TokenGroup& group) {
    scope.tokens = group.tokens;
    if (prove_by_bridge(group.item, scope, kMostBytesInEdge)) return true;
    if (filter_ != nullptr && terminal::is_inside_character(*group.item.terminal)) {
      all_good_ = false;
      held_.push_back(scope);
      return true;
    }
    Estimator& estimator = completer_->estimator();
    const Completion estimate = estimator.of(group.item, lenient_);
    return estimate.is_known() && completer_->fits(estimate.text().length, judge_->allowance()) &&
           estimator.bytes_in_edge(group.item, lenient_) <= kMostBytesInEdge &&
           prove_by_estimate(&group.item, estimate, scope, kMostBytesInEdge);
  });
  if (!is_proved) good_.resize(before);
  return is_proved;
}

void GroupProofs::add_group(const ScanItem& item, const Group& group, bool after_capture) {
  spend(2);
  if (prove_by_bridge(item, group, Length::kMostBytes)) return;
  if (filter_ != nullptr && terminal::is_inside_character(*item.terminal)) {
    all_good_ = false;
    return held_.push_back(group);
  }
  Estimator& estimator = completer_->estimator();
  Completion estimate = estimator.of(item, lenient_);
  if (prove_by_estimate(&item, estimate, group, Length::kMostBytes)) return;
  const bool has_ended = item.terminal->accepting();
  if (has_ended && filter_ != nullptr) {
    // The edge's end is a way of its own, and under a ban it need not be the item's shortest.
    const Completion rest = estimator.of(parser::Config{item.edge->next, item.stack}, lenient_);
    if (prove_by_estimate(nullptr, rest, group, Length::kMostBytes)) return;
    has_bounded_way_ |= rest.kind() == Completion::Kind::at_most;
  }
  all_good_ = false;
  has_bounded_way_ |= estimate.kind() == Completion::Kind::at_most;
  if (estimate.is_known()) too_long_.push_back(group);
  if (after_capture || (has_ended && item.edge->next->capture() != nullptr)) {
    captured_.push_back(group);
  }
}

// The item after one more byte, if that takes it away from every exclusion.
std::optional<ScanItem> GroupProofs::after_bridge(ScanItem item, std::uint8_t byte) const {
  if (RuleSearch::room_in_edge(item) == 0) return std::nullopt;
  if (item.cursor.at) item.cursor = item.cursor.next(static_cast<char>(byte));
  item.terminal = completer_->parts().terminals.next(item.terminal, byte);
  if (item.terminal == nullptr || item.cursor.at) return std::nullopt;
  if (item.terminal->accepting() && item.edge->guess != nullptr) return std::nullopt;
  if (item.edge->max_tokens != 0) ++item.tokens;
  return item;
}

// The proof is a neutral byte and an estimate. Inside a character, the filter has seen to it that
// some character can be finished, so that may come first if the terminal takes them all alike.
bool GroupProofs::prove_by_bridge(const ScanItem& start, const Group& group,
                                  std::uint64_t most_bytes) {
  if (filter_ == nullptr || !start.terminal->continues()) return false;
  ScanItem item = start;
  Length bridge{.lacking = !completer_->spells_bytes(true), .bytes = 1};
  if (terminal::is_inside_character(*item.terminal)) {
    const std::uint64_t rest = terminal::max_character_bytes(item.terminal->encoding());
    item.terminal = terminal::after_any_character(completer_->parts().terminals, *item.terminal);
    if (item.terminal == nullptr || item.cursor.at || RuleSearch::room_in_edge(item) < rest) {
      return false;
    }
    if (item.edge->max_tokens != 0) item.tokens += rest;
    bridge.bytes += rest;
  }
  std::size_t tries = 0;
  for (const std::uint8_t byte : filter_->neutral_bytes()) {
    if (!item.terminal->may_take(byte)) continue;
    const std::optional<ScanItem> after = after_bridge(item, byte);
    if (!after) continue;
    Estimator& estimator = completer_->estimator();
    const Completion rest = estimator.of(*after, lenient_);
    if (rest.is_known() && completer_->fits(bridge + rest.text().length, judge_->allowance()) &&
        bridge.bytes + estimator.bytes_in_edge(*after, lenient_) <= most_bytes) {
      add_good(group, bridge + rest.text().length);
      return true;
    }
    if (++tries == kMostBridges) break;
  }
  return false;
}

// `item` is the way, if that is inside a terminal.
bool GroupProofs::prove_by_estimate(const ScanItem* item, Completion estimate, Group group,
                                    std::uint64_t most_bytes) {
  if (!completer_->fits(estimate, judge_->allowance())) return false;
  Length length = estimate.text().length;
  if (filter_ == nullptr) {
    add_good(group, length);
    return true;
  }
  const Opening& opening = completer_->opening(0, estimate.text());
  if (item != nullptr && opening.is_always_clean(*filter_)) {
    add_good(group, length);
    return true;
  }
  if (!judge_->position().filter.between_characters()) {
    all_good_ = false;
    held_.push_back(group);
    return true;
  }
  std::vector<Opening> openings = {opening};
  // A word that the estimate would complete is seldom completed by another byte too.
  const bool may_bridge = item != nullptr && group.tokens.bitmap != nullptr;
  for (std::uint8_t byte = '~'; may_bridge && byte >= ' ' && openings.size() <= kMostBridges;
       --byte) {
    const std::optional<ScanItem> after = byte != '\\' ? after_bridge(*item, byte) : std::nullopt;
    const std::optional<FilterState> state =
        after ? filter_->next(lenient_, byte, Backslash::plain) : std::nullopt;
    if (!state) continue;
    const Completion rest = completer_->estimator().of(*after, *state);
    if (!rest.is_known()) continue;
    const Length bridged =
        Length{.lacking = !completer_->spells_bytes(true), .bytes = 1} + rest.text().length;
    if (!completer_->fits(bridged, judge_->allowance()) ||
        completer_->estimator().bytes_in_edge(*after, *state) >= most_bytes) {
      break;
    }
    openings.push_back(completer_->opening(byte, rest.text()));
    length.widen(bridged);
  }
  group.counterexamples =
      &completer_->filtered_tokens()->counterexamples(start_of(judge_->position()), openings);
  all_good_ = false;
  add_good(group, length);
  return true;
}

void GroupProofs::add_good(Group group, const Length& length) {
  // Whichever way the parser keeps has no more bytes than this one.
  if (length.is_plain() && completer_->fits(length, judge_->allowance())) group.may_merge = nullptr;
  longest_.widen(length);
  good_.push_back(group);
}

void GroupProofs::add_named(const mask::TokenPartition::Named& named) {
  const Group group{.tokens = named.tokens, .is_named = true};
  // Tokens that are listed may have no text, and the filtered tokens leave those out.
  const bool is_alike = filter_ == nullptr || named.tokens.bitmap != nullptr;
  const Completion estimate = completer_->estimator().of(named.next, lenient_);
  if (is_alike && prove_by_estimate(nullptr, estimate, group, Length::kMostBytes)) return;
  all_good_ = false;
  has_bounded_way_ |= estimate.kind() == Completion::Kind::at_most;
  (is_alike && estimate.is_known() ? too_long_ : held_).push_back(group);
}

void GroupProofs::add_literals(const mask::TokenPartition& partition) {
  const Group group{{nullptr, partition.literal_tokens}};
  if (const std::optional<Length> longest = prove_literal_tokens(*judge_, partition)) {
    return add_good(group, *longest);
  }
  all_good_ = false;
  held_.push_back(group);
}

Mask GroupProofs::scratch(std::vector<std::uint32_t>& words) const {
  words.resize(completer_->parts().index.mask_words());
  return Mask(words);
}

// Adds the group's tokens, less its counterexamples.
void GroupProofs::select(const Group& group, Mask into) {
  const std::span<const TokenId> excluded =
      std::span(excluded_).subspan(group.first_excluded, group.end_excluded - group.first_excluded);
  const index::TokenSet& scope = group.scope != nullptr ? group.scope->tokens : group.tokens;
  const std::span<const index::TokenSet> counterexamples =
      group.counterexamples != nullptr ? std::span<const index::TokenSet>(*group.counterexamples)
                                       : std::span<const index::TokenSet>();
  if (group.tokens.bitmap != nullptr && scope.bitmap != nullptr) {
    spend(into.words().size() / 64);
    const Mask tokens = scratch(group_words_);
    tokens.assign(group.tokens.bitmap);
    tokens.keep_only(scope.bitmap);
    tokens.remove({nullptr, excluded});
    for (const index::TokenSet& set : counterexamples) tokens.remove(set);
    return into.add(tokens.tokens());
  }
  const bool is_listed = group.tokens.bitmap == nullptr;
  const std::span<const TokenId> list = is_listed ? group.tokens.list : scope.list;
  spend(1 + list.size() / 8);
  for (const TokenId token : list) {
    const auto has_it = [&](const index::TokenSet& set) { return mask::contains(set, token); };
    if ((group.scope == nullptr || has_it(is_listed ? scope : group.tokens)) &&
        !has_it({nullptr, excluded}) && std::ranges::none_of(counterexamples, has_it)) {
      into.add(token);
    }
  }
}

std::span<const TokenId> GroupProofs::doubtful() {
  GUIDEWAY_DCHECK(too_long_.empty());
  const bool is_simple =
      all_good_ && filter_ == nullptr &&
      completer_->parts().planner.plan(*judge_->position().state).uncertain.empty();
  if (is_simple) return {};
  const Mask passing = scratch(passing_words_);
  write_passing_tokens(*judge_, passing);
  return apply(passing);
}

std::span<const TokenId> GroupProofs::apply(Mask mask) {
  const Position& position = judge_->position();
  doubtful_.clear();
  for (const TokenId token : completer_->parts().planner.plan(*position.state).uncertain) {
    if (!mask.has(token)) doubtful_.push_back(token);
  }
  if (FilteredTokens* filtered = completer_->filtered_tokens()) {
    for (const TokenId token : filtered->passing(start_of(position)).disputed) {
      if (mask.has(token)) doubtful_.push_back(token);
    }
  }
  if (!all_good_) {
    const Mask good = scratch(first_words_);
    good.clear();
    for (const Group& group : good_) {
      const auto competes = [&](const Group& other) { return other.may_merge == group.may_merge; };
      if (group.may_merge == nullptr || std::ranges::none_of(too_long_, competes)) {
        select(group, good);
        continue;
      }
      const Mask own = scratch(second_words_);
      const Mask lost = scratch(open_words_);
      own.clear();
      lost.clear();
      select(group, own);
      for (const Group& other : too_long_) {
        if (competes(other)) select(other, lost);
      }
      own.remove(lost.tokens());
      good.add(own.tokens());
      held_.push_back(group);
    }
    keep_symbols_to_their_edges(good);
    const Mask open = scratch(open_words_);
    open.assign(mask.words().data());
    open.remove(good.tokens());
    if (!too_long_.empty()) remove_bad(open, mask);
    spend(open.words().size() / 64);
    mask::for_each_token(open.tokens(), open.words().size(),
                         [&](TokenId token) { doubtful_.push_back(token); });
  }
  std::erase_if(doubtful_, [&](TokenId token) { return completer_->is_stop(token); });
  sort_distinct(doubtful_);
  return doubtful_;
}

// The partition lists a symbol by its text too, but the parser may not take those ways.
void GroupProofs::keep_symbols_to_their_edges(Mask good) {
  const grammar::TokenSymbols& symbols = completer_->parts().recognizer.parser().symbols();
  if (symbols.empty()) return;
  good.remove({nullptr, symbols.reserved()});
  for (const mask::TokenPartition::Named& named : partition_->named) {
    spend(named.tokens.list.size() / 4);
    for (const TokenId token : named.tokens.list) {
      if (symbols.has(token)) good.remove(token);
    }
  }
  for (const Group& group : good_) {
    if (group.is_named) select(group, good);
  }
}

// `open` has the tokens that are not good. Takes the bad ones out of it, and out of the mask.
void GroupProofs::remove_bad(Mask open, Mask mask) {
  mask::Planner& planner = completer_->parts().planner;
  const Mask bad = scratch(first_words_);
  const Mask held = scratch(second_words_);
  bad.clear();
  held.clear();
  for (const Group& group : too_long_) select(group, bad);
  for (Group group : held_) {
    group.counterexamples = nullptr;
    select(group, held);
  }
  for (Group group : good_) {
    if (std::exchange(group.counterexamples, nullptr) != nullptr) select(group, held);
  }
  // For these two, the judge goes on to the real output.
  held.add({nullptr, planner.plan(*judge_->position().state).uncertain});
  for (std::size_t i = 0; has_bounded_way_ && i < captured_.size(); ++i) select(captured_[i], held);
  for (const Scan& scan : partition_->scans) {
    if (const std::uint32_t* tokens = planner.may_leave_unlisted(scan)) {
      select({.tokens = {tokens, {}}, .scope = &scan}, held);
    }
  }
  bad.keep_only(open.words().data());
  bad.remove(held.tokens());
  open.remove(bad.tokens());
  mask.remove(bad.tokens());
}

}  // namespace guideway::completion
