#pragma once

#include <compare>
#include <cstdint>
#include <span>
#include <vector>

#include "grammar/workspace.h"
#include "index/index.h"
#include "mask/exclusion_walk.h"
#include "mask/literal_walk.h"
#include "parser/items.h"

namespace guideway::mask {

// What the planning of one constraint works with. It is used under the program's lock.
struct PlanningContext {
  grammar::Workspace& workspace;
  index::Index& index;
  LiteralWalks literal_walks;
};

// The unread rest of the tokens that reach one cursor in the token trie. Once a string's closing
// quote has been read, for example, the suffixes include the `,` of the token `abc",`. It fits a
// machine word.
class Suffixes {
 public:
  explicit Suffixes(index::TrieCursor in_tokens, bool guessed = false)
      : id_(2 * in_tokens.id() + (guessed ? 1 : 0)) {}

  index::TrieCursor in_tokens() const { return index::TrieCursor::with_id(id_ / 2); }
  // Whether the way here rests on a guess at captured text.
  bool guessed() const { return (id_ & 1) != 0; }
  Suffixes guessed_if(bool condition) const {
    return Suffixes(in_tokens(), guessed() || condition);
  }

  std::uint64_t id() const { return id_; }
  auto operator<=>(const Suffixes&) const = default;

 private:
  std::uint64_t id_;
};

// Tokens as they are found: in any order, and perhaps more than once.
struct TokenCollector {
  std::vector<index::TokenSet> sets;  // The index owns these.
  std::vector<TokenId> singles;       // Those that end inside literals.
  std::vector<TokenId> uncertain;     // Those that rest on a guess.

  void clear() {
    sets.clear();
    singles.clear();
    uncertain.clear();
  }

  void add(const index::TokenSet& tokens, bool guessed, std::size_t mask_words);
};

// Finds the tokens that end inside one edge, and those that go on past it.
class EdgeReader {
 public:
  struct Exit {
    Suffixes suffixes;
    grammar::RuleState* next;
    std::uint32_t literal;  // The literal that was read, if any, which `next` has yet to see.
  };

  // What comes before and after the item's own text.
  struct Setting {
    bool ends_output = false;  // Nothing follows the item's rule.
    bool skips_space = false;  // Tokens that start with a space are left out.
  };

  void use(PlanningContext& context) {
    context_ = &context;
    index_ = &context.index;
  }

  // Reads the suffixes along the rest of the item's edge. The tokens that end there are added to
  // `found`. Those that go on are the exits, which last until the next call. It ignores the item's
  // stack, and edges that read whole tokens.
  std::span<const Exit> read(Suffixes from, const parser::ScanItem& item, Setting setting,
                             TokenCollector& found);

  // The scan from which the last sets came: that of the item's terminal, less what is excluded.
  const index::Entry& scanned() const { return *scanned_; }

 private:
  struct LiteralStep {
    index::TrieCursor in_tokens;
    grammar::LiteralCursor in_literals;
  };

  void read_terminal(Suffixes from, const parser::ScanItem& item, Setting setting,
                     TokenCollector& found);
  void read_literals(Suffixes from, const parser::ScanItem& item, bool skips_space,
                     TokenCollector& found);

  index::Index* index_ = nullptr;
  PlanningContext* context_ = nullptr;
  const index::Entry* scanned_ = nullptr;
  std::vector<Exit> exits_;
  std::vector<LiteralStep> literal_steps_;
  ExclusionWalk exclusions_;
};

// The tokens that an edge names.
index::TokenSet members_of(const grammar::NamedTokens& tokens, grammar::Workspace& workspace);

}  // namespace guideway::mask
