#include "frontend/schema/reader/type_names.h"

#include <algorithm>
#include <charconv>
#include <vector>

#include "support/format.h"
#include "support/work.h"

namespace guideway::schema::reader {
namespace {

struct Synonyms {
  std::string_view names;  // Between spaces.
  std::string_view keywords;
};

constexpr Synonyms kStrings = {" string str text char character varchar nchar nvarchar bytes ",
                               R"("type":"string")"};
constexpr Synonyms kDecimals = {" decimal numeric number ", R"("type":"number")"};
constexpr Synonyms kLists = {" array list arraylist sequence iterable slice vec vector ",
                             R"("type":"array")"};
constexpr Synonyms kSets = {" set frozenset hashset ", R"("type":"array","uniqueItems":true)"};
constexpr Synonyms kMaps = {" object dict dictionary map hashmap hashtable mapping record struct ",
                            R"("type":"object")"};

// "time", "timestamp", "byte" and "binary" are left out, since languages disagree on what they are.
constexpr Synonyms kSynonyms[] = {
    kStrings,
    kDecimals,
    kLists,
    kSets,
    kMaps,
    {" tuple ", kLists.keywords},
    {" any json type_unspecified ", ""},
    {" null none nonetype nil ", R"("type":"null")"},
    {" boolean bool ", R"("type":"boolean")"},
    {" float double real float32 float64 f32 f64 bigdecimal ", kDecimals.keywords},
    {" integer int long short bigint biginteger mediumint smallint tinyint isize ",
     R"("type":"integer")"},
    {" int8 i8 ", R"("type":"integer","minimum":-128,"maximum":127)"},
    {" int16 i16 ", R"("type":"integer","minimum":-32768,"maximum":32767)"},
    {" int32 i32 sint32 sfixed32 ",
     R"("type":"integer","minimum":-2147483648,"maximum":2147483647)"},
    {" int64 i64 sint64 sfixed64 ",
     R"("type":"integer","minimum":-9223372036854775808,"maximum":9223372036854775807)"},
    {" uint unsigned ulong ushort usize ", R"("type":"integer","minimum":0)"},
    {" uint8 u8 ", R"("type":"integer","minimum":0,"maximum":255)"},
    {" uint16 u16 ", R"("type":"integer","minimum":0,"maximum":65535)"},
    {" uint32 u32 fixed32 ", R"("type":"integer","minimum":0,"maximum":4294967295)"},
    {" uint64 u64 fixed64 ", R"("type":"integer","minimum":0,"maximum":18446744073709551615)"},
    {" date ", R"("type":"string","format":"date")"},
    {" datetime date-time ", R"("type":"string","format":"date-time")"},
    {" uuid guid ", R"("type":"string","format":"uuid")"}};

std::string joined(const std::vector<std::string>& schemas) {
  std::string text;
  for (const std::string& schema : schemas) text.append(text.empty() ? "" : ",").append(schema);
  return text;
}

std::string union_of(const std::vector<std::string>& schemas) {
  return schemas.size() == 1 ? schemas.front() : R"({"anyOf":[)" + joined(schemas) + "]}";
}

std::string with(const Synonyms& base, std::string_view keyword, std::string_view value) {
  return fmt::format(R"({{{},"{}":{}}})", base.keywords, keyword, value);
}

// Recursive descent. Each method returns the text of a schema, which is worthless after a failure.
class TypeParser {
 public:
  explicit TypeParser(std::string_view lower_case) : rest_(lower_case) {}

  std::optional<std::string> whole() {
    std::string schema = alternatives();
    // A docstring's "str, optional" is about the key, and `required` speaks for that.
    if (take(",")) expect("optional");
    skip_spaces();
    return failed_ || !rest_.empty() ? std::nullopt : std::optional(std::move(schema));
  }

