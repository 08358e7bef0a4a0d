#include "frontend/embedded_regex.h"

#include "frontend/regex/regex.h"
#include "support/text.h"

namespace guideway::frontend {

const regular::Expr* compile_regex(regular::Store& expressions, std::string_view pattern,
                                   std::string_view flags, const Scanner& scanner,
                                   std::size_t offset) {
  if (flags.find_first_not_of("imsxu") != std::string_view::npos) {
    scanner.refuse(offset, "the regex flag list " + quote(flags));
  }
  const auto has = [&](char flag) { return flags.find(flag) != std::string_view::npos; };
  try {
    return regex::full_match(
        expressions, pattern,
        {.ignore_case = has('i'), .multiline = has('m'), .dot_all = has('s'), .verbose = has('x')});
  } catch (const Error& error) {
    scanner.fail(offset, error.message() + " in the regex " + quote(pattern), error.code());
  }
}

}  // namespace guideway::frontend
