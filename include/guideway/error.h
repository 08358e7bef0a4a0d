#pragma once

#include <cstddef>
#include <optional>
#include <stdexcept>
#include <string>

namespace guideway {

enum class ErrorCode {
  syntax,            // The source is malformed.
  unsupported,       // It is well formed, but Guideway cannot enforce it.
  unsatisfiable,     // No output satisfies it, or no token can follow the output so far.
  limit_exceeded,    // It needs more than Limits allows.
  invalid_argument,  // The call itself is wrong.
  cancelled,         // The compile's Cancellation was set.
};

// The enumerator's name, such as "limit_exceeded".
const char* to_string(ErrorCode code) noexcept;

// Where in a source a fault lies. Either part may be absent.
struct Location {
  std::optional<std::string> pointer;  // A JSON Pointer; "" is the root.
  std::size_t line = 0;                // From 1; 0 when absent.
  std::size_t column = 0;              // From 1, in code points.
};

// Every failure that Guideway reports. what() is the message followed by the location.
class Error : public std::runtime_error {
 public:
  Error(ErrorCode code, std::string message, Location location = {});

  ErrorCode code() const noexcept { return code_; }
  const std::string& message() const noexcept { return message_; }
  const Location& location() const noexcept { return location_; }

 private:
  ErrorCode code_;
  std::string message_;
  Location location_;
};

}  // namespace guideway
