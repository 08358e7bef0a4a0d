#pragma once

#include <cstdint>
#include <span>

// Passes over the words of a mask or a bitmap, with the processor's widest vectors. The source has
// at least as many words, and does not overlap them.
namespace guideway::index {

using Words = std::span<std::uint32_t>;

// At the size of a mask, these two are quicker than the C library's.
void clear_words(Words words);
void copy_words(Words words, const std::uint32_t* source);

void unite_words(Words words, const std::uint32_t* source);
void intersect_words(Words words, const std::uint32_t* source);
void subtract_words(Words words, const std::uint32_t* source);
void flip_words(Words words, const std::uint32_t* source);

}  // namespace guideway::index
