#include "guideway/error.h"

#include <utility>

#include "support/format.h"
#include "support/text.h"

namespace guideway {
namespace {

std::string describe(const std::string& message, const Location& location) {
  std::string text = message;
  if (location.pointer) {
    text += location.pointer->empty() ? " at the root" : " at " + printable(*location.pointer);
  }
  if (location.line != 0) {
    text += fmt::format(" (line {}, column {})", location.line, location.column);
  }
  return text;
}

}  // namespace

const char* to_string(ErrorCode code) noexcept {
  switch (code) {
    case ErrorCode::syntax:
      return "syntax";
    case ErrorCode::unsupported:
      return "unsupported";
    case ErrorCode::unsatisfiable:
      return "unsatisfiable";
    case ErrorCode::limit_exceeded:
      return "limit_exceeded";
    case ErrorCode::cancelled:
      return "cancelled";
    case ErrorCode::invalid_argument:
      break;
  }
  return "invalid_argument";
}

Error::Error(ErrorCode code, std::string message, Location location)
    : std::runtime_error(describe(message, location)),
      code_(code),
      message_(std::move(message)),
      location_(std::move(location)) {}

}  // namespace guideway
