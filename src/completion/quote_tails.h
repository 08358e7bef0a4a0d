#pragma once

#include <cstdint>
#include <string>
#include <tuple>

#include "completion/search_context.h"
#include "regular/quote_source.h"
#include "support/memo.h"

namespace guideway::completion {

// Reads the way to the end of a quote off its source, where a search would make a state for each
// byte. It knows nothing of bans or exclusions.
class QuoteTails {
 public:
  struct Tail {
    const Text* text;  // With any closing quote.
    bool
        is_shortest;  // If not, it still has the fewest characters. Only a quick effort settles so.
  };

  explicit QuoteTails(const SearchContext& context) : context_(context), texts_(context.arena) {}

  Tail of(const terminal::DfaState& state, Effort effort);

 private:
  // A source in one encoding.
  struct Spelled {
    const regular::QuoteSource* source;
    terminal::Encoding encoding;

    std::u32string symbols(regular::Piece piece) const;
  };

  regular::Piece shortest(const regular::Quote& quote, const Spelled& spelled, regular::Piece best);
  const Text* text_of(const Spelled& spelled, regular::Piece piece);
  const Text* rope_of(const Spelled& spelled, regular::Piece piece, bool in_blocks);

  const SearchContext& context_;
  const Text* closing_ = nullptr;  // One for all, since only a shared end is priced once.
  Memo<std::tuple<const regular::QuoteSource*, terminal::Encoding, std::uint32_t, std::uint32_t,
                  bool>,
       const Text*>
      texts_;
};

}  // namespace guideway::completion
