#include "index/token_sets.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "support/check.h"
#include "support/sorted.h"
#include "support/work.h"

namespace guideway::index {
namespace {

// Setting a listed bit costs about as much as copying this many words of a mask.
constexpr std::size_t kWordsPerListedToken = 16;
// Selections of more runs than this seldom recur.
constexpr std::size_t kMostRunsRemembered = 512;

std::size_t total_size(std::span<const SlicedRun> runs) {
  std::size_t size = 0;
  for (const SlicedRun& sliced : runs) size += sliced.run.size();
  return size;
}

template <typename Take>
void for_each_in_slice(const Trie& trie, std::span<const SlicedRun> runs, Take take) {
  for (const auto& [slice, run] : runs) {
    for (std::uint32_t rank = run.begin; rank < run.end; ++rank) {
      if ((trie.tail_classes(rank) & ~slice.classes) == 0 && trie.length(rank) <= slice.length) {
        take(trie.token(rank));
      }
    }
  }
}

}  // namespace

TokenSets::TokenSets(const VocabularyTables& tables, MemoryGauge* gauge)
    : tables_(tables),
      trie_(tables.trie()),
      longest_list_(std::max<std::size_t>(tables.mask_words() / kWordsPerListedToken, 4)),
      arena_(gauge),
      bitmap_arena_(gauge) {}

TokenSet TokenSets::make(const Selection& selection) {
  if (selection.whole.empty() && selection.sliced.empty()) return {};
  if (selection.whole.size() + selection.sliced.size() > kMostRunsRemembered) {
    return build(selection);
  }
  return selections_.get_concurrently(mutex_, {{selection.whole}, {selection.sliced}},
                                      [&] { return build(selection); });
}

TokenSet TokenSets::make(std::vector<TokenId> tokens) {
  if (tokens.size() <= longest_list_) {
    sort_distinct(tokens);
    return keep(tokens);
  }
  Bitmap bitmap(tables_.mask_words());
  for (const TokenId token : tokens) bitmap.set(token);
  return {keep(bitmap), {}};
}

TokenSet TokenSets::make(const Bitmap& bitmap) {
  std::vector<TokenId> list;
  list.reserve(longest_list_);
  return bitmap.list(longest_list_, list) ? keep(list) : TokenSet{keep(bitmap), {}};
}

TokenSet TokenSets::build(const Selection& selection) {
  std::size_t most = total_size(selection.sliced);
  for (const Run run : selection.whole) most += run.size();
  if (most > longest_list_) return make(bitmap_of(selection));
  std::vector<TokenId> list;
  list.reserve(most);
  for (const Run run : selection.whole) {
    for (const TokenId id : trie_.tokens(run)) list.push_back(id);
  }
  for_each_in_slice(trie_, selection.sliced, [&](TokenId id) { list.push_back(id); });
  sort_distinct(list);
  return keep(list);
}

Bitmap TokenSets::bitmap_of(const Selection& selection) {
  // Up to here, going token by token beats a few passes over whole bitmaps.
  const std::size_t few = tables_.mask_words() / 2;
  std::vector<SlicedRun> sliced = selection.sliced;
  for (const Run run : selection.whole) {
    if (run.size() > few) sliced.push_back({{~Classes{0}, kAnyLength}, run});
  }
  std::ranges::sort(sliced, {}, [](const SlicedRun& s) { return std::pair(s.slice, s.run.begin); });

  std::optional<Bitmap> tokens;
  std::vector<SlicedRun> small;
  for (auto begin = sliced.begin(), end = begin; begin != sliced.end(); begin = end) {
    while (end != sliced.end() && end->slice == begin->slice) ++end;
    const std::span<const SlicedRun> alike(begin, end);
    spend(std::min(total_size(alike), few) / 16);
    if (total_size(alike) <= few) {
      small.insert(small.end(), begin, end);
    } else if (tokens) {
      *tokens |= bitmap_of_slice(alike);
    } else {
      tokens = bitmap_of_slice(alike);
    }
  }
  if (!tokens) tokens.emplace(tables_.mask_words());
  const auto set = [&](TokenId id) { tokens->set(id); };
  for_each_in_slice(trie_, small, set);
  for (const Run run : selection.whole) {
    if (run.size() <= few) std::ranges::for_each(trie_.tokens(run), set);
  }
  return std::move(*tokens);
}

// The runs are sorted and have one slice. It takes a few passes over bitmaps, however many tokens
// they hold: those in the runs, less those with another class, less those that are too long.
Bitmap TokenSets::bitmap_of_slice(std::span<const SlicedRun> runs) {
  std::vector<std::uint32_t> bounds;
  for (const SlicedRun& sliced : runs) {
    if (!bounds.empty() && sliced.run.begin <= bounds.back()) {
      bounds.back() = std::max(bounds.back(), sliced.run.end);
    } else {
      bounds.insert(bounds.end(), {sliced.run.begin, sliced.run.end});
    }
  }
  Bitmap tokens = tables_.between(bounds);
  tokens.subtract(outside_classes(runs.front().slice.classes));
  tables_.keep_up_to(tokens, runs.front().slice.length);
  return tokens;
}

const std::uint32_t* TokenSets::outside_classes(Classes classes) {
  return outside_classes_.get_concurrently(mutex_, classes,
                                           [&] { return keep(tables_.outside_classes(classes)); });
}

TokenSet TokenSets::keep(const std::vector<TokenId>& list) {
  GUIDEWAY_DCHECK(is_sorted_distinct(list));
  // An empty copy would have the address, and so the identity, of whatever is kept next.
  if (list.empty()) return {};
  const MutexLock lock(mutex_);
  return {nullptr, arena_.copy(list)};
}

const std::uint32_t* TokenSets::keep(const Bitmap& bitmap) {
  const std::vector<std::uint32_t>& words = bitmap.words();
  GUIDEWAY_DCHECK(words.size() >= tables_.mask_words() &&
                  words.size() - tables_.mask_words() < Bitmap::kLineWords);
  const std::uint64_t hash = bitmap.hash();
  const auto matches = [&](const std::uint32_t& known) {
    return std::equal(words.begin(), words.end(), &known);
  };
  if (const std::uint32_t* known = bitmaps_.find(hash, matches)) return known;
  const MutexLock lock(mutex_);
  return bitmaps_.intern(hash, matches, [&] {
    mutex_.assume_held();
    constexpr std::size_t kWordBytes = sizeof(std::uint32_t);
    auto* copy = static_cast<std::uint32_t*>(
        bitmap_arena_.allocate(words.size() * kWordBytes, Bitmap::kLineWords * kWordBytes));
    std::copy(words.begin(), words.end(), copy);
    return copy;
  });
}

}  // namespace guideway::index
