#include <gtest/gtest.h>

#include <clocale>
#include <nlohmann/json.hpp>
#include <optional>
#include <random>
#include <string>

#include "guideway/error.h"
#include "json/value.h"

namespace guideway::json {
namespace {

using namespace std::string_view_literals;
using ReferenceJson = nlohmann::ordered_json;

std::string parse_failure(std::string_view text, std::size_t max_nesting = 8) {
  Arena arena;
  try {
    parse(text, arena, max_nesting);
  } catch (const Error& error) {
    return std::string(to_string(error.code())) + ": " + error.what();
  }
  return "no error";
}

ReferenceJson to_reference(const Value& value) {
  ReferenceJson result;
  if (value.kind == Kind::boolean) result = value.boolean;
  if (value.kind == Kind::number) result = ReferenceJson::parse(value.text());
  if (value.kind == Kind::string) result = value.text();
  if (value.kind == Kind::array) {
    result = ReferenceJson::array();
    for (const Value& item : value.items()) result.push_back(to_reference(item));
  }
  if (value.kind == Kind::object) {
    result = ReferenceJson::object();
    for (const Member& member : value.members()) {
      EXPECT_TRUE(result.emplace(std::string(member.key), to_reference(member.value)).second);
    }
  }
  return result;
}

TEST(Reader, KeepsTheExactTextOfNumbers) {
  for (const std::string& number : std::vector<std::string>{
           "0", "-0", "1.50", "1E+2", "-1e400", "1e-400", "0.10000000000000000001",
           "18446744073709551615", "-9223372036854775808", "-9223372036854775809", "-0.0",
           "1e99999", "18446744073709551616", std::string(400, '9')}) {
    Arena arena;
    EXPECT_EQ(parse(number, arena, 8).text(), number);
    EXPECT_EQ(parse(number + " \n", arena, 8).text(), number);
    EXPECT_EQ(parse("[true," + number + "]", arena, 8).items()[1].text(), number);
  }
}

TEST(Reader, KeepsEveryNumberBesideOneThatOverflowsADouble) {
  Arena arena;
  const Value& root = parse(R"([-0,"1 \" 2",{"3":1.50},1e999,true,-2E+400 ,7])", arena, 8);
  std::string texts;
  for (const Value& item : root.items()) texts.append(item.text()).append("|");
  EXPECT_EQ(texts, "-0|1 \" 2||1e999||-2E+400|7|");
  EXPECT_EQ(root.items()[2].find("3")->text(), "1.50");
}

TEST(Reader, KeepsTheDecimalPointInAnyLocale) {
  const std::string before = std::setlocale(LC_NUMERIC, nullptr);
  if (std::setlocale(LC_NUMERIC, "de_DE.UTF-8") == nullptr) GTEST_SKIP() << "no such locale";
  Arena arena;
  EXPECT_EQ(parse("-1.50e+2", arena, 8).text(), "-1.50e+2");
  std::setlocale(LC_NUMERIC, before.c_str());
}

TEST(Reader, DecodesStringsIntoTheArena) {
  Arena arena;
  std::string text = "\xEF\xBB\xBF{\r\n\"a\\u0000\": \"plain head \\\"é\\ud83d\\ude00\\\\\"}\r\n";
  const Value& root = parse(text, arena, 8);
  text.assign(text.size(), 'x');
  ASSERT_NE(root.find("a\0"sv), nullptr);
  EXPECT_EQ(root.find("a\0"sv)->text(), "plain head \"é😀\\");
  EXPECT_EQ(root.find("a"), nullptr);
  EXPECT_EQ(root.find("a\0"sv)->find("a"), nullptr);
}

TEST(Reader, ARepeatedKeyKeepsItsFirstPositionAndLastValue) {
  for (const std::size_t width : {1, 8, 9, 20000}) {
    std::string text;
    for (std::size_t i = 0; i < 2 * width; ++i) {
      text += (i == 0 ? "{\"k" : ",\"k") + std::to_string(i % width) + "\":" + std::to_string(i);
    }
    Arena arena;
    const std::span<const Member> members = parse(text + "}", arena, 8).members();
    ASSERT_EQ(members.size(), width);
    for (std::size_t i = 0; i < width; ++i) {
      ASSERT_EQ(members[i].key.substr(1), std::to_string(i));
      ASSERT_EQ(members[i].value.text(), std::to_string(width + i));
    }
  }
}

TEST(Reader, SaysWhatIsWrongAndWhere) {
  const std::vector<std::pair<std::string_view, std::string>> cases = {
      {"", "the text is empty (line 1, column 1)"},
      {" \r\n", "the text is empty (line 1, column 1)"},
      {"{\"é\": 1,\r\n}", "a trailing comma is not allowed (line 1, column 8)"},
      {"[1,\n 2, ]", "a trailing comma is not allowed (line 2, column 3)"},
      {"{\"a\": [12345", "the text ends too soon (line 1, column 13)"},
      {"\"abc", "the text ends too soon (line 1, column 5)"},
      {"[\"ab\xC3(\"]", "the text is not valid UTF-8 (line 1, column 5)"},
      {"{\"a\": True}", "unexpected \"True\" (line 1, column 7)"},
      {"[nul]", "unexpected \"nul\" (line 1, column 2)"},
      {"{'a': 1}", "unexpected \"'a'\" (line 1, column 2)"},
      {"[1 \"abc\"]", "unexpected string literal; expected ']' (line 1, column 4)"},
      {"{} 12345", "unexpected number literal; expected end of input (line 1, column 4)"},
      {"{}\0{"sv, "a NUL byte is not allowed (line 1, column 3)"},
      {"\"abc\\q\"", "invalid string: forbidden character after backslash (line 1, column 6)"},
      {"\"a\nb\"",
       "invalid string: control character U+000A must be escaped to \\n (line 1, column 3)"},
      {R"("a\u12")", "invalid string: '\\u' must be followed by 4 hex digits (line 1, column 3)"},
      {R"("\ud83d\ude00\ud83d!")",
       "invalid string: the surrogate \\ud83d is not one of a pair (line 1, column 14)"},
      {R"({"a" 1})", "unexpected number literal; expected ':' (line 1, column 6)"},
      {R"({"a": [{}] null})", "unexpected null literal; expected '}' (line 1, column 12)"},
      {R"({"a": 1, 2: 3})",
       "unexpected number literal; expected string literal (line 1, column 10)"},
      {"[1,,2]", "unexpected ','; expected '[', '{', or a literal (line 1, column 4)"},
      {"[01]", "unexpected \"01\" (line 1, column 2)"},
      {"[1., 2]", "unexpected \"1.\" (line 1, column 2)"},
      {"[1e999, 1.5.3]", "unexpected \"1.5.3\" (line 1, column 9)"},
      {"[1e999x]", "unexpected \"1e999x\" (line 1, column 2)"},
      {"[1e999, 12,]", "a trailing comma is not allowed (line 1, column 11)"},
      {"1e999\0"sv, "a NUL byte is not allowed (line 1, column 6)"},
  };
  for (const auto& [text, cause] : cases) {
    EXPECT_EQ(parse_failure(text), "syntax: invalid JSON: " + cause);
  }
}

TEST(Reader, BoundsNestingWithoutRecursion) {
  EXPECT_EQ(parse_failure("[[1]]", 2), "no error");
  EXPECT_EQ(parse_failure("[[ {}]]", 2),
            "limit_exceeded: the JSON is deeper than the nesting limit of 2 (line 1, column 4)");
  EXPECT_EQ(parse_failure(R"([[], "[[", [[]]])", 2),
            "limit_exceeded: the JSON is deeper than the nesting limit of 2 (line 1, column 13)");
  constexpr std::size_t kDepth = 200000;
  Arena arena;
  const Value& root = parse(std::string(kDepth, '[') + std::string(kDepth, ']'), arena, kDepth);
  const Value* leaf = &root;
  while (!leaf->items().empty()) leaf = leaf->items().data();
  EXPECT_EQ(pointer_to(root, *leaf).size(), 2 * (kDepth - 1));
}

TEST(Reader, PointersEscapeKeys) {
  Arena arena;
  const Value& root = parse(R"({"x": "text", "a/~b": [{}, {"": 1}]})", arena, 8);
  EXPECT_EQ(pointer_to(root, root), "");
  EXPECT_EQ(pointer_to(root, *root.find("a/~b")->items()[1].find("")), "/a~1~0b/1/");
}

TEST(Reader, AgreesWithTheParsersOwnDocumentsOnDamagedTexts) {
  const std::string original =
      R"({"a long plain key": [1234, -0.00125e+007, 0, true, null], "é": "x\n\"y\\", )"
      R"("a": {"a": "12 , 345", "\u0061":  [ ]}, "b" :false })";
  constexpr std::string_view kBytes = "\"\\ \n\t,:[]{}0019-+.eEu\x7F\x1F\x80\xC3\xFF";
  std::mt19937 random(1);
  int valid = 0;
  for (int round = 0; round < 10000; ++round) {
    std::string text = original;
    for (int edit = 0; edit <= round % 2; ++edit) {
      const std::size_t at = random() % text.size();
      const std::size_t removed = random() % 3;
      text.replace(at, removed, random() % 2, kBytes[random() % kBytes.size()]);
    }
    std::optional<ReferenceJson> expected;
    try {
      expected = ReferenceJson::parse(text);
    } catch (const ReferenceJson::out_of_range&) {
      continue;  // A number that only the reader can hold.
    } catch (const ReferenceJson::parse_error&) {
      ASSERT_TRUE(parse_failure(text).starts_with("syntax: ")) << text;
      continue;
    }
    Arena arena;
    ASSERT_EQ(to_reference(parse(text, arena, 8)).dump(), expected->dump()) << text;
    ++valid;
  }
  EXPECT_GT(valid, 1000);
}

}  // namespace
}  // namespace guideway::json
