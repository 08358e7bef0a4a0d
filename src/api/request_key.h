#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "guideway/agents.h"
#include "guideway/constraint.h"
#include "guideway/json_options.h"

namespace guideway {

// All that decides what a call on the Compiler returns. Two keys of one kind are equal exactly when
// their parts are, as long as each kind adds the same types in the same order.
class RequestKey {
 public:
  template <typename... Parts>
  explicit RequestKey(std::string_view kind, const Parts&... parts) {
    add(kind);
    (add(parts), ...);
  }

  void add(std::string_view text) {
    add(text.size());
    bytes_ += text;
  }

  template <typename T>
  requires std::is_integral_v<T> || std::is_enum_v<T>
  void add(T value) { bytes_.append(reinterpret_cast<const char*>(&value), sizeof value); }

  template <typename T>
  void add(const std::vector<T>& items) {
    add(items.size());
    for (const T& item : items) add(item);
  }

  template <typename T>
  void add(const std::optional<T>& item) {
    add(item.has_value());
    if (item) add(*item);
  }

  void add(const JsonSchemaOptions& options);
  void add(const ToolFormat& format);
  void add(const ToolOptions& options);

  // Adds the constraint's serial number and not its source. Equal requests give the same constraint
  // for as long as it is cached.
  void add(const Constraint& constraint);

  // Roughly the bytes that a recipe for the request keeps alive.
  std::size_t weight() const { return bytes_.size() + weight_of_parts_; }

  std::string take() && { return std::move(bytes_); }

 private:
  std::string bytes_;
  std::size_t weight_of_parts_ = 0;
};

}  // namespace guideway
