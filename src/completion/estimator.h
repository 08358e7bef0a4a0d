#pragma once

#include <atomic>
#include <bitset>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <tuple>

#include "completion/completion.h"
#include "completion/rule_search.h"
#include "completion/search_context.h"
#include "support/memo.h"
#include "support/mutex.h"

namespace guideway::completion {

// Finds a shortest completion of each way in which an output is being read, that is, of each item
// and configuration. An *estimate* holds for every output that gets there, so it is remembered. It
// is put together from three levels: the rest of an edge (Tails), the rest of a rule (RuleSearch),
// and the rules on the stack (here).
//
// Any number of threads may use it at once. A repeated question takes no lock. Its own lock is
// taken before the program's.
class Estimator {
 public:
  // Once an item has read any of its literals, the output can be finished with so many bytes and
  // then `rest`.
  struct LiteralsBound {
    std::uint64_t bytes;
    Completion rest;
  };

  // The arguments are as in SearchContext.
  Estimator(const Recognizer& recognizer, terminal::Store& terminals, Mutex& program_mutex,
            MemoryGauge& gauge, std::span<const TokenId> stop_tokens,
            const std::bitset<256>& lacking, Effort effort);

  Completion of(const parser::Config& config, const FilterState& filter) GUIDEWAY_EXCLUDES(mutex_);
  Completion of(const parser::ScanItem& item, const FilterState& filter) GUIDEWAY_EXCLUDES(mutex_);
  // How many bytes of the latter are in the item's own edge.
  std::uint64_t bytes_in_edge(const parser::ScanItem& item, const FilterState& filter)
      GUIDEWAY_EXCLUDES(mutex_);

  // False if every estimate so far is a shortest completion. See TerminalSearch.
  bool has_dived() const { return has_dived_.load(std::memory_order_relaxed); }

  // For a constraint with no ban. Nothing if some literal has no plain completion.
  std::optional<LiteralsBound> literals_bound(const parser::ScanItem& item)
      GUIDEWAY_EXCLUDES(mutex_);

  // As TextSearch::run(), for one real output.
  Completion realize(const Position& position, Output& output, Completion hint)
      GUIDEWAY_EXCLUDES(mutex_);

 private:
  struct ItemEstimate {
    const Text* text;
    std::uint64_t bytes_in_edge;
  };
  using ItemKey = std::pair<parser::ScanItem, FilterState>;

  static ItemKey key_of(parser::ScanItem item, const FilterState& filter);
  const ItemEstimate& item_estimate(const parser::ScanItem& item, const FilterState& filter)
      GUIDEWAY_EXCLUDES(mutex_);

  const Text* from_config(const parser::Config& config, const FilterState& filter)
      GUIDEWAY_REQUIRES(mutex_);
  ItemEstimate from_item(const ItemKey& key) GUIDEWAY_REQUIRES(mutex_);
  Completion from_position(const Position& position) GUIDEWAY_REQUIRES(mutex_);
  const Text* from_stack(const parser::GssNode* stack, const FilterState& filter)
      GUIDEWAY_REQUIRES(mutex_);
  const Text* search_stacks(const parser::GssNode* stack, const FilterState& filter)
      GUIDEWAY_REQUIRES(mutex_);
  std::optional<LiteralsBound> find_literals_bound(const parser::ScanItem& item)
      GUIDEWAY_REQUIRES(mutex_);
  Length to_end_of_rule(grammar::RuleState* state) GUIDEWAY_REQUIRES(mutex_);
  Length longest_literal(const grammar::LiteralTrie& node) GUIDEWAY_REQUIRES(mutex_);
  Completion search_text(const Position& position, Output& output, Completion hint)
      GUIDEWAY_REQUIRES(mutex_);
  Completion realize_rule(grammar::RuleState* rule, const FilterState& filter)
      GUIDEWAY_REQUIRES(mutex_);

  Mutex mutex_;  // Guards the arena, the searches, and inserts into the memos.
  Arena arena_;
  std::atomic<bool> has_dived_ = false;
  const SearchContext context_;
  RuleSearch rules_ GUIDEWAY_GUARDED_BY(mutex_);
  // A null text is no completion.
  Memo<std::pair<parser::Config, FilterState>, const Text*> configs_{arena_};
  Memo<ItemKey, ItemEstimate> items_{arena_};
  Memo<std::pair<const parser::GssNode*, FilterState>, const Text*> stacks_{arena_};
  Memo<parser::ScanItem, std::optional<LiteralsBound>> literals_bounds_{arena_};
  Memo<const grammar::LiteralTrie*, Length> longest_literals_{arena_};
  Memo<grammar::RuleState* const*, Length> longest_values_{arena_};
};

}  // namespace guideway::completion
