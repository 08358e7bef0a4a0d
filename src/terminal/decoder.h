#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "json/spelling.h"
#include "regular/char_set.h"

namespace guideway::terminal {

// How code points become bytes.
enum class Encoding : std::uint8_t {
  utf8,
  json_canonical,   // A JSON string with its quotes, each character in its canonical spelling.
  json_any_escape,  // The same, with every escape that JSON allows and surrogates in pairs.
};

enum class Phase : std::uint8_t {
  opening,   // Before a JSON string's first quote.
  boundary,  // Between characters.
  closed,    // After its last quote.
  utf8,      // Before a continuation byte.
  escape,    // After a backslash.
  hex,       // Before a digit of \uXXXX.
  // After a high surrogate, before each of the first four bytes of the low one.
  low_backslash,
  low_u,
  low_d,
  low_digit,
};

// A state of the decoder that turns bytes into code points. It knows nothing of the language.
struct DecoderState {
  Phase phase = Phase::boundary;
  std::uint8_t digits = 0;  // The continuation bytes or hexadecimal digits still to come.
  // It no longer matters which character this one turns out to be, only that it is well formed.
  bool settled = false;
  // The values that the character, or the code unit of an escape, may yet have.
  char32_t first = 0;
  char32_t last = 0;

  bool operator==(const DecoderState&) const = default;
};

// Whether the byte, between characters, is all that its character is spelled with.
constexpr bool spells_itself(Encoding encoding, std::uint8_t byte) {
  return byte < 0x80 && (encoding == Encoding::utf8 || !json::needs_escape(byte));
}

// Appends the bytes of a character: in a JSON string, its canonical spelling.
void append_spelling(std::string& bytes, Encoding encoding, char32_t c);

// The state after one more byte, if the encoding allows it. A character that is complete gives
// a boundary whose `first` and `last` are that character.
std::optional<DecoderState> advance(Encoding encoding, const DecoderState& decoder,
                                    std::uint8_t byte);

// What the character that a decoder is inside, or has just completed, may turn out to be.
class Candidates {
 public:
  Candidates(Encoding encoding, const DecoderState& decoder);
  std::span<const regular::CharRange> ranges() const { return {ranges_.data(), size_}; }

 private:
  void add(char32_t first, char32_t last);
  void add_code_units(Encoding encoding, char32_t first, char32_t last);

  std::array<regular::CharRange, 5> ranges_;
  std::size_t size_ = 0;
};

// Forgets which character is being read. The result is settled, and stands for all the states that
// allow the same bytes from here on, which keeps the states of a terminal few.
DecoderState settle(Encoding encoding, DecoderState decoder);

}  // namespace guideway::terminal
