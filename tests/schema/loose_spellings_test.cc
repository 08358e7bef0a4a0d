#include <tuple>

#include "frontend/schema/reader/keywords.h"
#include "schema/reader_checks.h"

namespace guideway::test {
namespace {

std::string typed(std::string_view name) {
  return std::string(R"({"type": ")").append(name).append("\"}");
}

TEST(LooseTypes, NamesOfOtherLanguages) {
  const std::vector<std::tuple<Texts, Texts, Texts>> kinds{
      {{"int", "INTEGER", "Long", "bigint", "int32", "i64", "uint"}, {"3"}, {"1.5", R"("3")"}},
      {{"float", "Double", "double precision", "decimal", "NUMBER"}, {"1.5", "2"}, {R"("1")"}},
      {{"str", "String", "TEXT", "varchar", " str ", "str, optional"}, {R"("a")"}, {"1", "null"}},
      {{"bool", "BOOLEAN"}, {"true"}, {"1"}},
      {{"list", "ARRAY", "tuple", "ArrayList", "List[Any]"}, {R"([1, "a"])"}, {"{}"}},
      {{"dict", "Map", "OBJECT", "HashMap", "Dict[str, Any]"}, {R"({"a": 1})"}, {"[]"}},
      {{"None", "NoneType", "NULL"}, {"null"}, {"0"}},
      {{"any", "TYPE_UNSPECIFIED"}, {"null", "[]"}, {}},
      {{"uint8", "u8"}, {"0", "255"}, {"-1", "256"}},
      {{"uint64"}, {"18446744073709551615"}, {"-1", "18446744073709551616"}},
      {{"date"}, {R"("2024-02-29")"}, {R"("soon")"}},
      {{"VARCHAR(2)"}, {R"("ab")"}, {R"("abc")"}},
      {{"decimal(3, 1)"}, {"-99.9"}, {"100", "0.25"}},
      {{"List[str]", "typing.List[str]", "string[]", "Array<String>", "tuple[str, ...]"},
       {"[]", R"(["a", "a"])"},
       {"[1]", R"("a")"}},
      {{"set[int]"}, {"[1, 2]"}, {"[1, 1]"}},
      {{"Tuple[int, str]"}, {R"([1, "a"])"}, {"[1]", "[1, 1]", R"([1, "a", 1])"}},
      {{"dict[str, list[int]]", "map<string, int32[]>"}, {R"({"a": [1]})"}, {R"({"a": 1})"}},
      {{"Optional[int]", "int | None", "Union[None, int]"}, {"1", "null"}, {R"("a")"}}};
  for (const auto& [names, valid, invalid] : kinds) {
    for (std::string_view name : names) {
      check(typed(name), valid, invalid);
      check(R"({"not": )" + typed(name) + "}", invalid, valid);
    }
  }
}

TEST(LooseTypes, CombineWithOtherKeywords) {
  check(R"({"type": ["int", "string", null]})", {"1", R"("a")", "null"}, {"1.5"});
  check(R"({"type": "uint8", "minimum": -5, "maximum": 9})", {"0", "9"}, {"-1", "10"});
  check(R"({"type": "list[int]", "items": {"minimum": 1}, "unevaluatedItems": false})", {"[1]"},
        {"[0]", "[1.5]"});
  check(R"({"type": "enum", "enum": ["a", 1]})", {"1"}, {"2"});
  check(in_draft("-04", R"("type": "Tuple[u8]")"), {"[1]"}, {"[-1]"});
  EXPECT_EQ(pointers(ReadSchema(in_draft("-07", R"("items": {"$ref": "#", "type": "int"})"))),
            std::vector<std::string>{"/items/type"});
}

TEST(LooseTypes, UnclearOnesAreRefused) {
  for (const char* name :
       {"", "timestamp", "binary", "enum", "interest", "List[Person]", "list[", "dict[int, str]",
        "list[int, str]", "int(11)", "int str", "varchar(-1)"}) {
    check_error(typed(name), ErrorCode::syntax, "/type", "is no type");
  }
  check_error(R"({"type": ["int", "Person"]})", ErrorCode::syntax, "/type/1");
  check_error(R"({"type": {"type": "string"}})", ErrorCode::syntax, "/type");
  check(R"({"not": {"type": "Person"}})", {"1"}, {}, lenient());
  EXPECT_EQ(pointers(ReadSchema(typed("Person"), lenient())), std::vector<std::string>{"/type"});
}

TEST(LooseTypes, DeepOnesMeetALimit) {
  std::string prefixed;
  std::string suffixed = "int";
  for (int i = 0; i < 100'000; ++i) {
    prefixed += "list[";
    suffixed += "[]";
  }
  check_error(typed(prefixed), ErrorCode::limit_exceeded, "none");
  check_error(typed(suffixed), ErrorCode::limit_exceeded, "none");
}

TEST(LooseValues, ANullKeywordIsAbsent) {
  using namespace schema::reader;
  for (std::size_t i = 0; i < kKeywordCount; ++i) {
    const std::string name(name_of(static_cast<Keyword>(i)));
    if (name == "const") continue;
    ReadSchema schema("{\"" + name + "\": null}");
    EXPECT_TRUE(schema.predicate()->kind == schema::Predicate::Kind::all &&
                schema.predicate()->parts.empty() && schema.unenforced().empty())
        << name;
  }
  check(R"({"const": null})", {"null"}, {"1"});
  check(R"({"enum": [null], "default": null})", {"null"}, {"1"});
  check(in_draft("-07", R"("$ref": null, "type": "string")"), {R"("")"}, {"1"});
  check(R"({"anyOf": [{"type": null, "enum": [1]}, {"type": "null"}]})", {"1", "null"}, {"2"});
  check_error(R"({"anyOf": [{"type": "string"}, {"type": null}]})", ErrorCode::syntax,
              "/anyOf/1/type", "ambiguous");
  check_error(R"({"not": {"type": null}})", ErrorCode::syntax, "/not/type", "ambiguous");
  check_error(R"({"properties": {"a": null}})", ErrorCode::syntax, "/properties/a");
}

TEST(LooseValues, QuotedNumbersAndBooleans) {
  check(R"({"minimum": "-1.5", "exclusiveMaximum": "1e1", "multipleOf": "0.5"})", {"-1.5", "9.5"},
        {"-2", "10", "0.1"});
  check(R"({"minimum": "1", "exclusiveMinimum": "true", "maximum": "2",
            "exclusiveMaximum": "False"})",
        {"2"}, {"1", "3"});
  check(R"({"minLength": "1", "maxLength": "1", "minProperties": "1", "maxProperties": "1"})",
        {R"("a")", R"({"a": 1})"}, {R"("")", R"("ab")", "{}", R"({"a": 1, "b": 1})"});
  check(R"({"minItems": "2", "maxItems": "2", "uniqueItems": "true"})", {"[1, 2]"},
        {"[1]", "[1, 1]", "[1, 2, 3]"});
  check(R"({"contains": "true", "minContains": "2", "maxContains": "2"})", {"[1, 1]"},
        {"[1]", "[1, 1, 1]"});
  check(R"({"properties": {"a": {"required": "true"}}, "additionalProperties": "false"})",
        {R"({"a": 1})"}, {"{}", R"({"a": 1, "b": 1})"});
  check(R"({"properties": {"true": {}}, "required": "true"})", {R"({"true": 1})"}, {"{}"});
  for (std::string text : {"", "1,000", "0x10", "NaN", "-1", "1.5"}) {
    check_error(R"({"items": {"maxItems": ")" + text + "\"}}", ErrorCode::syntax,
                "/items/maxItems");
  }
}

TEST(LooseValues, EmptyListsAndMapsStandForEachOther) {
  check(R"({"properties": {"a": []}, "patternProperties": [], "additionalProperties": [],
            "dependentSchemas": [], "dependentRequired": {"a": {}}, "required": {}, "allOf": {},
            "prefixItems": {}, "propertyNames": [], "$defs": []})",
        {"{}", R"({"a": 1, "b": 2})"}, {});
  check(R"({"not": []})", {}, {"1"});
  check(R"({"items": [], "additionalItems": false})", {"[]"}, {"[1]"});
  check_error(R"({"properties": [{}]})", ErrorCode::syntax, "/properties");
}

