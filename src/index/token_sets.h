#pragma once

#include <cstdint>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "guideway/token.h"
#include "index/bitmap.h"
#include "index/vocabulary_tables.h"
#include "support/arena.h"
#include "support/hash.h"
#include "support/intern_table.h"
#include "support/memo.h"
#include "support/mutex.h"

namespace guideway::index {

// The tokens that have only these classes in their tails, and at most so many characters in all.
struct TokenSlice {
  Classes classes;
  std::uint8_t length;
  auto operator<=>(const TokenSlice&) const = default;
};

// The tokens of a run that are in a slice.
struct SlicedRun {
  TokenSlice slice;
  Run run;
  bool operator==(const SlicedRun&) const = default;
  std::uint64_t hash() const { return hash_of(slice.classes, slice.length, run); }
};

// Some tokens, as a walk of the trie describes them. The parts may overlap.
struct Selection {
  std::vector<Run> whole;
  std::vector<SlicedRun> sliced;

  // Whether the run would only lengthen the last that was sliced.
  bool extends(Run run, TokenSlice slice) const {
    return !sliced.empty() && sliced.back().run.end == run.begin && sliced.back().slice == slice;
  }

  void add(Run run) {
    if (run.size() == 0) return;
    if (whole.empty() || whole.back().end != run.begin) whole.emplace_back().begin = run.begin;
    whole.back().end = run.end;
  }

  void add(Run run, TokenSlice slice) {
    if (!extends(run, slice)) sliced.push_back({slice, run});
    sliced.back().run.end = run.end;
  }
};

// Some tokens, in the form that is quickest to write to a mask: a bitmap if they are many and
// otherwise a sorted list, never both. It owns nothing, and is valid as long as its Index.
struct TokenSet {
  const std::uint32_t* bitmap = nullptr;
  std::span<const TokenId> list;

  // Where its memory starts. Equal identities mean equal sets, but equal lists may be kept twice.
  const std::uint32_t* identity() const {
    static_assert(std::is_same_v<std::make_unsigned_t<TokenId>, std::uint32_t>);
    return bitmap != nullptr ? bitmap : reinterpret_cast<const std::uint32_t*>(list.data());
  }
  bool operator==(const TokenSet& other) const { return identity() == other.identity(); }
};

// Turns selections into sets, and keeps one copy of each bitmap. Any number of threads may use it
// at once.
class TokenSets {
 public:
  TokenSets(const VocabularyTables& tables, MemoryGauge* gauge);

  // More tokens than this are kept as a bitmap.
  std::size_t longest_list() const { return longest_list_; }

  TokenSet make(const Selection& selection);
  // The same, for a selection that is unlikely to come again and so is not remembered.
  TokenSet build(const Selection& selection);
  // The tokens may come in any order, and more than once.
  TokenSet make(std::vector<TokenId> tokens);
  TokenSet make(const Bitmap& bitmap);
  // The one copy of an equal bitmap.
  const std::uint32_t* keep(const Bitmap& bitmap);
  // VocabularyTables::outside_classes(), kept.
  const std::uint32_t* outside_classes(Classes classes);

 private:
  Bitmap bitmap_of(const Selection& selection);
  Bitmap bitmap_of_slice(std::span<const SlicedRun> runs);
  TokenSet keep(const std::vector<TokenId>& list);

  const VocabularyTables& tables_;
  const Trie& trie_;
  std::size_t longest_list_;
  Mutex mutex_;  // Nothing else is locked under it.
  Arena arena_ GUIDEWAY_GUARDED_BY(mutex_);
  Arena bitmap_arena_ GUIDEWAY_GUARDED_BY(mutex_);
  InternTable<const std::uint32_t> bitmaps_{arena_};  // Each by its first word.
  Memo<std::pair<SpanKey<Run>, SpanKey<SlicedRun>>, TokenSet> selections_{arena_};
  Memo<Classes, const std::uint32_t*> outside_classes_{arena_};
};

}  // namespace guideway::index