 private:
  std::string alternatives() {
    const Nested nested;
    std::vector<std::string> options;
    do {
      std::string option = named();
      while (take("[]")) option = charged(with(kLists, "items", option));
      options.push_back(std::move(option));
    } while (take("|"));
    return charged(union_of(options));
  }

  std::string named() {
    take("typing.");
    const std::string_view word = rest_.substr(0, rest_.find_first_of(" ,|[]<>()"));
    rest_.remove_prefix(word.size());
    const std::string name = fmt::format(" {} ", word);
    if (name == " double ") take("precision");
    if (take("(")) return sized(name);
    if (take("<")) return generic(name, ">");
    if (!rest_.starts_with("[]") && take("[")) return generic(name, "]");
    for (const Synonyms& synonyms : kSynonyms) {
      if (is_among(name, synonyms)) return fmt::format("{{{}}}", synonyms.keywords);
    }
    return fail();
  }

  // After the bracket of "list[str]" or "Map<String, Integer>".
  std::string generic(std::string_view name, std::string_view close) {
    std::vector<std::string> arguments{alternatives()};
    bool repeats = false;
    while (!repeats && take(",")) {
      repeats = name == " tuple " && arguments.size() == 1 && take("...");
      if (!repeats) arguments.push_back(alternatives());
    }
    expect(close);
    const std::size_t count = arguments.size();
    if (name == " union ") return union_of(arguments);
    if (count == 1 && (name == " optional " || name == " option ")) {
      return union_of({arguments[0], R"({"type":"null"})"});
    }
    if (count == 1 && (repeats || is_among(name, kLists))) {
      return with(kLists, "items", arguments[0]);
    }
    if (count == 1 && is_among(name, kSets)) return with(kSets, "items", arguments[0]);
    if (count == 2 && is_among(name, kMaps) && arguments[0] == R"({"type":"string"})") {
      return with(kMaps, "additionalProperties", arguments[1]);
    }
    if (name != " tuple ") return fail();
    return fmt::format(R"({{"type":"array","items":[{0}],"minItems":{1},"maxItems":{1}}})",
                       joined(arguments), count);
  }

  // After the parenthesis of SQL's "varchar(20)" or "decimal(10, 2)".
  std::string sized(std::string_view name) {
    const int size = count();
    const int scale = take(",") ? count() : 0;
    expect(")");
    if (scale == 0 && is_among(name, kStrings)) {
      return with(kStrings, "maxLength", std::to_string(size));
    }
    if (!is_among(name, kDecimals)) return fail();
    return fmt::format(R"({{"type":"number","multipleOf":1e{0},)"
                       R"("exclusiveMinimum":-1e{1},"exclusiveMaximum":1e{1}}})",
                       -scale, size - scale);
  }

  int count() {
    skip_spaces();
    int value = -1;
    const char* end = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value).ptr;
    rest_.remove_prefix(static_cast<std::size_t>(end - rest_.data()));
    failed_ = failed_ || value < 0;
    return std::max(value, 0);
  }

  static bool is_among(std::string_view name, const Synonyms& synonyms) {
    return synonyms.names.find(name) != std::string_view::npos;
  }
  static std::string charged(std::string schema) {
    spend(16 + schema.size());
    return schema;
  }

  void skip_spaces() {
    while (rest_.starts_with(' ')) rest_.remove_prefix(1);
  }
  bool take(std::string_view text) {
    spend(8);
    skip_spaces();
    if (failed_ || !rest_.starts_with(text)) return false;
    rest_.remove_prefix(text.size());
    return true;
  }
  void expect(std::string_view text) { failed_ = !take(text); }
  std::string fail() {
    failed_ = true;
    return {};
  }

  std::string_view rest_;
  bool failed_ = false;
};

}  // namespace

std::optional<std::string> schema_of_type(std::string_view type) {
  spend(type.size());
  std::string lower_case(type);
  for (char& c : lower_case) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return TypeParser(lower_case).whole();
}

}  // namespace guideway::schema::reader
