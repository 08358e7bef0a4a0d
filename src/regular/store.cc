#include "regular/store.h"

#include <mutex>
#include <optional>
#include <vector>

#include "regular/builder.h"
#include "regular/derivatives.h"
#include "regular/explorer.h"
#include "regular/expr.h"
#include "regular/horizon.h"
#include "regular/memo.h"
#include "regular/strands.h"
#include "support/fair_mutex.h"
#include "support/hash.h"
#include "support/text.h"
#include "support/work.h"

namespace guideway::regular {

bool accepts_empty(const Expr* expr) { return expr->facts.nullable; }

std::uint32_t least_length(const Expr* expr) { return expr->facts.lengths.min; }

bool limits_only_length(const Expr* expr) {
  constexpr std::array<CharRange, 2> kScalarValues{{{0, 0xD7FF}, {0xE000, kMaxCodePoint}}};
  const Expr* body = body_of(expr);
  return expr->kind == Kind::empty_string ||
         (body->kind == Kind::chars && std::ranges::equal(body->chars->ranges, kScalarValues));
}

// One lock guards everything. It is never held while calling out of this module.
class Store::Impl {
 public:
  struct Source {
    std::string_view notation;
    std::string_view text;
    const Expr* expr;
  };

  explicit Impl(MemoryGauge* gauge) : arena(gauge) {}

