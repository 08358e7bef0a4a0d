#include "frontend/regex/cursor.h"

#include <string>

#include "support/format.h"

namespace guideway::regex {

void Cursor::fail(std::size_t offset, std::string_view message, ErrorCode code) const {
  throw Error(code, std::string(message), locate(pattern_, offset));
}

void Cursor::refuse(std::size_t start, std::string_view what) const {
  fail(start, fmt::format("{} {} is not supported", what, quote(since(start))),
       ErrorCode::unsupported);
}

}  // namespace guideway::regex
