#include "regular/builder.h"

#include <algorithm>
#include <optional>
#include <tuple>

#include "support/check.h"
#include "support/hash.h"
#include "support/work.h"

namespace guideway::regular {
namespace {

// The canonical order of operands. Those that differ only in counts are neighbours, widest first.
bool comes_before(const Expr* a, const Expr* b) {
  if (a->hash_without_counts != b->hash_without_counts) {
    return a->hash_without_counts < b->hash_without_counts;
  }
  return std::tie(a->facts.lengths.min, b->facts.lengths.max, a->hash) <
         std::tie(b->facts.lengths.min, a->facts.lengths.max, b->hash);
}

std::vector<const Expr*> flatten(Kind kind, Exprs operands, const Expr* neutral) {
  std::vector<const Expr*> flat;
  flat.reserve(operands.size() + 8);
  for (const Expr* const& operand : operands) {
    if (operand == neutral) continue;
    for (const Expr* inner : operands_of(kind, operand)) flat.push_back(inner);
  }
  spend(flat.size());
  return flat;
}

// The count of (x{inner}){outer} as one repeat of x, if it skips no number.
std::optional<Interval> multiply_counts(Interval inner, Interval outer) {
  const std::uint64_t min = std::uint64_t{inner.min} * outer.min;
  const std::uint64_t max = std::uint64_t{inner.max} * outer.max;
  const bool endless = inner.max == kUnbounded || outer.max == kUnbounded;
  const bool has_gap =
      outer.min != outer.max && min + inner.min > std::uint64_t{inner.max} * outer.min + 1;
  if (has_gap || min >= kUnbounded || (!endless && max >= kUnbounded)) return std::nullopt;
  return Interval{static_cast<std::uint32_t>(min),
                  endless ? kUnbounded : static_cast<std::uint32_t>(max)};
}

bool has_optional_rounds(const Expr* expr) {
  return expr->kind == Kind::repeat && expr->count.min < expr->count.max;
}

// A fixed number of characters from one class. The sum of two such numbers is still a count.
bool is_run(const Expr* expr) {
  const Interval count = count_of(expr);
  const Expr* body = body_of(expr);
  return body->kind == Kind::chars && count.min == count.max && count.max < kUnbounded / 2 &&
         (body->chars->ranges.size() > 1 ||
          body->chars->ranges[0].first != body->chars->ranges[0].last);
}

}  // namespace

template <typename Matches, typename Fill>
const Expr* Builder::intern(Kind kind, const Expr* head, std::uint64_t detail, Matches&& matches,
                            Fill&& fill) {
  mutex_.give_way_at_times();
  const std::uint64_t hash = hash_of(kind, head != nullptr ? head->hash : 0, detail);
  return exprs_.intern(
      hash,
      [&](const Expr& expr) { return expr.kind == kind && expr.head == head && matches(expr); },
      [&] {
        Expr* expr = arena_.make<Expr>();
        expr->hash = hash;
        expr->kind = kind;
        expr->head = head;
        fill(*expr);
        expr->facts = deduce_facts(*expr);
        expr->hash_without_counts = static_cast<std::uint32_t>(
            hash_mix(body_of(first_part(expr))->hash,
                     kind == Kind::sequence ? expr->tail->hash_without_counts : 0));
        return expr;
      });
}

Builder::Builder(Arena& arena, FairMutex& mutex)
    : arena_(arena), mutex_(mutex), char_sets_(arena), exprs_(arena) {
  const MutexLock lock(mutex);
  nothing_ = node(Kind::nothing, nullptr);
  empty_string_ = node(Kind::empty_string, nullptr);
  any_char_ = chars(char_sets_.intern(invert({})));
  anything_ = of_length(kAllLengths);
}

const Expr* Builder::node(Kind kind, const Expr* head, const Expr* tail) {
  spend();
  return intern(
      kind, head, tail != nullptr ? tail->hash : 0,
      [&](const Expr& expr) { return expr.tail == tail; }, [&](Expr& expr) { expr.tail = tail; });
}

const Expr* Builder::list_node(Kind kind, Exprs operands) {
  if (operands.empty()) return kind == Kind::either ? nothing_ : anything_;
  if (operands.size() == 1) return operands[0];
  GUIDEWAY_DCHECK(std::adjacent_find(operands.begin(), operands.end()) == operands.end());
  std::uint64_t hash = 0;
  for (const Expr* operand : operands) hash = hash_mix(hash, operand->hash);
  return intern(
      kind, nullptr, hash,
      [&](const Expr& expr) { return std::ranges::equal(*expr.operands, operands); },
      [&](Expr& expr) { expr.operands = arena_.make<Exprs>(arena_.copy(operands)); });
}

const Expr* Builder::chars(const CharSet* set) {
  if (set->ranges.empty()) return nothing_;
  return intern(
      Kind::chars, nullptr, set->hash, [&](const Expr& expr) { return expr.chars == set; },
      [&](Expr& expr) { expr.chars = set; });
}

const Expr* Builder::one_char(char32_t c) {
  const auto make = [&] { return chars(char_sets_.intern(std::array{CharRange{c, c}})); };
  if (c >= ascii_.size()) return make();
  if (ascii_[c] == nullptr) ascii_[c] = make();
  return ascii_[c];
}

const Expr* Builder::quote(const QuoteSource& source, Occurrences at) {
  if (at.count() == 0) return nothing_;
  if (at.length == source.size()) return empty_string_;
  spend();
  return intern(
      Kind::quote, nullptr, hash_of(source, at.first, at.end, at.length),
      [&](const Expr& expr) { return expr.quote->source == &source && expr.quote->at == at; },
      [&](Expr& expr) { expr.quote = arena_.make<Quote>(&source, at); });
}

const Expr* Builder::sequence(const Expr* first, const Expr* second) {
  if (first == nothing_ || second == nothing_) return nothing_;
  if (first == empty_string_) return second;
  if (second == empty_string_) return first;
  if (first->kind != Kind::sequence) return prepend(first, second);
  std::vector<const Expr*> parts;
  parts.reserve(16);
  for (; first != empty_string_; first = later_parts(first)) parts.push_back(first_part(first));
  return sequence(parts, second);
}

const Expr* Builder::sequence(Exprs parts, const Expr* rest) {
  for (std::size_t i = parts.size(); i-- > 0;) rest = sequence(parts[i], rest);
  return rest;
}

// Puts one part in front of a sequence. Beside anything(), whatever is optional adds no string and
// is dropped: .*a?b is .*b, and a{2,5}.* is a{2}.* too.
const Expr* Builder::prepend(const Expr* part, const Expr* rest) {
  const Expr* next = first_part(rest);
  if (part == anything_) {
    rest = without_optional_start(rest);
    if (rest == empty_string_) return anything_;
  } else if (next == anything_ && part->facts.skippable) {
    return rest;
  } else if (next == anything_ && has_optional_rounds(part)) {
    const Nested nested;
    return sequence(repeat(part->head, {part->count.min, part->count.min}), rest);
  } else if (body_of(part) == body_of(next) && is_run(part) && is_run(next)) {
    // \d\d\d becomes \d{3}, so that the rules for counts apply to it too.
    const std::uint32_t count = count_of(part).min + count_of(next).min;
    return sequence(repeat(body_of(part), {count, count}), later_parts(rest));
  } else if (part->kind == Kind::followed_by && next->kind == Kind::followed_by) {
    return sequence(lookaround(Kind::followed_by, both(part->head, next->head)), later_parts(rest));
  }
  GUIDEWAY_DCHECK(part->kind != Kind::sequence);
  return node(Kind::sequence, part, rest);
}

const Expr* Builder::without_optional_start(const Expr* expr) {
  while (expr != empty_string_) {
    spend();
    const Expr* part = first_part(expr);
    if (part->facts.skippable) {
      expr = later_parts(expr);
    } else if (has_optional_rounds(part)) {
      expr = sequence(repeat(part->head, {part->count.min, part->count.min}), later_parts(expr));
    } else {
      break;
    }
  }
  return expr;
}

const Expr* Builder::repeat(const Expr* body, Interval count) {
  if (count.empty()) return nothing_;
  if (body->facts.skippable) count.min = 0;
  if (count.max == 0) return empty_string_;
  if (body->facts.lengths.max == 0) return count.min == 0 ? empty_string_ : body;
  if (count.max == 1 && (count.min == 1 || body->facts.skippable)) return body;
  if (body->kind == Kind::repeat) {
    if (const auto product = multiply_counts(body->count, count)) {
      return repeat(body->head, *product);
    }
  }
  spend();
  return intern(
      Kind::repeat, body, std::uint64_t{count.min} << 32 | count.max,
      [&](const Expr& expr) { return expr.count == count; },
      [&](Expr& expr) { expr.count = count; });
}

const Expr* Builder::either(Exprs options) {
  if (options.size() == 1) return options[0];
  std::vector<const Expr*> flat = flatten(Kind::either, options, nothing_);
  std::size_t char_options = 0;
  bool covers_empty_string = false;
  for (const Expr* option : flat) {
    mutex_.give_way_at_times();
    if (option == anything_) return anything_;
    if (option->kind == Kind::chars) ++char_options;
    if (option->facts.skippable && option != empty_string_) covers_empty_string = true;
  }
  if (covers_empty_string) std::erase(flat, empty_string_);
  if (char_options > 1) merge_chars(flat);
  sort_and_deduplicate(flat);
  merge_counts(flat);
  return list_node(Kind::either, flat);
}

void Builder::sort_and_deduplicate(std::vector<const Expr*>& operands) {
  mutex_.aside(operands.size(), [&] {
    std::ranges::sort(operands, [](const Expr* a, const Expr* b) { return comes_before(a, b); });
    operands.erase(std::unique(operands.begin(), operands.end()), operands.end());
  });
}

void Builder::merge_chars(std::vector<const Expr*>& options) {
  std::vector<const CharSet*> sets;
  for (const Expr* option : options) {
    if (option->kind == Kind::chars) sets.push_back(option->chars);
  }
  std::erase_if(options, [](const Expr* option) { return option->kind == Kind::chars; });
  options.push_back(chars(char_sets_.unite(sets)));
}

// Joins options that differ only in counts, such as a{2}b|a{3}b into a{2,3}b. Without this, a
// repeat that can start at many points of a text would leave one option for each point.
void Builder::merge_counts(std::vector<const Expr*>& options) {
  constexpr std::size_t kNeighboursTried = 8;
  std::size_t kept = 0;
  for (const Expr* option : options) {
    mutex_.give_way_at_times();
    std::size_t at = kept;
    while (at > 0 && kept - at < kNeighboursTried &&
           options[at - 1]->hash_without_counts == option->hash_without_counts) {
      if (const Expr* united = united_by_counts(options[--at], option)) {
        option = united;
        for (--kept; at < kept; ++at) options[at] = options[at + 1];
      }
    }
    options[kept++] = option;
  }
  if (kept == options.size()) return;
  options.resize(kept);
  options = flatten(Kind::either, options, nothing_);
  sort_and_deduplicate(options);
}

// The union of two sequences as one, if one's counts cover the other's or just one count differs.
const Expr* Builder::united_by_counts(const Expr* a, const Expr* b) {
  bool a_covers = true;
  bool b_covers = true;
  std::size_t differences = 0;
  const Expr* last_difference = nullptr;  // The rest of `a`, from the last part that differs.
  Interval other_count{};
  for (const Expr *x = a, *y = b; x != y; x = later_parts(x), y = later_parts(y)) {
    spend();
    if (body_of(first_part(x)) != body_of(first_part(y))) return nullptr;
    const Interval in_a = count_of(first_part(x));
    const Interval in_b = count_of(first_part(y));
    if (in_a == in_b) continue;
    if (!in_a.touches(in_b)) return nullptr;
    a_covers = a_covers && in_a.contains(in_b);
    b_covers = b_covers && in_b.contains(in_a);
    ++differences;
    last_difference = x;
    other_count = in_b;
  }
  if (a_covers || b_covers) return a_covers ? a : b;
  if (differences > 1) return nullptr;
  std::vector<const Expr*> parts;
  for (; a != last_difference; a = a->tail) parts.push_back(a->head);
  const Expr* part = first_part(last_difference);
  parts.push_back(repeat(body_of(part), hull(count_of(part), other_count)));
  return sequence(parts, later_parts(last_difference));
}

const Expr* Builder::both(Exprs operands) {
  if (operands.size() == 1) return operands[0];
  std::vector<const Expr*> flat = flatten(Kind::both, operands, anything_);
  Interval allowed = kAllLengths;
  for (const Expr* operand : flat) {
    if (operand == nothing_) return nothing_;
    if (limits_only_length(operand)) allowed = overlap(allowed, operand->facts.lengths);
  }
  std::erase_if(flat, limits_only_length);
  sort_and_deduplicate(flat);
  for (const Expr* operand : flat) {
    if (operand->kind != Kind::complement) continue;
    const auto found = std::ranges::lower_bound(flat, operand->head, comes_before);
    if (found != flat.end() && *found == operand->head) return nothing_;
  }
  return limit_length(flat, allowed);
}

// The intersection of sorted operands and a length limit, of which only what matters is kept.
const Expr* Builder::limit_length(std::vector<const Expr*>& operands, Interval allowed) {
  Interval implied = kAllLengths;
  for (const Expr* operand : operands) implied = overlap(implied, operand->facts.lengths);
  const Interval lengths = overlap(allowed, implied);
  if (lengths.empty()) return nothing_;
  if (operands.size() == 1 && body_of(operands[0])->kind == Kind::chars) {
    return repeat(body_of(operands[0]), lengths);
  }
  if (lengths.max == 0) {
    std::erase_if(operands, [](const Expr* operand) { return operand->facts.skippable; });
    const auto may_hold = [](const Expr* operand) { return operand->facts.looks_around(); };
    if (!std::ranges::all_of(operands, may_hold)) return nothing_;
    operands.push_back(empty_string_);
  } else if (lengths != implied) {
    operands.push_back(of_length({lengths.min > implied.min ? lengths.min : 0,
                                  lengths.max < implied.max ? lengths.max : kUnbounded}));
  }
  return list_node(Kind::both, operands);
}

const Expr* Builder::complement(const Expr* expr) {
  if (expr == nothing_) return anything_;
  if (expr->kind == Kind::complement) return expr->head;
  if (!limits_only_length(expr) || expr->facts.lengths.max == kUnbounded - 1) {
    return node(Kind::complement, expr);
  }
  const Interval lengths = expr->facts.lengths;
  return either(lengths.min > 0 ? of_length({0, lengths.min - 1}) : nothing_,
                expr->facts.finite() ? of_length({lengths.max + 1, kUnbounded}) : nothing_);
}

const Expr* Builder::lookaround(Kind kind, const Expr* text) {
  if (text == nothing_) return nothing_;
  return text == anything_ ? empty_string_ : node(kind, text);
}

}  // namespace guideway::regular