  FairMutex mutex;
  Arena arena;
  Builder build{arena};
  Derivatives derivatives{arena, build};
  Explorer explorer{arena, derivatives, mutex};
  Horizon horizon{arena, build, explorer};
  Memo<std::uint64_t> counts{arena};
  Memo<bool> open_ended{arena};
  Memo<Exprs> strands{arena};
  InternTable<const Source> sources{arena};
};

Store::Store(MemoryGauge* gauge) : impl_(std::make_unique<Impl>(gauge)) {}
Store::~Store() = default;

const Expr* Store::nothing() const { return impl_->build.nothing(); }
const Expr* Store::empty_string() const { return impl_->build.empty_string(); }
const Expr* Store::any_char() const { return impl_->build.any_char(); }
const Expr* Store::anything() const { return impl_->build.anything(); }

const Expr* Store::chars(std::span<const CharRange> ranges, bool negated) {
  spend(ranges.size());
  const std::lock_guard lock(impl_->mutex);
  if (!negated && ranges.size() == 1 && ranges[0].first == ranges[0].last && ranges[0].last < 128) {
    return impl_->build.one_char(ranges[0].first);
  }
  std::vector<CharRange> members(ranges.begin(), ranges.end());
  normalize(members);
  if (negated) members = invert(members);
  return impl_->build.chars(impl_->build.char_sets().intern(members));
}

const Expr* Store::literal(std::string_view utf8) {
  require_utf8(utf8);
  const std::lock_guard lock(impl_->mutex);
  const Expr* rest = empty_string();
  for (std::size_t start = utf8.size(); start-- > 0;) {
    if (is_continuation_byte(utf8[start])) continue;
    std::size_t offset = start;
    rest = impl_->build.sequence(impl_->build.one_char(*read_utf8(utf8, offset)), rest);
  }
  return rest;
}

const Expr* Store::sequence(std::span<const Expr* const> parts) {
  const std::lock_guard lock(impl_->mutex);
  return impl_->build.sequence(parts, empty_string());
}

const Expr* Store::sequence(const Expr* first, const Expr* second) {
  return sequence(std::array{first, second});
}

const Expr* Store::either(std::span<const Expr* const> options) {
  const std::lock_guard lock(impl_->mutex);
  return impl_->build.either(options);
}

const Expr* Store::either(const Expr* a, const Expr* b) { return either(std::array{a, b}); }

const Expr* Store::both(const Expr* a, const Expr* b) {
  if (a == anything() || b == anything()) return a == anything() ? b : a;
  const std::lock_guard lock(impl_->mutex);
  return impl_->build.both(a, b);
}

const Expr* Store::complement(const Expr* expr) {
  const std::lock_guard lock(impl_->mutex);
  return impl_->build.complement(expr);
}

const Expr* Store::repeat(const Expr* expr, std::uint32_t min, std::uint32_t max) {
  const std::lock_guard lock(impl_->mutex);
  return impl_->build.repeat(expr, {std::min(min, kUnbounded - 1), max});
}

const Expr* Store::followed_by(const Expr* rest) {
  const std::lock_guard lock(impl_->mutex);
  return impl_->build.lookaround(Kind::followed_by, impl_->derivatives.lookaround().at_end(rest));
}

const Expr* Store::preceded_by(const Expr* before) {
  const std::lock_guard lock(impl_->mutex);
  return impl_->build.lookaround(Kind::preceded_by, before);
}

const Expr* Store::whole(const Expr* expr) {
  const std::lock_guard lock(impl_->mutex);
  Lookaround& lookaround = impl_->derivatives.lookaround();
  return lookaround.at_end(lookaround.at_start(empty_string(), expr));
}

const Expr* Store::containing(const Expr* expr) {
  const std::lock_guard lock(impl_->mutex);
  Lookaround& lookaround = impl_->derivatives.lookaround();
  return lookaround.at_end(
      impl_->build.sequence(lookaround.at_start(anything(), expr), anything()));
}

// NOLINTNEXTLINE(readability-convert-member-functions-to-static)
bool Store::has_lookaround(const Expr* expr) const { return expr->facts.looks_around(); }

bool Store::is_empty(const Expr* expr) {
  if (expr->facts.inhabited || expr == nothing()) return expr == nothing();
  const std::lock_guard lock(impl_->mutex);
  return impl_->explorer.is_empty(expr);
}

bool Store::matches(const Expr* expr, std::string_view utf8) {
  const std::lock_guard lock(impl_->mutex);
  for (std::size_t offset = 0; offset < utf8.size() && expr != nothing();) {
    const std::optional<char32_t> c = read_utf8(utf8, offset);
    if (!c) return false;
    expr = impl_->derivatives.by(expr, *c);
  }
  return accepts_empty(expr);
}

std::span<const Transition> Store::transitions(const Expr* expr) {
  if (const Transitions* known = expr->transitions.load(std::memory_order_acquire)) return *known;
  const std::lock_guard lock(impl_->mutex);
  return impl_->explorer.transitions(expr);
}

std::uint64_t Store::count(const Expr* expr, std::uint64_t cap) {
  if (expr->facts.infinite()) return cap;
  if (const std::uint64_t* known = impl_->counts.find(expr, cap)) return *known;
  const std::lock_guard lock(impl_->mutex);
  return impl_->counts.get(expr, cap, [&] { return impl_->explorer.count(expr, cap); });
}

bool Store::is_open_ended(const Expr* expr) {
  if (expr->facts.open_ended || expr->facts.finite()) return expr->facts.open_ended;
  if (const bool* known = impl_->open_ended.find(expr, 0)) return *known;
  const std::lock_guard lock(impl_->mutex);
  return impl_->open_ended.get(expr, 0, [&] { return impl_->explorer.is_open_ended(expr); });
}

Exprs Store::partial_derivatives(const Expr* expr) {
  if (const Exprs* known = impl_->strands.find(expr, 0)) return *known;
  const std::lock_guard lock(impl_->mutex);
  return impl_->strands.get(
      expr, 0, [&] { return find_strands(expr, impl_->build, impl_->explorer, impl_->arena); });
}

const Expr* Store::truncate_counts(const Expr* expr, std::uint32_t horizon) {
  if (const Expr* known = impl_->horizon.known(expr, horizon)) return known;
  const std::lock_guard lock(impl_->mutex);
  return impl_->horizon.apply(expr, horizon);
}

std::uint32_t Store::completion_bound(const Expr* expr) {
  const auto slack = [&](const Expr* part) {
    if (part->facts.slack != kUnbounded) return part->facts.slack;
    const std::lock_guard lock(impl_->mutex);
    return impl_->horizon.slack(part);
  };
  const Exprs parts = operands_of(Kind::both, expr);
  if (parts.size() != 2 || !limits_only_length(parts.back())) return slack(expr);
  // A completion that is too long can be shortened in small steps, down to the least length.
  const std::uint64_t shortened = std::uint64_t{least_length(parts.back())} + slack(parts.front());
  return static_cast<std::uint32_t>(std::min<std::uint64_t>(expr->facts.slack, shortened));
}

const Expr* Store::recall(std::string_view notation, std::string_view text) const {
  const Impl::Source* source = impl_->sources.find(
      hash_of(notation, text),
      [&](const Impl::Source& known) { return known.notation == notation && known.text == text; });
  return source != nullptr ? source->expr : nullptr;
}

const Expr* Store::remember(std::string_view notation, std::string_view text, const Expr* expr) {
  const std::lock_guard lock(impl_->mutex);
  if (expr != nullptr && recall(notation, text) == nullptr) {
    Arena& arena = impl_->arena;
    impl_->sources.insert(
        hash_of(notation, text),
        arena.make<Impl::Source>(arena.copy_text(notation), arena.copy_text(text), expr));
  }
  return expr;
}

}  // namespace guideway::regular
