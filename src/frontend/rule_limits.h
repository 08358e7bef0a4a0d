#pragma once

// What the options of a rule do to its language, in EBNF and in Lark alike.

#include <cstdint>

#include "regular/store.h"

namespace guideway::frontend {

// The strings of `language` that do not go on after one of `ends`.
const regular::Expr* ending_at_first(regular::Store& store, const regular::Expr* language,
                                     const regular::Expr* ends);

// Whether a string of the language may end after any of its characters. It may say no if that is
// costly to prove.
bool may_end_anywhere(regular::Store& store, const regular::Expr* language);

// Whether one token is enough for some string of a language that may end anywhere.
bool fits_one_token(regular::Store& store, const regular::Expr* language);

// The language, ended as soon as it can be from `max_chars` characters on. There, a rule with a
// suffix may end without it, after a string of `body`. That is null for any other rule.
const regular::Expr* within_chars(regular::Store& store, const regular::Expr* language,
                                  std::uint32_t max_chars, bool is_lazy, const regular::Expr* body);

}  // namespace guideway::frontend
