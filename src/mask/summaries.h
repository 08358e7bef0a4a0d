#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "grammar/workspace.h"
#include "index/index.h"
#include "mask/edge_reader.h"
#include "support/flat_set.h"

namespace guideway::mask {

// Sorted and distinct.
struct SuffixesList {
  SuffixesList() = default;
  explicit SuffixesList(std::span<const Suffixes> list);

  std::span<const Suffixes> items;
  std::uint64_t hash = 0;
};

// What the rest of a rule, from one state on, makes of some suffixes: which tokens end within the
// rule, and which run on past its end. As a procedure summary does in program analysis, it holds
// whatever has called the rule. So a parser state with a new stack is planned from known summaries,
// one for each frame.
struct Summary {
  // The tokens that end within the rule, as in a TokenCollector.
  std::span<const index::TokenSet> sets;
  std::span<const TokenId> singles;
  std::span<const TokenId> uncertain;
  SuffixesList ends;  // The tokens that go on past its end.
};

// One summary of a state. Those of one state form a tree, which branches on two bits of the hash at
// each level: most states have one or two, and a table for each would cost more than they do.
struct SummaryNode {
  SuffixesList list;  // The key, with ends_output.
  bool ends_output;
  bool finished = false;
  std::uint32_t number = 0;  // Of its Pending. Meaningless once the run that set it is over.
  std::array<SummaryNode*, 4> branches = {};
  Summary summary = {};
};

// Works out summaries, and leaves each with its state. It is a worklist algorithm over pairs of
// suffixes and a state, which opens a summary for each rule that is called. This is only working
// memory, for one constraint at a time and under its program's lock.
class Summarizer {
 public:
  void use(PlanningContext& context);

  // With `ends_output`, nothing follows the rule, and ends may be left out.
  const Summary& get(const SuffixesList& list, grammar::RuleState* state, bool ends_output);

  // Adds a summary's tokens.
  void add(const Summary& summary, bool guessed, TokenCollector& found) const;
  // Leaves each set once, and a few sets in place of many.
  void condense(TokenCollector& found);

 private:
  // A state that some tokens reach, within the rule of a Pending.
  struct Item {
    Item(std::uint32_t in, Suffixes at, grammar::RuleState* reached)
        : number(in), suffixes(at), state(reached) {}

    std::uint32_t number;
    Suffixes suffixes;
    grammar::RuleState* state;
  };

  struct Call {
    const SummaryNode* callee;
    bool guessed;
  };

  // A summary under way. Rules may call each other at one offset, so all grow until none can.
  struct Pending {
    SummaryNode* known = nullptr;
    TokenCollector found;
    std::vector<Suffixes> ends;
    std::vector<Call> calls;
    std::vector<Item> callers;  // Where each goes on. The suffixes are those at its call.
    std::size_t calls_visited = 0;
    bool on_path = false;
  };

  SummaryNode& find(const SuffixesList& list, grammar::RuleState* state, bool ends_output);
  void open(SummaryNode& known, grammar::RuleState* state);
  void reach(std::uint32_t number, Suffixes suffixes, grammar::RuleState* state);
  void expand(std::uint32_t number, Suffixes suffixes, grammar::RuleState* state);
  void read(std::uint32_t number, Suffixes suffixes, const grammar::Edge& edge);
  void call(std::uint32_t number, Suffixes suffixes, const grammar::Edge& edge);
  void end_rule(Pending& pending, Suffixes suffixes);
  void finish_all();
  void finish(Pending& pending);
  void add_callees(Pending& pending);

  index::Index* index_ = nullptr;
  grammar::Workspace* workspace_ = nullptr;
  EdgeReader reader_;
  MeteredVector<Pending> open_;  // The first open_count_ are in use; the rest keep their memory.
  std::uint32_t open_count_ = 0;
  std::vector<Item> pending_;
  std::vector<std::uint32_t> path_;
  FlatSet<Ids<3>> reached_;
  FlatSet<Ids<1>> seen_;
};

}  // namespace guideway::mask
