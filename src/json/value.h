#pragma once

// JSON documents in memory: schemas, tool lists, requests and tokenizer files.
//
// nlohmann_json parses the text, and parse() builds Values from its SAX events. Its own document
// type is not used, for two reasons. Schemas need the exact text of each number, where that type
// has only a double. And they need keys in source order, without an allocation for each value.
//
// Invariants: strings and keys are valid UTF-8, a number's text is a JSON number, and no object has
// a key twice. Nothing here recurses, so the depth of a document is no risk to the stack.
//
// Memory: a Value owns nothing. parse() copies all that it needs into the caller's arena, so the
// source text need not outlive the call. Values are immutable, and threads may share them.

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
  // The first of `size` elements. The kind says which member is set.
  union Data {
    // NOLINTBEGIN(google-explicit-constructor)
    constexpr Data(const char* first) : text(first) {}
    constexpr Data(const Value* first) : items(first) {}
    constexpr Data(const Member* first) : members(first) {}
    // NOLINTEND(google-explicit-constructor)

    const char* text;
    const Value* items;
    const Member* members;
  };

  Kind kind = Kind::null;
  bool boolean = false;
  std::size_t size = 0;
  Data data = static_cast<const char*>(nullptr);

  // Each of these three is empty for a value of another kind.

  // A string's decoded UTF-8, or a number's exact text.
  std::string_view text() const {
    if (kind != Kind::string && kind != Kind::number) return {};
    return {data.text, size};
  }
  std::span<const Value> items() const {
    if (kind != Kind::array) return {};
    return {data.items, size};
  }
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
  if (kind != Kind::object) return {};
  return {data.members, size};
}

// Reads one JSON text. Throws a syntax error with its line and column, or limit_exceeded past
// `max_nesting`. Of a repeated key, the last value stands, in the first one's place.
const Value& parse(std::string_view text, Arena& arena, std::size_t max_nesting);

// The same for text that a model wrote, which may nest to any depth. Null unless it is JSON.
const Value* try_parse(std::string_view text, Arena& arena);

// Whether two values are written alike, apart from white space, escapes and the order of keys.
bool are_alike(const Value& a, const Value& b);

// The JSON Pointer of `target`, which lies inside `root`. It searches, so keep it for messages.
std::string pointer_to(const Value& root, const Value& target);

}  // namespace guideway::json
