#pragma once

#include <string_view>
#include <utility>

#include "json/value.h"
#include "support/arena.h"
#include "support/memo.h"

namespace guideway::schema::reader {

// Follows JSON Pointers in constant time a step: a wide object is hashed on first use.
class PointerIndex {
 public:
  explicit PointerIndex(Arena& arena) : hashed_(arena), members_(arena) {}

  // Takes the first step of a pointer that starts with "/", and removes it. Null if it leads
  // nowhere.
  const json::Value* step(const json::Value& from, std::string_view& pointer);

  // Null if there is none or this is no object.
  const json::Value* member(const json::Value& object, std::string_view key);

 private:
  Memo<const json::Value*, bool> hashed_;  // The objects whose members are in members_.
  Memo<std::pair<const json::Value*, std::string_view>, const json::Value*> members_;
};

}  // namespace guideway::schema::reader
