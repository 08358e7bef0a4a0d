#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "cli/display.h"
#include "guideway/guideway.h"

namespace guideway::cli {

// Where a text leaves a constraint. At the text's end, it is a valid start that stops too soon.
struct Mismatch {
  std::size_t offset;  // In bytes, and never inside a character.
  std::string expected;
};

// The name of a token stands for that token wherever the token is allowed.
std::optional<Mismatch> find_mismatch(const Constraint& constraint, std::string_view text);

// Lines with the place, a caret under it, and what could have come there.
std::string explain(const Mismatch& mismatch, std::string_view name, std::string_view text,
                    Painter paint);

// What may come next, for people to read. The matcher ends where it started.
std::string describe_next(Matcher& matcher, const Vocabulary& vocabulary);

}  // namespace guideway::cli
