#pragma once

namespace guideway {

// Where a quote may start and end.
enum class SubstringUnit {
  character,  // At any code point of the source.
  word,       // Anywhere but inside a word, an accented letter or an emoji.
};

struct SubstringOptions {
  SubstringUnit unit = SubstringUnit::character;
};

}  // namespace guideway
