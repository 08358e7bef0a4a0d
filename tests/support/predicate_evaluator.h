#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <string_view>

#include "frontend/schema/predicate.h"
#include "json/value.h"
#include "number/store.h"
#include "regular/store.h"
#include "support/work.h"

namespace guideway::test {

// Decides whether a value satisfies a predicate, straight from the comments in predicate.h.
class PredicateEvaluator {
 public:
  PredicateEvaluator(regular::Store& expressions, number::Store& numbers)
      : expressions_(expressions), numbers_(numbers) {}

  bool holds(const schema::Predicate* predicate, const json::Value& value) const {
    using Kind = schema::Predicate::Kind;
    spend();
    auto part_holds = [&](const schema::Predicate* part) { return holds(part, value); };
    auto parts = predicate->parts;
    switch (predicate->kind) {
      case Kind::all:
        return std::all_of(parts.begin(), parts.end(), part_holds);
      case Kind::any:
        return std::any_of(parts.begin(), parts.end(), part_holds);
      case Kind::one:
        return std::count_if(parts.begin(), parts.end(), part_holds) == 1;
      case Kind::negation:
        return !part_holds(parts.front());
      case Kind::types:
        return (predicate->types & schema::type_bit(value.kind)) != 0;
      case Kind::values:
        return std::any_of(predicate->values.begin(), predicate->values.end(),
                           [&](const json::Value& listed) { return equal(listed, value); });
      case Kind::string:
        return value.kind != json::Kind::string ||
               expressions_.matches(predicate->language, value.text());
      case Kind::number:
        return value.kind != json::Kind::number || is_in(predicate->numbers, value.text());
      case Kind::properties:
      case Kind::required:
      case Kind::members:
      case Kind::member_count:
        return value.kind != json::Kind::object || object_holds(*predicate, value);
      case Kind::items:
      case Kind::contains:
      case Kind::item_count:
      case Kind::unique:
        break;
    }
    return value.kind != json::Kind::array || array_holds(*predicate, value);
  }

  // JSON equality: numbers by value, and members in any order.
  static bool equal(const json::Value& a, const json::Value& b) {
    if (a.kind != b.kind) return false;
    switch (a.kind) {
      case json::Kind::null:
        return true;
      case json::Kind::boolean:
        return a.boolean == b.boolean;
      case json::Kind::number:
        return canonical_number(a.text()) == canonical_number(b.text());
      case json::Kind::string:
        return a.text() == b.text();
      case json::Kind::array:
        return std::equal(a.items().begin(), a.items().end(), b.items().begin(), b.items().end(),
                          equal);
      case json::Kind::object:
        break;
    }
    return a.size == b.size &&
           std::all_of(a.members().begin(), a.members().end(), [&](const json::Member& member) {
             const json::Value* other = b.find(member.key);
             return other != nullptr && equal(member.value, *other);
           });
  }

 private:
  // The sign, the digits without zeros at either end, and the power of ten.
  static std::string canonical_number(std::string_view text) {
    std::size_t e = std::min(text.find_first_of("eE"), text.size());
    constexpr long long kFar = 1'000'000'000'000'000'000;
    const std::string exponent(text.substr(std::min(e + 1, text.size())));
    long long power = std::clamp(std::strtoll(exponent.c_str(), nullptr, 10), -kFar, kFar);
    std::string digits;
    bool in_fraction = false;
    for (char c : text.substr(0, e)) {
      if (in_fraction) --power;
      in_fraction = in_fraction || c == '.';
      if (c > '0' || (c == '0' && !digits.empty())) digits += c;
    }
    if (digits.empty()) return "0";
    for (; digits.back() == '0'; ++power) digits.pop_back();
    return (text.front() == '-' ? "-" : "") + digits + "e" + std::to_string(power);
  }

  bool is_in(const number::Set* set, std::string_view number) const {
    return numbers_.both(set, numbers_.values({&number, 1})) != numbers_.nothing();
  }

  static bool within(const schema::Predicate& predicate, std::uint64_t n) {
    return predicate.min <= n && n <= predicate.max;
  }

  bool object_holds(const schema::Predicate& predicate, const json::Value& object) const {
    using Kind = schema::Predicate::Kind;
    if (predicate.kind == Kind::member_count) return within(predicate, object.size);
    if (predicate.kind == Kind::required) {
      return std::all_of(predicate.names.begin(), predicate.names.end(),
                         [&](std::string_view name) { return object.find(name) != nullptr; });
    }
    for (const json::Member& member : object.members()) {
      for (const schema::Property& property : predicate.properties) {
        if (property.name == member.key && !holds(property.value, member.value)) return false;
      }
      bool covered = predicate.kind == Kind::members &&
                     std::count(predicate.names.begin(), predicate.names.end(), member.key) == 0 &&
                     expressions_.matches(predicate.language, member.key);
      if (covered && !holds(predicate.value, member.value)) return false;
    }
    return true;
  }

  bool array_holds(const schema::Predicate& predicate, const json::Value& array) const {
    using Kind = schema::Predicate::Kind;
    auto items = array.items();
    if (predicate.kind == Kind::item_count) return within(predicate, items.size());
    if (predicate.kind == Kind::contains) {
      return within(predicate,
                    std::count_if(items.begin(), items.end(), [&](const json::Value& item) {
                      return holds(predicate.value, item);
                    }));
    }
    for (std::size_t i = 0; i < items.size(); ++i) {
      if (predicate.kind == Kind::items && within(predicate, i) &&
          !holds(predicate.value, items[i]))
        return false;
      for (std::size_t j = 0; predicate.kind == Kind::unique && j < i; ++j) {
        if (equal(items[i], items[j])) return false;
      }
    }
    return true;
  }

  regular::Store& expressions_;
  number::Store& numbers_;
};

}  // namespace guideway::test
