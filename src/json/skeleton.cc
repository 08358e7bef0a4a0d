#include "json/skeleton.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>

#include "json/spelling.h"

namespace guideway::json {
namespace {

bool is_space(char byte) { return byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t'; }

// The first byte that is not ASCII or needs an escape, or else `end`.
const char* skip_plain(const char* next, const char* end) {
  constexpr std::uint64_t kOnes = 0x0101010101010101;
  for (std::uint64_t word = 0; std::endian::native == std::endian::little && end - next >= 8;
       next += 8) {
    std::memcpy(&word, next, sizeof word);
    // A top bit marks each such byte. Borrows spoil only the bytes after the first.
    const std::uint64_t stops = (word | (word - kOnes * ' ') | ((word ^ kOnes * '"') - kOnes) |
                                 ((word ^ kOnes * '\\') - kOnes)) &
                                kOnes * 0x80;
    if (stops != 0) return next + std::countr_zero(stops) / 8;
  }
  return std::find_if(next, end,
                      [](unsigned char byte) { return byte >= 0x80 || needs_escape(byte); });
}

// From inside a string: just past its closing quote, or else `end`.
const char* skip_string(const char* next, const char* end) {
  while ((next = skip_plain(next, end)) != end) {
    const char byte = *next++;
    if (byte == '"') break;
    if (byte == '\\' && next != end) ++next;
  }
  return next;
}

}  // namespace

Skeleton::Skeleton(std::string_view source) : text(source.size()) {
  strings.reserve(std::min<std::size_t>(source.size() / 8, 1024));
  char* out = text.data();
  for (const char *next = source.data(), *end = next + source.size(); next != end;) {
    const char byte = *out++ = *next++;
    if (byte == '"') {
      const char* stop = skip_plain(next, end);
      const bool is_plain = stop != end && *stop == '"';
      strings.push_back(is_plain ? std::string_view(next, stop) : std::string_view());
      const char* first_kept = is_plain ? stop : next;
      next = is_plain ? stop + 1 : skip_string(stop, end);
      out = std::copy(first_kept, next, out);
    } else if (byte == ':' || byte == ',' || byte == '{' || byte == '[' || is_space(byte)) {
      next = std::find_if_not(next, end, is_space);
    }
  }
  text.resize(static_cast<std::size_t>(out - text.data()));
}

}  // namespace guideway::json
