#include <gtest/gtest.h>

#include <tuple>

#include "frontend/schema/reader/keywords.h"
#include "frontend/schema/reader/uri.h"
#include "schema/reader_checks.h"

namespace guideway::test {
namespace {

using Kind = schema::Predicate::Kind;

TEST(ReaderKeywords, EachIsFoundByItsName) {
  using namespace schema::reader;
  for (std::size_t i = 0; i < kKeywordCount; ++i) {
    const auto keyword = static_cast<Keyword>(i);
    EXPECT_EQ(find_keyword(name_of(keyword)),
              keyword == Keyword::type_as_schema ? Keyword::type : keyword);
  }
  for (std::string_view name : {"", "t", "title", "Type", "\xC3\xA9\xC3\xA9"}) {
    EXPECT_EQ(find_keyword(name), std::nullopt);
  }
}

TEST(ReaderUri, ResolvesAsRfc3986Says) {
  using schema::reader::resolve_uri;
  for (auto [reference, target] : std::vector<std::pair<const char*, const char*>>{
           {"g:h", "g:h"},
           {"g", "http://a/b/c/g"},
           {"./g/", "http://a/b/c/g/"},
           {"/g", "http://a/g"},
           {"//G", "http://g"},
           {"?y", "http://a/b/c/d;p?y"},
           {"#s", "http://a/b/c/d;p?q"},
           {".", "http://a/b/c/"},
           {"..", "http://a/b/"},
           {"../../../g", "http://a/g"},
           {"..g", "http://a/b/c/..g"},
           {"g/../h?y/../x", "http://a/b/c/h?y/../x"}}) {
    EXPECT_EQ(resolve_uri("http://a/b/c/d;p?q", reference), target);
  }
  EXPECT_EQ(resolve_uri("http://a", "g"), "http://a/g");
  EXPECT_EQ(resolve_uri("urn:x:y?=q", "#f"), "urn:x:y?=q");
  EXPECT_EQ(resolve_uri("dir/a.json", "b.json"), "dir/b.json");
}

TEST(ReaderScalars, TypesValuesAndBounds) {
  check("true", {"1", "null"}, {});
  check("false", {}, {"1", "null"});
  check(R"({"type": ["integer", "null"]})", {"1", "null"}, {"1.5", "\"1\""});
  check(R"({"type": ["integer", "number"]})", {"1", "1.5"}, {"null"});
  check(R"({"enum": [1, {"a": [true]}]})", {"1.0", R"({"a": [true]})"}, {"true", "{}"});
  check(R"({"minimum": 1, "exclusiveMaximum": 2, "multipleOf": 0.25})", {"1", "1.75", "\"x\""},
        {"0.75", "2", "1.1"});
  check(R"({"minLength": 2.0, "maxLength": 3, "pattern": "é"})", {"\"éé\"", "\"aéa\"", "1"},
        {"\"é\"", "\"aa\"", "\"éééé\""});
  check(R"({"maxLength": 1e400, "maxItems": 18446744073709551616})", {"\"abc\"", "[1]"}, {});
  check(R"({"minLength": 2, "maxLength": 1})", {"1"}, {"\"a\"", "\"ab\""});
}

TEST(ReaderContainers, Members) {
  check(
      R"({"properties": {"a": {"type": "null"}}, "patternProperties": {"^a": {"not": {"const": 1}},
            "b$": {"type": "number"}}, "additionalProperties": {"type": "string"}})",
      {R"({"a": null, "ab": 2, "c": ""})"}, {R"({"a": 2})", R"({"ab": 1})", R"({"c": 1})"});
  check(R"({"propertyNames": {"$ref": "#/$defs/k"}, "minProperties": 1,
            "$defs": {"k": {"oneOf": [{"maxLength": 1}, {"enum": ["a", "long"]}]}}})",
        {R"({"b": 1, "long": 2})"}, {"{}", R"({"a": 1})", R"({"bb": 1})"});
  check(R"({"dependencies": {"a": ["b"], "c": {"type": "array"}}})",
        {"{}", "3", R"({"a": 1, "b": 1})"}, {R"({"a": 1})", R"({"c": 1})"});
}

TEST(ReaderContainers, Items) {
  check(R"({"prefixItems": [{"const": 1}], "items": {"type": "string"}, "uniqueItems": true})",
        {"[]", R"([1, "a", "b"])"}, {"[2]", "[1, 1]", R"([1, "a", "a"])"});
  check(R"({"items": [{"const": 1}], "additionalItems": false})", {"[1]"}, {"[2]", "[1, 1]"});
  check(R"({"items": {}, "additionalItems": false})", {"[1, 1]"}, {});
  check(R"({"contains": {"const": 1}, "maxContains": 2})", {"[0, 1, 1]"}, {"[0]", "[1, 1, 1]"});
}

