#include "regular/suffix_array.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <span>

#include "support/work.h"

namespace guideway::regular {
namespace {

using Numbers = MeteredVector<std::uint32_t>;

constexpr std::uint32_t kVacant = ~std::uint32_t{0};

// Counts one step of a pass over the text.
void spend_on_step(std::size_t step) {
  constexpr std::size_t kBatch = 1 << 14;
  constexpr std::size_t kStepsInUnit = 16;
  if (step % kBatch == 0) spend(step == 0 ? 1 : kBatch / kStepsInUnit);
}

// Induced sorting (Nong, Zhang and Chan's SA-IS). A suffix is *rising* if it is less than the next,
// and a *valley* if it is rising and the one before is not. The order of the valleys gives that of
// all suffixes in two passes. It is found by naming the stretches between valleys, and sorting the
// suffixes of the text of names, which is at most half as long.
class InducedSort {
 public:
  // The text is not empty, and its symbols are below `alphabet`.
  InducedSort(std::span<const std::uint32_t> text, std::uint32_t alphabet)
      : text_(text), rising_(text.size()), buckets_(alphabet + 1), order_(text.size()) {
    for (std::size_t i = text.size() - 1; i-- > 0;) {
      rising_[i] = text[i] == text[i + 1] ? rising_[i + 1] : (text[i] < text[i + 1] ? 1 : 0);
    }
    for (const std::uint32_t symbol : text) ++buckets_[symbol + 1];
    std::partial_sum(buckets_.begin(), buckets_.end(), buckets_.begin());
  }

  Numbers run() && {
    Numbers valleys;
    for (std::uint32_t i = 1; i < text_.size(); ++i) {
      if (is_valley(i)) valleys.push_back(i);
    }
    induce(valleys);
    if (valleys.size() > 1) induce(sorted(valleys));
    return std::move(order_);
  }

 private:
  bool is_valley(std::uint32_t i) const { return i > 0 && rising_[i] > rising_[i - 1]; }

  // Whatever the order of the valleys, this sorts the suffixes by their first stretches.
  void induce(const Numbers& valleys) {
    std::ranges::fill(order_, kVacant);
    Numbers next(buckets_.begin() + 1, buckets_.end());
    for (std::size_t i = valleys.size(); i-- > 0;) order_[--next[text_[valleys[i]]]] = valleys[i];

    next.assign(buckets_.begin(), buckets_.end() - 1);
    order_[next[text_.back()]++] = static_cast<std::uint32_t>(text_.size() - 1);
    for (std::size_t i = 0; i < order_.size(); ++i) {
      spend_on_step(i);
      const std::uint32_t before = order_[i] - 1;
      if (before < text_.size() && rising_[before] == 0) order_[next[text_[before]]++] = before;
    }

    next.assign(buckets_.begin() + 1, buckets_.end());
    for (std::size_t i = order_.size(); i-- > 0;) {
      spend_on_step(i);
      const std::uint32_t before = order_[i] - 1;
      if (before < text_.size() && rising_[before] != 0) order_[--next[text_[before]]] = before;
    }
  }

  // The valleys, which come in the order of the text, in the order of their suffixes.
  Numbers sorted(const Numbers& valleys) const {
    Numbers names(valleys.size());
    const std::uint32_t distinct = name_stretches(valleys, names);
    Numbers result(valleys.size());
    if (distinct == valleys.size()) {
      for (std::size_t i = 0; i < valleys.size(); ++i) result[names[i]] = valleys[i];
    } else {
      std::ranges::transform(InducedSort(names, distinct).run(), result.begin(),
                             [&](std::uint32_t i) { return valleys[i]; });
    }
    return result;
  }

  // Gives each valley the rank of the stretch from it to the next. Returns the number of ranks.
  std::uint32_t name_stretches(const Numbers& valleys, Numbers& names) const {
    Numbers index_at_half(text_.size() / 2 + 1);  // No two valleys are neighbours.
    for (std::uint32_t i = 0; i < valleys.size(); ++i) index_at_half[valleys[i] / 2] = i;
    std::uint32_t distinct = 0;
    std::span<const std::uint32_t> previous;
    for (std::size_t i = 0; i < order_.size(); ++i) {
      spend_on_step(i);
      if (!is_valley(order_[i])) continue;
      const std::uint32_t index = index_at_half[order_[i] / 2];
      std::span<const std::uint32_t> stretch;  // The last is like no other, and is left empty.
      if (index + 1 < valleys.size()) {
        stretch = text_.subspan(order_[i], valleys[index + 1] - order_[i] + 1);
      }
      if (stretch.empty() || !std::ranges::equal(stretch, previous)) ++distinct;
      names[index] = distinct - 1;
      previous = stretch;
    }
    return distinct;
  }

  std::span<const std::uint32_t> text_;
  MeteredVector<std::uint8_t> rising_;
  Numbers buckets_;  // Where the suffixes that start with each symbol start in the order.
  Numbers order_;
};

}  // namespace

MeteredVector<std::uint32_t> sort_suffixes(std::u32string_view text) {
  if (text.empty()) return {};
  // Characters are replaced by their ranks, so that a short text has few buckets.
  MeteredVector<std::uint64_t> present(std::ranges::max(text) / 64 + 1);
  for (const char32_t c : text) present[c / 64] |= std::uint64_t{1} << (c % 64);
  Numbers below(present.size() + 1);
  for (std::size_t i = 0; i < present.size(); ++i) {
    below[i + 1] = below[i] + std::popcount(present[i]);
  }
  Numbers ranks(text.size());
  std::ranges::transform(text, ranks.begin(), [&](char32_t c) {
    return below[c / 64] + std::popcount(present[c / 64] & ((std::uint64_t{1} << (c % 64)) - 1));
  });
  return InducedSort(ranks, below.back()).run();
}

}  // namespace guideway::regular
