#include "vocabulary/hugging_face.h"

#include <algorithm>
#include <optional>
#include <span>
#include <system_error>

#include "json/lexemes.h"
#include "support/format.h"
#include "support/text.h"
#include "vocabulary/decoder.h"

namespace guideway::vocabulary {
namespace {

// Memory goes by the highest id, so it must stay near the number of tokens that the file lists.
class TokenSlots {
 public:
  TokenSlots(const Document& tokenizer, std::size_t listed, TokenList& list)
      : tokenizer_(tokenizer), listed_(listed), list_(list) {}

  TokenList::Token& at(const json::Value& id) {
    constexpr std::size_t kMostUnusedIds = std::size_t{1} << 18;
    const auto index = static_cast<std::size_t>(tokenizer_.token_id(id));
    if (index >= listed_ + kMostUnusedIds) {
      tokenizer_.fail(ErrorCode::syntax, id,
                      fmt::format("the id {} is far past the file's {} tokens", index, listed_));
    }
    if (index >= list_.tokens.size()) list_.tokens.resize(index + 1);
    return list_.tokens[index];
  }

  TokenList& list() { return list_; }

 private:
  const Document& tokenizer_;
  std::size_t listed_;
  TokenList& list_;
};

std::span<const json::Value> added_tokens(const Document& tokenizer) {
  const json::Value* added = find_setting(tokenizer.root(), "added_tokens");
  if (added == nullptr) return {};
  return tokenizer.expect(*added, json::Kind::array).items();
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
void read_model_spellings(const Document& tokenizer, const json::Value& vocab, TokenSlots& slots) {
  if (vocab.kind == json::Kind::array) {
    for (const json::Value& pair : vocab.items()) {
      if (tokenizer.expect(pair, json::Kind::array).items().empty()) {
        tokenizer.fail(ErrorCode::syntax, pair, "expected a token and its score");
      }
      slots.list().tokens.emplace_back().spelling = tokenizer.text(pair.items()[0]);
    }
    return;
  }
  for (const json::Member& entry : tokenizer.expect(vocab, json::Kind::object).members()) {
    TokenList::Token& token = slots.at(entry.value);
    if (!token.spelling.empty()) {
      tokenizer.fail(ErrorCode::syntax, entry.value, "two tokens have the same id");
    }
    token.spelling = entry.key;
  }
}

void read_added_tokens(const Document& tokenizer, TokenSlots& slots) {
  for (const json::Value& entry : added_tokens(tokenizer)) {
    TokenList::Token& token = slots.at(tokenizer.member(entry, "id"));
    token.name = token.spelling = tokenizer.text(tokenizer.member(entry, "content"));
    const json::Value* special = find_setting(entry, "special");
    token.is_control =
        special != nullptr && tokenizer.expect(*special, json::Kind::boolean).boolean;
  }
}

// The token for unknown text stands for none in particular, even if it is not marked as special.
void mark_unknown_token(const Document& tokenizer, const json::Value& model, TokenSlots& slots) {
  if (const json::Value* name = find_setting(model, "unk_token")) {
    const std::optional<TokenId> id = find_spelling(slots.list(), tokenizer.text(*name));
    if (id) slots.list().tokens[static_cast<std::size_t>(*id)].is_control = true;
  } else if (const json::Value* id = find_setting(model, "unk_id")) {
    slots.at(*id).is_control = true;
  }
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

// Python writes these three words for numbers that JSON lacks. Each becomes a 0, in the same space.
std::string with_finite_numbers(std::string text) {
  json::Lexemes lexemes(text);
  for (std::string_view word; !(word = lexemes.next()).empty();) {
    if (word != "Infinity" && word != "-Infinity" && word != "NaN") continue;
    const auto first = text.begin() + (word.data() - text.data());
    std::fill_n(first, word.size(), ' ');
    *first = '0';
  }
  return text;
}

// What the first file that names any stop token says. Later ones are often out of date.
std::vector<TokenId> first_stops(const std::filesystem::path& folder,
                                 std::initializer_list<const char*> files, const TokenList& list,
                                 std::vector<TokenId> (*read)(const Document&, const TokenList&)) {
  for (const char* file : files) {
    std::error_code ignored;
    if (!std::filesystem::exists(folder / file, ignored)) continue;
    const std::string text = with_finite_numbers(read_whole_file(folder / file));
    std::vector<TokenId> ids = read(Document(printable((folder / file).string()), text), list);
    if (!ids.empty()) return ids;
  }
  return {};
}

}  // namespace

void check_is_tokenizer_json(const std::filesystem::path& file) {
  const std::string name = file.filename().string();
  const char* advice = nullptr;
  if (name.ends_with(".gguf")) {
    advice = "load it in llama.cpp, and call llama_cpp::make_vocabulary";
  } else if (name.ends_with(".model") || name.find(".model.v") != std::string::npos ||
             name.ends_with(".tiktoken") || name.starts_with("tekken")) {
    advice = "load it in Transformers and call from_transformers, or call from_tokens";
  }
  if (advice == nullptr) return;
  throw Error(ErrorCode::unsupported,
              fmt::format("{} is not a tokenizer.json: {}", printable(file.string()), advice));
}

TokenList read_tokens(const Document& tokenizer, Arena& arena) {
  const json::Value& model = tokenizer.member(tokenizer.root(), "model");
  const Decoder decoder(tokenizer);
  TokenList list;
  list.strips_leading_space = decoder.strips_leading_space();
  const json::Value& vocab = tokenizer.member(model, "vocab");
  TokenSlots slots(tokenizer, vocab.size + added_tokens(tokenizer).size(), list);
  read_model_spellings(tokenizer, vocab, slots);
  read_added_tokens(tokenizer, slots);
  mark_unknown_token(tokenizer, model, slots);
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
