#include "completion/quote_tails.h"

#include <bit>

#include "support/work.h"

namespace guideway::completion {

using regular::Piece;

QuoteTails::Tail QuoteTails::of(const terminal::DfaState& state, Effort effort) {
  constexpr std::uint64_t kMostBytesCompared = 1024;  // By a quick effort.
  regular::Store& expressions = context_.terminals.expressions();
  const regular::Quote quote = expressions.as_quote(state.expr());
  const Spelled spelled{quote.source, state.encoding()};
  Piece piece{};
  expressions.for_each_end(quote, [&](Piece shorter) { return (piece = shorter).size(); });
  Tail tail{text_of(spelled, piece), true};

  const Length length = tail.text->length;
  if (quote.at.count() > 1 && length != Length{.bytes = piece.size()}) {
    tail.is_shortest = effort == Effort::thorough || length.lacking > 0 ||
                       length.bytes * quote.at.count() <= kMostBytesCompared;
    if (tail.is_shortest) tail.text = text_of(spelled, shortest(quote, spelled, piece));
  }
  if (state.encoding() != terminal::Encoding::utf8) {
    if (closing_ == nullptr) closing_ = context_.text_of(U"\"");
    tail.text = concat(context_.arena, tail.text, closing_);
  }
  return tail;
}

std::u32string QuoteTails::Spelled::symbols(Piece piece) const {
  spend(1 + piece.size() / 8);
  std::string bytes;
  for (const char32_t c : source->text().substr(piece.begin, piece.size())) {
    terminal::append_spelling(bytes, encoding, c);
  }
  return symbols_of(bytes);
}

// By Length and not by characters. `best` is one of the candidates.
Piece QuoteTails::shortest(const regular::Quote& quote, const Spelled& spelled, Piece best) {
  Length least = context_.length_of(spelled.symbols(best));
  context_.terminals.expressions().for_each_end(quote, [&](Piece piece) {
    const Length length = context_.length_of(spelled.symbols(piece));
    if (length < least) {
      least = length;
      best = piece;
    }
    return least.lacking > 0 ? regular::kUnbounded : static_cast<std::uint32_t>(least.bytes);
  });
  return best;
}

// Tails seldom end alike, so each is cut into tokens afresh. A long one is cut in blocks instead,
// which may take a few more tokens, but all tails share them.
const Text* QuoteTails::text_of(const Spelled& spelled, Piece piece) {
  constexpr std::uint32_t kLongestWhole = 192;
  return rope_of(spelled, piece, context_.effort == Effort::quick && piece.size() > kLongestWhole);
}

// A piece is split at its roundest position, so pieces that overlap share most of their ropes.
const Text* QuoteTails::rope_of(const Spelled& spelled, Piece piece, bool in_blocks) {
  constexpr std::uint32_t kLongestLeaf = 64;
  spend(2);
  return texts_.get({spelled.source, spelled.encoding, piece.begin, piece.end, in_blocks}, [&] {
    const Text* text = nullptr;
    if (piece.size() <= kLongestLeaf) {
      text = context_.text_of(spelled.symbols(piece));
    } else {
      const std::uint32_t last = piece.end - 1;
      const std::uint32_t middle = last & ~(std::bit_floor(piece.begin ^ last) - 1);
      const Text* left = rope_of(spelled, {piece.begin, middle}, in_blocks);
      text = concat(context_.arena, left, rope_of(spelled, {middle, piece.end}, in_blocks));
    }
    const bool is_block =
        in_blocks && piece.begin % kLongestLeaf == 0 && piece.end % kLongestLeaf == 0;
    return is_block ? apart(context_.arena, text) : text;
  });
}

}  // namespace guideway::completion