TEST(ReaderLogic, Conditions) {
  check(R"({"if": {"minimum": 0}, "then": {"multipleOf": 2}, "else": {"multipleOf": 3}})",
        {"2", "-3"}, {"3", "-2"});
  check(R"({"if": {"type": "string"}, "else": false})", {"\"\""}, {"1"});
  check(R"({"then": false})", {"1"}, {});
}

TEST(ReaderDrafts, EachKeepsItsMeaning) {
  std::string_view sibling = R"("$ref": "#/definitions/a", "minimum": 5, "definitions": {"a": {}})";
  check(in_draft("-07", sibling), {"1"}, {});
  check(in_draft("/2019-09", sibling), {"5"}, {"1"});
  check(in_draft("-04", R"("minimum": 1, "exclusiveMinimum": true, "const": 7)"), {"2"}, {"1"});
  check(in_draft("-06", R"("const": 7, "if": true, "then": false)"), {"7"}, {"2"});
  check(in_draft("-07", R"("contains": {}, "minContains": 2)"), {"[1]"}, {"[]"});
  check(in_draft("/2019-09", R"("contains": {}, "unevaluatedItems": false)"), {}, {"[1]"});
  check(in_draft("/2020-12", R"("contains": {}, "unevaluatedItems": false)"), {"[1]"}, {});
  check(in_draft("-03", R"("properties": {"a": {"type": "any", "required": true}})"),
        {R"({"a": 1})"}, {"{}"});
  check(R"({"items": )" + in_draft("-04", R"("id": "old", "const": 1)") + "}", {"[2]"}, {});
}

TEST(ReaderReferences, PointersAnchorsAndBases) {
  check(R"({"$ref": "#/x/a~1b~0%25%20/1", "x": {"a/b~% ": [0, {"const": 1}]}})", {"1"}, {"2"});
  check(R"({"$id": "http://e.test/a/root", "$ref": "../b/c#n", "$defs": {
            "c": {"$id": "/b/c", "$defs": {"n": {"$anchor": "n", "$ref": "#/$defs/m"},
                                           "m": {"const": 1}}},
            "m": {"const": 2}}})",
        {"1"}, {"2"});
  check(R"({"id": "urn:a", "$ref": "urn:a#n", "definitions": {"x": {"id": "#n", "const": 1}}})",
        {"1"}, {"2"});
  check(in_draft("-04", R"("items": {"id": "inner", "items": {"$ref": "#/definitions/a"}},
                           "definitions": {"a": {"enum": [1]}})"),
        {"[[1]]"}, {"[[2]]"});
  check(R"({"$defs": {"unused": {"type": 3, "$ref": "nowhere"}}})", {"1"}, {});
}

TEST(ReaderReferences, SuppliedDocuments) {
  JsonSchemaOptions options;
  options.documents = {
      {"http://e.test/a.json#", R"({"items": {"$ref": "b.json"}})"},
      {"bundle", R"({"$defs": {"b": {"$id": "http://e.test/b.json", "const": 1}}})"},
      {"faulty", R"({"minimum": "one"})"}};
  check(R"({"$ref": "http://e.test/a.json"})", {"[1]"}, {"[2]"}, options);
  check_error(R"({"$ref": "faulty"})", ErrorCode::syntax, "/minimum", "faulty", options);
  check(R"({"$ref": "bundle", "unknown": {"$id": "bundle", "const": 1}})", {"2"}, {}, options);
  options.documents["cut"] = "{";
  check_error(R"({"$ref": "cut"})", ErrorCode::syntax, "none", "cut", options);
}

TEST(ReaderReferences, DynamicOnesFollowTheScope) {
  check(R"({"$id": "http://e.test/", "prefixItems": [{"$ref": "ones"}, {"$ref": "list"}], "$defs": {
            "list": {"$id": "list", "items": {"$dynamicRef": "#item"},
                     "$defs": {"item": {"$dynamicAnchor": "item", "type": "string"}}},
            "ones": {"$id": "ones", "$ref": "list",
                     "$defs": {"item": {"$dynamicAnchor": "item", "const": 1}}}}})",
        {R"([[1], ["a"]])"}, {R"([["a"]])", "[[], [1]]"});
  check(in_draft("/2019-09", R"("$recursiveAnchor": true, "$ref": "tree", "maxItems": 1, "$defs": {
            "t": {"$id": "tree", "$recursiveAnchor": true, "items": {"$recursiveRef": "#"}}})"),
        {"[[[]]]"}, {"[[1, 2]]"});
}

