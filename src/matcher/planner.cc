#include "matcher/planner.h"

#include <vector>

#include "matcher/summaries.h"
#include "support/flat_set.h"
#include "support/thread_scratch.h"

namespace guideway::matcher {
namespace {

// The working memory for one plan at a time.
class Planner {
 public:
  const Plan* run(const Position& position, const PlanningTools& tools) {
    reset(tools);
    const Closure& closure = *position.closure;
    for (const Thread& thread : position.threads) read(thread, false);
    if (position.strips_space) {
      for (const Thread& thread : closure.threads) read(thread, true);
      if (const index::TrieCursor space = index_->child(index_->root(), ' ')) {
        for (const TokenId token : index_->tokens_at(space)) haul_.suspects.push_back(token);
        follow(Lead(space), closure);
      }
    } else if (!closure.threads.empty()) {
      follow(Lead(index_->root()), closure);
    }
    while (!returns_.empty()) {
      const Return next = returns_.back();
      returns_.pop_back();
      for (const Point& point : next.stack->returns) follow(next.from->ends, point);
    }
    return finish(closure, tools.workspace);
  }

 private:
  // Tokens that go on past the end of a rule.
  struct Return {
    const Summary* from;
    const Stack* stack;
  };

  void reset(const PlanningTools& tools) {
    index_ = &tools.index;
    reader_.use(tools.index, tools.workspace);
    summarizer_.use(tools.index, tools.workspace);
    haul_.clear();
    returns_.clear();
    done_.clear();
  }

  void read(const Thread& thread, bool skips_space) {
    const EdgeReader::Setting setting{thread.stack->ends_output(), skips_space};
    for (const EdgeReader::Exit& exit :
         reader_.read(Lead(index_->root()), thread, setting, haul_)) {
      follow(Leads({&exit.lead, 1}), {exit.next, thread.stack, exit.word});
    }
  }

  void follow(Lead lead, const Closure& closure) {
    const Leads leads({&lead, 1});
    for (const Point& point : closure.points) follow(leads, point);
  }

  void follow(const Leads& leads, const Point& point) {
    if (point.state == nullptr) return;
    const bool ends_output = point.stack->ends_output();
    const Summary& summary =
        summarizer_.get(leads, after_literal(point.state, point.word), ends_output);
    const bool goes_on = !ends_output && !summary.ends.items.empty();
    if (goes_on && !done_.insert({address_of(&summary), address_of(point.stack)})) return;
    summarizer_.add(summary, false, haul_);
    if (goes_on) returns_.push_back({&summary, point.stack});
  }

  const Plan* finish(const Closure& closure, grammar::Workspace& workspace) {
    Arena& arena = workspace.arena;
    summarizer_.condense(haul_);
    own_.clear();
    if (!haul_.singles.empty()) own_.push_back({nullptr, arena.copy(haul_.singles)});
    for (std::size_t i = 0; closure.reads_tokens && i < closure.threads.size(); ++i) {
      const grammar::NamedTokens* named = closure.threads[i].edge->tokens;
      if (named != nullptr) own_.push_back(members_of(*named, workspace));
    }
    return arena.make<Plan>(&index_->unions().of(haul_.sets), arena.copy(own_),
                            arena.copy(haul_.suspects));
  }

  index::Index* index_ = nullptr;
  EdgeReader reader_;
  Summarizer summarizer_;
  Haul haul_;
  std::vector<index::TokenSet> own_;
  std::vector<Return> returns_;
  FlatSet<Ids<2>> done_;
};

}  // namespace

const Plan* make_plan(const Position& position, const PlanningTools& tools) {
  return ThreadScratch::of<Planner>().run(position, tools);
}

index::TokenSet members_of(const grammar::NamedTokens& tokens, grammar::Workspace& workspace) {
  if (!tokens.negated) return {nullptr, tokens.ids};
  if (tokens.members == nullptr) {
    const Vocabulary& vocabulary = workspace.vocabulary;
    std::uint32_t* bitmap = workspace.arena.array<std::uint32_t>(vocabulary.mask_words()).data();
    for (TokenId token = 0; static_cast<std::size_t>(token) < vocabulary.size(); ++token) {
      if (!vocabulary.token_bytes(token).empty()) allow(bitmap, token);
    }
    for (const TokenId token : tokens.ids) forbid(bitmap, token);
    tokens.members = bitmap;
  }
  return {tokens.members, {}};
}

}  // namespace guideway::matcher
