#pragma once

#include <string>
#include <string_view>

namespace guideway::drafting {

// The white space that a text is likely to have between its last other byte and `next`, any that it
// ends with included. It works as an editor's automatic indentation does, by brackets and lines,
// and takes the style from the text so far. Returns how likely that is.
float guess_gap(std::string_view text, char next, std::string& gap);

}  // namespace guideway::drafting
