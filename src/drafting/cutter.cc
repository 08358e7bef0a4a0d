#include "drafting/cutter.h"

#include <algorithm>

#include "drafting/characters.h"
#include "support/text.h"
#include "support/work.h"

namespace guideway::drafting {
namespace {

using index::NodeId;
using index::Trie;

// Merging is quadratic in this.
constexpr std::size_t kLongestPiece = 96;

template <typename Test>
std::size_t end_of_run(std::string_view text, std::size_t start, Test belongs) {
  return std::find_if_not(text.begin() + start, text.end(), belongs) - text.begin();
}

}  // namespace

Cutter::Cutter(Vocabulary vocabulary, const Trie& trie)
    : vocabulary_(std::move(vocabulary)), trie_(trie) {
  const auto has = [&](std::string_view text) { return token_at(after(Trie::kRoot, text)) >= 0; };
  if (has("100")) most_digits_ = has("1000") ? kLongestPiece : 3;
}

NodeId Cutter::after(NodeId node, std::string_view bytes) const {
  for (const char byte : bytes) {
    node = trie_.child(trie_.node(node), static_cast<std::uint8_t>(byte));
    if (node == Trie::kRoot) break;
  }
  return node;
}

// Of twins, a byte's fallback has a lower id than the usual token, unless that is an added one.
TokenId Cutter::token_at(NodeId node) const {
  if (node == Trie::kRoot) return -1;
  const std::span<const TokenId> tokens = trie_.tokens(trie_.own(trie_.node(node)));
  if (tokens.size() < 2) return tokens.empty() ? -1 : tokens.front();
  return std::ranges::max(tokens, {},
                          [&](TokenId token) { return std::pair(is_added(token), token); });
}

bool Cutter::would_merge(std::string_view token, char next) const {
  const NodeId node = after(Trie::kRoot, token);
  return node != Trie::kRoot && token_at(after(node, {&next, 1})) >= 0;
}

void Cutter::cut(std::string_view text, std::vector<Token>& tokens) {
  tokens.clear();
  for (std::size_t start = 0; start < text.size();) {
    const std::string_view rest = text.substr(start, kLongestPiece);
    const std::string_view piece = rest.substr(0, size_of_piece(rest));
    spend(piece.size());
    if (const TokenId whole = token_at(after(Trie::kRoot, piece)); whole >= 0) {
      tokens.push_back({whole, start + piece.size()});
    } else if (!merge(piece, start, tokens)) {
      return;
    }
    start += piece.size();
  }
}

// A word takes one byte before it, and a number or a run of punctuation takes a space.
std::size_t Cutter::size_of_piece(std::string_view text) const {
  const char first = text.front();
  const char second = text.size() > 1 ? text[1] : '\n';
  if (is_letter(first) || (is_letter(second) && !is_digit(first) && first != '\n')) {
    return end_of_run(text, 1, is_letter);
  }
  if (is_digit(first)) return std::min(end_of_run(text, 1, is_digit), most_digits_);
  if (first == ' ' && is_digit(second)) {
    return most_digits_ == kLongestPiece ? end_of_run(text, 1, is_digit) : 1;
  }
  if (is_space(first) && (first != ' ' || is_space(second))) return size_of_spaces(text);
  const std::size_t end = end_of_run(text, 1, is_punctuation);
  // Some tokenizers join a line's end to the punctuation before it, and others to the next indent.
  const std::size_t with_newlines = end_of_run(text, end, [](char byte) { return byte == '\n'; });
  const bool joins = after(Trie::kRoot, text.substr(end - 1, 2)) != Trie::kRoot;
  return joins ? with_newlines : end;
}

// The last space of a run goes with what follows, unless the run is an added token.
std::size_t Cutter::size_of_spaces(std::string_view text) const {
  const std::size_t alike = end_of_run(text, 1, [&](char byte) { return byte == text.front(); });
  const TokenId run = token_at(after(Trie::kRoot, text.substr(0, alike)));
  if (run >= 0 && is_added(run)) return alike;
  const std::size_t end = end_of_run(text, 1, is_space);
  return end > 1 && end < text.size() && text[end - 1] != '\n' ? end - 1 : end;
}

bool Cutter::merge(std::string_view piece, std::size_t offset, std::vector<Token>& tokens) {
  parts_.clear();
  for (std::size_t start = 0; start < piece.size();) {
    // A character that is a token need not be made of smaller ones.
    std::size_t end = end_of_run(piece, start + 1, is_continuation_byte);
    if (end > start + 1 && token_at(after(Trie::kRoot, piece.substr(start, end - start))) < 0)
      end = start + 1;
    parts_.push_back({start, after(Trie::kRoot, piece.substr(start, end - start))});
    start = end;
  }
  parts_.push_back({piece.size(), Trie::kRoot});
  const auto pair_up = [&](std::size_t i) {
    Part& part = parts_[i];
    part.rank = -1;
    if (i + 2 >= parts_.size() || part.node == Trie::kRoot) return;
    const std::size_t next = parts_[i + 1].start;
    part.merged = after(part.node, piece.substr(next, parts_[i + 2].start - next));
    part.rank = token_at(part.merged);
  };
  for (std::size_t i = 0; i < parts_.size(); ++i) pair_up(i);
  const auto rank_of = [](const Part& part) { return static_cast<std::uint32_t>(part.rank); };
  for (;;) {
    const std::size_t i = std::ranges::min_element(parts_, {}, rank_of) - parts_.begin();
    if (parts_[i].rank < 0) break;
    parts_[i].node = parts_[i].merged;
    parts_.erase(parts_.begin() + static_cast<std::ptrdiff_t>(i) + 1);
    pair_up(i);
    if (i > 0) pair_up(i - 1);
  }
  for (std::size_t i = 0; i + 1 < parts_.size(); ++i) {
    const TokenId token = token_at(parts_[i].node);
    if (token < 0) return false;
    tokens.push_back({token, offset + parts_[i + 1].start});
  }
  return true;
}

}  // namespace guideway::drafting
