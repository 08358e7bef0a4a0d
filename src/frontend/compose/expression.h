#pragma once

// An expression graph for putting constraints together. It is the one form behind the Compiler's
// sequence(), alternative(), repeat() and free_text(), and behind all that is in agent/.
//
// Its leaves are literals, regular languages, tokens, and *recipes*: functions that run another
// frontend. Besides the regular operators it has *free text*, which is any text up to a *marker*,
// such as "<tool_call>". lower() (lower.h) turns a graph into a grammar, through grammar::Builder.
//
// The rule for free text is that no marker may start inside it. It is not enough that the text
// holds no marker, since one could start in the text and end in what follows. So each way out of
// free text says which fixed texts it starts with, and FreeTextLanguage (free_text.h) also leaves
// out the endings that those could complete. Where nothing is known of what follows, it assumes the
// worst.
//
// A marker that the vocabulary has a token for is that token alone, since in pieces it is plain
// text to the model. Only where it ends free text may it also be spelled out, as the model may have
// begun to do so by then.
//
// Memory and threads. An expression is immutable and shares its parts by reference count, so any
// thread may use it with no lock. It may hold token ids, and so belongs to one vocabulary. It
// belongs to no workspace: a constraint keeps its expression, and lowers it again whenever its
// program has been evicted. A recipe must therefore own all that it reads, and give the same
// language on every call.
//
// This folder knows nothing of tools or requests. agent/ includes it, and never the other way
// round.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "grammar/workspace.h"

namespace guideway::composition {

struct Expression;
using Part = std::shared_ptr<const Expression>;
// Builds a constraint in a workspace, and returns its start state.
using Recipe = std::function<grammar::RuleState*(grammar::Workspace&)>;

using Language = std::function<const regular::Expr*(regular::Store&)>;

// Text in which no marker starts, and what comes after it.
struct FreeText {
  // One way to go on after the text.
  struct Exit {
    Part part;
    // All that follows the free text by this exit starts with one of these. An empty text, or an
    // empty list, promises nothing.
    std::vector<std::string> prefixes = {};
    bool again = false;  // After the part, the free text starts anew.
  };

  std::vector<std::string> markers;  // UTF-8, and not empty.
  std::vector<Exit> exits = {};
  std::optional<std::size_t> max_tokens = {};
  std::uint32_t max_chars = regular::kUnbounded;
  // If set, texts that it may not be. All that starts with one of them must be among them too.
  Language barred = {};
};

struct Expression {
  enum class Kind : std::uint8_t {
    literal,
    language,
    tokens,
    marker,  // The only one of `ids`, whose name is `text`.
    recipe,
    sequence,
    choice,
    repeat,
    free_text,
    excluding,  // The only part, with `text` as one more marker of all its free text.
  };

  Kind kind = Kind::literal;
  bool negated = false;
  bool has_free_text = false;  // Here or in any part.
  bool has_marker = false;     // Likewise.
  std::uint32_t min = 0;
  std::uint32_t max = 0;
  std::size_t height = 1;  // Callers bound it, since lowering and destruction recurse.
  std::string text = {};
  std::vector<TokenId> ids = {};
  std::vector<Part> parts = {};
  Language language = {};
  std::shared_ptr<const Recipe> recipe = {};  // Expressions with one recipe are lowered once.
  std::shared_ptr<const FreeText> free_text = {};
};

Part literal(std::string text);
Part language(Language make);
Part marker(TokenId token, std::string name);
// One of the tokens, or one token with text that is none of them.
Part tokens(std::vector<TokenId> ids, bool negated = false);
Part embed(std::shared_ptr<const Recipe> recipe);
Part embed(Recipe recipe);
Part sequence(std::vector<Part> parts);
Part choice(std::vector<Part> options);
Part repeat(Part body, std::uint32_t min, std::uint32_t max);
Part optional(Part body);
// One or more items with the separator between them, or exactly one if `only_one`.
Part separated(const Part& item, Part separator, bool only_one);
Part free_text(FreeText text);
// Text with no marker, up to whatever comes next.
Part open_text(std::vector<std::string> markers = {});
// The body, with one more marker for all the free text in it.
Part excluding(Part body, std::string marker);

}  // namespace guideway::composition
