#include "frontend/style/expected.h"

#include <algorithm>
#include <array>
#include <utility>

#include "frontend/schema/normal/array_form.h"
#include "frontend/schema/normal/object_form.h"
#include "support/sorted.h"

namespace guideway::style {

using schema::Predicate;
using schema::Shape;

Expected::Expected(schema::NormalForm& normal, std::vector<Shape*> shapes)
    : normal_(&normal), shapes_(std::move(shapes)) {
  std::erase(shapes_, normal.shapes().nothing());
  sort_distinct(shapes_);
  if (shapes_.empty()) shapes_.push_back(normal.shapes().anything());
}

bool Expected::may_be(json::Kind kind) const {
  const schema::Sorts sorts = schema::sorts_of(schema::type_bit(kind));
  return std::ranges::any_of(shapes_,
                             [&](const Shape* shape) { return (shape->sorts & sorts) != 0; });
}

Expected Expected::member(std::string_view key) const {
  regular::Store& store = normal_->workspace().expressions;
  const auto takes_it = [&](const schema::Slot& slot) {
    return slot.keys == nullptr ? slot.name == key : store.matches(slot.keys, key);
  };
  std::vector<Shape*> values;
  for (Shape* shape : shapes_) {
    for (schema::ObjectForm* form : normal_->objects(*shape)) {
      const std::span<const schema::Slot> slots = form->table().slots;
      spend(1 + slots.size() / 16);
      const auto slot = std::ranges::find_if(slots, takes_it);
      if (slot != slots.end()) values.push_back(slot->value);
    }
  }
  return {*normal_, std::move(values)};
}

Expected Expected::item(std::size_t index) const {
  std::vector<Shape*> values;
  for (Shape* shape : shapes_) {
    for (schema::ArrayForm* form : normal_->arrays(*shape)) {
      if (!form->is_satisfiable()) continue;
      const std::vector<Shape*> by_index = form->values_by_index();
      if (!by_index.empty()) values.push_back(by_index[std::min(index, by_index.size() - 1)]);
    }
  }
  return {*normal_, std::move(values)};
}

Expected::Readings Expected::allowed(Readings readings) const {
  if (readings.size() == 1 || shapes_.front() == normal_->shapes().anything()) return readings;
  Readings of_right_type;
  Readings valid;
  for (const std::string& reading : readings) {
    const json::Value& value = parsed(reading);
    if (!may_be(value.kind)) continue;
    of_right_type.push_back(reading);
    if (!refined(shapes_, {.kind = Predicate::Kind::values, .values = {&value, 1}}).empty())
      valid.push_back(reading);
  }
  if (!valid.empty()) return valid;
  return {of_right_type.empty() ? readings.front() : of_right_type.front()};
}

bool Expected::joins_members() const {
  std::size_t count = 0;
  for (Shape* shape : shapes_) {
    for (schema::ObjectForm* form : normal_->objects(*shape)) {
      if (++count > 1 || !form->table().formula->is_true()) return true;
    }
  }
  return false;
}

void Expected::settle(std::span<Member> members) const {
  Arena& arena = normal_->workspace().arena;
  const std::span<std::string_view> keys = arena.array<std::string_view>(members.size());
  std::ranges::transform(members, keys.begin(),
                         [&](const Member& member) { return arena.copy_text(member.key); });
  std::vector<Shape*> shapes = refined(
      shapes_, {.kind = Predicate::Kind::types, .types = schema::type_bit(json::Kind::object)});
  shapes = refined(shapes, {.kind = Predicate::Kind::required, .names = keys});
  for (const Member& member : members) {
    if (member.readings.size() == 1) shapes = with(shapes, member.key, member.readings.front());
  }
  for (Member& member : members) {
    Readings& readings = member.readings;
    for (std::size_t i = 0; readings.size() > 1 && i < readings.size(); ++i) {
      std::vector<Shape*> left = with(shapes, member.key, readings[i]);
      if (left.empty()) continue;
      shapes = std::move(left);
      readings = {readings[i]};
    }
    readings.resize(1);
  }
}

const json::Value& Expected::parsed(std::string_view text) const {
  return json::parse(text, normal_->workspace().arena, text.size());
}

std::vector<Shape*> Expected::refined(std::span<Shape* const> shapes,
                                      const Predicate& predicate) const {
  const Predicate* kept = normal_->workspace().arena.make<Predicate>(predicate);
  std::vector<Shape*> left;
  for (Shape* shape : shapes) {
    shape = normal_->shapes().refine(shape, {kept});
    if (normal_->is_satisfiable(shape)) left.push_back(shape);
  }
  return left;
}

std::vector<Shape*> Expected::with(std::span<Shape* const> shapes, std::string_view key,
                                   std::string_view reading) const {
  Arena& arena = normal_->workspace().arena;
  const Predicate* equal = arena.make<Predicate>(
      Predicate{.kind = Predicate::Kind::values, .values = {&parsed(reading), 1}});
  const std::array property = {schema::Property{arena.copy_text(key), equal}};
  return refined(shapes, {.kind = Predicate::Kind::properties, .properties = arena.copy(property)});
}

}  // namespace guideway::style
