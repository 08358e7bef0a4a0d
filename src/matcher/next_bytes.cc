#include "matcher/next_bytes.h"

#include "support/work.h"

namespace guideway::matcher {

NextBytes::NextBytes(const Sequence& sequence) {
  for (const Thread& thread : sequence.position().threads) add(thread);
  for (const Thread& thread : sequence.position().closure->threads) add(thread);
}

void NextBytes::add(const Thread& thread) {
  spend();
  if (thread.edge->kind == grammar::Edge::Kind::literals) {
    thread.words.at.for_each_next([&](char byte, grammar::LiteralCursor at) {
      if (offers_below(*thread.edge, at)) add(static_cast<std::uint8_t>(byte));
    });
  } else if (thread.edge->kind == grammar::Edge::Kind::terminal) {
    for (std::size_t word = 0; word < bits_.size(); ++word) {
      std::uint64_t bits = 0;
      for (std::size_t bit = 0; bit < 64; ++bit) {
        const auto byte = static_cast<std::uint8_t>(64 * word + bit);
        bits |= static_cast<std::uint64_t>(thread.terminal->may_take(byte)) << bit;
      }
      bits_[word] |= bits;
    }
  }
}

}  // namespace guideway::matcher
