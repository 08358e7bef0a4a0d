#include "completion/completion.h"

#include <algorithm>
#include <limits>

#include "support/work.h"

namespace guideway::completion {
namespace {

std::uint16_t saturated(std::size_t count) {
  return static_cast<std::uint16_t>(
      std::min<std::size_t>(count, std::numeric_limits<std::uint16_t>::max()));
}

// Reads a text for a comparison, in which each node that is no leaf or concat counts as a symbol.
struct Comparand {
  MeteredVector<const Text*> pending;
  std::u32string_view symbols = {};

  bool is_over() const { return symbols.empty() && pending.empty(); }

  void open_next() {
    static constexpr std::u32string_view kMarks =
        U"\xFFFFFFF0\xFFFFFFF1\xFFFFFFF2\xFFFFFFF3\xFFFFFFF4";
    const Text* text = pending.back();
    spend(1 + text->symbols.size() / 32);
    pending.pop_back();
    symbols = text->kind <= Text::Kind::concat
                  ? text->symbols
                  : kMarks.substr(static_cast<std::size_t>(text->kind), 1);
    if (text->kind == Text::Kind::concat) pending.push_back(text->right);
    if (text->left != nullptr) pending.push_back(text->left);
  }
};

}  // namespace

Length Length::operator+(const Length& other) const {
  return {saturated(guesses + other.guesses), saturated(copies + other.copies),
          saturated(lacking + other.lacking), saturated(detours + other.detours),
          std::min(bytes + other.bytes, kMostBytes)};
}

void Length::widen(const Length& other) {
  *this = {std::max(guesses, other.guesses), std::max(copies, other.copies),
           std::max(lacking, other.lacking), std::max(detours, other.detours),
           std::max(bytes, other.bytes)};
}

Room Room::operator+(const Room& other) const {
  Room sum;
  sum.firm = saturated(firm + other.firm);
  sum.loose = saturated(loose + other.loose);
  return sum;
}

const Text* leaf(Arena& arena, std::u32string_view symbols, Length length) {
  if (symbols.empty()) return &kEmptyText;
  return arena.make<Text>(
      Text{.length = length, .symbols = {arena.copy(symbols).data(), symbols.size()}});
}

const Text* concat(Arena& arena, const Text* left, const Text* right) {
  if (left == &kEmptyText) return right;
  if (right == &kEmptyText) return left;
  return arena.make<Text>(Text{Text::Kind::concat,
                               left->has_choice || right->has_choice,
                               left->room + right->room,
                               left->length + right->length,
                               {},
                               left,
                               right});
}

const Text* with_room(Arena& arena, grammar::Room room, const Text* text) {
  return room.is_none() ? text : concat(arena, arena.make<Text>(Text{.room = Room(room)}), text);
}

const Text* apart(Arena& arena, const Text* text) {
  return arena.make<Text>(
      Text{Text::Kind::apart, text->has_choice, text->room, text->length, {}, text});
}

const Text* choice(Arena& arena, const Text* value, const Text* others) {
  GUIDEWAY_DCHECK(Completion(value).kind() == Completion::Kind::exact);
  Length length = value->length;
  length.widen(others->length);
  return arena.make<Text>(Text{Text::Kind::choice, true, value->room, length, {}, value, others});
}

bool precedes(const Text& a, const Text& b) {
  if (a.length != b.length) return a.length < b.length;
  if (a.room != b.room) return a.room < b.room;
  if (&a == &b || a.length.bytes == Length::kMostBytes) return false;
  for (Comparand ours{{&a}}, theirs{{&b}};;) {
    const auto [x, y] = std::ranges::mismatch(ours.symbols, theirs.symbols);
    if (x != ours.symbols.end() && y != theirs.symbols.end()) return *x < *y;
    const auto common = static_cast<std::size_t>(x - ours.symbols.begin());
    ours.symbols.remove_prefix(common);
    theirs.symbols.remove_prefix(common);
    if (ours.is_over() || theirs.is_over()) return ours.is_over() && !theirs.is_over();
    if (!ours.symbols.empty() || !theirs.symbols.empty()) {
      (ours.symbols.empty() ? ours : theirs).open_next();
    } else if (ours.pending.back() == theirs.pending.back()) {
      // Texts that compete share most of their parts.
      ours.pending.pop_back();
      theirs.pending.pop_back();
    } else {
      (ours.pending.back()->length >= theirs.pending.back()->length ? ours : theirs).open_next();
    }
  }
}

const Text* TextReader::next() {
  while (!pending_.empty()) {
    const Text* text = pending_.back();
    spend(1 + text->symbols.size() / 32);
    pending_.pop_back();
    if (text->kind != Text::Kind::concat && text->kind != Text::Kind::apart) return text;
    if (text->right != nullptr) pending_.push_back(text->right);
    pending_.push_back(text->left);
  }
  return nullptr;
}

std::u32string symbols_of(const Text& text) {
  GUIDEWAY_DCHECK(Completion(&text).kind() == Completion::Kind::exact);
  std::u32string symbols;
  TextReader reader(text);
  while (const Text* part = reader.next()) symbols += part->symbols;
  return symbols;
}

std::u32string symbols_of(std::string_view bytes) {
  std::u32string symbols;
  symbols.reserve(bytes.size());
  for (const char byte : bytes) symbols += static_cast<std::uint8_t>(byte);
  return symbols;
}

}  // namespace guideway::completion
