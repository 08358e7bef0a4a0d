#include "terminal/decoder.h"

#include <algorithm>

#include "json/spelling.h"
#include "support/check.h"
#include "support/text.h"

namespace guideway::terminal {
namespace {

using NextState = std::optional<DecoderState>;

constexpr char32_t kFirstHigh = 0xD800;
constexpr char32_t kLastHigh = 0xDBFF;
constexpr char32_t kFirstLow = 0xDC00;
constexpr char32_t kLastLow = 0xDFFF;
constexpr int kUtf8DigitBits = 6;
constexpr int kHexDigitBits = 4;

DecoderState character(char32_t c) { return {.first = c, .last = c}; }

char32_t low_bits(int count) { return (char32_t{1} << count) - 1; }

// A continuation byte and a hexadecimal digit both give the next few bits of a value. This is the
// part of the decoder's range whose next digit, of so many bits, has this value.
NextState narrow(DecoderState decoder, char32_t digit, int bits) {
  const char32_t block = decoder.first & ~low_bits(bits * decoder.digits);
  --decoder.digits;
  const char32_t start = block | digit << (bits * decoder.digits);
  decoder.first = std::max(decoder.first, start);
  decoder.last = std::min<char32_t>(decoder.last, start | low_bits(bits * decoder.digits));
  if (decoder.first > decoder.last) return std::nullopt;
  return decoder;
}

// A lead byte is one more digit of the range that sequences of its length spell.
NextState read_lead_byte(std::uint8_t byte) {
  const auto narrow_from = [byte](std::uint8_t length, char32_t first, char32_t last) {
    return narrow({Phase::utf8, length, false, first, last}, byte & low_bits(7 - length),
                  kUtf8DigitBits);
  };
  if (byte < 0xC0 || byte >= 0xF8) return std::nullopt;
  if (byte < 0xE0) return narrow_from(2, 0x80, 0x7FF);
  if (byte < 0xF0) return narrow_from(3, 0x800, byte == 0xED ? kFirstHigh - 1 : 0xFFFF);
  return narrow_from(4, 0x10000, kMaxCodePoint);
}

NextState read_first_byte(Encoding encoding, std::uint8_t byte) {
  if (byte >= 0x80) return read_lead_byte(byte);
  if (spells_itself(encoding, byte)) return character(byte);
  if (byte == '"') return DecoderState{Phase::closed};
  if (byte == '\\') return DecoderState{Phase::escape};
  return std::nullopt;
}

NextState read_continuation(const DecoderState& decoder, std::uint8_t byte) {
  if (!is_continuation_byte(static_cast<char>(byte))) return std::nullopt;
  const NextState next = narrow(decoder, byte & low_bits(kUtf8DigitBits), kUtf8DigitBits);
  return next && next->digits == 0 ? character(next->first) : next;
}

NextState read_escape_letter(Encoding encoding, std::uint8_t byte) {
  if (byte == 'u') return DecoderState{Phase::hex, 4, false, 0, 0xFFFF};
  const std::optional<char> c = json::unescape_letter(static_cast<char>(byte));
  if (!c || (encoding == Encoding::json_canonical && !json::needs_escape(*c))) return std::nullopt;
  return character(*c);
}

NextState read_hex_digit(Encoding encoding, const DecoderState& decoder, std::uint8_t byte) {
  const int digit = hex_value(byte);
  const bool upper_case = byte >= 'A' && byte <= 'F';
  if (digit < 0 || (upper_case && encoding == Encoding::json_canonical)) return std::nullopt;
  const NextState next = narrow(decoder, digit, kHexDigitBits);
  if (!next || Candidates(encoding, *next).ranges().empty()) return std::nullopt;
  if (next->digits > 0) return next;
  if (!is_high_surrogate(next->first)) return character(next->first);
  return DecoderState{Phase::low_backslash, 0, false, join_surrogates(next->first, kFirstLow),
                      join_surrogates(next->first, kLastLow)};
}

// The second digit of a low surrogate. The two after it are the code point's own.
NextState read_low_digit(const DecoderState& decoder, std::uint8_t byte) {
  const int digit = hex_value(byte);
  if (digit < 0xC) return std::nullopt;
  const char32_t first = decoder.first + ((digit - 0xC) << 8);
  return DecoderState{Phase::hex, 2, false, first, first + 0xFF};
}

NextState next_if(bool matches, DecoderState decoder, Phase next) {
  decoder.phase = next;
  return matches ? NextState(decoder) : std::nullopt;
}

}  // namespace

void append_spelling(std::string& bytes, Encoding encoding, char32_t c) {
  if (encoding == Encoding::utf8 || !json::needs_escape(c)) return append_utf8(bytes, c);
  const auto ascii = static_cast<char>(c);
  json::append_escaped(bytes, {&ascii, 1});
}

NextState advance(Encoding encoding, const DecoderState& decoder, std::uint8_t byte) {
  switch (decoder.phase) {
    case Phase::opening:
      return next_if(byte == '"', decoder, Phase::boundary);
    case Phase::boundary:
      return read_first_byte(encoding, byte);
    case Phase::utf8:
      return read_continuation(decoder, byte);
    case Phase::escape:
      return read_escape_letter(encoding, byte);
    case Phase::hex:
      return read_hex_digit(encoding, decoder, byte);
    case Phase::low_backslash:
      return next_if(byte == '\\', decoder, Phase::low_u);
    case Phase::low_u:
      return next_if(byte == 'u', decoder, Phase::low_d);
    case Phase::low_d:
      return next_if(hex_value(byte) == 0xD, decoder, Phase::low_digit);
    case Phase::low_digit:
      return read_low_digit(decoder, byte);
    case Phase::closed:
      break;
  }
  return std::nullopt;
}

Candidates::Candidates(Encoding encoding, const DecoderState& decoder) {
  if (decoder.phase == Phase::hex) {
    add_code_units(encoding, decoder.first, decoder.last);
  } else if (decoder.phase != Phase::escape) {
    add(decoder.first, decoder.last);
  } else if (encoding == Encoding::json_canonical) {
    add(0, 0x1F);
    add('"', '"');
    add('\\', '\\');
  } else {
    add_code_units(encoding, 0, 0xFFFF);
  }
}

void Candidates::add(char32_t first, char32_t last) {
  if (first > last) return;
  GUIDEWAY_DCHECK(size_ < ranges_.size());
  ranges_[size_++] = {first, last};
}

void Candidates::add_code_units(Encoding encoding, char32_t first, char32_t last) {
  const auto add_within = [&](char32_t least, char32_t most) {
    add(std::max(first, least), std::min(last, most));
  };
  if (encoding == Encoding::json_canonical) {  // The controls that have no letter.
    add_within(0, 0x07);
    add_within(0x0B, 0x0B);
    add_within(0x0E, 0x1F);
    return;
  }
  add_within(0, kFirstHigh - 1);
  add_within(kLastLow + 1, kMaxCodePoint);
  if (first <= kLastHigh && last >= kFirstHigh) {
    add(join_surrogates(std::max(first, kFirstHigh), kFirstLow),
        join_surrogates(std::min(last, kLastHigh), kLastLow));
  }
}

DecoderState settle(Encoding encoding, DecoderState decoder) {
  if (decoder.phase == Phase::boundary) return {};
  const char32_t width = decoder.last - decoder.first;
  if (decoder.phase == Phase::utf8) {
    decoder.first &= low_bits(kUtf8DigitBits * decoder.digits);
  } else if (decoder.phase > Phase::hex) {
    decoder.first = join_surrogates(kFirstHigh, kFirstLow);
  } else if (decoder.phase == Phase::hex && encoding == Encoding::json_any_escape) {
    if (is_high_surrogate(decoder.first)) decoder.first = kFirstHigh;
    if (decoder.last < kFirstHigh || decoder.first > kLastLow) decoder.first = 0;
  }
  decoder.last = decoder.first + width;
  decoder.settled = true;
  return decoder;
}

}  // namespace guideway::terminal
