#pragma once

#include <string_view>

#include "json/value.h"
#include "support/arena.h"
#include "support/intern_table.h"

namespace guideway::schema::reader {

// Follows JSON Pointers in constant time a step: a wide object is hashed on first use.
class PointerIndex {
 public:
  explicit PointerIndex(Arena& arena) : arena_(arena), entries_(arena) {}

  // Takes the first step of a pointer that starts with "/", and removes it. Null if it leads
  // nowhere.
  const json::Value* step(const json::Value& from, std::string_view& pointer);

  // Null if there is none or this is no object.
  const json::Value* member(const json::Value& object, std::string_view key);

 private:
  struct Entry {
    const json::Value* object;
    const json::Member* member;  // Null in the entry which says that the object is hashed.
  };

  void hash_members(const json::Value& object);

  Arena& arena_;
  InternTable<Entry> entries_;
};

}  // namespace guideway::schema::reader
