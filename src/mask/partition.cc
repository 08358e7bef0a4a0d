#include "mask/partition.h"

#include <algorithm>
#include <bit>
#include <optional>
#include <utility>

#include "support/flat_set.h"
#include "support/sorted.h"
#include "support/thread_scratch.h"
#include "support/work.h"
#include "terminal/completion_bound.h"

namespace guideway::mask {
namespace {

using parser::ScanItem;

// Follows a state's tokens along all their ways. It names the stack of each, so it goes on from an
// exit with the parser's closure, where a plan would take a summary.
class WayWalk {
 protected:
  struct Start {
    index::TrieCursor in_tokens;
    bool after_capture = false;

    auto operator<=>(const Start&) const = default;
  };
  // How an item is met.
  struct Visit {
    Start from;
    bool is_under_way = false;
    bool skips_space = false;
  };

  // Calls visit(item, how) for each item that some tokens reach. That goes on through read().
  template <typename Visitor>
  void walk(const parser::ParserState& state, parser::Closures& closures, PlanningContext& context,
            Visitor visit) {
    reader_.use(context);
    found_.clear();
    exits_.clear();
    done_.clear();
    const Start root{context.index.root()};
    for (const ScanItem& item : state.items) visit(item, Visit{root, true});
    for (const ScanItem& item : state.closure->items) {
      visit(item, Visit{root, false, state.strips_space});
    }
    if (const index::TrieCursor space = context.index.child(root.in_tokens, ' ');
        space && state.strips_space) {
      for (const ScanItem& item : state.closure->items) visit(item, Visit{{space}});
    }
    // Exits at one cursor go on together, which merges their stacks.
    while (!exits_.empty()) {
      round_.swap(exits_);
      exits_.clear();
      sort_distinct(round_);
      for (std::size_t i = 0; i < round_.size();) {
        const Start start = round_[i].first;
        configs_.clear();
        for (; i < round_.size() && round_[i].first == start; ++i) {
          configs_.push_back(round_[i].second);
        }
        const parser::Closure* closure = closures.make(configs_);
        if (done_.insert({start.in_tokens.id(), address_of(closure), start.after_capture})) {
          for (const ScanItem& item : closure->items) visit(item, Visit{start});
        }
      }
    }
  }

  // Adds to found_ the tokens that end inside the item, and returns whether any go on past it.
  bool read(const ScanItem& item, const Visit& how, bool follows_guesses) {
    const EdgeReader::Setting setting{item.stack->ends_output(), how.skips_space};
    const std::span<const EdgeReader::Exit> exits =
        reader_.read(Suffixes(how.from.in_tokens), item, setting, found_);
    for (const EdgeReader::Exit& exit : exits) {
      if (exit.suffixes.guessed() && !follows_guesses) continue;
      exits_.push_back({{exit.suffixes.in_tokens(), how.from.after_capture || exit.next->capture()},
                        {exit.next, item.stack, exit.literal}});
    }
    return !exits.empty();
  }

  EdgeReader reader_;
  TokenCollector found_;

 private:
  using Exit = std::pair<Start, parser::Config>;

  std::vector<Exit> exits_;
  std::vector<Exit> round_;
  std::vector<parser::Config> configs_;
  FlatSet<Ids<3>> done_;  // The closures read at each start.
};

// The working memory for one partition at a time.
class Partitioner : WayWalk {
 public:
  TokenPartition run(const parser::ParserState& state, parser::Closures& closures,
                     PlanningContext& context) {
    scans_.clear();
    named_.clear();
    literal_items_.clear();
    openings_.clear();
    for (const ScanItem& item : state.closure->items) {
      if (const grammar::NamedTokens* tokens = item.edge->tokens) {
        named_.push_back({members_of(*tokens, context.workspace), {item.edge->next, item.stack}});
      }
    }
    walk(state, closures, context, [&](const ScanItem& item, const Visit& how) { add(item, how); });
    Arena& arena = context.workspace.arena;
    sort_distinct(found_.singles);
    sort_distinct(openings_);
    return {arena.copy(scans_), arena.copy(named_), arena.copy(found_.singles),
            arena.copy(literal_items_), arena.copy(openings_)};
  }

 private:
  // All that rests on a guess is left to the plan's uncertain tokens.
  void add(ScanItem item, const Visit& how) {
    if (item.guessed) return;
    const std::size_t singles_before = found_.singles.size();
    found_.sets.clear();
    const bool has_exits = read(item, how, false);
    if (found_.singles.size() != singles_before) literal_items_.push_back(item);
    if ((has_exits || !found_.sets.empty()) && is_opening(item, how)) openings_.push_back(item);
    if (found_.sets.empty()) return;
    if (item.edge->max_tokens != 0) ++item.tokens;
    scans_.push_back(
        {how.from.in_tokens, reader_.scanned().tokens(), item, how.from.after_capture});
  }

  // White space may come before a separator's comma, and commits to nothing.
  static bool is_opening(const ScanItem& item, const Visit& how) {
    if (item.edge->repeats) return !item.terminal->accepting();
    return !how.is_under_way && !item.edge->room.is_none();
  }

