#include "vocabulary/decoder.h"

#include <array>
#include <cstdint>
#include <optional>

#include "support/format.h"
#include "support/text.h"

namespace guideway::vocabulary {
namespace {

// Far above any model's. Each replacement searches every token.
constexpr std::size_t kMostReplacements = 16;
constexpr std::size_t kLongestPattern = 64;

// The byte that each character of a byte-level spelling stands for, or -1. Visible Latin-1
// characters stand for themselves; the other 68 bytes take the code points from 256 up, in order.
constexpr auto kByteOfCharacter = [] {
  std::array<std::int16_t, 256 + 68> table{};
  table.fill(-1);
  std::size_t spare = 256;
  for (std::int16_t byte = 0; byte < 256; ++byte) {
    const bool is_visible = (byte > 0x20 && byte < 0x7F) || (byte > 0xA0 && byte != 0xAD);
    table[is_visible ? static_cast<std::size_t>(byte) : spare++] = byte;
  }
  return table;
}();

// A spelling with any character outside the alphabet stands for itself.
std::string byte_level_bytes(std::string_view spelling) {
  std::string bytes;
  std::size_t offset = 0;
  while (const std::optional<char32_t> c = read_utf8(spelling, offset)) {
    if (*c >= kByteOfCharacter.size() || kByteOfCharacter[*c] < 0) return std::string(spelling);
    bytes += static_cast<char>(kByteOfCharacter[*c]);
  }
  return bytes;
}

// The byte of a spelling such as "<0x0A>".
std::optional<char> fallback_byte(std::string_view spelling) {
  if (spelling.size() != 6 || !spelling.starts_with("<0x") || !spelling.ends_with('>')) return {};
  const int high = hex_value(spelling[3]);
  const int low = hex_value(spelling[4]);
  if (high < 0 || low < 0) return {};
  return static_cast<char>(high * 16 + low);
}

std::string with_replaced(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (std::size_t at = 0; (at = text.find(from)) != std::string_view::npos;) {
    result.append(text.substr(0, at)).append(to);
    text.remove_prefix(at + from.size());
  }
  return result.append(text);
}

}  // namespace

Decoder::Decoder(const Document& tokenizer) : tokenizer_(tokenizer) {
  const json::Value* decoder = find_setting(tokenizer.root(), "decoder");
  if (decoder == nullptr) {
    tokenizer.fail(ErrorCode::unsupported, tokenizer.root(),
                   "there is no \"decoder\" to give the bytes of each token");
  }
  read_step(*decoder);
}

std::string Decoder::bytes_of(std::string_view spelling, bool is_added) const {
  if (const std::optional<char> byte = fallback_byte(spelling); byte && has_byte_fallback_) {
    return {*byte};
  }
  std::string bytes =
      is_byte_level_ && !is_added ? byte_level_bytes(spelling) : std::string(spelling);
  for (const auto& [from, to] : replacements_) bytes = with_replaced(bytes, from, to);
  return bytes;
}

// The document's own nesting limit bounds this recursion.
void Decoder::read_step(const json::Value& step) {
  const std::string_view type = tokenizer_.text(tokenizer_.member(step, "type"));
  if (type == "Sequence") {
    const json::Value& steps = tokenizer_.member(step, "decoders");
    for (const json::Value& inner : tokenizer_.expect(steps, json::Kind::array).items()) {
      read_step(inner);
    }
  } else if (type == "ByteLevel") {
    if (!replacements_.empty()) refuse(step, "after a replacement");
    is_byte_level_ = is_fused_ = true;
  } else if (type == "ByteFallback") {
    if (is_fused_) refuse(step, "once the tokens are joined");
    has_byte_fallback_ = true;
  } else if (type == "Fuse") {
    is_fused_ = true;
  } else if (type == "Replace") {
    const json::Value* from = tokenizer_.member(step, "pattern").find("String");
    if (from == nullptr) refuse(step, "with a regex");
    read_replacement(step, *from, tokenizer_.text(tokenizer_.member(step, "content")));
  } else if (type == "Metaspace") {
    read_metaspace(step);
  } else if (type == "Strip") {
    read_strip(step);
  } else {
    refuse(step, "(only byte-level and SentencePiece decoders are)");
  }
}

void Decoder::read_replacement(const json::Value& step, const json::Value& from,
                               std::string_view to) {
  const std::string_view text = tokenizer_.text(from);
  if (is_fused_) refuse(step, "once the tokens are joined");
  if (text.empty() || to.size() > text.size()) refuse(step, "where it lengthens a token");
  if (text.size() > kLongestPattern || replacements_.size() == kMostReplacements) {
    refuse(step,
           fmt::format("past {} replacements of {} bytes", kMostReplacements, kLongestPattern));
  }
  replacements_.push_back({text, to});
}

void Decoder::read_metaspace(const json::Value& step) {
  read_replacement(step, tokenizer_.member(step, "replacement"), " ");
  if (const json::Value* scheme = find_setting(step, "prepend_scheme")) {
    strips_leading_space_ = tokenizer_.text(*scheme) != "never";
  } else {
    const json::Value* adds_space = find_setting(step, "add_prefix_space");
    strips_leading_space_ = adds_space == nullptr || adds_space->boolean;
  }
}

void Decoder::read_strip(const json::Value& step) {
  const auto count = [&](std::string_view key) {
    return tokenizer_.expect(tokenizer_.member(step, key), json::Kind::number).text();
  };
  if (count("start") == "0" && count("stop") == "0") return;
  if (!is_fused_ || strips_leading_space_ || count("start") != "1" || count("stop") != "0" ||
      tokenizer_.text(tokenizer_.member(step, "content")) != " ") {
    refuse(step, "except to drop one space from the start of the output");
  }
  strips_leading_space_ = true;
}

void Decoder::refuse(const json::Value& step, std::string_view reason) const {
  tokenizer_.fail(ErrorCode::unsupported, step,
                  fmt::format("the decoder {} is not supported {}",
                              quote(tokenizer_.member(step, "type").text()), reason));
}

}  // namespace guideway::vocabulary