std::string chain(int length, std::string_view before, std::string_view after) {
  std::string text = R"({"$ref": "#/$defs/0", "$defs": {)";
  for (int i = 0; i < length; ++i) {
    text.append("\"" + std::to_string(i) + "\": ").append(before);
    text.append(R"({"$ref": "#/$defs/)" + std::to_string(i + 1) + "\"}").append(after).append(",");
  }
  return text + "\"" + std::to_string(length) + R"(": {"type": "null"}}})";
}

TEST(ReaderReferences, LongChainsNeedNoStack) {
  check(chain(10'000, R"({"type": "array", "items": )", "}"), {"[[[]]]"}, {"[[null]]"});
  ReadSchema aliases(chain(10'000, "", ""));
  EXPECT_EQ(aliases.predicate()->parts.front()->kind, Kind::types);
}

TEST(ReaderReferences, ASubschemaIsOnePredicate) {
  ReadSchema schema(R"({"properties": {"a": {"$ref": "#/properties/b"}, "b": {"minimum": 1},
                        "c": {"$ref": "#/properties/b"}}})");
  auto properties = schema.predicate()->parts.front()->properties;
  EXPECT_EQ(properties[0].value, properties[1].value);
  EXPECT_EQ(properties[2].value, properties[1].value);
}

TEST(ReaderPredicates, BareTypesAreShared) {
  for (std::string type : {R"({"type": "integer"})", R"({"type": ["null", "string"]})"}) {
    ReadSchema schema(R"({"anyOf": [)" + type + "," + type + "]}");
    auto branches = schema.predicate()->parts.front()->parts;
    EXPECT_EQ(branches[0], branches[1]);
  }
}

TEST(ReaderPredicates, PartsKeepTheOrderOfTheSource) {
  ReadSchema schema(R"({"oneOf": [{}, {}], "required": ["a"], "allOf": [{"anyOf": [{}, {}]}],
                        "properties": {"a": {}}, "additionalProperties": true})");
  std::vector<Kind> kinds;
  for (const schema::Predicate* part : schema.predicate()->parts) {
    kinds.push_back(part->kind);
    EXPECT_TRUE(part->written);
  }
  EXPECT_EQ(kinds,
            (std::vector{Kind::one, Kind::required, Kind::any, Kind::properties, Kind::members}));
}

TEST(ReaderPredicates, ClosingObjectsKeepsWhatTheAuthorOpened) {
  JsonSchemaOptions options;
  options.close_objects = false;
  for (const char* text : {R"({"additionalProperties": true})", R"({"unevaluatedProperties": {}})",
                           R"({"patternProperties": {"a": true}})"}) {
    EXPECT_TRUE(ReadSchema(text, options).predicate()->parts.empty());
    ReadSchema schema(text);
    ASSERT_EQ(schema.predicate()->parts.size(), 1U);
    EXPECT_EQ(schema.predicate()->parts.front()->kind, Kind::members);
    EXPECT_TRUE(schema.predicate()->parts.front()->written);
  }
}

TEST(ReaderUnevaluated, Properties) {
  check(R"({"unevaluatedProperties": false, "properties": {"k": {}}, "anyOf": [
              {"properties": {"k": {"maximum": 1}, "a1": {}}},
              {"properties": {"k": {"minimum": 1}}, "patternProperties": {"^a": {}}},
              {"properties": {"k": {"const": 0}}, "patternProperties": {"b$": {}}},
              {"properties": {"k": {"const": 9}}, "additionalProperties": true}]})",
        {R"({"k": -1, "a1": 0})", R"({"k": 2, "a1": 0, "ab": 0})", R"({"k": 0, "ab": 0})",
         R"({"k": 9, "z": 0})"},
        {R"({"k": -1, "ab": 0})", R"({"k": 2, "b": 0})", R"({"k": 0, "a": 0})"});
  check(R"({"not": {"not": {"properties": {"a": {}}}}, "unevaluatedProperties": false})", {"{}"},
        {R"({"a": 1})"});
  check(R"({"if": {"properties": {"a": {"const": 1}}}, "unevaluatedProperties": false})",
        {R"({"a": 1})"}, {R"({"a": 2})"});
}

TEST(ReaderUnevaluated, Items) {
  check(R"({"prefixItems": [{}], "unevaluatedItems": {"type": "null"},
            "if": {"prefixItems": [{"const": 1}, {}]}, "else": {"contains": {"type": "string"}}})",
        {"[1, 2, null]", R"([2, "a", null, "b"])"}, {"[1, 2, \"a\"]", R"([2, 2, "a"])"});
}

