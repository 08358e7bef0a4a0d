#include "mask/partition.h"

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

// The working memory for one partition at a time. A partition names the stack of each token, so it
// goes on from an exit with the parser's closure, where a plan would take a summary.
class Partitioner {
 public:
  TokenPartition run(const parser::ParserState& state, parser::Closures& closures,
                     PlanningContext& context) {
    reset(context);
    index::Index& index = context.index;
    const Start root{index.root()};
    for (const ScanItem& item : state.items) read(root, item, false);
    for (const ScanItem& item : state.closure->items) {
      read(root, item, state.strips_space);
      if (const grammar::NamedTokens* tokens = item.edge->tokens) {
        named_.push_back({members_of(*tokens, context.workspace), {item.edge->next, item.stack}});
      }
    }
    if (const index::TrieCursor space = index.child(root.in_tokens, ' ');
        space && state.strips_space) {
      for (const ScanItem& item : state.closure->items) read({space}, item, false);
    }
    while (!exits_.empty()) follow_exits(closures);
    Arena& arena = context.workspace.arena;
    sort_distinct(found_.singles);
    return {arena.copy(scans_), arena.copy(named_), arena.copy(found_.singles),
            arena.copy(literal_items_)};
  }

 private:
  struct Start {
    index::TrieCursor in_tokens;
    bool after_capture = false;

    auto operator<=>(const Start&) const = default;
  };
  using Exit = std::pair<Start, parser::Config>;

  void reset(PlanningContext& context) {
    reader_.use(context);
    found_.clear();
    scans_.clear();
    named_.clear();
    literal_items_.clear();
    exits_.clear();
    done_.clear();
  }

  // Exits at one cursor go on together, which merges their stacks.
  void follow_exits(parser::Closures& closures) {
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
      if (!done_.insert({start.in_tokens.id(), address_of(closure), start.after_capture})) continue;
      for (const ScanItem& item : closure->items) read(start, item, false);
    }
  }

  // All that rests on a guess is left to the plan's uncertain tokens.
  void read(Start from, ScanItem item, bool skips_space) {
    if (item.guessed) return;
    const std::size_t singles_before = found_.singles.size();
    found_.sets.clear();
    const EdgeReader::Setting setting{item.stack->ends_output(), skips_space};
    for (const EdgeReader::Exit& exit :
         reader_.read(Suffixes(from.in_tokens), item, setting, found_)) {
      if (exit.suffixes.guessed()) continue;
      exits_.push_back({{exit.suffixes.in_tokens(), from.after_capture || exit.next->capture()},
                        {exit.next, item.stack, exit.literal}});
    }
    if (found_.singles.size() != singles_before) literal_items_.push_back(item);
    if (found_.sets.empty()) return;
    if (item.edge->max_tokens != 0) ++item.tokens;
    scans_.push_back({from.in_tokens, reader_.scanned().tokens(), item, from.after_capture});
  }

  EdgeReader reader_;
  TokenCollector found_;
  MeteredVector<TokenPartition::Scan> scans_;
  std::vector<TokenPartition::Named> named_;
  std::vector<ScanItem> literal_items_;
  std::vector<Exit> exits_;
  std::vector<Exit> round_;
  std::vector<parser::Config> configs_;
  FlatSet<Ids<3>> done_;  // The closures read at each start.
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
