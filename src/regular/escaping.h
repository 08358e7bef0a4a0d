#pragma once

#include <span>
#include <string>

#include "regular/store.h"

namespace guideway::regular {

// One way to write a character.
struct Escape {
  char32_t character;
  std::string spelling;
};

// The strings of a language as they are written when the characters that have escapes must use one.
// Each text must spell at most one string. Null if the language has quotes of a source.
const Expr* escaped(Store& store, const Expr* language, std::span<const Escape> escapes);

}  // namespace guideway::regular
