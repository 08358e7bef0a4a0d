#include "support/check.h"

#include <stdexcept>

#include "support/format.h"

namespace guideway {

void throw_failed_check(const char* condition, const char* file, int line) {
  throw std::logic_error(fmt::format("{}:{}: an invariant is broken: {}", file, line, condition));
}

}  // namespace guideway
