#pragma once

#include <gtest/gtest.h>

#include "schema/reader_fixture.h"

namespace guideway::test {

using Texts = std::vector<std::string_view>;

inline void check(std::string_view text, const Texts& valid, const Texts& invalid,
                  const JsonSchemaOptions& options = {}) {
  ReadSchema schema(text, options);
  for (std::string_view value : valid) EXPECT_TRUE(schema.accepts(value)) << text << "\n" << value;
  for (std::string_view value : invalid) {
    EXPECT_FALSE(schema.accepts(value)) << text << "\n" << value;
  }
}

inline void check_error(std::string_view text, ErrorCode code, std::string_view pointer,
                        std::string_view words = "", const JsonSchemaOptions& options = {}) {
  try {
    ReadSchema schema(text, options);
    ADD_FAILURE() << "no error for " << text;
  } catch (const Error& error) {
    EXPECT_EQ(error.code(), code) << error.what();
    EXPECT_EQ(error.location().pointer.value_or("none"), pointer) << error.what();
    EXPECT_NE(error.message().find(words), std::string::npos) << error.what();
  }
}

// The keywords as a schema of the draft: "-04", "/2019-09" and so on.
inline std::string in_draft(std::string_view draft, std::string_view keywords) {
  return std::string(R"({"$schema": "http://json-schema.org/draft)")
      .append(draft)
      .append(R"(/schema#", )")
      .append(keywords)
      .append("}");
}

inline std::vector<std::string> pointers(const ReadSchema& schema) {
  std::vector<std::string> list;
  for (const Unenforced& entry : schema.unenforced()) list.push_back(entry.pointer);
  return list;
}

inline JsonSchemaOptions lenient() {
  JsonSchemaOptions options;
  options.lenient = true;
  return options;
}

}  // namespace guideway::test
