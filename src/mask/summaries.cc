#include "mask/summaries.h"

#include <algorithm>
#include <utility>

#include "support/sorted.h"
#include "support/work.h"

namespace guideway::mask {

using grammar::Edge;
using grammar::RuleState;

SuffixesList::SuffixesList(std::span<const Suffixes> list) : items(list) {
  for (const Suffixes& suffixes : list) hash = hash_mix(hash, suffixes.id());
}

void Summarizer::use(PlanningContext& context) {
  index_ = &context.index;
  workspace_ = &context.workspace;
  reader_.use(context);
}

const Summary& Summarizer::get(const SuffixesList& list, RuleState* state, bool ends_output) {
  SummaryNode& known = find(list, state, ends_output);
  if (known.finished) return known.summary;
  open_count_ = 0;
  pending_.clear();
  reached_.clear();
  open(known, state);
  while (!pending_.empty()) {
    const auto [number, suffixes, reached] = pending_.back();
    pending_.pop_back();
    expand(number, suffixes, reached);
  }
  finish_all();
  return known.summary;
}

SummaryNode& Summarizer::find(const SuffixesList& list, RuleState* state, bool ends_output) {
  spend();
  auto* known = state->summaries;
  SummaryNode** branch = nullptr;
  for (std::uint64_t bits = list.hash; known != nullptr; bits >>= 2) {
    if (known->list.hash == list.hash && known->ends_output == ends_output &&
        std::ranges::equal(known->list.items, list.items)) {
      return *known;
    }
    branch = &known->branches[bits & 3];
    known = *branch;
  }
  SuffixesList kept = list;
  kept.items = workspace_->arena.copy(list.items);
  known = workspace_->arena.make<SummaryNode>(kept, ends_output);
  if (branch != nullptr) {
    *branch = known;
  } else {
    state->summaries = known;
  }
  return *known;
}

void Summarizer::open(SummaryNode& known, RuleState* state) {
  if (known.number < open_count_ && open_[known.number].known == &known) return;
  if (open_.size() == open_count_) open_.emplace_back();
  known.number = open_count_++;
  Pending& pending = open_[known.number];
  pending.known = &known;
  pending.found.clear();
  pending.ends.clear();
  pending.calls.clear();
  pending.callers.clear();
  pending.calls_visited = 0;
  pending.on_path = false;
  for (const Suffixes& suffixes : known.list.items) reach(known.number, suffixes, state);
}

void Summarizer::reach(std::uint32_t number, Suffixes suffixes, RuleState* state) {
  spend();
  if (reached_.insert({number, suffixes.id(), address_of(state)}))
    pending_.emplace_back(number, suffixes, state);
}

// The null state stands for the end of the rule.
void Summarizer::expand(std::uint32_t number, Suffixes suffixes, RuleState* state) {
  if (state == nullptr) return end_rule(open_[number], suffixes);
  const RuleState::Body& body = state->body();
  if (body.accepting) reach(number, suffixes, nullptr);
  for (const Edge& edge : body.edges) {
    const Suffixes onto = suffixes.guessed_if(edge.guesses(grammar::Guess::Extent::whole));
    if (edge.kind == Edge::Kind::call) call(number, onto, edge);
    if (parser::reads_text(edge)) read(number, onto, edge);
    if (RuleState* next = parser::after_nothing(edge)) reach(number, onto, next);
  }
}

void Summarizer::read(std::uint32_t number, Suffixes suffixes, const Edge& edge) {
  const EdgeReader::Setting setting{open_[number].known->ends_output};
  for (const EdgeReader::Exit& exit :
       reader_.read(suffixes, parser::item_at_start(edge), setting, open_[number].found)) {
    reach(number, exit.suffixes, parser::after_literal(exit.next, exit.literal));
  }
}

void Summarizer::call(std::uint32_t number, Suffixes suffixes, const Edge& edge) {
  const Suffixes start(suffixes.in_tokens());
  const bool is_last = open_[number].known->ends_output && edge.next->is_final();
  SummaryNode& callee = find(SuffixesList({&start, 1}), edge.callee, is_last);
  std::span<const Suffixes> ends = callee.summary.ends.items;
  if (callee.finished) {
    add(callee.summary, suffixes.guessed(), open_[number].found);
  } else {
    open(callee, edge.callee);
    open_[number].calls.push_back({&callee, suffixes.guessed()});
    open_[callee.number].callers.emplace_back(number, suffixes, edge.next);
    ends = open_[callee.number].ends;
  }
  for (const Suffixes end : ends) reach(number, end.guessed_if(suffixes.guessed()), edge.next);
}

void Summarizer::end_rule(Pending& pending, Suffixes suffixes) {
  pending.ends.push_back(suffixes);
  for (const Item& caller : pending.callers) {
    reach(caller.number, suffixes.guessed_if(caller.suffixes.guessed()), caller.state);
  }
}

// Depth first, so that a callee is finished before its callers unless it leads back to them.
void Summarizer::finish_all() {
  path_.assign(1, 0);
  open_.front().on_path = true;
  while (!path_.empty()) {
    Pending& pending = open_[path_.back()];
    if (pending.calls_visited == pending.calls.size()) {
      finish(pending);
      path_.pop_back();
      continue;
    }
    const SummaryNode& callee = *pending.calls[pending.calls_visited++].callee;
    if (!callee.finished && !std::exchange(open_[callee.number].on_path, true)) {
      path_.push_back(callee.number);
    }
  }
}

void Summarizer::finish(Pending& pending) {
  if (!pending.calls.empty()) add_callees(pending);
  condense(pending.found);
  sort_distinct(pending.ends);
  Arena& arena = workspace_->arena;
  const TokenCollector& found = pending.found;
  pending.known->summary = {arena.copy(found.sets), arena.copy(found.singles),
                            arena.copy(found.uncertain), SuffixesList(arena.copy(pending.ends))};
  pending.known->finished = true;
}

// A callee that is not finished yet lacks the tokens of its own callees, so those are added too.
void Summarizer::add_callees(Pending& pending) {
  seen_.clear();
  for (std::size_t i = 0; i < pending.calls.size(); ++i) {
    spend();
    const Call call = pending.calls[i];
    if (call.callee == pending.known ||
        !seen_.insert({address_of(call.callee) + (call.guessed ? 1 : 0)})) {
      continue;
    }
    if (call.callee->finished) {
      add(call.callee->summary, call.guessed, pending.found);
      continue;
    }
    const Pending& callee = open_[call.callee->number];
    add({callee.found.sets, callee.found.singles, callee.found.uncertain, {}}, call.guessed,
        pending.found);
    for (const Call& inner : callee.calls) {
      pending.calls.push_back({inner.callee, inner.guessed || call.guessed});
    }
  }
}

void Summarizer::add(const Summary& summary, bool guessed, TokenCollector& found) const {
  spend(summary.sets.size() + (summary.singles.size() + summary.uncertain.size()) / 4);
  for (const index::TokenSet& tokens : summary.sets)
    found.add(tokens, guessed, index_->mask_words());
  const auto append = [](std::vector<TokenId>& to, std::span<const TokenId> tokens) {
    if (!tokens.empty()) to.insert(to.end(), tokens.begin(), tokens.end());
  };
  append(guessed ? found.uncertain : found.singles, summary.singles);
  append(found.uncertain, summary.uncertain);
}

void Summarizer::condense(TokenCollector& found) {
  constexpr std::ptrdiff_t kMostBitmaps = 3;
  constexpr std::size_t kMostSets = 6;
  sort_distinct(found.uncertain);
  // An enum's first tokens may be so many that a bitmap is quicker.
  if (found.singles.size() > index_->mask_words() / 8) {
    found.sets.push_back(index_->keep(found.singles));
    found.singles.clear();
  }
  std::vector<index::TokenSet>& sets = found.sets;
  if (sets.size() < 2) return;
  seen_.clear();
  std::erase_if(sets, [&](const auto& set) { return !seen_.insert({address_of(set.identity())}); });
  if (sets.size() <= kMostSets) return;
  const auto lists = std::partition(sets.begin(), sets.end(),
                                    [](const auto& set) { return set.bitmap != nullptr; });
  const auto first = lists - sets.begin() > kMostBitmaps ? sets.begin() : lists;
  *first = index_->unions().unite({first, sets.end()});
  sets.erase(first + 1, sets.end());
  // The union may be a bitmap that is there already.
  if (std::ranges::count(sets, sets.back()) > 1) sets.pop_back();
}

}  // namespace guideway::mask
