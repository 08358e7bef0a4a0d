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

// What may come next by its id.
struct NamedChoice {
  std::optional<TokenId> only = std::nullopt;
  bool has_several = false;
  bool is_marker = false;  // Each edge that reads the only one takes its spelling too.
};

NamedChoice named_choice(Decoder& decoder) {
  NamedChoice choice;
  const parser::Closure& closure = *decoder.history().state().closure;
  for (std::size_t i = 0; closure.reads_tokens && i < closure.items.size(); ++i) {
    const grammar::NamedTokens* named = closure.items[i].edge->tokens;
    if (named == nullptr) continue;
    if (named->negated) return {.has_several = true};
    for (const TokenId token : named->ids) {
      spend();
      const Decoder::LookAhead look_ahead(decoder);
      if (!decoder.accept_past_budget(token)) continue;
      if (choice.only && token != choice.only) return {.has_several = true};
      choice.is_marker = named->spelling != nullptr && (!choice.only || choice.is_marker);
      choice.only = token;
    }
  }
  return choice;
}

// Advances by one byte, if nothing else can come next.
bool accept_forced_byte(Decoder& decoder) {
  if (decoder.is_complete()) return false;
  if (const NamedChoice named = named_choice(decoder); named.only || named.has_several)
    return false;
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

// Advances by forced bytes, until the output has `end` of them at most.
void accept_forced_bytes(Decoder& decoder, std::size_t end) {
  while (decoder.history().text().size() < end && accept_forced_byte(decoder)) spend();
}

// The token that the grammar names next, if nothing else can come and it is no stop token.
NamedChoice forced_name(Decoder& decoder) {
  const NamedChoice named = decoder.is_complete() ? NamedChoice{} : named_choice(decoder);
  if (!named.only || decoder.history().is_stop(*named.only)) return {};
  const std::bitset<256> bytes = decoder.history().state().next_bytes();
  for (std::size_t byte = 0; byte < bytes.size(); ++byte) {
    if (bytes[byte] && allows_byte(decoder, static_cast<char>(byte))) return {};
  }
  return named;
}

const Vocabulary& vocabulary_of(const Decoder& decoder) {
  return decoder.history().program().cache().vocabulary;
}

// The size that the output may reach in so many more bytes.
std::size_t size_after(const Decoder& decoder, std::size_t bytes) {
  const std::size_t size = decoder.history().text().size();
  return size + std::min(bytes, ~std::size_t{0} - size);
}

// What an encoder would see before the next text. It cuts the text after a control token anew.
std::string_view context_of(const Decoder& decoder) {
  const History& history = decoder.history();
  const TokenId last = history.step(history.length()).token;
  const bool is_control = last >= 0 && vocabulary_of(decoder).is_control(last);
  return is_control ? vocabulary_of(decoder).token_name(last) : history.text();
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
  const Vocabulary& vocabulary = vocabulary_of(decoder);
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
    if (vocabulary_of(decoder).token_bytes(token).empty()) break;
    if (!decoder.accept(token) || decoder.history().is_finished()) break;
    const std::string_view added = decoder.history().text().substr(before);
    if (!text.starts_with(added)) break;
    text.remove_prefix(added.size());
    ++count;
  }
  return count;
}

// The settled tokens of some forced text that holds no named token.
std::vector<TokenId> encode_forced(Decoder& decoder, const Encoder& encode,
                                   std::string_view bytes) {
  if (bytes.empty()) return {};
  const Passage passage = make_passage(context_of(decoder), bytes);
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

std::string forced_bytes(Decoder& decoder, std::size_t max_bytes) {
  const Decoder::LookAhead look_ahead(decoder);
  const std::size_t start = decoder.history().text().size();
  accept_forced_bytes(decoder, size_after(decoder, max_bytes));
  return std::string(decoder.history().text().substr(start));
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
  const History& history = decoder.history();
  const std::size_t start = history.text().size();
  for (const std::size_t end = size_after(decoder, max_bytes);;) {
    accept_forced_bytes(decoder, end);
    const NamedChoice named = forced_name(decoder);
    if (!named.only || !named.is_marker) break;
    const std::size_t size = vocabulary_of(decoder).token_bytes(*named.only).size();
    if (size == 0 || size > end - history.text().size() || !decoder.accept_past_budget(*named.only))
      break;
  }
  return std::string(history.text().substr(start));
}

std::vector<TokenId> forced_tokens(Decoder& decoder, const Encoder& encode, std::size_t max_bytes) {
  const Decoder::LookAhead look_ahead(decoder);
  std::vector<TokenId> tokens;
  for (;;) {
    const std::string bytes = forced_bytes(decoder, max_bytes);
    const std::size_t end = size_after(decoder, bytes.size());
    for (const TokenId token : encode_forced(decoder, encode, bytes)) {
      if (!decoder.accept(token)) return tokens;
      tokens.push_back(token);
    }
    if (decoder.history().text().size() != end) return tokens;
    const std::optional<TokenId> named = forced_name(decoder).only;
    if (!named) return tokens;
    const std::size_t size =
        bytes.size() + std::max<std::size_t>(1, vocabulary_of(decoder).token_bytes(*named).size());
    if (size > max_bytes || !decoder.accept(*named)) return tokens;
    tokens.push_back(*named);
    max_bytes -= size;
  }
}

}  // namespace guideway::runtime
