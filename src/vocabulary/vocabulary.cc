#include "guideway/vocabulary.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <unordered_map>
#include <utility>

#include "guideway/error.h"
#include "support/arena.h"
#include "support/format.h"
#include "support/pages.h"
#include "support/sorted.h"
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

std::size_t checked_size(const VocabularyOptions& options, std::size_t listed) {
  const std::size_t size = options.size.value_or(listed);
  if (size == 0 || size > kMaxVocabularySize) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("a vocabulary holds 1 to {} tokens, not {}", kMaxVocabularySize, size));
  }
  return size;
}

std::vector<TokenId> checked_stop_tokens(const VocabularyOptions& options, std::size_t size) {
  if (!options.eos_token_ids) {
    throw Error(ErrorCode::invalid_argument, "the stop tokens are unknown: give eos_token_ids");
  }
  std::vector<TokenId> tokens = *options.eos_token_ids;
  for (const TokenId token : tokens) checked_token(token, size, "stop token");
  sort_distinct(tokens);
  return tokens;
}

const TokenList::Token& as_token(const TokenList::Token& token) { return token; }
TokenList::Token as_token(std::string_view bytes) { return {bytes, {}, {}}; }

}  // namespace

class Vocabulary::Impl {
 public:
  Impl(const TokenList& list, const VocabularyOptions& options)
      : Impl(list.tokens, options, list.strips_leading_space) {}

  // The tokens are those of a TokenList, or only their bytes.
  template <typename Tokens>
  Impl(const Tokens& tokens, const VocabularyOptions& options, bool strips_by_default)
      : is_control(checked_size(options, tokens.size())),
        eos_token_ids(checked_stop_tokens(options, is_control.size())),
        strips_leading_space(options.strips_leading_space.value_or(strips_by_default)) {
    mark_control_tokens(options, tokens.size());
    const std::span kept(tokens.data(), std::min(tokens.size(), is_control.size()));
    std::size_t total = 0;
    for (const auto& token : kept) total += as_token(token).bytes.size();
    if (total > vocabulary::kMaxVocabularyBytes) {
      throw Error(ErrorCode::invalid_argument,
                  fmt::format("a vocabulary's tokens hold at most {} bytes, not {}",
                              vocabulary::kMaxVocabularyBytes, total));
    }
    reserve_pages(bytes, total);
    reserve_pages(starts, is_control.size() + 1);
    for (const auto& token : kept) add(as_token(token));
    starts.resize(is_control.size() + 1, bytes.size());
    name_added_tokens(options, tokens.size());
    for (const auto& [name, token] : ids_by_name) {
      name_sizes[static_cast<std::uint8_t>(name.front())].push_back(name.size());
    }
    for (std::vector<std::size_t>& sizes : name_sizes) sort_distinct(sizes);
    for (std::size_t id = 0; id < size(); ++id) {
      if (is_control[id]) control_token_ids.push_back(static_cast<TokenId>(id));
    }
  }

  std::size_t size() const { return starts.size() - 1; }

  std::string bytes;                  // The text of all the tokens, in order of id.
  std::vector<std::uint32_t> starts;  // Token t is bytes[starts[t], starts[t + 1]).
  std::vector<bool> is_control;
  std::vector<TokenId> control_token_ids;
  std::unordered_map<TokenId, std::string> names;
  std::unordered_map<std::string_view, TokenId> ids_by_name;  // The keys point into `names`.
  std::array<std::vector<std::size_t>, 256> name_sizes;  // Ascending, by the name's first byte.
  std::vector<TokenId> eos_token_ids;
  bool strips_leading_space;

 private:
  // A control token may be among those that the size drops.
  void mark_control_tokens(const VocabularyOptions& options, std::size_t listed) {
    for (const TokenId token : options.control_token_ids) {
      const std::size_t id =
          checked_token(token, std::max(listed, is_control.size()), "control token");
      if (id < is_control.size()) is_control[id] = true;
    }
    for (const TokenId token : eos_token_ids) is_control[token] = true;
  }

  void name_added_tokens(const VocabularyOptions& options, std::size_t listed) {
    for (const TokenId token : options.added_token_ids) {
      const std::size_t id = checked_token(token, std::max(listed, size()), "added token");
      if (id >= size() || names.contains(token)) continue;
      add_name(token, std::string_view(bytes).substr(starts[id], starts[id + 1] - starts[id]));
    }
  }

  void add_name(TokenId token, std::string_view name) {
    if (name.empty()) return;
    TokenId& lowest =
        ids_by_name.emplace(names.emplace(token, name).first->second, token).first->second;
    lowest = std::min(lowest, token);
  }

  void add(const TokenList::Token& token) {
    const auto id = static_cast<TokenId>(starts.size());
    if (token.is_control) is_control[id] = true;
    add_name(id, is_control[id] && token.name.empty() ? token.bytes : token.name);
    starts.push_back(bytes.size());
    if (!is_control[id]) bytes += token.bytes;
  }
};

Vocabulary::Vocabulary(std::shared_ptr<const Impl> impl) : impl_(std::move(impl)) {}

Vocabulary Vocabulary::from_tokens(const std::vector<std::string>& tokens,
                                   const VocabularyOptions& options) {
  return Vocabulary(std::make_shared<Impl>(tokens, options, false));
}

Vocabulary Vocabulary::from_tokens(Span<const std::string_view> tokens,
                                   const VocabularyOptions& options) {
  return Vocabulary(std::make_shared<Impl>(tokens, options, false));
}

Vocabulary Vocabulary::from_file(const std::filesystem::path& path,
                                 const VocabularyOptions& options) {
  std::error_code ignored;
  const std::filesystem::path file =
      std::filesystem::is_directory(path, ignored) ? path / "tokenizer.json" : path;
  vocabulary::check_is_tokenizer_json(file);
  const vocabulary::Document tokenizer(file);
  Arena arena;
  const TokenList list = vocabulary::read_tokens(tokenizer, arena);
  VocabularyOptions completed = options;
  if (!completed.eos_token_ids) {
    completed.eos_token_ids = vocabulary::read_stop_tokens(file.parent_path(), list);
  }
  return Vocabulary(std::make_shared<Impl>(list, completed));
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

const std::vector<TokenId>& Vocabulary::control_token_ids() const noexcept {
  return impl_->control_token_ids;
}

bool Vocabulary::strips_leading_space() const noexcept { return impl_->strips_leading_space; }

std::string_view Vocabulary::token_bytes(TokenId token) const {
  const std::uint32_t* start = &impl_->starts[checked_token(token, size())];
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

std::optional<TokenId> Vocabulary::find_token_at_start(std::string_view text) const {
  if (text.empty()) return std::nullopt;
  const std::vector<std::size_t>& sizes = impl_->name_sizes[static_cast<std::uint8_t>(text[0])];
  for (auto size = std::ranges::upper_bound(sizes, text.size()); size != sizes.begin();) {
    if (const std::optional<TokenId> token = find_token(text.substr(0, *--size))) return token;
  }
  return std::nullopt;
}

std::string_view Vocabulary::token_spelling(TokenId token) const {
  return is_control(token) ? token_name(token) : token_bytes(token);
}

}  // namespace guideway
