#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "support/arena.h"

namespace guideway::json {

enum class Kind : std::uint8_t { null, boolean, number, string, array, object };

struct Member;

// A parsed JSON value. It points into the arena that it was read into.
struct Value {
  Kind kind = Kind::null;
  bool boolean = false;
  std::size_t size = 0;
  const void* data = nullptr;

  // A string's decoded UTF-8, or a number's exact text.
  std::string_view text() const { return {static_cast<const char*>(data), size}; }
  std::span<const Value> items() const { return {static_cast<const Value*>(data), size}; }
  // In source order, with no key twice.
  std::span<const Member> members() const;
  // An object's member, by linear search. Null if there is none or this is no object.
  const Value* find(std::string_view key) const;
};

struct Member {
  std::string_view key;
  Value value;
};

inline std::span<const Member> Value::members() const {
  return {static_cast<const Member*>(data), size};
}

// Reads one JSON text. Throws a syntax error with its line and column, or limit_exceeded past
// `max_nesting`. Of a repeated key, the last value stands, in the first one's place.
const Value& parse(std::string_view text, Arena& arena, std::size_t max_nesting);

// The JSON Pointer of `target`, which lies inside `root`. It searches, so keep it for messages.
std::string pointer_to(const Value& root, const Value& target);

}  // namespace guideway::json
