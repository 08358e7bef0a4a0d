#include "json/value.h"

#include <vector>

#include "support/work.h"

namespace guideway::json {
namespace {

// A container, and how many of its children a search has entered.
struct Visit {
  const Value* value;
  std::size_t entered = 0;
};

const Value* next_child(Visit& visit) {
  const Value& value = *visit.value;
  if (visit.entered == value.size) return nullptr;
  if (value.kind == Kind::array) return &value.items()[visit.entered++];
  return value.kind == Kind::object ? &value.members()[visit.entered++].value : nullptr;
}

void append_step(std::string& pointer, const Visit& visit) {
  pointer += '/';
  if (visit.value->kind == Kind::array) {
    pointer += std::to_string(visit.entered - 1);
    return;
  }
  for (const char c : visit.value->members()[visit.entered - 1].key) {
    pointer += c == '~' ? "~0" : c == '/' ? "~1" : std::string_view(&c, 1);
  }
}

}  // namespace

const Value* Value::find(std::string_view key) const {
  for (const Member& member : members()) {
    if (member.key == key) return &member.value;
  }
  return nullptr;
}

bool are_alike(const Value& a, const Value& b) {
  for (std::vector<std::pair<const Value*, const Value*>> pending = {{&a, &b}}; !pending.empty();) {
    const auto [left, right] = pending.back();
    pending.pop_back();
    if (right == nullptr || left->kind != right->kind || left->boolean != right->boolean ||
        left->size != right->size || left->text() != right->text()) {
      return false;
    }
    for (std::size_t i = 0; i < left->items().size(); ++i)
      pending.emplace_back(&left->items()[i], &right->items()[i]);
    for (const Member& member : left->members()) {
      spend(1 + left->size / 16);
      pending.emplace_back(&member.value, right->find(member.key));
    }
  }
  return true;
}

std::string pointer_to(const Value& root, const Value& target) {
  std::vector<Visit> path = {{&root}};
  while (!path.empty() && path.back().value != &target) {
    if (const Value* child = next_child(path.back())) {
      path.push_back({child});
    } else {
      path.pop_back();
    }
  }
  std::string pointer;
  for (std::size_t i = 0; i + 1 < path.size(); ++i) append_step(pointer, path[i]);
  return pointer;
}

}  // namespace guideway::json
