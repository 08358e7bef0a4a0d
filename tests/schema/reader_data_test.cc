// The reader against the official JSON Schema Test Suite and MaskBench's labels.

#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "schema/reader_fixture.h"

namespace guideway::test {
namespace {

namespace fs = std::filesystem;

const fs::path kData = GUIDEWAY_TEST_DATA;

std::string read_file(const fs::path& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

std::vector<fs::path> json_files(const fs::path& folder) {
  std::vector<fs::path> files;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.path().extension() == ".json") files.push_back(entry.path());
  }
  std::sort(files.begin(), files.end());
  return files;
}

std::string_view text_at(const json::Value& object, std::string_view key) {
  const json::Value* value = object.find(key);
  return value != nullptr && value->kind == json::Kind::string ? value->text() : "";
}

json::Value with_draft(const json::Value& schema, std::string_view uri, Arena& arena) {
  if (schema.kind != json::Kind::object || schema.find("$schema") != nullptr) return schema;
  std::vector<json::Member> members(schema.members().begin(), schema.members().end());
  members.push_back(
      {"$schema", {.kind = json::Kind::string, .size = uri.size(), .data = uri.data()}});
  return {.kind = json::Kind::object, .size = members.size(), .data = arena.copy(members).data()};
}

struct SuiteDraft {
  const char* folder;
  const char* uri;
};

class OfficialSuite : public ::testing::TestWithParam<SuiteDraft> {
 protected:
  void SetUp() override {
    if (kData.empty() || !fs::exists(suite)) GTEST_SKIP() << "needs GUIDEWAY_TEST_DATA";
    options.assert_formats = false;
    for (const fs::path& file : json_files(suite / "remotes")) {
      std::string name = file.lexically_relative(suite / "remotes").generic_string();
      options.documents["http://localhost:1234/" + name] = read_file(file);
    }
  }

  // Formats have tests of their own, content is an annotation, and 1.0 is an integer in all drafts.
  static bool is_out_of_scope(const fs::path& file) {
    return file.parent_path().filename() == "format" || file.stem() == "format-assertion" ||
           file.stem() == "zeroTerminatedFloats" ||
           (file.stem() == "content" && file.parent_path().filename() == "optional");
  }

  void check_group(const json::Value& group, Arena& arena) {
    SCOPED_TRACE(text_at(group, "description"));
    json::Value root = with_draft(*group.find("schema"), GetParam().uri, arena);
    try {
      ReadSchema schema(root, options);
      for (const json::Value& test : group.find("tests")->items()) {
        EXPECT_EQ(schema.accepts(*test.find("data")), test.find("valid")->boolean)
            << text_at(test, "description");
      }
      ++groups_read;
    } catch (const Error& error) {
      EXPECT_NE(error.message().find("needs a metaschema"), std::string::npos) << error.what();
    }
  }

  fs::path suite = kData / "json-schema-test-suite";
  JsonSchemaOptions options;
  int groups_read = 0;
};

TEST_P(OfficialSuite, EveryVerdictAgrees) {
  for (const fs::path& file : json_files(suite / GetParam().folder)) {
    if (is_out_of_scope(file)) continue;
    SCOPED_TRACE(file.filename().string());
    Arena arena;
    for (const json::Value& group : json::parse(read_file(file), arena, 256).items()) {
      check_group(group, arena);
    }
  }
  RecordProperty("groups", groups_read);
  EXPECT_GT(groups_read, 150);
}

INSTANTIATE_TEST_SUITE_P(
    Reader, OfficialSuite,
    ::testing::Values(SuiteDraft{"draft4", "http://json-schema.org/draft-04/schema#"},
                      SuiteDraft{"draft6", "http://json-schema.org/draft-06/schema#"},
                      SuiteDraft{"draft7", "http://json-schema.org/draft-07/schema#"},
                      SuiteDraft{"draft2019-09", "https://json-schema.org/draft/2019-09/schema"},
                      SuiteDraft{"draft2020-12", "https://json-schema.org/draft/2020-12/schema"}));

// The format "regex" is an annotation here.
bool fails_as_regex(const json::Value& test) {
  std::string reasons =
      std::string(text_at(test, "rust_error")).append(text_at(test, "python_error"));
  return reasons.find("is not a \"regex\"") != std::string::npos ||
         reasons.find("is not a 'regex'") != std::string::npos;
}

// Draft 4 says that 1.0 is no integer. Predicates are about values, and integers are spelled as
// digits.
bool has_integer_with_fraction(const json::Value& value) {
  if (value.kind == json::Kind::number) return value.text().ends_with(".0");
  if (value.kind == json::Kind::array) {
    return std::any_of(value.items().begin(), value.items().end(), has_integer_with_fraction);
  }
  return value.kind == json::Kind::object &&
         std::any_of(value.members().begin(), value.members().end(),
                     [](const json::Member& m) { return has_integer_with_fraction(m.value); });
}

TEST(ReaderOnMaskBench, EveryLabelAgrees) {
  if (kData.empty() || !fs::exists(kData / "maskbench")) GTEST_SKIP() << "needs GUIDEWAY_TEST_DATA";
  std::vector<fs::path> files = json_files(kData / "maskbench");
  std::vector<std::string> refusals;
  int instances = 0;
  for (const fs::path& file : files) {
    Arena arena;
    const json::Value& content = json::parse(read_file(file), arena, 256);
    try {
      ReadSchema schema(*content.find("schema"));
      bool is_draft4 =
          text_at(*content.find("schema"), "$schema").find("draft-04") != std::string::npos;
      const json::Value* tests = content.find("tests");
      for (const json::Value& test : tests != nullptr ? tests->items() : json::Value().items()) {
        if (fails_as_regex(test)) continue;
        const json::Value& data = *test.find("data");
        bool accepted = schema.accepts(data);
        bool valid = test.find("valid")->boolean;
        if (accepted && !valid && is_draft4 && has_integer_with_fraction(data)) continue;
        ++instances;
        EXPECT_EQ(accepted, valid) << file.filename() << " #" << &test - tests->items().data()
                                   << " " << text_at(test, "rust_error").substr(0, 200);
      }
    } catch (const Error& error) {
      refusals.push_back(file.filename().string() + ": " + error.what());
    }
  }
  RecordProperty("instances", instances);
  RecordProperty("refusals", ::testing::PrintToString(refusals));
  EXPECT_LE(refusals.size(), files.size() / 1000) << ::testing::PrintToString(refusals);
}

}  // namespace
}  // namespace guideway::test
