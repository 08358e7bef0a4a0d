#include <gmock/gmock.h>
#include <re2/re2.h>

#include "fuzz/sources.h"

namespace guideway::test {
namespace {

std::string with_each(std::string text, const char* pattern, const char* replacement) {
  RE2::GlobalReplace(&text, pattern, replacement);
  return text;
}

// Each has names outside ASCII. Its second line has the first "ü".
const std::vector<Sample>& saved_samples() {
  static const std::vector<Sample> samples = {
      {kSchemaReader, R"({"$ref": "#/$defs/größe", "$defs": {"größe":
  {"required": ["ü"],
   "properties": {"名前": {"type": "null"}}}}}
)",
       R"({"名前":null,"ü":1})"},
      {kGbnfReader, R"(root ::= größe 名前 # Größe
größe ::= ("ü"
  | "b")
名前 ::= [à-ÿ]
)",
       "üé"},
      {kLarkReader, R"(start: 名前 ÄRGER // Größe
名前: ("ü"
  | "b")
ÄRGER: /[à-ÿ]/ \
  Ω?
Ω: "c"
)",
       "üéc"},
      {kTagReader, R"({"format": {"begin": "<größe>", "end": "</größe>", "content":
  {"type": "any_tokens", "exclude_tokens": ["<think>", 0], "max_tokens": 0, "ü": null
  }}}
)",
       "<größe></größe>"},
      {kTokenizerReader, R"({"decoder": {"type": "Metaspace", "replacement": "▁"},
  "model": {"vocab": [["<s>", 0], ["▁ü名",
  -1]]}}
)",
       " ü名"}};
  return samples;
}

TEST(SavedFiles, GiveTheCleanResult) {
  for (const Sample& sample : saved_samples()) {
    const std::string& clean = sample.source;
    const std::string unended = clean.substr(0, clean.size() - 1);
    for (const std::string& text :
         {clean, unended, "\n\n" + clean + "\n\n", "\uFEFF" + clean, with_each(clean, " ", "\t"),
          with_each(clean, "\n", "\r\n"), with_each(clean, "\n", "\r"),
          "\uFEFF" + with_each(with_each(unended, "\n", "\r\n"), " ", "\t")}) {
      EXPECT_EQ(outcome_of(sample.read, text, sample.output), "taken") << printable(text);
    }
  }
}

// The line is the same whatever the line ends are, and with a byte-order mark.
void check_fault(Reader read, const std::string& text, const std::string& cause) {
  const std::string outcome = outcome_of(read, text, "");
  EXPECT_THAT(outcome, testing::ContainsRegex(cause + ".*line 2,")) << printable(text);
  std::string windows = "\uFEFF";
  for (const char byte : text) windows += byte == '\n' ? "\r\n" : std::string(1, byte);
  EXPECT_EQ(outcome_of(read, windows, ""), outcome);
}

TEST(SavedFiles, InvalidUtf8GivesTheLine) {
  for (const Sample& sample : saved_samples()) {
    std::string latin1 = sample.source;
    check_fault(sample.read, latin1.replace(latin1.find("ü"), 2, "\xFC"), "not valid UTF-8");
  }
}

TEST(SavedFiles, Utf16IsNamed) {
  for (const Sample& sample : saved_samples()) {
    EXPECT_THAT(outcome_of(sample.read, std::string("\xFF\xFE{\0}\0", 6), ""),
                testing::HasSubstr("the text is UTF-16: save it as UTF-8"));
  }
}

TEST(SavedFiles, ATruncatedFileGivesTheLine) {
  for (const Sample& sample : saved_samples()) {
    const std::size_t place = sample.source.find("ü");
    check_fault(sample.read, sample.source.substr(0, place), "(ends too soon|is not closed)");
    check_fault(sample.read, sample.source.substr(0, place + 1), "(ends too soon|not valid UTF-8)");
  }
  check_fault(kGbnfReader, "root ::= a\na ::= (\"a\"", "the end of the grammar");
  check_fault(kLarkReader, "start: a\na: [\"a\"", "the end of the grammar");
}

TEST(SavedFiles, ATrailingCommaGivesTheLine) {
  for (const Reader read : {kSchemaReader, kTagReader, kTokenizerReader}) {
    check_fault(read, "{\"a\":\n[0,\n]}", "a trailing comma is not allowed");
    check_fault(read, "{\n\"a\": 0,\n}", "a trailing comma is not allowed");
  }
  check_fault(kLarkReader, "start: a\na: %json {\"enum\": [0,]}",
              "a trailing comma is not allowed");
}

TEST(SavedFiles, PunctuationOutsideAsciiIsNoPartOfAName) {
  check_fault(kGbnfReader, "root ::= a\na ::= “a”", "found \"“\"");
  check_fault(kLarkReader, "start: a\na: b→c", "found \"→\"");
}

}  // namespace
}  // namespace guideway::test
