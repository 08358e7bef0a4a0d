#include "regular/store.h"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>
#include <vector>

#include "regular/builder.h"
#include "regular/count_truncator.h"
#include "regular/derivatives.h"
#include "regular/explorer.h"
#include "regular/expr.h"
#include "regular/quote_search.h"
#include "regular/quote_source.h"
#include "support/fair_mutex.h"
#include "support/intern_table.h"
#include "support/memo.h"
#include "support/text.h"
#include "support/work.h"

namespace guideway::regular {
namespace {

// The subsets of this many counts are few enough to be states.
constexpr std::uint32_t kFewCounts = 8;
// The largest count, in characters, that may follow a counter.
constexpr std::uint32_t kLongestRest = 64;
// How many characters ahead to look for a second count.
constexpr int kLookahead = 2;

// Whether an option of a union starts with a large count, and is worth following on its own. The
// parts of a split are never merged again, so a second large count after or inside the first would
// multiply them.
bool is_counter(const Expr* option) {
  const Expr* part = first_part(option);
  return count_of(part).min > kFewCounts && body_of(part)->facts.counted_length <= kFewCounts &&
         (option == part || option->tail->facts.counted_length <= kLongestRest);
}

// Whether, within `lookahead` characters, the union has two options that are the same counter at
// different counts, which Builder could not merge. That is how a blow-up of states begins.
bool counts_diverge(const Expr* expr, Explorer& explorer, int lookahead) {
  if (!has_counter_option(expr)) return false;
  const Exprs options = *expr->operands;
  spend(options.size());
  const auto same_counter = [](const Expr* a, const Expr* b) {
    return a->hash_without_counts == b->hash_without_counts && is_counter(b);
  };
  if (std::ranges::adjacent_find(options, same_counter) != options.end()) return true;
  return lookahead > 0 &&
         std::ranges::any_of(explorer.transitions(expr), [&](const Transition& move) {
           return counts_diverge(move.target, explorer, lookahead - 1);
         });
}

}  // namespace

bool has_counter_option(const Expr* expr) {
  return expr->kind == Kind::either && expr->facts.counted_length > kFewCounts &&
         !expr->facts.looks_around() && std::ranges::any_of(*expr->operands, is_counter);
}

std::uint32_t far_count(const Expr* expr) { return expr->facts.far_count; }

bool has_plain_completions(const Expr* expr) { return expr->facts.is_plain; }

bool takes_any_prefix(const Expr* expr) { return expr->facts.any_prefix; }

bool has_quote(const Expr* expr) { return expr->facts.has_quote; }

bool is_quote(const Expr* expr) { return quote_operand(expr) != nullptr; }

bool accepts_empty(const Expr* expr) { return expr->facts.nullable; }

std::uint32_t least_length(const Expr* expr) { return expr->facts.lengths.min; }

std::uint64_t distance_to_match(const Expr* expr) {
  std::uint64_t distance = 0;
  for (const Expr* operand : operands_of(Kind::both, expr)) distance += operand->facts.lengths.min;
  return distance;
}

std::uint32_t greatest_length(const Expr* expr) { return expr->facts.lengths.max; }

bool limits_only_length(const Expr* expr) {
  constexpr std::array<CharRange, 2> kScalarValues{{{0, 0xD7FF}, {0xE000, kMaxCodePoint}}};
  const Expr* body = body_of(expr);
  return expr->kind == Kind::empty_string ||
         (body->kind == Kind::chars && std::ranges::equal(body->chars->ranges, kScalarValues));
}

class Store::Impl {
 public:
  explicit Impl(MemoryGauge* counted_in) : gauge(counted_in), arena(counted_in) {}

  // The two uses of guarded members that need no lock: Builder's four constants never change, and
  // CountTruncator::find() only reads a Memo.
  const Builder& constants() const GUIDEWAY_UNCHECKED_LOCKING { return build; }
  const Expr* find_truncated(const Expr* expr,
                             std::uint32_t max_length) const GUIDEWAY_UNCHECKED_LOCKING {
    return truncator.find(expr, max_length);
  }

  // Each counter of a union on its own, and all its other options together.
  Exprs split_off_counters(const Expr* expr) GUIDEWAY_REQUIRES(mutex) {
    if (!counts_diverge(expr, explorer, kLookahead)) return {};
    std::vector<const Expr*> options;
    std::vector<const Expr*> others;
    for (const Expr* option : *expr->operands) {
      (is_counter(option) ? options : others).push_back(option);
    }
    options.push_back(build.either(others));
    std::vector<const Expr*> parts;
    for (const Expr* option : options) {
      if (!explorer.is_empty(option)) parts.push_back(option);
    }
    return arena.copy(parts);
  }

