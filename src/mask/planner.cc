#include "mask/planner.h"

#include <vector>

#include "mask/summaries.h"
#include "support/flat_set.h"
#include "support/thread_scratch.h"
#include "terminal/completion_bound.h"

namespace guideway::mask {
namespace {

using parser::Closure;
using parser::Config;
using parser::GssNode;
using parser::ParserState;
using parser::ScanItem;

// The working memory for one plan at a time.
class PlanBuilder {
 public:
  const MaskPlan* run(const ParserState& state, PlanningContext& context) {
    reset(context);
    const Closure& closure = *state.closure;
    for (const ScanItem& item : state.items) read(item, false);
    if (state.strips_space) {
      for (const ScanItem& item : closure.items) read(item, true);
      if (const index::TrieCursor space = index_->child(index_->root(), ' ')) {
        for (const TokenId token : index_->tokens_at(space)) found_.uncertain.push_back(token);
        follow(Suffixes(space), closure);
      }
    } else if (!closure.items.empty()) {
      follow(Suffixes(index_->root()), closure);
    }
    while (!returns_.empty()) {
      const Return next = returns_.back();
      returns_.pop_back();
      for (const Config& config : next.stack->returns) follow(next.from->ends, config);
    }
    return finish(closure, context.workspace);
  }

 private:
  // Tokens that go on past the end of a rule.
  struct Return {
    const Summary* from;
    const GssNode* stack;
  };

  void reset(PlanningContext& context) {
    index_ = &context.index;
    reader_.use(context);
    summarizer_.use(context);
    found_.clear();
    returns_.clear();
    done_.clear();
  }

  void read(const ScanItem& item, bool skips_space) {
    const EdgeReader::Setting setting{item.stack->ends_output(), skips_space};
    for (const EdgeReader::Exit& exit :
         reader_.read(Suffixes(index_->root()), item, setting, found_)) {
      follow(SuffixesList({&exit.suffixes, 1}), {exit.next, item.stack, exit.literal});
    }
  }

  void follow(Suffixes suffixes, const Closure& closure) {
    const SuffixesList list({&suffixes, 1});
    for (const Config& config : closure.configs) follow(list, config);
  }

  void follow(const SuffixesList& list, const Config& config) {
    if (config.state == nullptr) return;
    const bool ends_output = config.stack->ends_output();
    const Summary& summary =
        summarizer_.get(list, parser::after_literal(config.state, config.literal), ends_output);
    const bool goes_on = !ends_output && !summary.ends.items.empty();
    if (goes_on && !done_.insert({address_of(&summary), address_of(config.stack)})) return;
    summarizer_.add(summary, false, found_);
    if (goes_on) returns_.push_back({&summary, config.stack});
  }

  const MaskPlan* finish(const Closure& closure, grammar::Workspace& workspace) {
    Arena& arena = workspace.arena;
    summarizer_.condense(found_);
    own_.clear();
    if (!found_.singles.empty()) own_.push_back({nullptr, arena.copy(found_.singles)});
    const std::span<const TokenId> reserved = workspace.symbols.reserved();
    withheld_.assign(reserved.begin(), reserved.end());
    for (std::size_t i = 0; closure.reads_tokens && i < closure.items.size(); ++i) {
      const grammar::NamedTokens* named = closure.items[i].edge->tokens;
      if (named == nullptr) continue;
      own_.push_back(members_of(*named, workspace));
      spend(withheld_.size() / 8);
      std::erase_if(withheld_, [&](TokenId token) { return contains(own_.back(), token); });
    }
    return arena.make<MaskPlan>(&index_->unions().of(found_.sets), arena.copy(own_),
                                arena.copy(found_.uncertain), arena.copy(withheld_));
  }

  index::Index* index_ = nullptr;
  EdgeReader reader_;
  Summarizer summarizer_;
  TokenCollector found_;
  std::vector<index::TokenSet> own_;
  std::vector<TokenId> withheld_;
  std::vector<Return> returns_;
  FlatSet<Ids<2>> done_;
};

}  // namespace

Planner::Planner(grammar::Workspace& workspace, Mutex& mutex, parser::Closures& closures,
                 index::Index& index)
    : mutex_(mutex),
      closures_(closures),
      context_{workspace, index, LiteralWalks(workspace.arena)},
      partitions_(workspace.arena),
      tokens_that_reach_(workspace.arena) {}

const MaskPlan& Planner::add_plan(const ParserState& state) {
  const MutexLock lock(mutex_);
  const MaskPlan* plan = state.plan.load(std::memory_order_relaxed);
  if (plan == nullptr) {
    plan = ThreadScratch::of<PlanBuilder>().run(state, context_);
    state.plan.store(plan, std::memory_order_release);
  }
  return *plan;
}

const TokenPartition& Planner::partition(const ParserState& state) {
  return partitions_.get(mutex_, &state, [&] {
    mutex_.assume_held();
    return make_partition(state, closures_, context_);
  });
}

// To leave, a token must hold a byte that can come after the edge.
const std::uint32_t* Planner::may_leave_unlisted(const TokenPartition::Scan& scan) {
  if (terminal::final_byte(*scan.item.terminal)) return nullptr;
  const Config next{scan.item.edge->next, scan.item.stack};
  return tokens_that_reach_.get(mutex_, next, [&] {
    mutex_.assume_held();
    const std::bitset<256> bytes = parser::next_bytes(closures_.make({&next, 1})->items);
    return bytes.any() ? context_.index.tokens_going_on_with(bytes) : nullptr;
  });
}

}  // namespace guideway::mask
