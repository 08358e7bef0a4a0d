#include "support/work.h"

#include "guideway/error.h"
#include "support/format.h"

namespace guideway {

void throw_limit_exceeded(const char* limit_name, std::size_t limit) {
  throw Error(ErrorCode::limit_exceeded,
              fmt::format("the limit {} ({}) was exceeded", limit_name, limit));
}

}  // namespace guideway
