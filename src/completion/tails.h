#pragma once

#include <cstdint>
#include <span>
#include <tuple>

#include "completion/search_context.h"
#include "completion/terminal_search.h"
#include "parser/items.h"
#include "support/memo.h"

namespace guideway::completion {

// The ways to finish the edge that an item is in. It takes no notice of the edge's guess or of its
// limit on tokens.
class Tails {
 public:
  struct Tail {
    Ending ending;
    std::uint32_t literal = grammar::kNoLiteral;
  };

  explicit Tails(const SearchContext& context);

  // A shortest tail for each state in which the filter may be left, as far as they matter. Where
  // the next state depends on the literal, one for each literal.
  std::span<const Tail> of(const parser::ScanItem& item, const FilterState& filter);

  // The item's tails in a fixed order, roughly from the shortest, each for a different string.
  // It gives `count` or more, or else all that there are. The edge must read text.
  std::span<const Ending> distinct(const parser::ScanItem& item, const FilterState& filter,
                                   std::size_t count);

 private:
  using TailList = MeteredVector<Tail>;

  std::span<const Tail> of_terminal(TerminalSpot spot, bool delimited);
  std::span<const Tail> search_to_end(const TerminalSpot& start, bool delimited, Effort effort);
  bool is_best(const Ending& ending, const TerminalSpot& start, bool delimited) const;
  bool exceeds_bound(const TerminalSpot& start, std::span<const Tail> tails) const;
  TailList of_literals(const parser::ScanItem& item, const FilterState& filter, bool wants_all);
  TailList of_tokens(const grammar::NamedTokens& tokens, const FilterState& filter);
  std::span<const Ending> list_tails(const TerminalSpot& start, bool delimited, std::size_t count);

  const SearchContext& context_;
  QuoteTails quotes_;
  Memo<std::pair<TerminalSpot, bool>, std::span<const Tail>> in_terminals_;
  Memo<std::tuple<const grammar::Edge*, grammar::ExclusionCursor, FilterState>,
       std::span<const Tail>>
      in_other_edges_;
  Memo<std::tuple<TerminalSpot, bool, std::size_t>, std::span<const Ending>> distinct_;
};

}  // namespace guideway::completion
