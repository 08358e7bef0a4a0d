#pragma once

#include <filesystem>
#include <vector>

#include "guideway/token.h"
#include "support/arena.h"
#include "vocabulary/document.h"
#include "vocabulary/token_list.h"

namespace guideway::vocabulary {

// The tokens of a tokenizer.json. They point into the document and the arena.
TokenList read_tokens(const Document& tokenizer, Arena& arena);

// The stop tokens that the configuration files in `folder` name. Throws Error if they name none.
std::vector<TokenId> read_stop_tokens(const std::filesystem::path& folder, const TokenList& list);

}  // namespace guideway::vocabulary
