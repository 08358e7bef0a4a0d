#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "json/value.h"
#include "vocabulary/document.h"

namespace guideway::vocabulary {

// The "decoder" of a tokenizer.json, where it gives each token the same bytes in every context.
// The document must outlive it.
class Decoder {
 public:
  // Throws unsupported for any other decoder.
  explicit Decoder(const Document& tokenizer);

  // The bytes of a token, from the file's spelling of it.
  std::string bytes_of(std::string_view spelling, bool is_added) const;

  bool strips_leading_space() const { return strips_leading_space_; }

 private:
  struct Replacement {
    std::string_view from;
    std::string_view to;
  };

  void read_step(const json::Value& step);
  void read_replacement(const json::Value& step, const json::Value& from, std::string_view to);
  void read_metaspace(const json::Value& step);
  void read_strip(const json::Value& step);
  [[noreturn]] void refuse(const json::Value& step, std::string_view reason) const;

  const Document& tokenizer_;
  std::vector<Replacement> replacements_;
  bool is_byte_level_ = false;
  bool has_byte_fallback_ = false;
  bool is_fused_ = false;  // Whether the steps so far have joined the tokens into one text.
  bool strips_leading_space_ = false;
};

}  // namespace guideway::vocabulary
