#include "runtime/forced.h"

#include <algorithm>
#include <bitset>
#include <optional>
#include <string_view>

#include "support/text.h"
#include "support/work.h"

namespace guideway::runtime {
namespace {

bool accept_byte(Decoder& decoder, char byte) {
  return decoder.accept_text_past_budget({&byte, 1});
}

bool allows_byte(Decoder& decoder, char byte) {
  const Decoder::LookAhead look_ahead(decoder);
  return accept_byte(decoder, byte);
}

// Advances by one byte, if nothing else can come next.
bool accept_forced_byte(Decoder& decoder) {
  if (decoder.is_complete() || decoder.history().state().closure->reads_tokens) return false;
  std::optional<char> only;
  const std::bitset<256> bytes = decoder.history().state().next_bytes();
  for (std::size_t value = 0, left = bytes.count(); left > 0; ++value) {
    if (!bytes[value]) continue;
    const auto byte = static_cast<char>(value);
    if (--left == 0 && !only) return accept_byte(decoder, byte);
    if (!allows_byte(decoder, byte)) continue;
    if (only) return false;
    only = byte;
  }
  return only && accept_byte(decoder, *only);
}

// Valid UTF-8 for an encoder: the end of the output so far, then forced text.
struct Passage {
  std::string text;
  std::size_t forced_start = 0;

  std::string_view forced() const { return std::string_view(text).substr(forced_start); }
};

Passage make_passage(std::string_view output, std::string_view forced) {
  // Enough for an encoder to fall into step with the words before the forced text.
  constexpr std::size_t kContextBytes = 32;
  const std::size_t context = std::min(output.size(), kContextBytes);
  const std::string text = std::string(output.substr(output.size() - context)).append(forced);
  std::size_t begin = 0;
  std::size_t end = 0;
  while (end < text.size()) {
    if (read_utf8(text, end)) continue;
    if (end >= context) break;
    begin = ++end;
  }
  return {text.substr(begin, end - begin), context - begin};
}

// The start of the forced text that is settled.
std::string_view settled_part(Decoder& decoder, std::string_view forced) {
  const Decoder::LookAhead look_ahead(decoder);
  return forced.substr(0,
                       decoder.accept_text_past_budget(forced) ? settled_size(decoder, forced) : 0);
}

// Of the encoder's tokens for a text that ends with `forced`, those from where `forced` starts.
// None if a token straddles that point, or if the tokens spell something else.
std::vector<TokenId> tokens_of_suffix(const Decoder& decoder, std::vector<TokenId> tokens,
                                      std::string_view forced) {
  const Vocabulary& vocabulary = decoder.history().program().cache().vocabulary;
  std::string spelled;
  for (const TokenId token : tokens) spelled += vocabulary.token_bytes(token);
  if (!spelled.ends_with(forced)) return {};
  std::size_t skip = spelled.size() - forced.size();
  if (decoder.history().state().strips_space && skip > 0 && spelled[skip - 1] == ' ') --skip;
  auto first = tokens.begin();
  for (; first != tokens.end(); ++first) {
    const std::size_t size = vocabulary.token_bytes(*first).size();
    if (size > skip) break;
    skip -= size;
  }
  if (skip > 0) return {};
  tokens.erase(tokens.begin(), first);
  return tokens;
}

// How many of the tokens the decoder accepts as a spelling of the start of `text`.
std::size_t count_spelling(Decoder& decoder, std::span<const TokenId> tokens,
                           std::string_view text) {
  const Decoder::LookAhead look_ahead(decoder);
  std::size_t count = 0;
  for (const TokenId token : tokens) {
    const std::size_t before = decoder.history().text().size();
    if (decoder.history().program().cache().vocabulary.token_bytes(token).empty()) break;
    if (!decoder.accept(token) || decoder.history().is_finished()) break;
    const std::string_view added = decoder.history().text().substr(before);
    if (!text.starts_with(added)) break;
    text.remove_prefix(added.size());
    ++count;
  }
  return count;
}

}  // namespace

bool could_grow(const Decoder& decoder, TokenId token, TokenId next) {
  Cache& cache = decoder.history().program().cache();
  const std::string_view following = cache.vocabulary.token_bytes(next);
  if (following.empty()) return false;
  const std::string grown = std::string(cache.vocabulary.token_bytes(token)) + following.front();
  return static_cast<bool>(cache.index.after(grown));
}

std::size_t settled_size(Decoder& decoder, std::string_view text) {
  index::Index& index = decoder.history().program().cache().index;
  const std::size_t reach =
      std::min<std::size_t>(text.size(), index.tables()->trie().max_token_bytes());
  // Looking ahead may move the history's text.
  const std::string end(text.substr(text.size() - reach));
  for (std::size_t start = 0; start < reach; ++start) {
    spend();
    for (const std::uint8_t byte :
         index.child_bytes(index.after(std::string_view(end).substr(start)))) {
      if (allows_byte(decoder, static_cast<char>(byte))) return text.size() - reach + start;
    }
  }
  return text.size();
}

std::string forced_text(Decoder& decoder, std::size_t max_bytes) {
  const Decoder::LookAhead look_ahead(decoder);
  const std::size_t start = decoder.history().text().size();
  for (std::size_t size = 0; size < max_bytes && accept_forced_byte(decoder); ++size) spend();
  return std::string(decoder.history().text().substr(start));
}

std::vector<TokenId> forced_tokens(Decoder& decoder, const Encoder& encode, std::size_t max_bytes) {
  const std::string bytes = forced_text(decoder, max_bytes);
  if (bytes.empty()) return {};
  const Passage passage = make_passage(decoder.history().text(), bytes);
  const std::string_view forced = passage.forced();
  const std::string_view settled = settled_part(decoder, forced);
  if (settled.empty()) return {};

  std::vector<TokenId> tokens = tokens_of_suffix(decoder, encode(passage.text), forced);
  // The model has already parted from the encoder's choice, so the forced text starts afresh.
  if (tokens.empty() && passage.forced_start > 0 && !is_continuation_byte(forced.front())) {
    tokens = tokens_of_suffix(decoder, encode(forced), forced);
  }
  std::size_t count = count_spelling(decoder, tokens, settled);
  // If the first token left out is cut differently, its start may join the token before it.
  if (count > 0 && count < tokens.size() && could_grow(decoder, tokens[count - 1], tokens[count])) {
    --count;
  }
  tokens.resize(count);
  return tokens;
}

}  // namespace guideway::runtime