  MeteredVector<TokenPartition::Scan> scans_;
  std::vector<TokenPartition::Named> named_;
  std::vector<ScanItem> literal_items_;
  std::vector<ScanItem> openings_;
};

// The working memory for one call of write_unbarred() at a time.
class BarrierWalk : WayWalk {
 public:
  void run(const parser::ParserState& state, std::span<const Barrier> barriers,
           parser::Closures& closures, PlanningContext& context, Mask mask) {
    index::Index& index = context.index;
    mask.clear();
    walk(state, closures, context, [&](const ScanItem& item, const Visit& how) {
      spend(barriers.size() / 8);
      const auto barrier = std::ranges::find_if(barriers, [&](const Barrier& candidate) {
        return candidate.edge == item.edge && candidate.stack == item.stack &&
               (how.is_under_way || !candidate.is_under_way);
      });
      if (barrier != barriers.end() && !barrier->is_under_way) return;
      found_.clear();
      read(item, how, true);
      if (barrier == barriers.end()) {
        for (const index::TokenSet& tokens : found_.sets) mask.add(tokens);
        mask.add({nullptr, found_.singles});
        mask.add({nullptr, found_.uncertain});
      } else if (const std::optional<std::uint8_t> last = terminal::final_byte(*item.terminal)) {
        mask.add({nullptr, index.tokens_at(index.child(index.root(), *last))});
      }
    });
    for (const ScanItem& item : state.closure->items) {
      if (item.edge->tokens != nullptr) mask.add(members_of(*item.edge->tokens, context.workspace));
    }
  }
};

// A terminal with a limit on its length has a new state at each step. But where a token leaves any
// of them follows from where it leaves the terminal without the limit, and from its number of
// characters. So they share one division of the tokens. Nothing for other terminals.
std::optional<std::span<const index::Outcome>> outcomes_by_length(index::Index& index,
                                                                  terminal::Store& terminals,
                                                                  const terminal::DfaState& state) {
  if (state.expr() == nullptr || state.decoder().phase != terminal::Phase::boundary)
    return std::nullopt;
  regular::Store& expressions = terminals.expressions();
  const regular::Expr* content = expressions.without_length_limit(state.expr());
  if (content == nullptr) return std::nullopt;
  const regular::Expr* counter =
      expressions.repeat(expressions.any_char(), 0, index.tables()->trie().max_token_bytes());
  return index.outcomes(index.root(),
                        terminal::between_characters(terminals, content, state.encoding()),
                        terminal::between_characters(terminals, counter, state.encoding()));
}

TokenId first_of(const index::TokenSet& tokens) {
  if (tokens.bitmap == nullptr) return tokens.list.front();
  std::size_t word = 0;
  while (tokens.bitmap[word] == 0) ++word;
  return static_cast<TokenId>(32 * word) + std::countr_zero(tokens.bitmap[word]);
}

}  // namespace

TokenPartition make_partition(const parser::ParserState& state, parser::Closures& closures,
                              PlanningContext& context) {
  return ThreadScratch::of<Partitioner>().run(state, closures, context);
}

void write_unbarred(const parser::ParserState& state, std::span<const Barrier> barriers,
                    parser::Closures& closures, PlanningContext& context, Mask mask) {
  ThreadScratch::of<BarrierWalk>().run(state, barriers, closures, context, mask);
}

void add_groups(index::Index& index, terminal::Store& terminals, const Vocabulary& vocabulary,
                const TokenPartition::Scan& scan, const terminal::DfaState* terminal,
                std::vector<TokenGroup>& groups) {
  const std::optional<std::span<const index::Outcome>> by_length =
      scan.start == index.root() ? outcomes_by_length(index, terminals, *terminal) : std::nullopt;
  const std::span<const index::Outcome> outcomes =
      by_length ? *by_length : index.outcomes(scan.start, terminal);
  spend(outcomes.size());
  for (const index::Outcome& outcome : outcomes) {
    ScanItem item = scan.item;
    item.cursor = {};
    // The tokens that close a string have one outcome, whatever their lengths.
    item.terminal =
        !by_length || outcome.state->expr() == nullptr
            ? outcome.state
            : terminals.after(terminal, vocabulary.token_bytes(first_of(outcome.tokens)));
    if (item.terminal == nullptr) continue;
    if (item.terminal->accepting() && item.edge->guesses(grammar::Guess::Extent::end)) continue;
    groups.push_back({item, outcome.tokens});
  }
}

void add_excluded_groups(index::Index& index, terminal::Store& terminals,
                         const TokenPartition::Scan& scan, std::vector<TokenGroup>& groups) {
  if (!scan.item.cursor.at) return;
  std::vector<std::pair<index::TrieCursor, ScanItem>> pending = {{scan.start, scan.item}};
  while (!pending.empty()) {
    const index::TrieCursor in_tokens = pending.back().first;
    const ScanItem before = pending.back().second;
    pending.pop_back();
    before.cursor.for_each_matching(index.child_bytes(in_tokens), [&](char byte) {
      spend();
      const index::TrieCursor child = index.child(in_tokens, static_cast<std::uint8_t>(byte));
      if (!child) return;
      ScanItem item = before;
      item.cursor = before.cursor.next(byte);
      if (!item.cursor.at) return;
      item.terminal = terminals.next(before.terminal, static_cast<std::uint8_t>(byte));
      if (item.terminal == nullptr || !parser::avoids_exclusions(terminals, item)) return;
      const std::span<const TokenId> tokens = index.tokens_at(child);
      if (!tokens.empty()) groups.push_back({item, {nullptr, tokens}});
      pending.emplace_back(child, item);
    });
  }
}

}  // namespace guideway::mask
