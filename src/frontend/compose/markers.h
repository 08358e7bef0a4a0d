#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "frontend/compose/expression.h"
#include "guideway/vocabulary.h"

namespace guideway::composition {

// Some marked text, and what follows it.
struct Opening {
  std::string text;
  Part rest;
};

// Makes expressions from *marked text*: text in which the name of an added or control token stands
// for that token. So a format works whether or not a vocabulary has a token for "<tool_call>". A
// name of letters, digits and white space alone is plain text, unless it is a control token's and
// is the whole text.
//
// The vocabulary must outlive this object.
class Markers {
 public:
  using Aliases = std::map<std::string, TokenId>;

  // The name of one token, or a run of text that has none.
  struct Piece {
    std::string_view text;
    std::optional<TokenId> token;
  };

  // `aliases` name control tokens that the vocabulary may know by another name.
  explicit Markers(const Vocabulary& vocabulary, Aliases aliases = {});

  const Vocabulary& vocabulary() const { return vocabulary_; }

  std::optional<TokenId> control_token(std::string_view name) const;

  // The token's text, or else its name.
  std::string_view spelling(TokenId token) const;
  // The same if it is UTF-8, as free text is, and otherwise empty.
  std::string free_spelling(TokenId token) const;

  // The text must not be empty.
  Piece first_piece(std::string_view text) const;

  // The expression for some marked text.
  Part marked(std::string_view text) const;

  // The start of some text, up to the end of the first token's name if it has one.
  std::string first_marker(std::string_view text) const;

  // Any one of the openings. Those that start alike share that start, so the parser reads it once.
  Part any_of(const std::vector<Opening>& openings) const;

  // Free text, and then the first of the markers to be completed.
  Part until(const std::vector<std::string>& markers, std::optional<std::size_t> max_tokens) const;

 private:
  // What is left of an opening.
  struct Remainder {
    std::string_view text;
    const Part* rest;
  };

  Part any_of(const std::vector<Remainder>& openings, int shared_pieces) const;
  std::optional<Piece> name_at_start(std::string_view text) const;

  const Vocabulary& vocabulary_;
  Aliases aliases_;
};

}  // namespace guideway::composition
