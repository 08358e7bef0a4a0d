#pragma once

#include "completion/filtered_tokens.h"
#include "grammar/workspace.h"
#include "support/memo.h"
#include "support/mutex.h"

namespace guideway::completion {

// The word filters of all a Compiler's constraints, and what each makes of the vocabulary. A server
// tends to put one ban on many schemas, and then walks the tokens for it only once. Any number of
// threads may use it at once.
class BanStore {
 public:
  BanStore(const Vocabulary& vocabulary, index::Index& index, MemoryGauge* gauge)
      : vocabulary_(vocabulary), index_(index), gauge_(gauge), arena_(gauge) {}

  FilteredTokens& of(const grammar::Ban& ban) GUIDEWAY_EXCLUDES(mutex_) {
    std::u32string key = {char32_t{ban.variants.empty()}, char32_t{ban.word_characters.empty()}};
    for (const std::u32string& word : ban.words) {
      key += static_cast<char32_t>(word.size());
      key += word;
    }
    return *bans_.get(mutex_, {key}, [&] {
      return arena_.make<FilteredTokens>(*arena_.make<WordFilter>(ban, arena_), vocabulary_, index_,
                                         gauge_);
    });
  }

 private:
  const Vocabulary& vocabulary_;
  index::Index& index_;
  MemoryGauge* gauge_;
  Mutex mutex_;  // Guards the arena, and inserts into the memo. Nothing else is locked under it.
  Arena arena_;
  // Cases and word characters are Unicode's, so it is enough to know whether they matter.
  Memo<SpanKey<char32_t>, FilteredTokens*> bans_{arena_};
};

}  // namespace guideway::completion
