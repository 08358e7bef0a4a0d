#include <vector>

#include "matcher/edge_reader.h"
#include "matcher/planner.h"
#include "support/flat_set.h"
#include "support/sorted.h"
#include "support/thread_scratch.h"

namespace guideway::matcher {
namespace {

// The working memory for one survey at a time. A survey names the stack of each token, so it goes
// on from an exit with the parser's closure, where a plan would take a summary.
class Surveyor {
 public:
  const Survey* run(const Position& position, const PlanningTools& tools) {
    reset(tools);
    const Lead root(tools.index.root());
    const Closure& closure = *position.closure;
    for (const Thread& thread : position.threads) read(root, thread, false);
    for (const Thread& thread : closure.threads) {
      read(root, thread, position.strips_space);
      if (const grammar::NamedTokens* tokens = thread.edge->tokens) {
        named_.push_back({members_of(*tokens, tools.workspace), {thread.edge->next, thread.stack}});
      }
    }
    if (const index::TrieCursor space = tools.index.child(root.place(), ' ');
        space && position.strips_space) {
      for (const Thread& thread : closure.threads) read(Lead(space), thread, false);
    }
    while (!exits_.empty()) follow_exits(tools.closures);
    Arena& arena = tools.workspace.arena;
    sort_distinct(haul_.singles);
    return arena.make<Survey>(arena.copy(scans_), arena.copy(named_), arena.copy(haul_.singles),
                              arena.copy(word_threads_));
  }

 private:
  struct Exit {
    Lead lead;
    Point point;

    auto operator<=>(const Exit&) const = default;
  };

  void reset(const PlanningTools& tools) {
    reader_.use(tools.index, tools.workspace);
    haul_.clear();
    scans_.clear();
    named_.clear();
    word_threads_.clear();
    exits_.clear();
    done_.clear();
  }

  // Exits at one place go on together, which merges their stacks.
  void follow_exits(Closures& closures) {
    round_.swap(exits_);
    exits_.clear();
    sort_distinct(round_);
    for (std::size_t i = 0; i < round_.size();) {
      const Lead lead = round_[i].lead;
      points_.clear();
      for (; i < round_.size() && round_[i].lead == lead; ++i) points_.push_back(round_[i].point);
      const Closure* closure = closures.make(points_);
      if (!done_.insert({lead.id(), address_of(closure)})) continue;
      for (const Thread& thread : closure->threads) {
        if (!thread.speculative) read(lead, thread, false);
      }
    }
  }

  // All that follows a guess is among the plan's suspects.
  void read(Lead from, const Thread& thread, bool skips_space) {
    const std::size_t singles_before = haul_.singles.size();
    haul_.sets.clear();
    for (const EdgeReader::Exit& exit :
         reader_.read(from, thread, {thread.stack->ends_output(), skips_space}, haul_)) {
      if (!exit.lead.unsure()) exits_.push_back({exit.lead, {exit.next, thread.stack, exit.word}});
    }
    for (const index::TokenSet& tokens : haul_.sets) {
      scans_.push_back({from.place(), reader_.scanned(), tokens, thread});
    }
    if (haul_.singles.size() != singles_before) word_threads_.push_back(thread);
  }

  EdgeReader reader_;
  Haul haul_;
  MeteredVector<Survey::Scan> scans_;
  std::vector<Survey::Named> named_;
  std::vector<Thread> word_threads_;
  std::vector<Exit> exits_;
  std::vector<Exit> round_;
  std::vector<Point> points_;
  FlatSet<Ids<2>> done_;  // The closures read at each place.
};

}  // namespace

const Survey* make_survey(const Position& position, const PlanningTools& tools) {
  return ThreadScratch::of<Surveyor>().run(position, tools);
}

}  // namespace guideway::matcher
