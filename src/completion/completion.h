#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>

#include "grammar/rule_state.h"
#include "guideway/token.h"
#include "support/arena.h"
#include "support/check.h"
#include "support/metered.h"

// The answer to "how can this output be finished?", and the texts that it is made of.
namespace guideway::completion {

// How long a text is, after what counts against it. Lengths compare by their fields in order, so
// the "shortest" text is the one with the fewest bytes among those that have the least against
// them.
struct Length {
  static constexpr std::uint64_t kMostBytes = std::uint64_t{1} << 40;  // Sums stop growing here.

  std::uint16_t guesses = 0;  // Edges that may be wrong, of which nothing is promised.
  std::uint16_t copies = 0;   // Copies of earlier text, whose bytes are not counted.
  std::uint16_t lacking = 0;  // Bytes that are no token by themselves.
  std::uint16_t detours = 0;  // See Edge::detour.
  std::uint64_t bytes = 0;    // A token that the grammar names counts as one.

  auto operator<=>(const Length&) const = default;
  Length operator+(const Length& other) const;
  // Makes each field at least the other's.
  void widen(const Length& other);
  // Whether a token for each byte surely spells it.
  bool is_plain() const { return guesses == 0 && copies == 0 && lacking == 0; }
};

// The sum of the grammar::Room of the values in a text.
struct Room {
  Room() = default;
  explicit Room(grammar::Room room) : firm(room.firm), loose(room.loose) {}

  auto operator<=>(const Room&) const = default;
  Room operator+(const Room& other) const;
  std::uint64_t total() const { return firm + loose; }

  std::uint16_t firm = 0;
  std::uint16_t loose = 0;
};

// A way for an output to go on, as a rope. Its symbols are bytes, and tokens that a grammar names.
// Ropes share their parts, so a long one costs only as much as its new beginning.
struct Text {
  enum class Kind : std::uint8_t {
    leaf,    // `symbols`.
    concat,  // `left`, then `right`.
    apart,   // `left`, which is cut into tokens on its own.
    // One of several values, of which the real output allows at least one: `left`, or else `right`,
    // which is the last value or a choice again. Its length is that of the longest.
    choice,
    gap,  // No symbols. It marks a guess or stands for a copy, as its length says.
  };

  static constexpr char32_t kFirstToken = 256;

  Kind kind = Kind::leaf;
  bool has_choice = false;
  Room room = {};
  Length length = {};
  std::u32string_view symbols = {};
  const Text* left = nullptr;
  const Text* right = nullptr;
};

inline constexpr Text kEmptyText = {};
inline constexpr Text kGuessMark = {.kind = Text::Kind::gap, .length = {.guesses = 1}};
inline constexpr Text kDetourMark = {.length = {.detours = 1}};
inline constexpr Text kCopyMark = {.kind = Text::Kind::gap, .length = {.copies = 1}};

// Each result lives in the arena, or is one of the arguments.
const Text* leaf(Arena& arena, std::u32string_view symbols, Length length);
const Text* concat(Arena& arena, const Text* left, const Text* right);
const Text* with_room(Arena& arena, grammar::Room room, const Text* text);
const Text* apart(Arena& arena, const Text* text);
const Text* choice(Arena& arena, const Text* value, const Text* others);

// Shorter texts come first. Ties go by the room and the symbols, so that no result depends on the
// order of work.
bool precedes(const Text& a, const Text& b);

// Reads a text from its start, in time that does not grow with the part left unread.
class TextReader {
 public:
  explicit TextReader(const Text& text) : pending_{&text} {}

  // The next leaf, choice or gap. Null at the end.
  const Text* next();

 private:
  MeteredVector<const Text*> pending_;  // The last comes first.
};

// The symbols of a text that has no choice or gap.
std::u32string symbols_of(const Text& text);
std::u32string symbols_of(std::string_view bytes);

// Whether, and how, an output can be finished.
class Completion {
 public:
  enum class Kind : std::uint8_t {
    none,   // It cannot.
    exact,  // With this text.
    // With a text that is no longer than this one. Which it is depends on captured text, so this
    // one has choices or copies in it.
    at_most,
    unknown,  // That depends on captured text, or a search gave up. The text is only a hint.
  };

  static Completion none() { return Completion(nullptr); }
  static Completion unknown() { return Completion(&kGuessMark); }
  // The kind follows from what the text has in it. Null is none.
  explicit Completion(const Text* text) : text_(text) {}

  Kind kind() const {
    if (text_ == nullptr) return Kind::none;
    if (text_->length.guesses != 0) return Kind::unknown;
    return text_->has_choice || text_->length.copies != 0 ? Kind::at_most : Kind::exact;
  }
  // Whether it proves that the output can be finished.
  bool is_known() const { return kind() == Kind::exact || kind() == Kind::at_most; }

  const Text& text() const {
    GUIDEWAY_DCHECK(text_ != nullptr);
    return *text_;
  }

  // Becomes the other if that is shorter. Any that is known is shorter than any that is not.
  void keep_shorter(Completion other) {
    if (other.text_ != nullptr && (text_ == nullptr || precedes(*other.text_, *text_)))
      *this = other;
  }

 private:
  const Text* text_;
};

}  // namespace guideway::completion
