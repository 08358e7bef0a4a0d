#pragma once

// The values of the `format` keyword, as regular languages.
//
// To add one, add a row to kFormats in formats.cc and list it in docs/json-schema.md. The row's
// first pattern must match only valid strings. If it leaves any valid string out, the row needs a
// second pattern that matches them all, or `not` over the format would let a valid string through.

#include <string_view>

#include "regular/store.h"

namespace guideway::schema {

// The strings that are generated for a `format`, all of them valid. Null if the format is unknown.
// Each is built once per store.
const regular::Expr* format_language(regular::Store& store, std::string_view name);

// A language that holds every valid string, for use under `not`. It is format_language() itself
// where that leaves nothing out. Null if the format is unknown.
const regular::Expr* format_superset(regular::Store& store, std::string_view name);

}  // namespace guideway::schema
