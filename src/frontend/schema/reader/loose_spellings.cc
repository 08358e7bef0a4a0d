#include "frontend/schema/reader/loose_spellings.h"

#include <algorithm>
#include <string>
#include <utility>

#include "frontend/schema/reader/type_names.h"
#include "json/lexemes.h"
#include "support/format.h"
#include "support/text.h"
#include "support/work.h"

namespace guideway::schema::reader {
namespace {

using K = Keyword;

constexpr KeywordSet kExclusiveBounds = set_of(K::exclusive_minimum, K::exclusive_maximum);
constexpr KeywordSet kTakeBooleans = kExclusiveBounds | set_of(K::unique_items, K::required);
constexpr KeywordSet kTakeNumbers = range_of(K::minimum, K::max_length) |
                                    set_of(K::min_properties, K::max_properties) |
                                    range_of(K::min_contains, K::max_items);
constexpr KeywordSet kTakeMaps =
    range_of(K::dependencies, K::dependent_schemas) | set_of(K::properties, K::pattern_properties);
// Without anyOf, oneOf and enum, where an empty list may mean no value or no keyword.
constexpr KeywordSet kTakeLists = set_of(K::all_of, K::prefix_items);

bool is_empty(const json::Value& value, json::Kind kind) {
  return value.kind == kind && value.size == 0;
}

bool is_word(std::string_view text, std::string_view lower_case) {
  return std::ranges::equal(text, lower_case, [](char a, char b) { return (a | 0x20) == b; });
}

bool is_standard_type(const json::Value& name) {
  const std::string_view text = name.text();
  return text == "string" || text == "object" || text == "integer" || text == "array" ||
         text == "number" || text == "boolean" || text == "null";
}

// Draft 4's {"minimum": 1, "exclusiveMinimum": true} becomes {"exclusiveMinimum": 1}.
void merge_exclusive_flag(Keywords& keywords, Keyword bound, Keyword exclusive) {
  const json::Value* flag = keywords[exclusive];
  if (flag == nullptr || flag->kind != json::Kind::boolean) return;
  const json::Value* limit = keywords[bound];
  const bool moves = flag->boolean && limit != nullptr && limit->kind == json::Kind::number;
  if (moves) keywords.set(exclusive, *limit);
  keywords.keep_only(~set_of(moves ? bound : exclusive));
}

}  // namespace

std::optional<bool> loose_boolean(const json::Value& value) {
  if (value.kind == json::Kind::boolean) return value.boolean;
  if (is_word(value.text(), "true")) return true;
  return is_word(value.text(), "false") ? std::optional(false) : std::nullopt;
}

std::optional<bool> loose_boolean_schema(const json::Value& value) {
  return is_empty(value, json::Kind::array) ? true : loose_boolean(value);
}

std::span<const json::Value> loose_list(const json::Value& value) {
  if (value.kind == json::Kind::null || is_empty(value, json::Kind::object)) return {};
  return value.kind == json::Kind::array ? value.items() : std::span(&value, 1);
}

void LooseSpellings::refuse_wrapper(const json::Value& root) const {
  constexpr std::string_view kFormat = "a response format";
  constexpr std::string_view kTool = "a tool's definition";
  static constexpr std::pair<std::string_view, std::string_view> kWrappers[] = {
      {"response_format", kFormat}, {"json_schema", kFormat}, {"schema", kFormat},
      {"function", kTool},          {"parameters", kTool},    {"input_schema", kTool},
      {"inputSchema", kTool}};
  const Keywords keywords(root);
  const json::Value* type = keywords[K::type];
  const bool has_wrapper_type =
      type != nullptr && (type->text() == "json_schema" || type->text() == "function");
  if (!has_wrapper_type && keywords.has(~kIdentifiers)) return;
  const json::Value* schema = &root;
  std::string_view what;
  // One wrapper may hold another, so they are listed from the outside in.
  for (const auto& [key, wrapper] : kWrappers) {
    const json::Value* inner = schema->find(key);
    if (inner == nullptr) continue;
    if (inner->kind != json::Kind::object && !is_empty(*inner, json::Kind::array)) continue;
    schema = inner;
    what = wrapper;
    if (Keywords(*inner).has(~kIdentifiers)) break;
  }
  if (schema == &root && has_wrapper_type) {
    diagnostics_.fail(ErrorCode::syntax, *type,
                      quote(type->text()) + " is a type in a request, and not in a schema");
  }
  if (schema == &root) return;
  diagnostics_.fail(ErrorCode::syntax, *schema,
                    fmt::format("this is {}, not a schema: pass only the schema at {}", what,
                                quote(json::pointer_to(root, *schema))));
}

void LooseSpellings::standardize(Keywords& keywords) {
  KeywordSet absent = 0;
  for (const Keyword keyword : keywords.in_order()) {
    if (const json::Value* value = standard_value(keyword, *keywords[keyword], keywords)) {
      keywords.set(keyword, *value);
    } else {
      absent |= set_of(keyword);
    }
  }
  if (absent != 0) keywords.keep_only(~absent);
  if (keywords.has(set_of(K::type))) standardize_type(keywords);
  if (keywords.has(kExclusiveBounds)) {
    merge_exclusive_flag(keywords, K::minimum, K::exclusive_minimum);
    merge_exclusive_flag(keywords, K::maximum, K::exclusive_maximum);
  }
}

const json::Value* LooseSpellings::standard_value(Keyword keyword, const json::Value& value,
                                                  const Keywords& keywords) {
  const auto is_in = [&](KeywordSet some) { return (set_of(keyword) & some) != 0; };
  if (value.kind == json::Kind::null) return keyword == K::constant ? &value : nullptr;
  if (keyword == K::nullable) return loose_boolean(value).value_or(false) ? &value : nullptr;
  if (is_in(set_of(K::any_of, K::one_of, K::negation, K::condition))) refuse_null_types(value);
  if (is_in(kTakeLists) && is_empty(value, json::Kind::object)) return nullptr;
  if (is_in(kTakeMaps) && is_empty(value, json::Kind::array)) {
    return stand_in({json::Kind::object, false, 0, static_cast<const json::Member*>(nullptr)},
                    value);
  }
  if (value.kind != json::Kind::string || !is_in(kTakeNumbers | kTakeBooleans)) return &value;
  const std::string_view text = value.text();
  spend(text.size());
  if (is_in(kTakeNumbers) && !text.empty() && json::Lexemes(text).next_number() == text) {
    return stand_in({json::Kind::number, false, text.size(), text.data()}, value);
  }
  const std::optional<bool> boolean = loose_boolean(value);
  const json::Value* properties = keywords[K::properties];
  const bool is_key = keyword == K::required && properties != nullptr && properties->find(text);
  if (!is_in(kTakeBooleans) || !boolean || is_key) return &value;
  return stand_in({json::Kind::boolean, *boolean}, value);
}

// A loose type may say more than `type` can, as "uint8" does, so it becomes a schema.
void LooseSpellings::standardize_type(Keywords& keywords) {
  const json::Value& type = *keywords[K::type];
  const std::span<const json::Value> names =
      type.kind == json::Kind::array ? type.items() : std::span(&type, 1);
  if (std::ranges::all_of(names, is_standard_type)) return;
  std::string options;
  for (const json::Value& name : names) {
    std::string_view text = name.kind == json::Kind::null ? "null" : name.text();
    if (is_word(text, "enum") && keywords.has(set_of(K::enumeration))) text = "any";
    const std::optional<std::string> option = schema_of_type(text);
    if (!option) return keywords.set(K::type, name);  // So that the reader refuses this one.
    options.append(options.empty() ? "" : ",").append(*option);
  }
  if (names.size() > 1) options = R"({"anyOf":[)" + options + "]}";
  const json::Value& schema = json::parse(options, workspace_.arena, workspace_.limits.nesting);
  keywords.keep_only(~set_of(K::type));
  keywords.set(K::type_as_schema, *stand_in(schema, type));
}

// A serializer's {"type": null} is any value, and YAML's is the type "null". Nothing tells them
// apart in an option or a test that has no other keyword.
void LooseSpellings::refuse_null_types(const json::Value& schemas) const {
  for (const json::Value& schema : loose_list(schemas)) {
    const json::Value* type = schema.find("type");
    if (type == nullptr || type->kind != json::Kind::null) continue;
    if (Keywords(schema).has(~(kIdentifiers | set_of(K::type)))) continue;
    diagnostics_.fail(ErrorCode::syntax, *type,
                      R"(a null type is ambiguous here: write "null", or leave the keyword out)");
  }
}

const json::Value* LooseSpellings::stand_in(const json::Value& standard,
                                            const json::Value& written) {
  const json::Value* value = workspace_.arena.make<json::Value>(standard);
  diagnostics_.add_stand_in(*value, written);
  return value;
}

}  // namespace guideway::schema::reader
