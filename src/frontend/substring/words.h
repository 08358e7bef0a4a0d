#pragma once

#include "regular/quote_source.h"

namespace guideway::substring {

// Cuts the text everywhere but inside a word or a glyph.
//  - A word is a run of letters, digits and underscores. In scripts that have no spaces, or that
//    join particles to their words, each letter stands alone.
//  - A point or an at sign between two words joins them, and so does a hyphen, a slash or a colon
//    beside a digit. So a decimal, an address, a date or a code is one word.
//  - Marks stay with the character before them, and emoji sequences and flags stay whole.
//  - A run of more than 256 characters is cut after each 256. That is no word of any language, and
//    the limit bounds what it takes to finish a quote.
void cut_between_words(regular::CutText& text);

}  // namespace guideway::substring
