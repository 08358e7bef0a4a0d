#include "number/store.h"

#include "number/cell.h"
#include "number/counter.h"
#include "number/prefix.h"
#include "number/set.h"
#include "support/fair_mutex.h"
#include "support/hash.h"
#include "support/memo.h"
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
  SpanKey<char> text = {};
  std::uint64_t number = 0;

  bool operator==(const Question&) const = default;
  std::uint64_t hash() const {
    const std::uint64_t hash = hash_of(call, a, b, number);
    return text.items.empty() ? hash : hash_mix(hash, text);
  }
  void keep(Arena& arena) { text.keep(arena); }
};

using Listing = std::optional<std::span<const std::string_view>>;

}  // namespace

class Store::Impl {
 public:
  Impl(MemoryGauge* gauge, const SpellingLimits& spelling_limits)
      : limits(spelling_limits), arena(gauge) {}

  // The remembered answer, which takes no lock, or else work_out(sets) under the lock.
  template <typename Result, typename WorkOut>
  Result answer(Memo<Question, Result>& answers, const Question& question, WorkOut work_out) {
    spend();
    return answers.get(mutex, question, [&] {
      mutex.assume_held();
      return work_out(sets);
    });
  }

  // For the three sets that never change, which need no lock.
  const Sets& constants() const GUIDEWAY_UNCHECKED_LOCKING { return sets; }

  const SpellingLimits limits;
  FairMutex mutex;
  Arena arena GUIDEWAY_GUARDED_BY(mutex);
  const CellCutter cutter{limits, arena};
  Sets sets GUIDEWAY_GUARDED_BY(mutex){arena, mutex};
  Prefixes prefixes GUIDEWAY_GUARDED_BY(mutex){limits, cutter, arena};
  Memo<Question, const Set*> known_sets{arena};
  Memo<Question, const Prefix*> known_starts{arena};
  Memo<Question, Listing> known_listings{arena};
  Memo<Question, std::uint64_t> known_counts{arena};
};

bool is_complete(const Prefix* prefix) { return prefix->complete; }

Store::Store(MemoryGauge* gauge, const SpellingLimits& limits)
    : impl_(std::make_unique<Impl>(gauge, limits)) {}

Store::~Store() = default;

const Set* Store::nothing() const { return impl_->constants().nothing(); }
const Set* Store::anything() const { return impl_->constants().anything(); }
const Set* Store::integers() const { return impl_->constants().integers(); }

const Set* Store::at_least(std::string_view bound, bool exclusive) {
  return impl_->answer(impl_->known_sets,
                       {.call = Call::at_least, .text = {bound}, .number = exclusive},
                       [&](Sets& sets) { return sets.above(bound, exclusive); });
}

const Set* Store::at_most(std::string_view bound, bool exclusive) {
  return impl_->answer(impl_->known_sets,
                       {.call = Call::at_most, .text = {bound}, .number = exclusive},
                       [&](Sets& sets) { return sets.complement(sets.above(bound, !exclusive)); });
}

const Set* Store::multiples_of(std::string_view step) {
  return impl_->answer(impl_->known_sets, {.call = Call::multiples_of, .text = {step}},
                       [&](Sets& sets) { return sets.multiples_of(step); });
}

const Set* Store::values(std::span<const std::string_view> numbers) {
  const MutexLock lock(impl_->mutex);
  return impl_->sets.values(numbers);
}

const Set* Store::both(const Set* a, const Set* b) {
  if (a == b || a == nothing() || b == anything()) return a;
  if (b == nothing() || a == anything()) return b;
  return impl_->answer(impl_->known_sets, {Call::both, a, b},
                       [&](Sets& sets) { return sets.both(a, b); });
}

const Set* Store::either(const Set* a, const Set* b) {
  if (a == b || a == anything() || b == nothing()) return a;
  if (b == anything() || a == nothing()) return b;
  return impl_->answer(impl_->known_sets, {Call::either, a, b},
                       [&](Sets& sets) { return sets.either(a, b); });
}

const Set* Store::complement(const Set* set) {
  return impl_->answer(impl_->known_sets, {Call::complement, set},
                       [&](Sets& sets) { return sets.complement(set); });
}

const Prefix* Store::start(const Set* set) {
  return impl_->answer(impl_->known_starts, {Call::start, set}, [&](Sets& /*sets*/) {
    impl_->mutex.assume_held();
    return impl_->prefixes.start(*set);
  });
}

const Prefix* Store::next(const Prefix* prefix, char byte) {
  const MutexLock lock(impl_->mutex);
  return impl_->prefixes.next(*prefix, byte);
}

Listing Store::listed_spellings(const Set* set) {
  return impl_->answer(impl_->known_listings, {Call::listed_spellings, set},
                       [&](Sets& sets) { return sets.list(set, impl_->limits.most_plain_digits); });
}

std::uint64_t Store::count(const Set* set, std::uint64_t cap) {
  return impl_->answer(impl_->known_counts, {.call = Call::count, .a = set, .number = cap},
                       [&](Sets& /*sets*/) { return Counter::count(*set, impl_->cutter, cap); });
}

}  // namespace guideway::number
