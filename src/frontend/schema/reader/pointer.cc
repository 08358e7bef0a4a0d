#include "frontend/schema/reader/pointer.h"

#include <charconv>
#include <string>

#include "support/work.h"

namespace guideway::schema::reader {
namespace {

constexpr std::size_t kWidestUnhashed = 24;

std::string unescape(std::string_view token) {
  std::string key;
  for (std::size_t i = 0; i < token.size(); ++i) {
    std::string_view pair = token.substr(i, 2);
    key += pair == "~1" ? '/' : token[i];
    if (pair == "~0" || pair == "~1") ++i;
  }
  return key;
}

const json::Value* item(const json::Value& array, std::string_view token) {
  std::size_t index = 0;
  auto [end, error] = std::from_chars(token.data(), token.data() + token.size(), index);
  bool is_index = error == std::errc() && end == token.data() + token.size();
  return is_index && index < array.size ? &array.items()[index] : nullptr;
}

}  // namespace

const json::Value* PointerIndex::step(const json::Value& from, std::string_view& pointer) {
  spend();
  pointer.remove_prefix(1);
  std::string_view token = pointer.substr(0, pointer.find('/'));
  pointer.remove_prefix(token.size());
  if (from.kind == json::Kind::array) return item(from, token);
  if (token.find('~') != std::string_view::npos) return member(from, unescape(token));
  return member(from, token);
}

const json::Value* PointerIndex::member(const json::Value& object, std::string_view key) {
  if (object.kind != json::Kind::object) return nullptr;
  if (object.size <= kWidestUnhashed) return object.find(key);
  hashed_.get(&object, [&] {
    spend(object.size);
    for (const json::Member& each : object.members())
      members_.insert({&object, each.key}, &each.value);
    return true;
  });
  const json::Value* const* found = members_.find({&object, key});
  return found != nullptr ? *found : nullptr;
}

}  // namespace guideway::schema::reader
