#include "vocabulary/hugging_face.h"

#include <algorithm>
#include <optional>
#include <system_error>

#include "support/format.h"
#include "support/text.h"
#include "vocabulary/decoder.h"

namespace guideway::vocabulary {
namespace {

TokenList::Token& token_at(TokenList& list, TokenId id) {
  const auto index = static_cast<std::size_t>(id);
  if (index >= list.tokens.size()) list.tokens.resize(index + 1);
  return list.tokens[index];
}

// An added token wins over one of the model's own with the same spelling.
std::optional<TokenId> find_spelling(const TokenList& list, std::string_view spelling) {
  if (spelling.empty()) return std::nullopt;
  for (const auto field : {&TokenList::Token::name, &TokenList::Token::spelling}) {
    const auto found = std::ranges::find(list.tokens, spelling, field);
    if (found != list.tokens.end()) return static_cast<TokenId>(found - list.tokens.begin());
  }
  return std::nullopt;
}

// BPE maps spellings to ids. Unigram lists [spelling, score] pairs.
void read_model_spellings(const Document& tokenizer, const json::Value& model, TokenList& list) {
  const json::Value& vocab = tokenizer.member(model, "vocab");
  if (vocab.kind == json::Kind::array) {
    for (const json::Value& pair : vocab.items()) {
      if (tokenizer.expect(pair, json::Kind::array).items().empty()) {
        tokenizer.fail(ErrorCode::syntax, pair, "expected a token and its score");
      }
      list.tokens.emplace_back().spelling = tokenizer.text(pair.items()[0]);
    }
    return;
  }
  for (const json::Member& entry : tokenizer.expect(vocab, json::Kind::object).members()) {
    TokenList::Token& token = token_at(list, tokenizer.token_id(entry.value));
    if (!token.spelling.empty()) {
      tokenizer.fail(ErrorCode::syntax, entry.value, "two tokens have the same id");
    }
    token.spelling = entry.key;
  }
}

void read_added_tokens(const Document& tokenizer, TokenList& list) {
  const json::Value* added = find_setting(tokenizer.root(), "added_tokens");
  if (added == nullptr) return;
  for (const json::Value& entry : tokenizer.expect(*added, json::Kind::array).items()) {
    TokenList::Token& token = token_at(list, tokenizer.token_id(tokenizer.member(entry, "id")));
    token.name = token.spelling = tokenizer.text(tokenizer.member(entry, "content"));
    const json::Value* special = find_setting(entry, "special");
    token.is_control =
        special != nullptr && tokenizer.expect(*special, json::Kind::boolean).boolean;
  }
}

// The token for unknown text stands for none in particular, even if it is not marked as special.
void mark_unknown_token(const Document& tokenizer, const json::Value& model, TokenList& list) {
  std::optional<TokenId> id;
  if (const json::Value* number = find_setting(model, "unk_id")) id = tokenizer.token_id(*number);
  if (const json::Value* name = find_setting(model, "unk_token")) {
    id = find_spelling(list, tokenizer.text(*name));
  }
  if (id) token_at(list, *id).is_control = true;
}

// "eos_token_id" is an id or a list. Multimodal models keep it under "text_config".
std::vector<TokenId> stops_by_id(const Document& config, const TokenList& /*list*/) {
  const json::Value* setting = find_setting(config.root(), "eos_token_id");
  const json::Value* text_config = config.root().find("text_config");
  if (setting == nullptr && text_config != nullptr) {
    setting = find_setting(*text_config, "eos_token_id");
  }
  if (setting == nullptr) return {};
  if (setting->kind != json::Kind::array) return {config.token_id(*setting)};
  std::vector<TokenId> ids;
  for (const json::Value& item : setting->items()) ids.push_back(config.token_id(item));
  return ids;
}

// "eos_token" is a spelling, or an object that has one as its "content".
std::vector<TokenId> stops_by_name(const Document& config, const TokenList& list) {
  const json::Value* setting = find_setting(config.root(), "eos_token");
  if (setting == nullptr) return {};
  const std::string_view name = config.text(
      setting->kind == json::Kind::object ? config.member(*setting, "content") : *setting);
  if (name.empty()) return {};
  const std::optional<TokenId> id = find_spelling(list, name);
  if (!id) {
    config.fail(ErrorCode::invalid_argument, *setting,
                fmt::format("the tokenizer lacks the stop token {}", quote(name)));
  }
  return {*id};
}

// What the first file that names any stop token says. Later ones are often out of date.
std::vector<TokenId> first_stops(const std::filesystem::path& folder,
                                 std::initializer_list<const char*> files, const TokenList& list,
                                 std::vector<TokenId> (*read)(const Document&, const TokenList&)) {
  for (const char* file : files) {
    std::error_code ignored;
    if (!std::filesystem::exists(folder / file, ignored)) continue;
    std::vector<TokenId> ids = read(Document(folder / file), list);
    if (!ids.empty()) return ids;
  }
  return {};
}

}  // namespace

TokenList read_tokens(const Document& tokenizer, Arena& arena) {
  const json::Value& model = tokenizer.member(tokenizer.root(), "model");
  const Decoder decoder(tokenizer);
  TokenList list;
  list.strips_leading_space = decoder.strips_leading_space();
  read_model_spellings(tokenizer, model, list);
  read_added_tokens(tokenizer, list);
  mark_unknown_token(tokenizer, model, list);
  for (TokenList::Token& token : list.tokens) {
    token.bytes = arena.copy_text(decoder.bytes_of(token.spelling, !token.name.empty()));
  }
  return list;
}

std::vector<TokenId> read_stop_tokens(const std::filesystem::path& folder, const TokenList& list) {
  std::vector<TokenId> ids =
      first_stops(folder, {"generation_config.json", "config.json"}, list, stops_by_id);
  const std::vector<TokenId> named = first_stops(
      folder, {"tokenizer_config.json", "special_tokens_map.json"}, list, stops_by_name);
  ids.insert(ids.end(), named.begin(), named.end());
  if (ids.empty()) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("the stop tokens are unknown: give eos_token_ids, or put the model's "
                            "generation_config.json or tokenizer_config.json in {}",
                            printable(folder.empty() ? "." : folder.string())));
  }
  return ids;
}

}  // namespace guideway::vocabulary
