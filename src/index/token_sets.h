#pragma once

#include <cstdint>
#include <mutex>
#include <span>
#include <vector>

#include "guideway/token.h"
#include "index/bitmap.h"
#include "index/vocabulary_tables.h"
#include "support/arena.h"
#include "support/intern_table.h"

namespace guideway::index {

// Passes the tokens with only these classes in their tails, and at most so many characters.
struct Sieve {
  Classes classes;
  std::uint8_t length;
  auto operator<=>(const Sieve&) const = default;
};

struct SievedRun {
  Sieve sieve;
  Run run;
  bool operator==(const SievedRun&) const = default;
};

// Some tokens, as a walk of the trie describes them. The parts may overlap.
struct Selection {
  std::vector<Run> whole;
  std::vector<SievedRun> sieved;

  // Whether the run would only lengthen the last that was sieved.
  bool extends(Run run, Sieve sieve) const {
    return !sieved.empty() && sieved.back().run.end == run.begin && sieved.back().sieve == sieve;
  }

  void add(Run run) {
    if (run.size() == 0) return;
    if (whole.empty() || whole.back().end != run.begin) whole.emplace_back().begin = run.begin;
    whole.back().end = run.end;
  }

  void add(Run run, Sieve sieve) {
    if (!extends(run, sieve)) sieved.push_back({sieve, run});
    sieved.back().run.end = run.end;
  }
};

// Some tokens, as a mask takes them: a bitmap or a list, never both.
struct TokenSet {
  const std::uint32_t* bitmap = nullptr;
  std::span<const TokenId> list;

  // Equal for the same kept set.
  const void* identity() const {
    return bitmap != nullptr ? static_cast<const void*>(bitmap) : list.data();
  }
  bool operator==(const TokenSet& other) const { return identity() == other.identity(); }
};

// Turns selections into sets, and keeps one copy of each bitmap. Any number of threads may use it
// at once.
class TokenSets {
 public:
  TokenSets(const VocabularyTables& tables, MemoryGauge* gauge);

  TokenSet make(const Selection& selection);
  // The tokens may come in any order, and more than once.
  TokenSet make(std::vector<TokenId> tokens);
  // The one copy of an equal bitmap.
  const std::uint32_t* keep(const Bitmap& bitmap);

 private:
  struct KnownSelection {
    std::span<const Run> whole;
    std::span<const SievedRun> sieved;
    TokenSet set;
  };
  struct KnownStrays {
    Classes classes;
    const std::uint32_t* bitmap;
  };

  TokenSet build(const Selection& selection);
  Bitmap draw(const Selection& selection);
  Bitmap draw_sieved(std::span<const SievedRun> runs);
  const std::uint32_t* straying_from(Classes classes);
  TokenSet keep(const std::vector<TokenId>& list);

  const VocabularyTables& tables_;
  const Trie& trie_;
  std::size_t longest_list_;
  std::mutex mutex_;  // Guards the arenas and inserts. Nothing else is locked under it.
  Arena arena_;
  Arena bitmap_arena_;
  InternTable<const std::uint32_t> bitmaps_{arena_};
  InternTable<const KnownSelection> selections_{arena_};
  InternTable<const KnownStrays> strays_{arena_};
};

}  // namespace guideway::index
