#include "guideway/vocabulary.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "guideway/error.h"
#include "support/arena.h"
#include "support/format.h"
#include "vocabulary/document.h"
#include "vocabulary/hugging_face.h"
#include "vocabulary/token_list.h"

namespace guideway {
namespace {

using vocabulary::kMaxVocabularySize;
using vocabulary::TokenList;

[[noreturn]] void throw_outside_vocabulary(const char* role, TokenId token, std::size_t size) {
  throw Error(ErrorCode::invalid_argument,
              fmt::format("{} {} is outside the vocabulary of {} tokens", role, token, size));
}

std::size_t checked_token(TokenId token, std::size_t size, const char* role = "token") {
  if (static_cast<std::size_t>(token) >= size) throw_outside_vocabulary(role, token, size);
  return static_cast<std::size_t>(token);
}

// Gives the list its final size and its control tokens.
void apply_vocabulary_options(const VocabularyOptions& options, TokenList& list) {
  const std::size_t size = options.size.value_or(list.tokens.size());
  if (size == 0 || size > kMaxVocabularySize) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("a vocabulary holds 1 to {} tokens, not {}", kMaxVocabularySize, size));
  }
  if (!options.eos_token_ids) {
    throw Error(ErrorCode::invalid_argument, "the stop tokens are unknown: give eos_token_ids");
  }
  list.tokens.resize(std::max(size, list.tokens.size()));
  for (const TokenId token : options.control_token_ids) {
    list.tokens[checked_token(token, list.tokens.size(), "control token")].is_control = true;
  }
  for (const TokenId token : *options.eos_token_ids) {
    list.tokens[checked_token(token, size, "stop token")].is_control = true;
  }
  list.tokens.resize(size);
}

}  // namespace

class Vocabulary::Impl {
 public:
  Impl(TokenList list, const VocabularyOptions& options)
      : strips_leading_space(options.strips_leading_space.value_or(list.strips_leading_space)) {
    apply_vocabulary_options(options, list);
    eos_token_ids = options.eos_token_ids.value_or(std::vector<TokenId>());
    std::ranges::sort(eos_token_ids);
    eos_token_ids.erase(std::unique(eos_token_ids.begin(), eos_token_ids.end()),
                        eos_token_ids.end());
    starts.reserve(list.tokens.size() + 1);
    for (const TokenList::Token& token : list.tokens) add(token);
  }

  std::size_t size() const { return is_control.size(); }

  std::string bytes;                      // The text of all the tokens, in order of id.
  std::vector<std::size_t> starts = {0};  // Token t is bytes[starts[t], starts[t + 1]).
  std::vector<bool> is_control;
  std::unordered_map<TokenId, std::string> names;
  std::unordered_map<std::string_view, TokenId> ids_by_name;  // The keys point into `names`.
  std::vector<TokenId> eos_token_ids;
  bool strips_leading_space;

 private:
  void add(const TokenList::Token& token) {
    const auto id = static_cast<TokenId>(size());
    const std::string_view name = token.is_control && token.name.empty() ? token.bytes : token.name;
    if (!name.empty()) ids_by_name.emplace(names.emplace(id, name).first->second, id);
    if (!token.is_control) bytes += token.bytes;
    starts.push_back(bytes.size());
    is_control.push_back(token.is_control);
  }
};

Vocabulary::Vocabulary(std::shared_ptr<const Impl> impl) : impl_(std::move(impl)) {}

Vocabulary Vocabulary::from_tokens(const std::vector<std::string>& tokens,
                                   const VocabularyOptions& options) {
  return from_tokens(std::vector<std::string_view>(tokens.begin(), tokens.end()), options);
}

Vocabulary Vocabulary::from_tokens(Span<const std::string_view> tokens,
                                   const VocabularyOptions& options) {
  TokenList list;
  list.tokens.resize(tokens.size());
  for (std::size_t id = 0; id < tokens.size(); ++id) list.tokens[id].bytes = tokens[id];
  return Vocabulary(std::make_shared<Impl>(std::move(list), options));
}

Vocabulary Vocabulary::from_file(const std::filesystem::path& path,
                                 const VocabularyOptions& options) {
  std::error_code ignored;
  const std::filesystem::path file =
      std::filesystem::is_directory(path, ignored) ? path / "tokenizer.json" : path;
  const vocabulary::Document tokenizer(file);
  Arena arena;
  TokenList list = vocabulary::read_tokens(tokenizer, arena);
  VocabularyOptions completed = options;
  if (!completed.eos_token_ids) {
    completed.eos_token_ids = vocabulary::read_stop_tokens(file.parent_path(), list);
  }
  return Vocabulary(std::make_shared<Impl>(std::move(list), completed));
}

Vocabulary Vocabulary::from_json(std::string_view text, const VocabularyOptions& options) {
  const vocabulary::Document tokenizer("tokenizer.json", text);
  Arena arena;
  return Vocabulary(std::make_shared<Impl>(vocabulary::read_tokens(tokenizer, arena), options));
}

std::size_t Vocabulary::size() const noexcept { return impl_->size(); }

const std::vector<TokenId>& Vocabulary::eos_token_ids() const noexcept {
  return impl_->eos_token_ids;
}

bool Vocabulary::strips_leading_space() const noexcept { return impl_->strips_leading_space; }

std::string_view Vocabulary::token_bytes(TokenId token) const {
  const std::size_t* start = &impl_->starts[checked_token(token, size())];
  return {impl_->bytes.data() + start[0], start[1] - start[0]};
}

bool Vocabulary::is_control(TokenId token) const {
  return impl_->is_control[checked_token(token, size())];
}

std::string_view Vocabulary::token_name(TokenId token) const {
  checked_token(token, size());
  const auto found = impl_->names.find(token);
  return found == impl_->names.end() ? std::string_view() : found->second;
}

std::optional<TokenId> Vocabulary::find_token(std::string_view name) const {
  const auto found = impl_->ids_by_name.find(name);
  if (found == impl_->ids_by_name.end()) return std::nullopt;
  return found->second;
}

}  // namespace guideway
