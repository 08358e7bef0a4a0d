#include "frontend/agent/plain_schema.h"

#include <algorithm>
#include <array>
#include <string_view>

#include "support/work.h"

namespace guideway::agent {
namespace {

using json::Kind;
using json::Value;
using namespace std::string_view_literals;

bool is_text(const Value& value, std::string_view text) {
  return value.kind == Kind::string && value.text() == text;
}

// A plain schema has a value of each type that it names, since its keywords cannot contradict.
class Glance {
 public:
  explicit Glance(const Notation& notation) : notation_(notation) {}

  bool is_plain(const Value& schema, int depth) {
    if (schema.kind != Kind::object || depth > kDeepest || !count(1)) return false;
    return std::ranges::all_of(schema.members(), [&](const json::Member& keyword) {
      return is_plain(keyword.key, keyword.value, schema, depth);
    });
  }

 private:
  static constexpr int kDeepest = 8;
  static constexpr std::size_t kMostParts = 256;

  bool count(std::size_t parts) {
    spend(parts);
    return (parts_ += parts) <= kMostParts;
  }

  bool is_plain(std::string_view keyword, const Value& value, const Value& schema, int depth) {
    const auto is_plain_inside = [&](const Value& inner) { return is_plain(inner, depth + 1); };
    const auto all_items = [&](const auto& test) {
      return value.kind == Kind::array && count(value.size) &&
             std::ranges::all_of(value.items(), test);
    };
    if (keyword == "type") return is_type(value);
    if (keyword == "description" || keyword == "title") return value.kind == Kind::string;
    if (keyword == "default") return true;
    if (keyword == "additionalProperties") return value.kind == Kind::boolean;
    if (keyword == "items") return is_plain_inside(value);
    if (keyword == "properties") {
      return value.kind == Kind::object &&
             std::ranges::all_of(value.members(), [&](const json::Member& property) {
               return can_write_key(property.key) && is_plain_inside(property.value);
             });
    }
    if (keyword == "required") {
      const Value* declared = schema.find("properties");
      return declared != nullptr && all_items([&](const Value& key) {
               return key.kind == Kind::string && declared->find(key.text()) != nullptr;
             });
    }
    if (depth == 0 || value.size == 0) return false;
    const Value* type = schema.find("type");
    if (keyword == "enum") {
      return type != nullptr && is_text(*type, "string") && all_items([&](const Value& text) {
               return text.kind == Kind::string && can_write_string(text.text());
             });
    }
    const auto only_annotates = [](const json::Member& other) {
      return other.key == "anyOf" || other.key == "description" || other.key == "title" ||
             other.key == "default";
    };
    return keyword == "anyOf" && std::ranges::all_of(schema.members(), only_annotates) &&
           all_items(is_plain_inside);
  }

  static bool is_type(const Value& value) {
    constexpr std::array kTypes = {"string"sv,  "number"sv, "object"sv, "integer"sv,
                                   "boolean"sv, "array"sv,  "null"sv};
    return value.kind == Kind::string && std::ranges::count(kTypes, value.text()) != 0;
  }

  template <typename Test>
  bool all_styles(std::string_view text, const Test& test) const {
    const auto is_in_text = [&](const std::string& excluded) {
      return text.find(excluded) != std::string_view::npos;
    };
    return std::ranges::none_of(notation_.excludes, is_in_text) &&
           (notation_.parameters == nullptr || test(*notation_.parameters)) &&
           (notation_.value == nullptr || test(*notation_.value));
  }

  bool can_write_key(std::string_view key) const {
    const auto can_write = [&](const style::MemberForm& form) { return form.can_write(key); };
    return all_styles(key, [&](const style::Style& style) {
      return can_write(style.parameter) && std::ranges::all_of(style.members, can_write);
    });
  }

  bool can_write_string(std::string_view text) const {
    return all_styles(text, [&](const style::Style& style) { return !style.may_clash(text); });
  }

  const Notation& notation_;
  std::size_t parts_ = 0;
};

}  // namespace

bool is_plain(const Value& schema, const Notation& notation) {
  const Value* type = schema.find("type");
  const bool is_object = type != nullptr ? is_text(*type, "object") : notation.objects_only;
  return is_object && notation.options.documents.empty() && Glance(notation).is_plain(schema, 0);
}

}  // namespace guideway::agent
