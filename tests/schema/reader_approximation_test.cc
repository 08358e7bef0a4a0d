// An approximation must err to its own side wherever it stands in a schema.

#include <gtest/gtest.h>

#include <random>

#include "frontend/schema/formats.h"
#include "schema/reader_fixture.h"

namespace guideway::test {
namespace {

// Writes random schemas and values. "@" marks the places of the keyword under test.
class Generator {
 public:
  explicit Generator(std::vector<std::string> strings) : scalars_(std::move(strings)) {
    scalars_.insert(scalars_.end(), {"1", "null"});
  }

  std::string schema(int depth) {
    return expand(depth == 0 ? pick(kLeaves) : pick(kShapes),
                  [&] { return schema(random_() % 4 == 0 ? 0 : depth - 1); });
  }

  std::string value(int depth) {
    if (depth == 0 || random_() % 3 == 0) return pick(scalars_);
    if (random_() % 6 == 0) return "{" + scalars_.front() + ": " + value(depth - 1) + "}";
    return expand(pick(kValues), [&] { return value(depth - 1); });
  }

 private:
  static inline const std::vector<std::string> kLeaves = {
      "{@}", "{@}", R"({@, "type": "string"})", "true", R"({"const": 1})", R"({"minLength": 3})"};
  static inline const std::vector<std::string> kShapes = {
      R"({"not": %})",
      R"({"oneOf": [%, %, %]})",
      R"({"anyOf": [%, %]})",
      R"({"allOf": [%, %]})",
      R"({"if": %, "then": %, "else": %})",
      R"({"properties": {"a": %}, "additionalProperties": %})",
      R"({"propertyNames": %})",
      R"({"dependentSchemas": {"a": %}})",
      R"({"contains": %, "maxContains": 1})",
      R"({"items": {"$ref": "#"}, "not": %})",
      R"({"anyOf": [{"properties": {"a": %}}, %], "unevaluatedProperties": %})",
      R"({"anyOf": [{"contains": %}, %], "unevaluatedItems": %})",
      R"({"oneOf": [{"properties": {"a": {"const": 1}, "b": %}, "required": ["a"]},
                    {"properties": {"a": {"const": null}, "b": %}, "required": ["a"]}]})"};
  static inline const std::vector<std::string> kValues = {"[%]", "[%, %]", R"({"a": %})",
                                                          R"({"a": %, "b": %})"};

  const std::string& pick(const std::vector<std::string>& list) {
    return list[random_() % list.size()];
  }

  template <typename Fill>
  static std::string expand(std::string_view shape, Fill fill) {
    std::string text;
    for (char c : shape) text += c == '%' ? fill() : std::string(1, c);
    return text;
  }

  std::vector<std::string> scalars_;
  std::mt19937 random_{7};
};

std::string with_keyword(std::string_view schema, std::string_view keyword) {
  std::string text;
  for (const char& c : schema) text += c == '@' ? keyword : std::string_view(&c, 1);
  return text;
}

// Checks that each value valid with the keyword `narrow` is valid with `wide` too.
void check_inclusion(Generator generator, std::string_view narrow, std::string_view wide) {
  JsonSchemaOptions options;
  options.lenient = true;
  int both = 0;
  int neither = 0;
  for (int i = 0; i < 1000; ++i) {
    std::string text = generator.schema(1 + i % 3);
    ReadSchema inner(with_keyword(text, narrow), options);
    ReadSchema outer(with_keyword(text, wide), options);
    for (int j = 0; j < 20; ++j) {
      std::string value = generator.value(2);
      bool in_inner = inner.accepts(value);
      bool in_outer = outer.accepts(value);
      ASSERT_TRUE(!in_inner || in_outer) << text << "\n" << value;
      both += in_inner ? 1 : 0;
      neither += in_outer ? 0 : 1;
    }
  }
  EXPECT_GT(both, 4000);
  EXPECT_GT(neither, 2000);
}

TEST(ReaderApproximation, ALenientReadNeverNarrows) {
  Generator generator({R"("aa")", R"("ab")", R"("aaa")"});
  check_inclusion(generator, R"("pattern": "aa")", R"("pattern": "(a)\\1")");
  check_inclusion(generator, R"("properties": {"a": {"const": 1}})", R"("$ref": "gone")");
  check_inclusion(generator, R"("patternProperties": {"aa": {"const": 1}})",
                  R"("patternProperties": {"(a)\\1": {"const": 1}})");
}

// Validators differ on the first string. An output must satisfy them all.
TEST(ReaderApproximation, AFormatNeverWidens) {
  regular::Store store;
  ASSERT_FALSE(store.matches(schema::format_language(store, "email"), "a..b@c"));
  ASSERT_TRUE(store.matches(schema::format_superset(store, "email"), "a..b@c"));
  Generator generator({R"("a..b@c")", R"("a@b.org")", R"("ab")"});
  check_inclusion(generator, R"("format": "email")", R"("pattern": "@")");
  check_inclusion(generator, R"("format": "email")", R"("pattern": "org$")");
}

TEST(ReaderApproximation, ATaggedUnionStaysAsItIs) {
  ReadSchema schema(R"({"oneOf": [
      {"properties": {"tag": {"const": "a"}, "to": {"format": "email"}}, "required": ["tag"]},
      {"properties": {"tag": {"const": "b"}, "to": {"format": "email"}}, "required": ["tag"]}]})");
  EXPECT_EQ(schema.predicate()->parts.front()->kind, schema::Predicate::Kind::one);
}

}  // namespace
}  // namespace guideway::test
