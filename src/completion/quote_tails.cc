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
    tail.text = concat(context_.arena, tail.text, context_.text_of(U"\""));
  }
  return tail;
}

std::u32string QuoteTails::Spelled::symbols(Piece piece) const {
  spend(1 + piece.size() / 8);
  std::string bytes;
  for (const char32_t c : source->text().substr(piece.begin, piece.size())) {
    terminal::append_spelling(bytes, encoding, c);
  }
  std::u32string result;
  result.reserve(bytes.size());
  for (const char byte : bytes) result += static_cast<std::uint8_t>(byte);
  return result;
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

// A long piece is split at its roundest position, so pieces that overlap share most of their ropes.
const Text* QuoteTails::text_of(const Spelled& spelled, Piece piece) {
  constexpr std::uint32_t kLongestLeaf = 32;
  spend(2);
  return texts_.get({spelled.source, spelled.encoding, piece.begin, piece.end}, [&] {
    if (piece.size() <= kLongestLeaf) return context_.text_of(spelled.symbols(piece));
    const std::uint32_t last = piece.end - 1;
    const std::uint32_t middle = last & ~(std::bit_floor(piece.begin ^ last) - 1);
    const Text* left = text_of(spelled, {piece.begin, middle});
    return concat(context_.arena, left, text_of(spelled, {middle, piece.end}));
  });
}

}  // namespace guideway::completion
