#include "index/quote_walk.h"

#include <optional>
#include <string>

#include "support/work.h"

namespace guideway::index {

using terminal::Encoding;

void QuoteWalk::run(NodeId start, const terminal::DfaState& state, bool may_exit) && {
  encoding_ = state.encoding();
  if (encoding_ == Encoding::utf8) {
    // A bare quote may end almost anywhere, and mostly nothing follows it.
    found_.reaches_end = true;
    found_.exits_complete &= goal_ == TrieWalk::Goal::exits;
  }
  // One place is kept out of pending_, so that a lone occurrence needs no memory.
  std::optional<Place> next = Place{start, expressions_.as_quote(state.expr())};
  for (; next; may_exit = true) {
    const Place place = *next;
    next.reset();
    add_end(place, may_exit);
    std::size_t characters = 0;
    place.quote.source->for_each_next(place.quote.at, [&](char32_t c, regular::Occurrences at) {
      ++characters;
      Place child = place;
      if (!read(child, c, at)) return;
      if (next) pending_.push_back(*next);
      next = child;
    });
    spend(1 + characters / 2);
    if (!next && !pending_.empty()) {
      next = pending_.back();
      pending_.pop_back();
    }
  }
}

void QuoteWalk::add_end(const Place& place, bool may_exit) {
  const Trie::Node& node = trie_.node(place.node);
  if (encoding_ == Encoding::utf8) {
    if (goal_ == TrieWalk::Goal::exits && may_exit && place.quote.accepts_empty()) add_exits(node);
    return;
  }
  const NodeId closed = trie_.child(node, '"');
  if (closed == Trie::kRoot || !place.quote.accepts_empty()) return;
  found_.reaches_end = true;
  found_.inside.add(trie_.own(trie_.node(closed)));
  add_exits(trie_.node(closed));
}

bool QuoteWalk::read(Place& place, char32_t c, regular::Occurrences next) {
  const bool is_one_byte = c < 0x80 && terminal::spells_itself(encoding_, c);
  std::string bytes;
  if (!is_one_byte) terminal::append_spelling(bytes, encoding_, c);
  NodeId id = trie_.child(trie_.node(place.node), is_one_byte ? c : bytes.front());
  if (id == Trie::kRoot || !expressions_.follow(place.quote, c, next)) return false;
  for (std::size_t i = 1; id != Trie::kRoot; id = trie_.child(trie_.node(id), bytes[i++])) {
    found_.inside.add(trie_.own(trie_.node(id)));
    if (i >= bytes.size()) break;
  }
  place.node = id;
  return id != Trie::kRoot && trie_.node(id).children > 0;
}

void QuoteWalk::add_exits(const Trie::Node& node) {
  for (NodeId i = 0; i < node.children; ++i) found_.exits.push_back(node.first_child + i);
}

}  // namespace guideway::index
