#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "grammar/workspace.h"
#include "index/index.h"
#include "matcher/edge_reader.h"
#include "support/flat_set.h"

namespace guideway::matcher {

// Sorted and distinct.
struct Leads {
  Leads() = default;
  explicit Leads(std::span<const Lead> leads);

  std::span<const Lead> items;
  std::uint64_t hash = 0;
};

// What the rest of a rule, from one state on, makes of some leads. It holds whatever has called the
// rule, so a position with a new stack is planned from known summaries, one for each frame.
struct Summary {
  // The tokens that end within the rule, as in a Haul.
  std::span<const index::TokenSet> sets;
  std::span<const TokenId> singles;
  std::span<const TokenId> suspects;
  Leads ends;  // The tokens that go on past its end.
};

// Works out summaries, and leaves each with its state. This is only working memory, for one
// constraint at a time and under its program's lock.
class Summarizer {
 public:
  void use(index::Index& index, grammar::Workspace& workspace);

  // With `ends_output`, nothing follows the rule, and ends may be left out.
  const Summary& get(const Leads& leads, grammar::RuleState* state, bool ends_output);

  // Adds a summary's tokens.
  void add(const Summary& summary, bool unsure, Haul& haul) const;
  // Leaves each set once, and a few sets in place of many.
  void condense(Haul& haul);

 private:
  // The summaries of one state form a tree, which branches on two bits of the hash at each level.
  struct Known {
    Leads leads;
    bool ends_output;
    bool finished = false;
    std::uint32_t draft = 0;  // Meaningless once the run that set it is over.
    std::array<Known*, 4> branches = {};
    Summary summary = {};
  };

  // A state that some tokens reach, within the rule of a draft.
  struct Item {
    Item(std::uint32_t in, Lead at, grammar::RuleState* reached)
        : draft(in), lead(at), state(reached) {}

    std::uint32_t draft;
    Lead lead;
    grammar::RuleState* state;
  };

  struct Call {
    const Known* callee;
    bool unsure;
  };

  // A summary under way. Rules may call each other at one place, so all grow until none can.
  struct Draft {
    Known* known = nullptr;
    Haul haul;
    std::vector<Lead> ends;
    std::vector<Call> calls;
    std::vector<Item> callers;  // Where each goes on. The lead is where it called.
    std::size_t calls_visited = 0;
    bool on_path = false;
  };

  Known& find(const Leads& leads, grammar::RuleState* state, bool ends_output);
  void open(Known& known, grammar::RuleState* state);
  void reach(std::uint32_t draft, Lead lead, grammar::RuleState* state);
  void expand(std::uint32_t draft, Lead lead, grammar::RuleState* state);
  void read(std::uint32_t draft, Lead lead, const grammar::Edge& edge);
  void call(std::uint32_t draft, Lead lead, const grammar::Edge& edge);
  void end_rule(Draft& draft, Lead lead);
  void finish_all();
  void finish(Draft& draft);
  void add_callees(Draft& draft);

  index::Index* index_ = nullptr;
  grammar::Workspace* workspace_ = nullptr;
  EdgeReader reader_;
  MeteredVector<Draft> drafts_;  // The first draft_count_ are in use; the rest keep their memory.
  std::uint32_t draft_count_ = 0;
  std::vector<Item> pending_;
  std::vector<std::uint32_t> path_;
  FlatSet<Ids<3>> reached_;
  FlatSet<Ids<1>> seen_;
};

}  // namespace guideway::matcher