  MemoryGauge* const gauge;
  FairMutex mutex;
  Arena arena GUIDEWAY_GUARDED_BY(mutex);
  Builder build GUIDEWAY_GUARDED_BY(mutex){arena, mutex};
  Derivatives derivatives GUIDEWAY_GUARDED_BY(mutex){arena, build};
  QuoteSearch quotes GUIDEWAY_GUARDED_BY(mutex){arena, build, derivatives};
  Explorer explorer GUIDEWAY_GUARDED_BY(mutex){arena, build, derivatives, quotes};
  CountTruncator truncator GUIDEWAY_GUARDED_BY(mutex){arena, build, explorer};
  Memo<std::pair<const Expr*, std::uint64_t>, std::uint64_t> counts{arena};
  InternTable<const QuoteSource> sources{arena};
  Memo<const Expr*, bool> open_ended{arena};
  Memo<const Expr*, std::uint32_t> new_string_bounds{arena};
  Memo<const Expr*, Exprs> partial_derivatives{arena};
  Memo<std::pair<SpanKey<char>, SpanKey<char>>, const Expr*> by_notation_and_text{arena};
};

Store::Store(MemoryGauge* gauge) : impl_(std::make_unique<Impl>(gauge)) {}
Store::~Store() = default;

const Expr* Store::nothing() const { return impl_->constants().nothing(); }
const Expr* Store::empty_string() const { return impl_->constants().empty_string(); }
const Expr* Store::any_char() const { return impl_->constants().any_char(); }
const Expr* Store::anything() const { return impl_->constants().anything(); }

const Expr* Store::chars(std::span<const CharRange> ranges, bool negated) {
  spend(ranges.size());
  const MutexLock lock(impl_->mutex);
  if (!negated && ranges.size() == 1 && ranges[0].first == ranges[0].last && ranges[0].last < 128) {
    return impl_->build.one_char(ranges[0].first);
  }
  std::vector<CharRange> members(ranges.begin(), ranges.end());
  normalize(members);
  if (negated) members = invert(members);
  return impl_->build.chars(impl_->build.char_sets().intern(members));
}

const Expr* Store::chars(const CharSet* set) {
  const MutexLock lock(impl_->mutex);
  return impl_->build.chars(set);
}

const Expr* Store::literal(std::string_view utf8, const Expr* rest) {
  require_utf8(utf8);
  const MutexLock lock(impl_->mutex);
  for (std::size_t start = utf8.size(); start-- > 0;) {
    if (is_continuation_byte(utf8[start])) continue;
    std::size_t offset = start;
    rest = impl_->build.sequence(impl_->build.one_char(*read_utf8(utf8, offset)), rest);
  }
  return rest;
}

const Expr* Store::sequence(std::span<const Expr* const> parts) {
  const MutexLock lock(impl_->mutex);
  return impl_->build.sequence(parts, empty_string());
}

const Expr* Store::sequence(const Expr* first, const Expr* second) {
  return sequence(std::array{first, second});
}

const Expr* Store::either(std::span<const Expr* const> options) {
  const MutexLock lock(impl_->mutex);
  return impl_->build.either(options);
}

const Expr* Store::either(const Expr* a, const Expr* b) { return either(std::array{a, b}); }

const Expr* Store::both(const Expr* a, const Expr* b) {
  if (a == anything() || b == anything()) return a == anything() ? b : a;
  const MutexLock lock(impl_->mutex);
  return impl_->build.both(a, b);
}

const Expr* Store::complement(const Expr* expr) {
  const MutexLock lock(impl_->mutex);
  return impl_->build.complement(expr);
}

const Expr* Store::repeat(const Expr* expr, std::uint32_t min, std::uint32_t max) {
  const MutexLock lock(impl_->mutex);
  return impl_->build.repeat(expr, {std::min(min, kUnbounded - 1), max});
}

const Expr* Store::quotes(const CutText& text) {
  const std::uint64_t hash = text.hash();
  const auto matches = [&](const QuoteSource& source) { return source.is_of(text); };
  const QuoteSource* source = impl_->sources.find(hash, matches);
  std::unique_ptr<QuoteSource> built;
  if (source == nullptr) built = std::make_unique<QuoteSource>(text, impl_->gauge);
  const MutexLock lock(impl_->mutex);
  if (source == nullptr) {
    source = impl_->sources.intern(hash, matches, [&] {
      impl_->mutex.assume_held();
      return impl_->arena.make<std::unique_ptr<QuoteSource>>(std::move(built))->get();
    });
  }
  return impl_->build.quote(*source, source->everywhere());
}

const Expr* Store::followed_by(const Expr* rest) {
  const MutexLock lock(impl_->mutex);
  return impl_->build.lookaround(Kind::followed_by, impl_->derivatives.lookaround().at_end(rest));
}

const Expr* Store::preceded_by(const Expr* before) {
  const MutexLock lock(impl_->mutex);
  return impl_->build.lookaround(Kind::preceded_by, before);
}

const Expr* Store::whole(const Expr* expr) {
  const MutexLock lock(impl_->mutex);
  Lookaround& lookaround = impl_->derivatives.lookaround();
  return lookaround.at_end(lookaround.at_start(empty_string(), expr));
}

const Expr* Store::containing(const Expr* expr) {
  const MutexLock lock(impl_->mutex);
  Lookaround& lookaround = impl_->derivatives.lookaround();
  return lookaround.at_end(
      impl_->build.sequence(lookaround.at_start(anything(), expr), anything()));
}

// NOLINTNEXTLINE(readability-convert-member-functions-to-static)
bool Store::has_lookaround(const Expr* expr) const { return expr->facts.looks_around(); }

bool Store::is_empty(const Expr* expr) {
  if (expr->facts.inhabited || expr == nothing()) return expr == nothing();
  const MutexLock lock(impl_->mutex);
  return impl_->explorer.is_empty(expr);
}

bool Store::matches(const Expr* expr, std::string_view utf8) {
  const MutexLock lock(impl_->mutex);
  for (std::size_t offset = 0; offset < utf8.size() && expr != nothing();) {
    const std::optional<char32_t> c = read_utf8(utf8, offset);
    if (!c) return false;
    expr = impl_->derivatives.by(expr, *c);
  }
  return accepts_empty(expr);
}

std::span<const Transition> Store::transitions(const Expr* expr) {
  if (const Transitions* known = expr->transitions.load(std::memory_order_acquire)) return *known;
  const MutexLock lock(impl_->mutex);
  return impl_->explorer.transitions(expr);
}

const Expr* Store::derivative(const Expr* expr, char32_t c) {
  const Transitions moves = transitions(expr);
  spend(1 + moves.size() / 16);
  for (const Transition& move : moves) {
    if (move.chars->contains(c)) return move.target;
  }
  return nothing();
}

// To cut large sets into minterms is slow, so only those that split one of the first's take part.
void Store::for_each_joint_move(std::span<const Expr* const> languages, const JointVisitor& visit) {
  const Transitions firsts = transitions(languages.front());
  std::vector<const CharSet*> sets;
  for (const Transition& first : firsts) sets.push_back(first.chars);
  for (const Expr* language : languages.subspan(1)) {
    for (const Transition& move : transitions(language)) {
      const auto splits = [&](const Transition& first) {
        if (first.chars == move.chars) return false;
        const std::uint32_t common = count_common(*first.chars, *move.chars);
        return common != 0 && common != first.chars->size();
      };
      spend(1 + firsts.size());
      if (std::ranges::any_of(firsts, splits)) sets.push_back(move.chars);
    }
  }
  if (sets.size() > firsts.size()) {
    const MutexLock lock(impl_->mutex);
    const std::span<const CharSets::Minterm> minterms = impl_->build.char_sets().partition(sets);
    sets.clear();
    for (const CharSets::Minterm& minterm : minterms) sets.push_back(minterm.chars);
  }
  std::vector<const Expr*> targets(languages.size());
  for (const CharSet* set : sets) {
    for (std::size_t i = 0; i < languages.size(); ++i) {
      targets[i] = derivative(languages[i], set->ranges.front().first);
    }
    if (targets.front() != nothing()) visit(chars(set), targets);
  }
}

std::uint64_t Store::count(const Expr* expr, std::uint64_t cap) {
  if (expr->facts.infinite()) return cap;
  return impl_->counts.get(impl_->mutex, {expr, cap}, [&] {
    impl_->mutex.assume_held();
    return impl_->explorer.count(expr, cap);
  });
}

bool Store::is_open_ended(const Expr* expr) {
  if (expr->facts.open_ended || expr->facts.finite()) return expr->facts.open_ended;
  return impl_->open_ended.get(impl_->mutex, expr, [&] {
    impl_->mutex.assume_held();
    return impl_->explorer.is_open_ended(expr);
  });
}

Exprs Store::partial_derivatives(const Expr* expr) {
  return impl_->partial_derivatives.get(impl_->mutex, expr, [&] {
    impl_->mutex.assume_held();
    return impl_->split_off_counters(expr);
  });
}

const Expr* Store::truncate_counts(const Expr* expr, std::uint32_t max_length) {
  if (const Expr* known = impl_->find_truncated(expr, max_length)) return known;
  const MutexLock lock(impl_->mutex);
  return impl_->truncator.apply(expr, max_length);
}

const Expr* Store::with_far_count(const Expr* expr, std::uint32_t count) {
  const MutexLock lock(impl_->mutex);
  return impl_->truncator.shift_far_counts(expr, std::int64_t{count} - far_count(expr));
}

bool Store::ends_within_near_count(const Expr* expr) {
  return completion_bound(expr) <= kNearCount;
}

const Expr* Store::without_length_limit(const Expr* expr) {
  // Without its limit a quote still has a new state at each step, so there is nothing to share.
  if (is_quote(expr)) return nullptr;
  const Expr* content = nullptr;
  if (expr->kind == Kind::repeat && expr->head->kind == Kind::chars) {
    content = repeat(expr->head, 0, kUnbounded);
  } else if (expr->kind == Kind::both && limits_only_length(expr->operands->back())) {
    const MutexLock lock(impl_->mutex);
    content = impl_->build.both(expr->operands->first(expr->operands->size() - 1));
  }
  return content != expr ? content : nullptr;
}

std::uint32_t Store::completion_bound(const Expr* expr) {
  if (const Facts& facts = expr->facts; facts.rest != kUnbounded) {
    // If it has any string, the shortest is one character and then a completion.
    return std::min(facts.completion_bound(), facts.rest + 1);
  }
  const auto pumping_length = [&](const Expr* part) {
    if (part->facts.pumping_length != kUnbounded) return part->facts.pumping_length;
    const MutexLock lock(impl_->mutex);
    return impl_->truncator.pumping_length(part);
  };
  const Exprs parts = operands_of(Kind::both, expr);
  if (parts.size() == 1 || !limits_only_length(parts.back())) {
    return std::min(pumping_length(expr), greatest_length(expr));
  }
  // Under a limit on length, a completion can be shortened in steps of the pumping length for as
  // long as it stays above the least length.
  const Expr* rest = parts.front();
  for (const Expr* part : parts.subspan(1, parts.size() - 2)) rest = both(rest, part);
  const std::uint64_t shortened = std::uint64_t{least_length(parts.back())} + pumping_length(rest);
  return static_cast<std::uint32_t>(std::min<std::uint64_t>(greatest_length(expr), shortened));
}

std::uint32_t Store::new_string_bound(const Expr* expr) {
  if (expr->facts.finite() || expr->facts.has_quote) return expr->facts.lengths.max;
  return impl_->new_string_bounds.get(impl_->mutex, expr, [&] {
    impl_->mutex.assume_held();
    return impl_->explorer.new_string_bound(expr);
  });
}

Quote Store::as_quote(const Expr* expr) {
  const Exprs parts = operands_of(Kind::both, expr);
  if (parts.size() == 1 || (parts.size() == 2 && limits_only_length(parts.back()))) {
    Quote quote = *parts.front()->quote;
    if (parts.size() == 2) quote.lengths = parts.back()->facts.lengths;
    return quote;
  }
  const MutexLock lock(impl_->mutex);
  return impl_->quotes.take_apart(expr);
}

const Expr* Store::as_expr(const Quote& quote) {
  const MutexLock lock(impl_->mutex);
  return impl_->quotes.put_together(quote);
}

bool Store::is_empty(const Quote& quote) {
  if (quote.lengths.empty()) return true;
  if (quote.filter == nullptr) return !quote.source->has_end(quote.at, quote.lengths);
  const MutexLock lock(impl_->mutex);
  return impl_->quotes.is_empty(quote);
}

bool Store::follow(Quote& quote, char32_t c, const Occurrences& next) {
  if (next.count() == 0 || quote.lengths.max == 0) return false;
  quote.at = next;
  if (quote.filter == nullptr && quote.lengths == kAllLengths) return true;
  if (quote.lengths.min > 0) --quote.lengths.min;
  if (quote.lengths.max != kUnbounded) --quote.lengths.max;
  if (quote.filter == nullptr) return !is_empty(quote);
  const MutexLock lock(impl_->mutex);
  quote.filter = impl_->derivatives.by(quote.filter, c);
  if (quote.filter == anything()) quote.filter = nullptr;
  return !impl_->quotes.is_empty(quote);
}

void Store::for_each_end(const Quote& quote, const std::function<std::uint32_t(Piece)>& visit) {
  if (quote.filter == nullptr) return quote.source->for_each_end(quote.at, quote.lengths, visit);
  const MutexLock lock(impl_->mutex);
  impl_->quotes.for_each_end(quote, visit);
}

const Expr* Store::recall(std::string_view notation, std::string_view text) const {
  const Expr* const* known = impl_->by_notation_and_text.find({{notation}, {text}});
  return known != nullptr ? *known : nullptr;
}

const Expr* Store::remember(std::string_view notation, std::string_view text, const Expr* expr) {
  if (expr == nullptr) return nullptr;
  const MutexLock lock(impl_->mutex);
  return impl_->by_notation_and_text.insert({{notation}, {text}}, expr);
}

}  // namespace guideway::regular
