#include "regular/quote_search.h"

#include <algorithm>
#include <array>
#include <vector>

#include "support/check.h"
#include "support/metered.h"
#include "support/work.h"

namespace guideway::regular {
namespace {

constexpr std::uint32_t kStride = 16;  // From one checkpoint to the next.
// Other runs seldom meet one that is inside a large count, so that is kept only if it was long.
constexpr std::size_t kCheckpointsOfLongRun = 16;

}  // namespace

Quote QuoteSearch::take_apart(const Expr* expr) {
  Quote quote;
  std::vector<const Expr*> others;
  for (const Expr* operand : operands_of(Kind::both, expr)) {
    if (operand->kind == Kind::quote && quote.source == nullptr) {
      quote.source = operand->quote->source;
      quote.at = operand->quote->at;
    } else if (limits_only_length(operand)) {
      quote.lengths = operand->facts.lengths;
    } else {
      others.push_back(operand);
    }
  }
  GUIDEWAY_DCHECK(quote.source != nullptr);
  if (!others.empty()) quote.filter = build_.both(others);
  return quote;
}

const Expr* QuoteSearch::put_together(const Quote& quote) {
  const Expr* plain = build_.quote(*quote.source, quote.at);
  if (quote.filter == nullptr && quote.lengths == kAllLengths) return plain;
  return build_.both(std::array{plain, build_.of_length(quote.lengths),
                                quote.filter != nullptr ? quote.filter : build_.anything()});
}

bool QuoteSearch::is_empty(const Quote& quote) {
  if (quote.filter == build_.nothing()) return true;
  if (quote.filter == nullptr) return !quote.source->has_end(quote.at, quote.lengths);
  bool found = false;
  for_each_end(quote, [&](Piece /*any*/) {
    found = true;
    return 0U;
  });
  return !found;
}

void QuoteSearch::for_each_end(const Quote& quote,
                               const std::function<std::uint32_t(Piece)>& visit) {
  const Interval lengths = overlap(quote.lengths, quote.filter->facts.lengths);
  if (lengths.empty()) return;
  quote.source->for_each_end(
      quote.at, lengths,
      [&](std::uint32_t position, Interval left) { return probe(quote, position, left); }, visit);
}

QuoteSource::Probe QuoteSearch::probe(const Quote& quote, std::uint32_t position,
                                      Interval lengths) {
  const QuoteSource& source = *quote.source;
  if (lengths.min > source.size() - position) return {};
  std::optional<std::uint32_t> end = first_end(source, position, quote.filter, lengths.max);
  if (end && *end - position < lengths.min) {
    const Expr* filter = quote.filter;
    for (std::uint32_t i = 0; i < lengths.min && filter != build_.anything(); ++i) {
      if (i % kStride == 0) take_turn();
      filter = step(filter, source.text()[position + i]);
      if (filter == build_.nothing()) return {std::nullopt, i + 1};
    }
    end = first_end(source, position + lengths.min, filter, lengths.max - lengths.min);
  }
  if (end && *end - position <= lengths.max) return {end};
  return {std::nullopt, lengths.max == kUnbounded ? kUnbounded : lengths.max + 1};
}

// The first cut at which the filter accepts the text from `position` on. Past `max_length` it may
// give none, but a run that passes several checkpoints goes on, so that its outcome can be kept.
std::optional<std::uint32_t> QuoteSearch::first_end(const QuoteSource& source,
                                                    std::uint32_t position, const Expr* filter,
                                                    std::uint32_t max_length) {
  const bool is_brief = max_length <= kStride;
  const std::uint32_t last =
      is_brief ? std::min(source.size(), position + max_length) : source.size();
  std::optional<std::uint32_t> end;
  MeteredVector<Checkpoint> passed;
  for (; filter != build_.nothing(); filter = step(filter, source.text()[position++])) {
    if (filter == build_.anything() || (filter->facts.nullable && source.is_cut(position))) {
      end = source.next_cut(position);
      break;
    }
    if (position == last) break;
    if (position % kStride != 0) continue;
    take_turn();
    if (is_brief || filter->facts.finite()) continue;
    if (const auto* known = ends_.find({&source, position, filter})) {
      end = *known;
      break;
    }
    passed.emplace_back(&source, position, filter);
  }
  for (const Checkpoint& checkpoint : passed) {
    if (passed.size() >= kCheckpointsOfLongRun ||
        std::get<const Expr*>(checkpoint)->facts.counted_length <= kStride) {
      take_turn();
      ends_.insert(checkpoint, end);
    }
  }
  return end;
}

// As Derivatives::by(), but a step among few transitions is paid for by take_turn().
const Expr* QuoteSearch::step(const Expr* filter, char32_t c) {
  if (filter->derivatives == nullptr || filter->derivatives->size() > kStride) {
    return derivatives_.by(filter, c);
  }
  for (const Transition& move : *filter->derivatives) {
    if (move.chars->contains(c)) return move.target;
  }
  return build_.nothing();
}

void QuoteSearch::take_turn() {
  spend();
  build_.mutex().give_way_at_times();
}

}  // namespace guideway::regular
