#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "regular/facts.h"
#include "support/arena.h"
#include "support/metered.h"
#include "support/work.h"

namespace guideway::regular {

// A text, and the positions at which a quote of it may start and end. Its two ends always are such
// cuts. Positions count characters.
struct CutText {
  static constexpr std::size_t kLongest = std::size_t{1} << 30;

  explicit CutText(std::u32string_view text) : chars(text), cuts(text.size() / 64 + 1) {
    cut(0);
    cut(text.size());
  }

  void cut(std::size_t position) { cuts[position / 64] |= std::uint64_t{1} << (position % 64); }
  std::uint64_t hash() const;

  std::u32string_view chars;
  MeteredVector<std::uint64_t> cuts;  // A bit for each position.
  // A promise that makes searches quicker: equal strings that start at cuts have the same cuts
  // before their last two characters.
  bool cuts_follow_text = false;
};

// The places where a string occurs from a cut on: a range of the sorted cuts, and its length.
struct Occurrences {
  std::uint32_t first = 0;
  std::uint32_t end = 0;
  std::uint32_t length = 0;

  bool operator==(const Occurrences&) const = default;
  std::uint32_t count() const { return end - first; }
};

// The characters from one position up to another.
struct Piece {
  std::uint32_t begin;
  std::uint32_t end;

  std::uint32_t size() const { return end - begin; }
};

// A CutText with a suffix array of its cuts. It never changes, and has its own memory, so it is
// built and read with no lock.
class QuoteSource {
 public:
  // What a search found out about one occurrence.
  struct Probe {
    std::optional<std::uint32_t> end;  // The nearest position at which its quote may end.
    // If there is none, then nor is there for any that goes on alike for so many characters.
    std::uint32_t decided_by = kUnbounded;
  };

  QuoteSource(const CutText& text, MemoryGauge* gauge);

  bool is_of(const CutText& text) const;
  std::uint64_t hash() const { return hash_; }
  std::u32string_view text() const { return text_; }
  std::uint32_t size() const { return static_cast<std::uint32_t>(text_.size()); }
  // The most characters from one cut to the next.
  std::uint32_t widest_gap() const { return widest_gap_; }

  bool is_cut(std::uint32_t at) const { return ((cuts_[at / 64] >> (at % 64)) & 1) != 0; }
  // The first cut that is not before the position.
  std::uint32_t next_cut(std::uint32_t position) const;

  // Those of the empty string.
  Occurrences everywhere() const { return range(1, static_cast<std::uint32_t>(starts_.size()), 0); }
  // Those that go on with the character, which may be none.
  Occurrences after(Occurrences at, char32_t c) const;
  // The position after the one that comes first in the text.
  std::uint32_t earliest(Occurrences at) const;

  // Calls visit(c, after(at, c)) for each character that follows somewhere, in order.
  template <typename Visit>
  void for_each_next(Occurrences at, Visit&& visit) const {
    for (std::uint32_t i = first_continued(at); i < at.end;) {
      const char32_t c = text_[starts_[i] + at.length];
      const std::uint32_t end =
          end_of_run(i, at.end, [&](std::uint32_t start) { return text_[start + at.length] == c; });
      visit(c, range(i, end, at.length + 1));
      i = end;
    }
  }

  // Whether a cut follows some occurrence at one of these distances.
  bool has_end(Occurrences at, Interval lengths) const;

  // Calls visit(piece) for the way from each occurrence to its nearest end, as test(position,
  // lengths) finds it, though it may leave out a way that equals another. The visitor returns the
  // length that later pieces must be below.
  template <typename Test, typename Visit>
  void for_each_end(Occurrences at, Interval lengths, Test&& test, Visit&& visit) const {
    // Nothing once no piece is wanted.
    const auto examine = [&](std::uint32_t position) -> std::optional<std::uint32_t> {
      const Probe found = test(position, lengths);
      if (!found.end) return found.decided_by;
      const std::uint32_t below = visit(Piece{position, *found.end});
      if (below <= lengths.min) return std::nullopt;
      lengths.max = std::min(lengths.max, below - 1);
      return *found.end - position + 1;
    };
    // The earliest has the most text ahead, so it mostly has an end if any has.
    if (at.count() > 1 && lengths.max > 0 && !examine(earliest(at))) return;
    for (std::uint32_t i = at.first, tried = 1; i < at.end; ++tried) {
      if (tried % kProbesInUnit == 0) spend();
      const std::optional<std::uint32_t> decided_by = examine(starts_[i] + at.length);
      if (!decided_by) return;
      i = next_unlike({i, at.end, at.length}, *decided_by);
    }
  }

  // The same, where any cut is an end.
  template <typename Visit>
  void for_each_end(Occurrences at, Interval lengths, Visit&& visit) const {
    const auto test = [this](std::uint32_t position, Interval left) {
      return probe(position, left);
    };
    for_each_end(at, lengths, test, visit);
  }

 private:
  static constexpr std::uint32_t kProbesInUnit = 4;
  static constexpr std::uint32_t kBlock = 256;

  // A lone occurrence is named by its position, so that all strings that end there share a state.
  Occurrences range(std::uint32_t first, std::uint32_t end, std::uint32_t length) const {
    return end - first == 1 ? Occurrences{0, 1, starts_[first] + length}
                            : Occurrences{first, end, length};
  }

  // One that is at the end of the text sorts first.
  std::uint32_t first_continued(Occurrences at) const {
    return at.first + (starts_[at.first] + at.length == size() ? 1 : 0);
  }

  // The first index after `first` whose start is not alike. Short runs take few tests.
  template <typename IsAlike>
  std::uint32_t end_of_run(std::uint32_t first, std::uint32_t end, IsAlike is_alike) const {
    std::uint32_t stride = 1;
    for (; stride < end - first && is_alike(starts_[first + stride]); stride *= 2) first += stride;
    const std::uint32_t* starts = starts_.data();
    return static_cast<std::uint32_t>(
        std::partition_point(starts + first + 1, starts + std::min(first + stride, end), is_alike) -
        starts);
  }

  Probe probe(std::uint32_t position, Interval lengths) const;
  // The index after the first, or after all that have the same next `length` characters as it.
  std::uint32_t next_unlike(Occurrences at, std::uint32_t length) const;

  Arena arena_;
  std::u32string_view text_;
  std::span<const std::uint64_t> cuts_;
  // A zero, to which lone occurrences refer, and then the cuts in the order of their suffixes.
  std::span<const std::uint32_t> starts_;
  std::span<const std::uint32_t> least_in_block_;  // Of each kBlock starts.
  std::uint64_t hash_;
  std::uint32_t widest_gap_ = 1;
  bool cuts_follow_text_;
};

// A language of quotes, taken apart: the ways from some occurrences to a cut that have one of the
// lengths, and are in the filter if there is one. Unlike an Expr, it is stepped through with
// nothing interned.
struct Quote {
  const QuoteSource* source = nullptr;
  Occurrences at;
  Interval lengths = kAllLengths;
  const Expr* filter = nullptr;

  bool accepts_empty() const {
    return lengths.min == 0 && (filter == nullptr || regular::accepts_empty(filter)) &&
           source->has_end(at, {0, 0});
  }
};

}  // namespace guideway::regular
