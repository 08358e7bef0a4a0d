#include "frontend/agent/repair.h"

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <vector>

#include "frontend/schema/reader/pointer.h"
#include "guideway/error.h"
#include "support/work.h"

namespace guideway::agent {
namespace {

constexpr json::Value kAnyValue{.kind = json::Kind::boolean, .boolean = true};

bool holds_schemas(std::string_view keyword) {
  constexpr std::array<std::string_view, 8> kKeywords = {
      "properties", "patternProperties", "$defs", "definitions", "allOf", "anyOf",
      "oneOf",      "prefixItems"};
  return std::ranges::count(kKeywords, keyword) != 0;
}

// A copy of `value` without the part that the rest of a JSON Pointer names, if there is one. In a
// list or a map of schemas, `true` first takes its place, so that a key stays declared.
std::optional<json::Value> without(const json::Value& value, std::string_view keyword,
                                   std::string_view pointer, Arena& arena) {
  const Nested nested;
  std::vector<json::Member> members(value.members().begin(), value.members().end());
  for (const json::Value& item : value.items()) members.push_back({{}, item});
  spend(members.size());
  const json::Value* target = schema::reader::PointerIndex(arena).step(value, pointer);
  if (target == nullptr) return std::nullopt;
  const bool is_array = value.kind == json::Kind::array;
  auto member = members.begin();
  for (std::size_t i = 0; target != (is_array ? &value.items()[i] : &value.members()[i].value); ++i)
    ++member;
  if (!pointer.empty()) {
    const std::optional<json::Value> inner = without(*target, member->key, pointer, arena);
    if (!inner) return std::nullopt;
    member->value = *inner;
  } else if (holds_schemas(keyword) && !(target->kind == json::Kind::boolean && target->boolean)) {
    member->value = kAnyValue;
  } else {
    members.erase(member);
  }
  if (!is_array) return json::Value{value.kind, false, members.size(), arena.copy(members).data()};
  const std::span<json::Value> items = arena.array<json::Value>(members.size());
  std::ranges::transform(members, items.begin(), &json::Member::value);
  return json::Value{value.kind, false, items.size(), items.data()};
}

}  // namespace

bool is_fault_of_source(const Error& error) {
  const ErrorCode code = error.code();
  return code == ErrorCode::syntax || code == ErrorCode::unsupported ||
         code == ErrorCode::unsatisfiable;
}

schema::Root read_with_repairs(const json::Value& document, grammar::Workspace& workspace,
                               const std::function<schema::Root(const json::Value&)>& read) {
  constexpr std::size_t kMostRepairs = 64;
  std::vector<Unenforced>& notes = workspace.unenforced;
  const json::Value* schema = &document;
  for (std::size_t repairs = 0;; ++repairs) {
    const std::size_t known = notes.size();
    try {
      return read(*schema);
    } catch (const Error& error) {
      if (!is_fault_of_source(error) || schema == &kAnyValue) throw;
      notes.resize(known);
      std::string pointer = repairs < kMostRepairs ? error.location().pointer.value_or("") : "";
      const std::optional<json::Value> rest =
          pointer.empty() ? std::nullopt : without(*schema, "", pointer, workspace.arena);
      schema = rest ? workspace.arena.make<json::Value>(*rest) : &kAnyValue;
      notes.push_back({rest ? pointer : "", error.message() + ", so this is left free"});
    }
  }
}

}  // namespace guideway::agent