TEST(ReaderUnevaluated, SharedSubschemasAreVisitedOnce) {
  std::string text = R"({"unevaluatedProperties": false, "$ref": "#/$defs/0", "$defs": {)";
  for (int i = 0; i < 60; ++i) {
    std::string next = R"({"$ref": "#/$defs/)" + std::to_string(i + 1) + "\"}";
    text.append("\"" + std::to_string(i) + R"(": {"anyOf": [)").append(next + "," + next + "]},");
  }
  check(text + R"("60": {"properties": {"a": {}}}}})", {R"({"a": 1})"}, {});
}

TEST(ReaderUnevaluated, AnExplosionMeetsTheLimit) {
  std::string text = R"({"unevaluatedItems": false, "anyOf": [{})";
  for (int i = 0; i < 40; ++i) text += R"(, {"contains": {"const": )" + std::to_string(i) + "}}";
  check_error(text + "]}", ErrorCode::limit_exceeded, "none", "compile_work");
}

TEST(ReaderFormats, UnknownOnesAreListedInSourceOrder) {
  std::string_view text = R"({"prefixItems": [{"$ref": "#/$defs/z"}, {"format": "date"}],
      "$defs": {"z": {"format": "zip"}}, "properties": {"a/~": {"format": "int32"}}})";
  EXPECT_EQ(pointers(ReadSchema(text)),
            (std::vector<std::string>{"/$defs/z/format", "/properties/a~1~0/format"}));
  check(text, {R"(["x", "2024-02-29"])"}, {R"(["x", "2023-02-29"])"});
  JsonSchemaOptions options;
  options.assert_formats = false;
  check(text, {R"(["x", "x"])"}, {}, options);
  EXPECT_TRUE(ReadSchema(text, options).unenforced().empty());
}

TEST(ReaderDrafts, IgnoredKeywordsAreListed) {
  ReadSchema schema(in_draft("-04", R"("const": 1, "items": {"$ref": "#", "type": "null"})"));
  EXPECT_EQ(pointers(schema), (std::vector<std::string>{"/const", "/items/type"}));
}

TEST(ReaderErrors, NameTheKeyword) {
  for (auto [text, pointer] : std::vector<std::pair<const char*, const char*>>{
           {"3", ""},
           {R"({"type": ["null", "prose"]})", "/type/1"},
           {R"({"properties": {"a/b": "string"}})", "/properties/a~1b"},
           {R"({"required": [1]})", "/required/0"},
           {R"({"minLength": -1})", "/minLength"},
           {R"({"maxItems": 1.5})", "/maxItems"},
           {R"({"multipleOf": 0})", "/multipleOf"},
           {R"({"maximum": "3 m"})", "/maximum"},
           {R"({"enum": "a"})", "/enum"},
           {R"({"anyOf": {}})", "/anyOf"},
           {R"({"uniqueItems": 1})", "/uniqueItems"},
           {R"({"pattern": "("})", "/pattern"},
           {R"({"$ref": 1})", "/$ref"},
           {R"({"$ref": "#"})", "/$ref"},
           {R"({"anyOf": [{}, {"not": {"$ref": "#"}}]})", "/anyOf/1/not/$ref"}}) {
    check_error(text, ErrorCode::syntax, pointer);
  }
  check_error(R"({"items": {"pattern": "(a)\\1"}})", ErrorCode::unsupported, "/items/pattern");
  check_error(R"({"$ref": "#/nothing"})", ErrorCode::unsupported, "/$ref", "names nothing");
  check_error(R"({"$ref": "other.json"})", ErrorCode::unsupported, "/$ref", "nothing is fetched");
  check_error(R"({"$ref": "http://json-schema.org/draft-07/schema#"})", ErrorCode::unsupported,
              "/$ref", "metaschema");
  check_error(in_draft("-03", R"("disallow": "null")"), ErrorCode::unsupported, "/disallow");
}

TEST(ReaderErrors, AnnotationsMayHaveAnyShape) {
  check(R"({"title": 1, "id": 2, "$id": [], "$schema": null, "nullable": [], "type": "string",
            "format": {}, "definitions": 3})",
        {"\"\""}, {"null"});
}

TEST(ReaderLenient, RelaxesAndLists) {
  ReadSchema schema(R"({"items": {"$ref": "gone"}, "pattern": "(a)\\1", "minLength": 1})",
                    lenient());
  EXPECT_EQ(pointers(schema), (std::vector<std::string>{"/items/$ref", "/pattern"}));
  check(R"({"not": {"pattern": "(a)\\1"}})", {"\"b\""}, {"1"}, lenient());
  check(R"({"patternProperties": {"(a)\\1": {}}, "additionalProperties": false})", {R"({"aa": 1})"},
        {}, lenient());
  check(R"({"$ref": "gone", "unevaluatedProperties": false})", {R"({"a": 1})"}, {}, lenient());
}

}  // namespace
}  // namespace guideway::test