TEST(LooseValues, NamesAndDataAreUntouched) {
  check(R"({"properties": {"type": {"const": "int"}, "minimum": {"enum": [{"type": "int"}]},
            "nullable": true}, "type": "dict"})",
        {R"({"type": "int", "minimum": {"type": "int"}})"},
        {R"({"type": "integer"})", R"({"minimum": {"type": "integer"}})", "null"});
  check(R"({"prefixItems": [{"const": {"type": "int"}}, {"$ref": "#/prefixItems/0/const"}]})",
        {R"([{"type": "int"}, 1])"}, {R"([{"type": "int"}, "a"])"});
}

TEST(LooseValues, AreReadWhereverAReferenceLeads) {
  JsonSchemaOptions options;
  options.documents["api"] = R"({"schemas": {"default": {"type": "int", "minimum": "2"},
                                             "bad": {"minLength": "-2"}}})";
  check(R"({"$ref": "api#/schemas/default"})", {"2"}, {"1", "2.5"}, options);
  check_error(R"({"$ref": "api#/schemas/bad"})", ErrorCode::syntax, "/schemas/bad/minLength", "api",
              options);
}

TEST(BuriedDefinitions, TheNearestOrTheOnlyOneCounts) {
  const std::string use = R"({"$ref": "#/$defs/V"})";
  const auto holder = [](const std::string& items, const std::string& definitions) {
    return R"({"items": )" + items + R"(, "$defs": {)" + definitions + "}}";
  };
  const auto tuple = [](const std::string& items) { return R"({"prefixItems": [)" + items + "]}"; };
  const std::string one = holder(use, R"("V": {"const": 1})");
  const std::string two = holder(use, R"("V": {"const": 2})");
  check(tuple(one + "," + two), {"[[1], [2]]"}, {"[[2]]", "[[1], [1]]"});
  check(tuple(holder(one, R"("V": false)")), {"[[[1]]]"}, {"[[[2]]]"});
  check(holder(one, R"("V": {"const": 3})"), {"[[3]]"}, {"[[1]]"});
  check(tuple(use + "," + one + "," + one), {"[1]"}, {"[2]"});
  check_error(tuple(use + "," + one + "," + two), ErrorCode::unsupported, "/prefixItems/0/$ref",
              "ambiguous");
  const std::string alias = R"("V": {"$ref": "#/$defs/W"}, "W": )";
  check_error(tuple(use + "," + holder("{}", alias + "true") + "," + holder("{}", alias + "false")),
              ErrorCode::unsupported, "/prefixItems/0/$ref", "ambiguous");
  check(R"({"items": {"$ref": "#/definitions/a%20b", "definitions": {
            "a b": {"type": "array", "items": {"$ref": "#/definitions/a%20b"}}}}})",
        {"[[[]]]"}, {"[[1]]"});
  check_error(R"({"$ref": "#/$defs/V", "properties": {"$defs": {"V": {}}},
                  "default": {"$defs": {"V": {}}}})",
              ErrorCode::unsupported, "/$ref", "names nothing");
}

