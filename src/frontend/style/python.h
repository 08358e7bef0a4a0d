#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "regular/store.h"

// Python's literals, as ${python} writes them. Strings have JSON's escapes, and \' too.
namespace guideway::style {

inline constexpr std::string_view kPythonQuotes = "\"'";

// With their quotes.
std::string python_string(std::string_view text, char quote);
const regular::Expr* python_strings(regular::Store& store, const regular::Expr* language,
                                    char quote);

// The JSON for True, False or None. Empty for any other word.
std::string_view python_constant(std::string_view word);

// Appends what the escape at the start of the text stands for, and returns its size. That is zero
// if the text ends too soon to tell.
std::size_t read_python_escape(std::string_view text, std::string& out);

}  // namespace guideway::style
