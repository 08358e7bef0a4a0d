#include "matcher/closing/text.h"

#include <algorithm>
#include <vector>

#include "support/work.h"

namespace guideway::matcher {
namespace {

const Text* leaf_of(Arena& arena, std::span<const char32_t> symbols) {
  Text* text = arena.make<Text>();
  text->leaf = {symbols.data(), symbols.size()};
  text->size = symbols.size();
  return text;
}

}  // namespace

char32_t Text::front() const {
  const Text* text = this;
  while (text->left != nullptr) text = text->left->size > 0 ? text->left : text->right;
  return text->leaf.front();
}

std::u32string Text::symbols() const {
  spend(1 + size / 8);
  std::u32string result;
  result.reserve(size);
  for (std::vector<const Text*> pending = {this}; !pending.empty();) {
    const Text* text = pending.back();
    pending.pop_back();
    result += text->leaf;
    if (text->left != nullptr) pending.insert(pending.end(), {text->right, text->left});
  }
  return result;
}

std::string Text::bytes() const {
  std::string result;
  for (const char32_t symbol : symbols()) {
    if (symbol < kFirstToken) result += static_cast<char>(symbol);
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
  return text;
}

bool precedes(const Text& a, const Text& b) {
  if (a.size != b.size) return a.size < b.size;
  if (&a == &b || a.size == Text::kLongest) return false;
  if (a.blind != b.blind) return b.blind;
  if (a.dependent != b.dependent) return b.dependent;
  return a.symbols() < b.symbols();
}

}  // namespace guideway::matcher
