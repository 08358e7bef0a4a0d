#include "cli/tokens.h"

#include <algorithm>

namespace guideway::cli {

bool is_stop(const Vocabulary& vocabulary, TokenId token) {
  return std::ranges::binary_search(vocabulary.eos_token_ids(), token);
}

std::string spelling(const Vocabulary& vocabulary, TokenId token) {
  const std::string_view text = vocabulary.token_spelling(token);
  return text.empty() ? "<[" + std::to_string(token) + "]>" : std::string(text);
}

std::size_t Mask::count() const {
  std::size_t count = 0;
  for (const std::uint32_t word : words_) count += std::popcount(word);
  return count;
}

TokenTable::TokenTable(const Vocabulary& vocabulary, Contents contents) : vocabulary_(vocabulary) {
  for (TokenId token = 0; std::cmp_less(token, vocabulary.size()); ++token) {
    const std::string_view name = vocabulary.token_name(token);
    const std::string_view bytes = vocabulary.token_bytes(token);
    if (contents == kNamed && name.empty()) continue;
    if (!bytes.empty() || !name.empty()) sorted_.emplace_back(bytes.empty() ? name : bytes, token);
  }
  std::sort(sorted_.begin(), sorted_.end());
}

std::optional<TokenTable::Found> TokenTable::longest(
    std::string_view text, const std::function<bool(TokenId)>& allowed) const {
  std::optional<Found> found;
  auto entry = sorted_.begin();
  for (std::size_t size = 1; size <= text.size(); ++size) {
    const std::string_view prefix = text.substr(0, size);
    entry = std::lower_bound(entry, sorted_.end(), std::pair(prefix, TokenId{0}));
    if (entry == sorted_.end() || !entry->first.starts_with(prefix)) break;
    for (; entry != sorted_.end() && entry->first == prefix; ++entry) {
      if (size < text.size() && is_stop(vocabulary_, entry->second)) continue;
      if (allowed(entry->second)) found = {entry->second, size};
    }
  }
  return found;
}

}  // namespace guideway::cli
