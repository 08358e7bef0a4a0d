#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "guideway/span.h"
#include "guideway/token.h"

namespace guideway {

struct VocabularyOptions {
  // The tokens that end an output. They count as control tokens. Only from_file() can do without
  // them. Give an empty list if every Matcher names its own.
  std::optional<std::vector<TokenId>> eos_token_ids = std::nullopt;
  // Tokens that never match text, besides those that the tokenizer marks as special.
  std::vector<TokenId> control_token_ids = {};
  // The width of the logits; by default, the number of ids. Ids that it adds are padding, and ids
  // past it are dropped.
  std::optional<std::size_t> size = std::nullopt;
  // Whether decoding drops one space at the start of the output. By default, what the tokenizer's
  // decoder does, or false if there is none.
  std::optional<bool> strips_leading_space = std::nullopt;
  // Tokens that have their text as a name, besides those that the tokenizer lists as added.
  std::vector<TokenId> added_token_ids = {};
};

// A model's tokens. It is immutable, copies are cheap, and any number of threads may use one.
// A call that takes an id throws Error if the id is outside [0, size()).
class Vocabulary {
 public:
  // From the bytes of each token, by id. For a control token, give its name.
  static Vocabulary from_tokens(const std::vector<std::string>& tokens,
                                const VocabularyOptions& options);
  static Vocabulary from_tokens(Span<const std::string_view> tokens,
                                const VocabularyOptions& options);

  // From a Hugging Face tokenizer.json, byte-level or byte-fallback, or the folder that holds one.
  // Unless the options name the stop tokens, they are those that the files beside it name:
  // generation_config.json (or else config.json), and tokenizer_config.json (or else
  // special_tokens_map.json). They are never guessed: if there are none, it throws Error.
  static Vocabulary from_file(const std::filesystem::path& path,
                              const VocabularyOptions& options = {});

  // From the text of a tokenizer.json.
  static Vocabulary from_json(std::string_view text, const VocabularyOptions& options);

  // Moving copies, so that no Vocabulary is ever empty.
  Vocabulary(const Vocabulary&) = default;
  Vocabulary& operator=(const Vocabulary&) = default;
  // NOLINTNEXTLINE(performance-move-constructor-init)
  Vocabulary(Vocabulary&& other) noexcept : impl_(other.impl_) {}
  Vocabulary& operator=(Vocabulary&& other) noexcept { return *this = other; }

  // The width of the logits.
  std::size_t size() const noexcept;

  // The 32-bit words in a mask.
  std::size_t mask_words() const noexcept { return (size() + 31) / 32; }

  // In ascending order.
  const std::vector<TokenId>& eos_token_ids() const noexcept;
  const std::vector<TokenId>& control_token_ids() const noexcept;

  bool strips_leading_space() const noexcept;

  // The text that the token adds to the output. It is empty for control tokens and padding. A token
  // with no text never matches any. Views last as long as any copy of the Vocabulary.
  std::string_view token_bytes(TokenId token) const;

  bool is_control(TokenId token) const;

  // The name of an added or control token, such as "<|eot_id|>". Empty for other tokens.
  std::string_view token_name(TokenId token) const;

  // The added or control token of that name; the lowest id, if several share it.
  std::optional<TokenId> find_token(std::string_view name) const;

  // The added or control token with the longest name that the text starts with.
  std::optional<TokenId> find_token_at_start(std::string_view text) const;

  // The token's text, or else its name: what a decoder that keeps control tokens shows.
  std::string_view token_spelling(TokenId token) const;

  class Impl;

 private:
  explicit Vocabulary(std::shared_ptr<const Impl> impl);
  std::shared_ptr<const Impl> impl_;
};

}  // namespace guideway
