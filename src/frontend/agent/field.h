#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "frontend/compose/expression.h"
#include "guideway/error.h"
#include "json/value.h"

namespace guideway::agent {

// A value in a JSON request, with its JSON Pointer. It keeps the whole request alive. A call that
// finds the wrong type throws a syntax error with the value's pointer.
class Field {
 public:
  static Field parse(std::string_view text, const Limits& limits);

  const json::Value& value() const { return *value_; }
  const std::string& pointer() const { return pointer_; }
  bool is(json::Kind kind) const { return value_->kind == kind; }

  // A member that is null counts as absent.
  std::optional<Field> find(std::string_view key) const;
  std::optional<Field> find_any(std::initializer_list<std::string_view> keys) const;
  Field at(std::string_view key) const;
  // Refuses an object that has any other member, so that nothing is dropped in silence.
  void allow_only(std::initializer_list<std::string_view> keys) const;

  std::vector<Field> items() const;
  std::string text() const;
  std::string nonempty_text() const;
  std::uint32_t count() const;  // Below regular::kUnbounded.
  bool flag(std::string_view key, bool fallback = false) const;
  // A member's count, or regular::kUnbounded if it is -1 or absent.
  std::uint32_t bound(std::string_view key) const;
  // The items of a member, or none if it is absent.
  std::vector<Field> list(std::string_view key) const;
  std::vector<Field> nonempty_list(std::string_view key) const;
  // The token of an id, a name or a text.
  TokenId token(const Vocabulary& vocabulary) const;

  // The request that a string holds as JSON text. Its pointers go on from this one's.
  Field unquoted(const Limits& limits) const;

  [[noreturn]] void fail(ErrorCode code, const std::string& message) const;
  // Throws a fault that was found inside this value.
  [[noreturn]] void fail_within(const Error& error) const;

  // What `frontend` makes of this value. Its faults and notes get pointers from the request's root.
  using Frontend = std::function<grammar::RuleState*(const json::Value&, grammar::Workspace&)>;
  composition::Part compiled(Frontend frontend) const;

 private:
  Field(std::shared_ptr<Arena> arena, const json::Value* value, std::string pointer);

  void require(json::Kind kind, std::string_view description) const;

  std::shared_ptr<Arena> arena_;
  const json::Value* value_;
  std::string pointer_;
};

}  // namespace guideway::agent
