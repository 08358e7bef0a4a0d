#include "vocabulary/document.h"

#include <array>
#include <cerrno>
#include <charconv>
#include <fstream>
#include <sstream>
#include <system_error>

#include "guideway/limits.h"
#include "support/format.h"
#include "support/text.h"
#include "vocabulary/token_list.h"

namespace guideway::vocabulary {

std::string read_whole_file(const std::filesystem::path& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) {
    const std::string reason = std::generic_category().message(errno);
    throw Error(ErrorCode::invalid_argument,
                fmt::format("cannot read {}: {}", printable(path.string()), reason));
  }
  std::ostringstream text;
  text << file.rdbuf();
  return std::move(text).str();
}

Document::Document(std::string name, std::string_view text) : name_(std::move(name)) {
  try {
    root_ = &json::parse(text, arena_, Limits().nesting);
  } catch (const Error& error) {
    throw Error(error.code(), name_ + ": " + error.message(), error.location());
  }
}

Document::Document(const std::filesystem::path& path)
    : Document(printable(path.string()), read_whole_file(path)) {}

void Document::fail(ErrorCode code, const json::Value& at, std::string_view message) const {
  throw Error(code, fmt::format("{}: {}", name_, message), {json::pointer_to(*root_, at)});
}

const json::Value& Document::expect(const json::Value& value, json::Kind kind) const {
  constexpr std::array kNames = {"null",     "a boolean", "a number",
                                 "a string", "an array",  "an object"};
  if (value.kind != kind) {
    fail(ErrorCode::syntax, value,
         fmt::format("expected {}", kNames[static_cast<std::size_t>(kind)]));
  }
  return value;
}

const json::Value& Document::member(const json::Value& object, std::string_view key) const {
  const json::Value* value = find_setting(expect(object, json::Kind::object), key);
  if (value == nullptr) fail(ErrorCode::syntax, object, quote(key) + " is missing");
  return *value;
}

std::string_view Document::text(const json::Value& value) const {
  return expect(value, json::Kind::string).text();
}

TokenId Document::token_id(const json::Value& value) const {
  const std::string_view digits = expect(value, json::Kind::number).text();
  const char* end = digits.data() + digits.size();
  std::size_t id = kMaxVocabularySize;
  if (std::from_chars(digits.data(), end, id).ptr != end || id >= kMaxVocabularySize) {
    fail(ErrorCode::syntax, value,
         fmt::format("expected a token id from 0 to {}", kMaxVocabularySize - 1));
  }
  return static_cast<TokenId>(id);
}

const json::Value* find_setting(const json::Value& object, std::string_view key) {
  const json::Value* value = object.find(key);
  return value == nullptr || value->kind == json::Kind::null ? nullptr : value;
}

}  // namespace guideway::vocabulary
