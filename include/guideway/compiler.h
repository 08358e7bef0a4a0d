#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "guideway/agents.h"
#include "guideway/ban_options.h"
#include "guideway/cancellation.h"
#include "guideway/constraint.h"
#include "guideway/json_options.h"
#include "guideway/limits.h"
#include "guideway/substring_options.h"
#include "guideway/vocabulary.h"

namespace guideway {

// Turns sources into Constraints. Keep one for each model: it owns the index that all of its
// constraints share. Copies share that index. Any number of threads may use one at once.
//
// Sources are UTF-8. Each call throws Error if its source is malformed, cannot be enforced, or
// allows no output. A request equal to a recent one returns the same Constraint.
class Compiler {
 public:
  explicit Compiler(Vocabulary vocabulary, const Limits& limits = {});
  // Moving copies, so that no Compiler is ever empty.
  Compiler(const Compiler&) = default;
  Compiler& operator=(const Compiler&) = default;

  // A copy whose calls throw Error with ErrorCode::cancelled once the cancellation is set, those
  // under way included. It is cheap enough to make for each request. Constraints that it has
  // returned are not affected, nor are equal requests on other copies.
  Compiler with_cancellation(const Cancellation& cancellation) const;

  // JSON text that is valid under the schema.
  Constraint json_schema(std::string_view schema, const JsonSchemaOptions& options = {}) const;

  // Any JSON value, or any object.
  Constraint json(const JsonOptions& options = {}) const;

  // Text that the pattern matches in full.
  Constraint regex(std::string_view pattern) const;

  // Text that the rule `root` of a GBNF grammar derives.
  Constraint ebnf(std::string_view grammar) const;

  // Text that the rule `start` of a Lark grammar derives, as a parser with a lexer reads it.
  Constraint lark(std::string_view grammar) const;

  // Exactly one of the texts.
  Constraint choice(const std::vector<std::string>& texts) const;

  // A quote: any piece of the source, which may be empty.
  Constraint substring(std::string_view source, const SubstringOptions& options = {}) const;

  // What an OpenAI `response_format` or a vLLM `structured_outputs` object asks for.
  Constraint request(std::string_view request, const JsonSchemaOptions& options = {}) const;

  // An XGrammar structural tag, current or legacy.
  Constraint structural_tag(std::string_view tag, const JsonSchemaOptions& options = {}) const;

  // A model's turn, given a list of tools as OpenAI, Anthropic or MCP writes it: any thinking, free
  // text, and calls.
  Constraint tools(std::string_view tools, const ToolFormat& format,
                   const ToolOptions& options = {}) const;

  // A reader for one output of tools() with the same arguments.
  ReplyReader reply_reader(std::string_view tools, const ToolFormat& format,
                           const ToolOptions& options = {}) const;

  // That reader, run to the end of the output.
  Reply read_reply(std::string_view output, std::string_view tools, const ToolFormat& format,
                   const ToolOptions& options = {}) const;
  Reply read_reply(const std::vector<TokenId>& output, std::string_view tools,
                   const ToolFormat& format, const ToolOptions& options = {}) const;

  // A thinking block, and then the answer.
  Constraint reasoning(const Constraint& answer, const ReasoningOptions& options = {}) const;

  // Composition. The parts must come from this Compiler or a copy. Tokens may span the seams.
  Constraint sequence(const std::vector<Constraint>& parts) const;
  Constraint alternative(const std::vector<Constraint>& options) const;
  Constraint repeat(const Constraint& body, std::size_t min = 0,
                    std::optional<std::size_t> max = std::nullopt) const;

  // Exactly this text.
  Constraint literal(std::string_view text) const;

  // The same, but the name of an added or control token in it stands for that token.
  Constraint marker(std::string_view text) const;

  // Exactly this token, and not its spelling.
  Constraint special_token(TokenId token) const;
  Constraint special_token(std::string_view name) const;

  // Any text, of at most `max_tokens` tokens. If there are markers, the first of them to occur must
  // follow it, as marker() reads it.
  Constraint free_text(const std::vector<std::string>& until = {},
                       std::optional<std::size_t> max_tokens = std::nullopt) const;

  // The outputs of `within`, or else any text, in which none of the words occurs, however it is cut
  // into tokens or escaped in JSON strings. The ban covers the whole output, so the result cannot
  // be a part of another constraint.
  Constraint ban_words(const std::vector<std::string>& words, const Constraint& within,
                       const BanOptions& options = {}) const;
  Constraint ban_words(const std::vector<std::string>& words, const BanOptions& options = {}) const;

  const Vocabulary& vocabulary() const;

  class Impl;

 private:
  std::shared_ptr<Impl> impl_;
};

// Whether a grammar is for Compiler::ebnf() and not for lark(), where one field may hold either: it
// has `::=` outside its literals, regexes and comments.
bool is_gbnf(std::string_view grammar);

}  // namespace guideway
