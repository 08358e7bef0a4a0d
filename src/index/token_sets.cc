#include "index/token_sets.h"

#include <algorithm>
#include <bit>
#include <optional>
#include <utility>

#include "support/hash.h"
#include "support/sorted.h"
#include "support/work.h"

namespace guideway::index {
namespace {

// Setting a listed bit costs about as much as copying this many words of a mask.
constexpr std::size_t kWordsPerListedToken = 16;
// Selections of more runs than this seldom recur.
constexpr std::size_t kMostRunsRemembered = 512;

std::size_t total_size(std::span<const SievedRun> runs) {
  std::size_t size = 0;
  for (const SievedRun& sieved : runs) size += sieved.run.size();
  return size;
}

template <typename Take>
void sift_each(const Trie& trie, std::span<const SievedRun> runs, Take take) {
  for (const auto& [sieve, run] : runs) {
    for (std::uint32_t rank = run.begin; rank < run.end; ++rank) {
      if ((trie.tail_classes(rank) & ~sieve.classes) == 0 && trie.length(rank) <= sieve.length) {
        take(trie.token(rank));
      }
    }
  }
}

std::uint64_t hash_selection(const Selection& selection) {
  std::uint64_t hash = hash_of(selection.whole.size());
  for (const Run run : selection.whole) hash = hash_mix(hash, std::bit_cast<std::uint64_t>(run));
  for (const auto& [sieve, run] : selection.sieved) {
    hash = hash_of(hash, sieve.classes, sieve.length, std::bit_cast<std::uint64_t>(run));
  }
  return hash;
}

}  // namespace

TokenSets::TokenSets(const VocabularyTables& tables, MemoryGauge* gauge)
    : tables_(tables),
      trie_(tables.trie()),
      longest_list_(std::max<std::size_t>(tables.mask_words() / kWordsPerListedToken, 4)),
      arena_(gauge),
      bitmap_arena_(gauge) {}

TokenSet TokenSets::make(const Selection& selection) {
  if (selection.whole.empty() && selection.sieved.empty()) return {};
  if (selection.whole.size() + selection.sieved.size() > kMostRunsRemembered) {
    return build(selection);
  }
  const std::uint64_t hash = hash_selection(selection);
  const auto matches = [&](const KnownSelection& known) {
    return std::ranges::equal(known.whole, selection.whole) &&
           std::ranges::equal(known.sieved, selection.sieved);
  };
  if (const KnownSelection* known = selections_.find(hash, matches)) return known->set;
  const TokenSet set = build(selection);
  const auto remember = [&] {
    return arena_.make<KnownSelection>(arena_.copy(selection.whole), arena_.copy(selection.sieved),
                                       set);
  };
  const std::lock_guard lock(mutex_);
  return selections_.intern(hash, matches, remember)->set;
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

TokenSet TokenSets::build(const Selection& selection) {
  std::size_t most = total_size(selection.sieved);
  for (const Run run : selection.whole) most += run.size();
  std::vector<TokenId> list;
  list.reserve(std::min(most, longest_list_));
  if (most > longest_list_) {
    const Bitmap bitmap = draw(selection);
    return bitmap.list(longest_list_, list) ? keep(list) : TokenSet{keep(bitmap), {}};
  }
  for (const Run run : selection.whole) {
    for (const TokenId id : trie_.tokens(run)) list.push_back(id);
  }
  sift_each(trie_, selection.sieved, [&](TokenId id) { list.push_back(id); });
  std::ranges::sort(list);
  list.erase(std::unique(list.begin(), list.end()), list.end());
  return keep(list);
}

Bitmap TokenSets::draw(const Selection& selection) {
  // Up to here, going token by token beats a few passes over whole bitmaps.
  const std::size_t few = tables_.mask_words() / 2;
  std::vector<SievedRun> sieved = selection.sieved;
  for (const Run run : selection.whole) {
    if (run.size() > few) sieved.push_back({{~Classes{0}, kAnyLength}, run});
  }
  std::ranges::sort(sieved, {}, [](const SievedRun& s) { return std::pair(s.sieve, s.run.begin); });

  std::optional<Bitmap> tokens;
  std::vector<SievedRun> small;
  for (auto begin = sieved.begin(), end = begin; begin != sieved.end(); begin = end) {
    while (end != sieved.end() && end->sieve == begin->sieve) ++end;
    const std::span<const SievedRun> alike(begin, end);
    spend(std::min(total_size(alike), few) / 16);
    if (total_size(alike) <= few) {
      small.insert(small.end(), begin, end);
    } else if (tokens) {
      *tokens |= draw_sieved(alike);
    } else {
      tokens = draw_sieved(alike);
    }
  }
  if (!tokens) tokens.emplace(tables_.mask_words());
  const auto set = [&](TokenId id) { tokens->set(id); };
  sift_each(trie_, small, set);
  for (const Run run : selection.whole) {
    if (run.size() <= few) std::ranges::for_each(trie_.tokens(run), set);
  }
  return std::move(*tokens);
}

// The runs are sorted and have one sieve.
Bitmap TokenSets::draw_sieved(std::span<const SievedRun> runs) {
  std::vector<std::uint32_t> bounds;
  for (const SievedRun& sieved : runs) {
    if (!bounds.empty() && sieved.run.begin <= bounds.back()) {
      bounds.back() = std::max(bounds.back(), sieved.run.end);
    } else {
      bounds.insert(bounds.end(), {sieved.run.begin, sieved.run.end});
    }
  }
  Bitmap tokens = tables_.between(bounds);
  tokens.subtract(straying_from(runs.front().sieve.classes));
  tables_.keep_up_to(tokens, runs.front().sieve.length);
  return tokens;
}

const std::uint32_t* TokenSets::straying_from(Classes classes) {
  const auto matches = [&](const KnownStrays& known) { return known.classes == classes; };
  if (const KnownStrays* known = strays_.find(hash_of(classes), matches)) return known->bitmap;
  const std::uint32_t* bitmap = keep(tables_.straying_from(classes));
  const auto remember = [&] { return arena_.make<KnownStrays>(classes, bitmap); };
  const std::lock_guard lock(mutex_);
  return strays_.intern(hash_of(classes), matches, remember)->bitmap;
}

TokenSet TokenSets::keep(const std::vector<TokenId>& list) {
  const std::lock_guard lock(mutex_);
  return {nullptr, arena_.copy(list)};
}

const std::uint32_t* TokenSets::keep(const Bitmap& bitmap) {
  const std::vector<std::uint32_t>& words = bitmap.words();
  const std::uint64_t hash = bitmap.hash();
  const auto matches = [&](const std::uint32_t& known) {
    return std::equal(words.begin(), words.end(), &known);
  };
  if (const std::uint32_t* known = bitmaps_.find(hash, matches)) return known;
  const std::lock_guard lock(mutex_);
  return bitmaps_.intern(hash, matches, [&] {
    constexpr std::size_t kWordBytes = sizeof(std::uint32_t);
    auto* copy = static_cast<std::uint32_t*>(
        bitmap_arena_.allocate(words.size() * kWordBytes, Bitmap::kLineWords * kWordBytes));
    std::copy(words.begin(), words.end(), copy);
    return copy;
  });
}

}  // namespace guideway::index
