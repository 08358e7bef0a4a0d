#include "frontend/agent/field.h"

#include <algorithm>
#include <charconv>
#include <utility>

#include "support/text.h"
#include "support/work.h"

namespace guideway::agent {

using composition::embed;
using composition::Part;

Field::Field(std::shared_ptr<Arena> arena, const json::Value* value, std::string pointer)
    : arena_(std::move(arena)), value_(value), pointer_(std::move(pointer)) {
  spend(1 + pointer_.size() / 64);
}

Field Field::parse(std::string_view text, const Limits& limits) {
  if (text.size() > limits.source_bytes) throw_limit_exceeded("source_bytes", limits.source_bytes);
  auto arena = std::make_shared<Arena>();
  const json::Value& root = json::parse(text, *arena, limits.nesting);
  return {std::move(arena), &root, ""};
}

Field Field::unquoted(const Limits& limits) const {
  try {
    Field inner = parse(value_->text(), limits);
    inner.pointer_ = pointer_;
    return inner;
  } catch (const Error& error) {
    fail_within(error);
  }
}

std::optional<Field> Field::find(std::string_view key) const {
  require(json::Kind::object, "an object");
  const json::Value* member = value_->find(key);
  if (member == nullptr || member->kind == json::Kind::null) return std::nullopt;
  return Field(arena_, member, (pointer_ + '/').append(key));
}

std::optional<Field> Field::find_any(std::initializer_list<std::string_view> keys) const {
  for (const std::string_view key : keys) {
    if (std::optional<Field> member = find(key)) return member;
  }
  return std::nullopt;
}

Field Field::at(std::string_view key) const {
  std::optional<Field> member = find(key);
  if (!member) fail(ErrorCode::syntax, "the member " + quote(key) + " is missing");
  return *std::move(member);
}

void Field::allow_only(std::initializer_list<std::string_view> keys) const {
  require(json::Kind::object, "an object");
  for (const json::Member& member : value_->members()) {
    if (member.value.kind == json::Kind::null || std::ranges::count(keys, member.key) != 0)
      continue;
    throw Error(ErrorCode::unsupported, "the member " + quote(member.key) + " is not supported",
                {pointer_ + json::pointer_to(*value_, member.value)});
  }
}

std::vector<Field> Field::items() const {
  require(json::Kind::array, "an array");
  spend_bytes(value_->size * (sizeof(Field) + pointer_.size()));
  std::vector<Field> fields;
  fields.reserve(value_->size);
  for (const json::Value& item : value_->items()) {
    fields.push_back({arena_, &item, pointer_ + '/' + std::to_string(fields.size())});
  }
  return fields;
}

std::string Field::text() const {
  require(json::Kind::string, "a string");
  return std::string(value_->text());
}

std::string Field::nonempty_text() const {
  std::string result = text();
  if (result.empty()) fail(ErrorCode::syntax, "expected a string that is not empty");
  return result;
}

std::uint32_t Field::count() const {
  const std::string_view digits = is(json::Kind::number) ? value_->text() : "";
  const char* const last = digits.data() + digits.size();
  std::uint32_t result = 0;
  const auto [end, fault] = std::from_chars(digits.data(), last, result);
  if (fault != std::errc() || end != last || result == regular::kUnbounded) {
    fail(ErrorCode::syntax, "expected an integer from 0 to 4294967294");
  }
  return result;
}

bool Field::flag(std::string_view key, bool fallback) const {
  const std::optional<Field> member = find(key);
  if (!member) return fallback;
  member->require(json::Kind::boolean, "true or false");
  return member->value_->boolean;
}

std::vector<Field> Field::list(std::string_view key) const {
  const std::optional<Field> member = find(key);
  return member ? member->items() : std::vector<Field>();
}

std::vector<Field> Field::nonempty_list(std::string_view key) const {
  std::vector<Field> fields = at(key).items();
  if (fields.empty()) at(key).fail(ErrorCode::syntax, "expected at least one item");
  return fields;
}

std::uint32_t Field::bound(std::string_view key) const {
  const std::optional<Field> member = find(key);
  if (!member || (member->is(json::Kind::number) && member->value_->text() == "-1")) {
    return regular::kUnbounded;
  }
  return member->count();
}

TokenId Field::token(const Vocabulary& vocabulary) const {
  if (!is(json::Kind::string)) {
    if (count() < vocabulary.size()) return static_cast<TokenId>(count());
    fail(ErrorCode::invalid_argument, "the token id is outside the vocabulary");
  }
  const std::string name = nonempty_text();
  if (const std::optional<TokenId> named = vocabulary.find_token(name)) return *named;
  spend(vocabulary.size() / 16);
  for (TokenId id = 0; id < static_cast<TokenId>(vocabulary.size()); ++id) {
    if (vocabulary.token_bytes(id) == name) return id;
  }
  fail(ErrorCode::invalid_argument, "the vocabulary has no token " + quote(name));
}

void Field::fail(ErrorCode code, const std::string& message) const {
  throw Error(code, message, {pointer_});
}

void Field::fail_within(const Error& error) const {
  Location location = error.location();
  location.pointer = pointer_ + location.pointer.value_or("");
  throw Error(error.code(), error.message(), std::move(location));
}

Part Field::compiled(Frontend frontend) const {
  return embed([field = *this, frontend = std::move(frontend)](grammar::Workspace& workspace) {
    workspace.arena.make<std::shared_ptr<Arena>>(field.arena_);  // States point into the request.
    const std::size_t first_note = workspace.unenforced.size();
    try {
      grammar::RuleState* start = frontend(*field.value_, workspace);
      for (Unenforced& note : std::span(workspace.unenforced).subspan(first_note)) {
        note.pointer.insert(0, field.pointer_);
      }
      return start;
    } catch (const Error& error) {
      field.fail_within(error);
    }
  });
}

void Field::require(json::Kind kind, std::string_view description) const {
  if (!is(kind)) fail(ErrorCode::syntax, std::string("expected ").append(description));
}

}  // namespace guideway::agent
