#include "frontend/schema/formats.h"

#include <gtest/gtest.h>

#include <chrono>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

#include "json/value.h"
#include "regular/model.h"
#include "support/format.h"

namespace guideway::schema {
namespace {

struct Case {
  std::string format;
  std::vector<std::string> generated;
  std::vector<std::string> invalid;
  std::vector<std::string> valid_but_left_out = {};
};

std::vector<Case> cases() {
  const std::string label(63, 'a');
  const std::string three_labels = label + "." + label + "." + label + ".";
  const std::string uuid = "01234567-89ab-4DEF-8123-456789abcdef";
  const std::string digits(20, '1');
  return {
      {"time",
       {"10:00:00." + digits + "Z", "23:59:60.123456789Z"},
       {},
       {"10:00:00.1" + digits + "Z", "23:59:60.1234567890Z"}},
      {"date-time", {}, {}, {"2024-02-29T10:00:00.1" + digits + "Z"}},
      {"duration",
       {"P" + digits + "DT" + digits + "S"},
       {},
       {"P1" + digits + "D", "PT1H1" + digits + "M"}},
      {"relative-json-pointer", {digits + "#"}, {}, {digits + "1#"}},
      {"date", {"0001-01-01", "9999-12-31"}, {"2023-1-05", "2023-01-05 "}, {"0000-02-29"}},
      {"time",
       {"00:00:00z", "23:59:60.5Z", "05:44:60+05:45", "20:29:60-03:30", "10:00:00+23:59"},
       {"10:00:00", "24:00:00Z", "12:59:60Z", "05:44:60-05:45", "10:00:00.Z"},
       {"00:19:60+00:20"}},
      {"date-time", {"2024-02-29t08:00:00.25+05:30"}, {"2023-02-29T08:00:00Z", "2024-02-29"}},
      {"duration", {"P3W", "P1Y2M3DT4H", "PT5M6S"}, {"P", "P1DT", "P1W1D", "PT1.5S"}, {"p1d"}},
      {"email",
       {"a.b+c@x-y.org", R"("a \"b"@c)", "a@[10.0.0.1]", "a@[IPv6:1::2]"},
       {"a", "a@", "a..b@c", "a@b-", "a@b..c", "é@c"},
       {"a@[tag:x]"}},
      {"hostname",
       {"a", "x", "xn", "xn-a", "xn-a--b.x-n", "x--n", "xn-" + label.substr(3),
        "x" + label.substr(1), "xn" + label.substr(2), three_labels + label.substr(2)},
       {"", "a.", "-a", "xn-", "a_b", label + "a", "x" + label, "xn" + label.substr(1),
        "xn-" + label.substr(2), three_labels + label.substr(1)},
       {"xn--bcher-kva.example", "a.XN--bcher-kva"}},
      {"ipv4", {"0.10.199.255"}, {"1.2.3", "1.2.3.256", "01.2.3.4"}},
      {"ipv6",
       {"::", "1:2:3:4:5:6:7::", "::2:3:4:5:6:7:8", "1:2:3:4:5::1.2.3.4", "1:2:3:4:5:6:1.2.3.4"},
       {":", "1::2::3", "1:2:3:4::5:6:7:8", "1:2:3:4:5:6::1.2.3.4", "::12345"}},
      {"uri",
       {"a:", "a:b:c", "file:///x", "https://u:p@[::1]:80/a%20b?c=/?#d"},
       {"/a", "a://b c", "a:%2", "a://é", "a:#b#", "a://b:c"}},
      {"uri-reference", {"", "a/b:c", "//h", "?q", "a:b"}, {":a", "1:a", "é"}},
      {"iri", {"a://é/🦊?\uE000"}, {"é", "a:\uE000", "a:\uFFFF"}},
      {"iri-reference", {"é#ü"}, {"é:a", "a b"}},
      {"uri-template", {"/é/{a.b:3}{?c*,d}"}, {"{", "{a:0}", "a%"}, {"{!a}"}},
      {"uuid", {uuid}, {uuid + "0", uuid.substr(1)}},
      {"uuid4", {uuid}, {"01234567-89ab-4def-c123-456789abcdef"}},
      {"uuid1", {"01234567-89ab-1def-b123-456789abcdef"}, {uuid}},
      {"json-pointer", {"", "/a~0/~1\n"}, {"a", "/~"}},
      {"relative-json-pointer", {"0", "10#", "1/a"}, {"", "01", "1#/a"}, {"0+1/a"}},
  };
}

TEST(Formats, Examples) {
  regular::Store store;
  for (const Case& test : cases()) {
    SCOPED_TRACE(test.format);
    const regular::Expr* language = format_language(store, test.format);
    const regular::Expr* superset = format_superset(store, test.format);
    for (const std::string& text : test.generated)
      EXPECT_TRUE(store.matches(language, text)) << text;
    for (const std::string& text : test.invalid)
      EXPECT_FALSE(store.matches(language, text)) << text;
    for (const std::string& text : test.valid_but_left_out) {
      EXPECT_FALSE(store.matches(language, text)) << text;
      EXPECT_TRUE(store.matches(superset, text)) << text;
    }
    EXPECT_TRUE(store.is_empty(store.both(language, store.complement(superset))));
    EXPECT_FALSE(store.has_lookaround(language));
  }
  EXPECT_EQ(format_language(store, "colour"), nullptr);
  EXPECT_EQ(format_superset(store, ""), nullptr);
}

TEST(Formats, DatesFollowTheCalendar) {
  using std::chrono::sys_days;
  using std::chrono::year;
  regular::Store store;
  const regular::Expr* date = format_language(store, "date");
  const auto check = [&](int y, int month, int day) {
    const std::string text = fmt::format("{:04}-{:02}-{:02}", y, month, day);
    ASSERT_EQ(store.matches(date, text), (year(y) / month / day).ok()) << text;
  };
  for (int y = 1; y <= 9999; ++y) check(y, 2, 29);
  for (int month = 0; month <= 13; ++month) {
    for (int day = 0; day <= 32; ++day) check(2023, month, day);
  }
  const auto days = sys_days(year(10000) / 1 / 1) - sys_days(year(1) / 1 / 1);
  EXPECT_EQ(store.count(date, 100'000'000), static_cast<std::uint64_t>(days.count()));
}

// Each state costs a scan of the vocabulary.
TEST(Formats, HaveFewStates) {
  regular::Store store;
  for (const char* name : {"date", "duration", "email", "ipv6", "uri", "iri-reference", "uuid"}) {
    EXPECT_LT(regular::reachable(store, format_language(store, name), 2000).size(), 300U) << name;
  }
  EXPECT_LT(regular::reachable(store, format_language(store, "date-time"), 4000).size(), 2000U);
}

// Returns how many strings it checked.
int check_suite_file(regular::Store& store, const std::filesystem::path& path) {
  const regular::Expr* language = format_language(store, path.stem().string());
  if (language == nullptr) return 0;
  std::stringstream source;
  source << std::ifstream(path).rdbuf();
  const std::string text = source.str();
  Arena arena;
  int checked = 0;
  for (const json::Value& group : json::parse(text, arena, 64).items()) {
    for (const json::Value& test : group.find("tests")->items()) {
      if (test.find("data")->kind != json::Kind::string) continue;
      const std::string_view data = test.find("data")->text();
      const bool valid = test.find("valid")->boolean;
      const bool is_punycode = path.stem() == "hostname" && data.starts_with("xn--");
      const bool has_long_count =
          path.stem() == "duration" && data.starts_with("P" + std::string(21, '9'));
      EXPECT_EQ(store.matches(language, data), valid && !is_punycode && !has_long_count)
          << path << ": " << data;
      EXPECT_TRUE(!valid || store.matches(format_superset(store, path.stem().string()), data));
      ++checked;
    }
  }
  return checked;
}

TEST(Formats, AgreeWithTheOfficialSuite) {
  const std::filesystem::path data = GUIDEWAY_TEST_DATA;
  if (data.empty()) GTEST_SKIP() << "GUIDEWAY_TEST_DATA is not set";
  regular::Store store;
  for (const char* draft : {"draft4", "draft7", "draft2020-12"}) {
    int checked = 0;
    const auto folder = data / "json-schema-test-suite" / draft / "optional/format";
    for (const auto& file : std::filesystem::directory_iterator(folder)) {
      checked += check_suite_file(store, file.path());
    }
    EXPECT_GT(checked, 100) << draft;
  }
}

}  // namespace
}  // namespace guideway::schema
