#include "regular/quote_source.h"

#include <bit>

#include "regular/suffix_array.h"
#include "support/check.h"
#include "support/hash.h"

namespace guideway::regular {
namespace {

std::uint32_t least_of(std::span<const std::uint32_t> numbers) {
  std::uint32_t least = kUnbounded;
  for (const std::uint32_t number : numbers) least = std::min(least, number);
  return least;
}

}  // namespace

std::uint64_t CutText::hash() const {
  spend(chars.size() / 32);
  std::uint64_t hash = hash_of(chars.size());
  for (const char32_t c : chars) hash = hash_mix(hash, c);
  for (const std::uint64_t word : cuts) hash = hash_mix(hash, word);
  return hash;
}

QuoteSource::QuoteSource(const CutText& text, MemoryGauge* gauge)
    : arena_(gauge),
      text_(arena_.copy(text.chars).data(), text.chars.size()),
      cuts_(arena_.copy(text.cuts)),
      hash_(text.hash()),
      cuts_follow_text_(text.cuts_follow_text) {
  std::size_t cut_count = 1;
  for (std::uint32_t cut = 0; cut < size(); ++cut_count) {
    const std::uint32_t next = next_cut(cut + 1);
    widest_gap_ = std::max(widest_gap_, next - cut);
    cut = next;
  }

  const MeteredVector<std::uint32_t> order = sort_suffixes(text_);
  const std::span<std::uint32_t> starts = arena_.array<std::uint32_t>(1 + cut_count);
  starts[1] = size();
  std::ranges::copy_if(order, starts.begin() + 2, [&](std::uint32_t at) { return is_cut(at); });
  starts_ = starts;

  const std::span<std::uint32_t> least = arena_.array<std::uint32_t>(starts.size() / kBlock);
  for (std::size_t i = 0; i < least.size(); ++i) {
    least[i] = least_of(starts.subspan(i * kBlock, kBlock));
  }
  least_in_block_ = least;
}

bool QuoteSource::is_of(const CutText& text) const {
  return text_ == text.chars && std::ranges::equal(cuts_, text.cuts);
}

std::uint32_t QuoteSource::next_cut(std::uint32_t position) const {
  GUIDEWAY_DCHECK(position <= size());
  std::uint32_t word = position / 64;
  std::uint64_t bits = cuts_[word] & (~std::uint64_t{0} << (position % 64));
  while (bits == 0) {
    if (++word % 64 == 0) spend();
    bits = cuts_[word];
  }
  return word * 64 + std::countr_zero(bits);
}

Occurrences QuoteSource::after(Occurrences at, char32_t c) const {
  const auto next_char = [&](std::uint32_t start) { return text_[start + at.length]; };
  const std::uint32_t* starts = starts_.data();
  const auto first = static_cast<std::uint32_t>(
      std::ranges::lower_bound(starts + first_continued(at), starts + at.end, c, {}, next_char) -
      starts);
  if (first == at.end || next_char(starts[first]) != c) return {};
  const std::uint32_t end =
      end_of_run(first, at.end, [&](std::uint32_t start) { return next_char(start) == c; });
  return range(first, end, at.length + 1);
}

std::uint32_t QuoteSource::earliest(Occurrences at) const {
  const std::size_t first_block = (at.first + kBlock - 1) / kBlock;
  const std::size_t end_block = at.end / kBlock;
  if (first_block >= end_block) return least_of(starts_.subspan(at.first, at.count())) + at.length;
  spend((end_block - first_block) / kBlock);
  return std::min({least_of(starts_.first(first_block * kBlock).subspan(at.first)),
                   least_of(least_in_block_.first(end_block).subspan(first_block)),
                   least_of(starts_.first(at.end).subspan(end_block * kBlock))}) +
         at.length;
}

bool QuoteSource::has_end(Occurrences at, Interval lengths) const {
  if (lengths.max - lengths.min >= widest_gap_ - 1) {
    return lengths.min == 0 || lengths.min <= size() - earliest(at);
  }
  bool found = false;
  for_each_end(at, lengths, [&](Piece /*any*/) {
    found = true;
    return 0U;
  });
  return found;
}

QuoteSource::Probe QuoteSource::probe(std::uint32_t position, Interval lengths) const {
  if (lengths.min > size() - position) return {};
  const std::uint32_t end = next_cut(position + lengths.min);
  return end - position <= lengths.max ? Probe{end} : Probe{std::nullopt, lengths.max + 1};
}

std::uint32_t QuoteSource::next_unlike(Occurrences at, std::uint32_t length) const {
  length = std::min(length, size()) + 1;  // A cut may depend on the character after the next.
  // Long strings are compared only for a leap over so many occurrences that it pays.
  constexpr std::uint32_t kCharsPerOccurrence = 4;
  const std::uint32_t least_leap = 1 + length / kCharsPerOccurrence;
  if (!cuts_follow_text_ || least_leap >= at.count()) return at.first + 1;
  const std::u32string_view ahead = text_.substr(starts_[at.first] + at.length, length);
  const auto is_alike = [&](std::uint32_t start) {
    const auto same = static_cast<std::size_t>(
        std::ranges::mismatch(ahead, text_.substr(start + at.length)).in1 - ahead.begin());
    spend(same / 32);
    return same == length;
  };
  if (ahead.size() < length || !is_alike(starts_[at.first + least_leap])) return at.first + 1;
  return end_of_run(at.first + least_leap, at.end, is_alike);
}

}  // namespace guideway::regular
