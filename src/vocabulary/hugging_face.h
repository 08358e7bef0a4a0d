#pragma once

#include <filesystem>
#include <vector>

#include "guideway/token.h"
#include "support/arena.h"
#include "vocabulary/document.h"
#include "vocabulary/token_list.h"

namespace guideway::vocabulary {

// Throws Error, and says what to do, if the name is that of another kind of tokenizer file.
void check_is_tokenizer_json(const std::filesystem::path& file);

// The tokens of a tokenizer.json. They point into the document and the arena.
TokenList read_tokens(const Document& tokenizer, Arena& arena);

// The stop tokens that the configuration files in `folder` name. Throws Error if they name none.
std::vector<TokenId> read_stop_tokens(const std::filesystem::path& folder, const TokenList& list);

}  // namespace guideway::vocabulary
