#include "number/store.h"

#include <mutex>

#include "number/cell.h"
#include "number/count.h"
#include "number/prefix.h"
#include "number/set.h"
#include "support/hash.h"
#include "support/intern_table.h"
#include "support/work.h"

namespace guideway::number {
namespace {

enum class Call : std::uint8_t {
  at_least,
  at_most,
  multiples_of,
  both,
  either,
  complement,
  start,
  listed_spellings,
  count,
};

// A call and its arguments.
struct Question {
  Call call;
  const Set* a = nullptr;
  const Set* b = nullptr;
  std::string_view text = {};
  std::uint64_t number = 0;

  bool operator==(const Question&) const = default;
};

template <typename Result>
struct Answer {
  Question question;
  Result result;
};

using Listing = std::optional<std::span<const std::string_view>>;

}  // namespace

class Store::Impl {
 public:
  Impl(MemoryGauge* gauge, const SpellingLimits& spelling_limits)
      : limits(spelling_limits), arena(gauge) {}

  // The remembered answer, which takes no lock, or else work_out() under the lock.
  template <typename Result, typename WorkOut>
  Result answer(InternTable<const Answer<Result>>& table, Question question, WorkOut work_out) {
    spend();
    std::uint64_t hash = hash_of(question.call, question.a, question.b, question.number);
    if (!question.text.empty()) hash = hash_mix(hash, question.text);
    const auto matches = [&](const Answer<Result>& known) { return known.question == question; };
    if (const Answer<Result>* known = table.find(hash, matches)) return known->result;
    const std::lock_guard lock(mutex);
    const auto make = [&] {
      const Result result = work_out();
      question.text = arena.copy_text(question.text);
      return arena.make<Answer<Result>>(question, result);
    };
    return table.intern(hash, matches, make)->result;
  }

  const SpellingLimits limits;
  std::mutex mutex;  // Guards every change to what follows.
  Arena arena;
  const CellCutter cutter{limits, arena};
  Sets sets{arena};
  Prefixes prefixes{limits, cutter, arena};
  InternTable<const Answer<const Set*>> known_sets{arena};
  InternTable<const Answer<const Prefix*>> known_starts{arena};
  InternTable<const Answer<Listing>> known_listings{arena};
  InternTable<const Answer<std::uint64_t>> known_counts{arena};
};

bool is_complete(const Prefix* prefix) { return prefix->complete; }

Store::Store(MemoryGauge* gauge, const SpellingLimits& limits)
    : impl_(std::make_unique<Impl>(gauge, limits)) {}

Store::~Store() = default;

const Set* Store::nothing() const { return impl_->sets.nothing(); }
const Set* Store::anything() const { return impl_->sets.anything(); }
const Set* Store::integers() const { return impl_->sets.integers(); }

const Set* Store::at_least(std::string_view bound, bool exclusive) {
  return impl_->answer(impl_->known_sets,
                       {.call = Call::at_least, .text = bound, .number = exclusive},
                       [&] { return impl_->sets.above(bound, exclusive); });
}

const Set* Store::at_most(std::string_view bound, bool exclusive) {
  return impl_->answer(
      impl_->known_sets, {.call = Call::at_most, .text = bound, .number = exclusive},
      [&] { return impl_->sets.complement(impl_->sets.above(bound, !exclusive)); });
}

const Set* Store::multiples_of(std::string_view step) {
  return impl_->answer(impl_->known_sets, {.call = Call::multiples_of, .text = step},
                       [&] { return impl_->sets.multiples_of(step); });
}

const Set* Store::values(std::span<const std::string_view> numbers) {
  const std::lock_guard lock(impl_->mutex);
  return impl_->sets.values(numbers);
}

const Set* Store::both(const Set* a, const Set* b) {
  if (a == b || a == nothing() || b == anything()) return a;
  if (b == nothing() || a == anything()) return b;
  return impl_->answer(impl_->known_sets, {Call::both, a, b},
                       [&] { return impl_->sets.both(a, b); });
}

const Set* Store::either(const Set* a, const Set* b) {
  if (a == b || a == anything() || b == nothing()) return a;
  if (b == anything() || a == nothing()) return b;
  return impl_->answer(impl_->known_sets, {Call::either, a, b},
                       [&] { return impl_->sets.either(a, b); });
}

const Set* Store::complement(const Set* set) {
  return impl_->answer(impl_->known_sets, {Call::complement, set},
                       [&] { return impl_->sets.complement(set); });
}

const Prefix* Store::start(const Set* set) {
  return impl_->answer(impl_->known_starts, {Call::start, set},
                       [&] { return impl_->prefixes.start(*set); });
}

const Prefix* Store::next(const Prefix* prefix, char byte) {
  const std::lock_guard lock(impl_->mutex);
  return impl_->prefixes.next(*prefix, byte);
}

Listing Store::listed_spellings(const Set* set) {
  return impl_->answer(impl_->known_listings, {Call::listed_spellings, set},
                       [&] { return impl_->sets.list(set, impl_->limits.most_plain_digits); });
}

std::uint64_t Store::count(const Set* set, std::uint64_t cap) {
  return impl_->answer(impl_->known_counts, {.call = Call::count, .a = set, .number = cap},
                       [&] { return count_members(*set, impl_->cutter, cap); });
}

}  // namespace guideway::number
