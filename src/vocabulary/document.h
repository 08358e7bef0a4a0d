#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "guideway/error.h"
#include "guideway/token.h"
#include "json/value.h"
#include "support/arena.h"

namespace guideway::vocabulary {

// Throws Error, with the reason, if the file cannot be read.
std::string read_whole_file(const std::filesystem::path& path);

// One of a tokenizer's JSON files. Its errors name the file and the JSON Pointer in it.
class Document {
 public:
  Document(std::string name, std::string_view text);
  explicit Document(const std::filesystem::path& path);

  const json::Value& root() const { return *root_; }

  [[noreturn]] void fail(ErrorCode code, const json::Value& at, std::string_view message) const;

  // Each of these throws a syntax error if the value is not as asked.
  const json::Value& expect(const json::Value& value, json::Kind kind) const;
  const json::Value& member(const json::Value& object, std::string_view key) const;
  std::string_view text(const json::Value& value) const;
  TokenId token_id(const json::Value& value) const;

 private:
  std::string name_;
  Arena arena_;
  const json::Value* root_ = nullptr;
};

// An object's member, unless it is absent or null.
const json::Value* find_setting(const json::Value& object, std::string_view key);

}  // namespace guideway::vocabulary
