#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "grammar/workspace.h"

// The one form behind composition, tool formats and structural tags. It is immutable, shares its
// parts, and belongs to a vocabulary but to no workspace.
namespace guideway::agent {

struct Expression;
using Part = std::shared_ptr<const Expression>;
using Recipe = std::function<grammar::RuleState*(grammar::Workspace&)>;

// Text in which no marker starts, and what comes after it.
struct FreeText {
  struct Exit {
    Part part;
    // The text after the free text starts with one of these. If there are none it is unknown, or
    // the output ends.
    std::vector<std::string> leads = {};
    bool again = false;  // After the part, the free text starts anew.
  };

  std::vector<std::string> markers;
  std::vector<Exit> exits = {};
  std::optional<std::size_t> max_tokens = {};
  std::uint32_t max_chars = regular::kUnbounded;
};

struct Expression {
  enum class Kind : std::uint8_t {
    literal,
    tokens,
    recipe,
    sequence,
    choice,
    repeat,
    free_text,
    barring,  // The only part, with `text` as one more marker of all its free text.
  };

  Kind kind = Kind::literal;
  bool negated = false;
  bool has_free_text = false;
  std::uint32_t min = 0;
  std::uint32_t max = 0;
  std::size_t height = 1;
  std::string text = {};
  std::vector<TokenId> ids = {};
  std::vector<Part> parts = {};
  std::shared_ptr<const Recipe> recipe = {};  // Its address is its identity.
  std::shared_ptr<const FreeText> free_text = {};
};

Part literal(std::string text);
// One of the tokens, or one token with text that is none of them.
Part tokens(std::vector<TokenId> ids, bool negated = false);
Part embed(std::shared_ptr<const Recipe> recipe);
Part embed(Recipe recipe);
Part sequence(std::vector<Part> parts);
Part choice(std::vector<Part> options);
Part repeat(Part body, std::uint32_t min, std::uint32_t max);
Part optional(Part body);
// One item, or any number above zero with the separator between them.
Part separated(const Part& item, Part separator, bool only_one);
Part free_text(FreeText text);
// Text with no marker, up to whatever comes next.
Part open_text(std::vector<std::string> markers = {});
Part barring(Part body, std::string marker);

// The start state. A part that is used twice is built once.
grammar::RuleState* lower(const Expression& root, grammar::Workspace& workspace);

}  // namespace guideway::agent
