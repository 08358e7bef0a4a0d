#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <tuple>

#include "regular/builder.h"
#include "regular/derivatives.h"
#include "regular/quote_source.h"
#include "support/memo.h"

namespace guideway::regular {

// Finds where a quote that must also be in another language can end. A search of derivatives would
// intern an expression for each position of the source. This runs the other language along the
// text, and keeps the outcome at regular positions. Runs from different starts soon fall into the
// same state, and then the later ones stop, so all of them together take linear time.
//
// The caller holds the store's mutex, and a search may release it for a moment, as Explorer's do.
class QuoteSearch {
 public:
  QuoteSearch(Arena& arena, Builder& build, Derivatives& derivatives)
      : build_(build), derivatives_(derivatives), ends_(arena) {}

  // The two forms of a language for which is_quote() holds.
  Quote take_apart(const Expr* expr);
  const Expr* put_together(const Quote& quote);

  // As in Store. The second is only for a quote with a filter.
  bool is_empty(const Quote& quote);
  void for_each_end(const Quote& quote, const std::function<std::uint32_t(Piece)>& visit);

 private:
  using Checkpoint = std::tuple<const QuoteSource*, std::uint32_t, const Expr*>;

  QuoteSource::Probe probe(const Quote& quote, std::uint32_t position, Interval lengths);
  std::optional<std::uint32_t> first_end(const QuoteSource& source, std::uint32_t position,
                                         const Expr* filter, std::uint32_t max_length);
  const Expr* step(const Expr* filter, char32_t c);
  void take_turn();

  Builder& build_;
  Derivatives& derivatives_;
  Memo<Checkpoint, std::optional<std::uint32_t>> ends_;
};

}  // namespace guideway::regular