TEST(Wrappers, AreRefusedWithWhatToPass) {
  for (auto [text, pointer] : std::vector<std::pair<const char*, const char*>>{
           {R"({"name": "a", "strict": true, "schema": {}})", "/schema"},
           {R"({"type": "json_schema", "name": "a", "schema": {}})", "/schema"},
           {R"({"type": "json_schema", "json_schema": {"schema": {}}})", "/json_schema/schema"},
           {R"({"name": "f", "parameters": {"type": "object"}})", "/parameters"},
           {R"({"name": "f", "input_schema": {}})", "/input_schema"},
           {R"({"type": "function", "function": {"parameters": []}})", "/function/parameters"}}) {
    check_error(text, ErrorCode::syntax, pointer, "pass only the schema at", lenient());
  }
  check_error(R"({"type": "function", "name": "f"})", ErrorCode::syntax, "/type", "request");
  check(R"({"name": "a", "schema": {}, "type": "null"})", {"null"}, {"1"});
  check(R"({"name": "a", "schema": "draft-07"})", {"1"}, {});
}

TEST(Nullable, AddsNullBesideAnyKeyword) {
  for (std::string keywords :
       {R"("type": "integer")", R"("enum": [1])", R"("const": 1)", R"("allOf": [{"const": 1}])",
        R"("anyOf": [{"const": 1}, false])", R"("oneOf": [{"const": 1}, {"const": 2}])",
        R"("$ref": "#/$defs/a", "$defs": {"a": {"const": 1}})"}) {
    const std::string text = R"({"nullable": true, )" + keywords + "}";
    check(text, {"1", "null"}, {"true"});
    check(R"({"not": )" + text + "}", {"true"}, {"1", "null"});
    check(R"({"nullable": false, )" + keywords + "}", {"1"}, {"null"});
  }
  check(R"({"type": "string", "allOf": [{"type": "string", "nullable": "true"}]})", {}, {"null"});
  check(R"({"allOf": [{"type": "object", "nullable": "true", "properties": {"a": {}}}],
            "unevaluatedProperties": false})",
        {"null", R"({"a": 1})"}, {R"({"b": 1})"});
}

TEST(Nullable, IsListedWhereADraftIsNamed) {
  const std::string text =
      in_draft("/2020-12", R"("type": "array", "nullable": true, "items": {"nullable": false})");
  check(text, {"[]"}, {"null"});
  EXPECT_EQ(pointers(ReadSchema(text)), std::vector<std::string>{"/nullable"});
}

}  // namespace
}  // namespace guideway::test
