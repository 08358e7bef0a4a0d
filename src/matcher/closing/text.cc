#include "matcher/closing/text.h"

#include <algorithm>
#include <utility>

#include "support/work.h"

namespace guideway::matcher {
namespace {

bool is_rare_symbol(char32_t symbol) {
  return symbol < Text::kFirstToken && is_rare(static_cast<std::uint8_t>(symbol));
}

const Text* leaf_of(Arena& arena, std::span<const char32_t> symbols) {
  Text* text = arena.make<Text>();
  text->leaf = {symbols.data(), symbols.size()};
  text->size = symbols.size();
  text->has_rare_byte = std::ranges::any_of(symbols, is_rare_symbol);
  return text;
}

}  // namespace

// Puts the next text's two parts in its place, or else takes its symbols.
std::u32string_view TextReader::open_next() {
  const Text* text = pending_.back();
  spend(1 + text->leaf.size() / 32);
  pending_.pop_back();
  if (text->left != nullptr) pending_.insert(pending_.end(), {text->right, text->left});
  return text->leaf;
}

std::u32string_view TextReader::read() {
  std::u32string_view symbols;
  while (symbols.empty() && !pending_.empty()) symbols = open_next();
  return symbols;
}

std::string Text::bytes() const {
  std::string result;
  TextReader reader(*this);
  for (std::u32string_view symbols; !(symbols = reader.read()).empty();) {
    for (const char32_t symbol : symbols) {
      if (symbol < kFirstToken) result += static_cast<char>(symbol);
    }
  }
  return result;
}

const Text* text_of(Arena& arena, std::string_view bytes) {
  if (bytes.empty()) return &kNoText;
  const std::span<char32_t> symbols = arena.array<char32_t>(bytes.size());
  std::ranges::transform(bytes, symbols.begin(),
                         [](char c) { return static_cast<std::uint8_t>(c); });
  return leaf_of(arena, symbols);
}

const Text* text_of(Arena& arena, TokenId token) {
  return leaf_of(arena,
                 {arena.make<char32_t>(Text::kFirstToken + static_cast<char32_t>(token)), 1});
}

const Text* join(Arena& arena, const Text* left, const Text* right) {
  if (left == &kNoText) return right;
  if (right == &kNoText) return left;
  Text* text = arena.make<Text>();
  text->left = left;
  text->right = right;
  text->size = std::min(left->size + right->size, Text::kLongest);
  text->dependent = left->dependent || right->dependent;
  text->blind = left->blind || right->blind;
  text->has_rare_byte = left->has_rare_byte || right->has_rare_byte;
  return text;
}

bool precedes(const Text& a, const Text& b) {
  if (a.size != b.size) return a.size < b.size;
  if (&a == &b || a.size == Text::kLongest) return false;
  if (a.blind != b.blind) return b.blind;
  if (a.dependent != b.dependent) return b.dependent;
  TextReader ours(a);
  TextReader theirs(b);
  for (std::u32string_view x, y;;) {
    const auto common = static_cast<std::size_t>(std::ranges::mismatch(x, y).in1 - x.begin());
    if (common < x.size() && common < y.size()) {
      return std::pair(is_rare_symbol(x[common]), x[common]) <
             std::pair(is_rare_symbol(y[common]), y[common]);
    }
    x.remove_prefix(common);
    y.remove_prefix(common);
    if ((x.empty() && ours.pending_.empty()) || (y.empty() && theirs.pending_.empty()))
      return false;
    const bool in_step = x.empty() && y.empty();
    if (in_step && ours.pending_.back() == theirs.pending_.back()) {
      // Rivals share most of their parts.
      ours.pending_.pop_back();
      theirs.pending_.pop_back();
    } else if (in_step ? ours.pending_.back()->size >= theirs.pending_.back()->size : x.empty()) {
      x = ours.open_next();
    } else {
      y = theirs.open_next();
    }
  }
}

}  // namespace guideway::matcher
