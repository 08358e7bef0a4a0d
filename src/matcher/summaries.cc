#include "matcher/summaries.h"

#include <algorithm>
#include <utility>

#include "support/sorted.h"
#include "support/work.h"

namespace guideway::matcher {

using grammar::Edge;
using grammar::RuleState;

Leads::Leads(std::span<const Lead> leads) : items(leads) {
  for (const Lead& lead : leads) hash = hash_mix(hash, lead.id());
}

void Summarizer::use(index::Index& index, grammar::Workspace& workspace) {
  index_ = &index;
  workspace_ = &workspace;
  reader_.use(index, workspace);
}

const Summary& Summarizer::get(const Leads& leads, RuleState* state, bool ends_output) {
  Known& known = find(leads, state, ends_output);
  if (known.finished) return known.summary;
  draft_count_ = 0;
  pending_.clear();
  reached_.clear();
  open(known, state);
  while (!pending_.empty()) {
    const auto [draft, lead, reached] = pending_.back();
    pending_.pop_back();
    expand(draft, lead, reached);
  }
  finish_all();
  return known.summary;
}

Summarizer::Known& Summarizer::find(const Leads& leads, RuleState* state, bool ends_output) {
  spend();
  auto* known = static_cast<Known*>(state->note);
  Known** branch = nullptr;
  for (std::uint64_t bits = leads.hash; known != nullptr; bits >>= 2) {
    if (known->leads.hash == leads.hash && known->ends_output == ends_output &&
        std::ranges::equal(known->leads.items, leads.items)) {
      return *known;
    }
    branch = &known->branches[bits & 3];
    known = *branch;
  }
  Leads kept = leads;
  kept.items = workspace_->arena.copy(leads.items);
  known = workspace_->arena.make<Known>(kept, ends_output);
  if (branch != nullptr) {
    *branch = known;
  } else {
    state->note = known;
  }
  return *known;
}

void Summarizer::open(Known& known, RuleState* state) {
  if (known.draft < draft_count_ && drafts_[known.draft].known == &known) return;
  if (drafts_.size() == draft_count_) drafts_.emplace_back();
  known.draft = draft_count_++;
  Draft& draft = drafts_[known.draft];
  draft.known = &known;
  draft.haul.clear();
  draft.ends.clear();
  draft.calls.clear();
  draft.callers.clear();
  draft.calls_visited = 0;
  draft.on_path = false;
  for (const Lead& lead : known.leads.items) reach(known.draft, lead, state);
}

void Summarizer::reach(std::uint32_t draft, Lead lead, RuleState* state) {
  spend();
  if (reached_.insert({draft, lead.id(), address_of(state)}))
    pending_.emplace_back(draft, lead, state);
}

// The null state stands for the end of the rule.
void Summarizer::expand(std::uint32_t draft, Lead lead, RuleState* state) {
  if (state == nullptr) return end_rule(drafts_[draft], lead);
  const RuleState::Body& body = state->body();
  if (body.accepting) reach(draft, lead, nullptr);
  for (const Edge& edge : body.edges) {
    if (edge.kind == Edge::Kind::call) call(draft, lead.unsure_if(body.speculative), edge);
    if (reads_text(edge)) read(draft, lead.unsure_if(body.speculative), edge);
    if (RuleState* next = after_nothing(edge)) reach(draft, lead, next);
  }
}

void Summarizer::read(std::uint32_t draft, Lead lead, const Edge& edge) {
  const EdgeReader::Setting setting{drafts_[draft].known->ends_output};
  for (const EdgeReader::Exit& exit :
       reader_.read(lead, thread_at_start(edge), setting, drafts_[draft].haul)) {
    reach(draft, exit.lead, after_literal(exit.next, exit.word));
  }
}

void Summarizer::call(std::uint32_t draft, Lead lead, const Edge& edge) {
  const Lead start(lead.place());
  const bool is_last = drafts_[draft].known->ends_output && edge.next->is_final();
  Known& callee = find(Leads({&start, 1}), edge.callee, is_last);
  std::span<const Lead> ends = callee.summary.ends.items;
  if (callee.finished) {
    add(callee.summary, lead.unsure(), drafts_[draft].haul);
  } else {
    open(callee, edge.callee);
    drafts_[draft].calls.push_back({&callee, lead.unsure()});
    drafts_[callee.draft].callers.emplace_back(draft, lead, edge.next);
    ends = drafts_[callee.draft].ends;
  }
  for (const Lead end : ends) reach(draft, end.unsure_if(lead.unsure()), edge.next);
}

void Summarizer::end_rule(Draft& draft, Lead lead) {
  draft.ends.push_back(lead);
  for (const Item& caller : draft.callers) {
    reach(caller.draft, lead.unsure_if(caller.lead.unsure()), caller.state);
  }
}

// Depth first, so that a callee is finished before its callers unless it leads back to them.
void Summarizer::finish_all() {
  path_.assign(1, 0);
  drafts_.front().on_path = true;
  while (!path_.empty()) {
    Draft& draft = drafts_[path_.back()];
    if (draft.calls_visited == draft.calls.size()) {
      finish(draft);
      path_.pop_back();
      continue;
    }
    const Known& callee = *draft.calls[draft.calls_visited++].callee;
    if (!callee.finished && !std::exchange(drafts_[callee.draft].on_path, true)) {
      path_.push_back(callee.draft);
    }
  }
}

void Summarizer::finish(Draft& draft) {
  if (!draft.calls.empty()) add_callees(draft);
  condense(draft.haul);
  sort_distinct(draft.ends);
  Arena& arena = workspace_->arena;
  const Haul& haul = draft.haul;
  draft.known->summary = {arena.copy(haul.sets), arena.copy(haul.singles),
                          arena.copy(haul.suspects), Leads(arena.copy(draft.ends))};
  draft.known->finished = true;
}

// A callee that is not finished yet lacks the tokens of its own callees, so those are added too.
void Summarizer::add_callees(Draft& draft) {
  seen_.clear();
  for (std::size_t i = 0; i < draft.calls.size(); ++i) {
    spend();
    const Call call = draft.calls[i];
    if (call.callee == draft.known ||
        !seen_.insert({address_of(call.callee) + (call.unsure ? 1 : 0)})) {
      continue;
    }
    if (call.callee->finished) {
      add(call.callee->summary, call.unsure, draft.haul);
      continue;
    }
    const Draft& callee = drafts_[call.callee->draft];
    add({callee.haul.sets, callee.haul.singles, callee.haul.suspects, {}}, call.unsure, draft.haul);
    for (const Call& inner : callee.calls) {
      draft.calls.push_back({inner.callee, inner.unsure || call.unsure});
    }
  }
}

void Summarizer::add(const Summary& summary, bool unsure, Haul& haul) const {
  spend(summary.sets.size() + (summary.singles.size() + summary.suspects.size()) / 4);
  for (const index::TokenSet& tokens : summary.sets) haul.add(tokens, unsure, index_->mask_words());
  const auto append = [](std::vector<TokenId>& to, std::span<const TokenId> tokens) {
    if (!tokens.empty()) to.insert(to.end(), tokens.begin(), tokens.end());
  };
  append(unsure ? haul.suspects : haul.singles, summary.singles);
  append(haul.suspects, summary.suspects);
}

void Summarizer::condense(Haul& haul) {
  constexpr std::ptrdiff_t kMostBitmaps = 3;
  constexpr std::size_t kMostSets = 6;
  sort_distinct(haul.suspects);
  // An enum's first tokens may be so many that a bitmap is quicker.
  if (haul.singles.size() > index_->mask_words() / 8) {
    haul.sets.push_back(index_->keep(haul.singles));
    haul.singles.clear();
  }
  std::vector<index::TokenSet>& sets = haul.sets;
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

}  // namespace guideway::matcher
