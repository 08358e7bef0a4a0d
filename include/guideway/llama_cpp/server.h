#pragma once

// What examples/llama_cpp/server.patch calls. It compiles only inside llama.cpp's common library,
// whose headers come first here.

#include <common.h>
#include <json-schema-to-grammar.h>
#include <json.h>
#include <llama.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <new>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "guideway/compiler.h"
#include "guideway/error.h"
#include "guideway/limits.h"
#include "guideway/llama_cpp/sampler.h"
#include "guideway/llama_cpp/vocabulary.h"

// Each call reports a failure as std::invalid_argument, which llama-server takes for the client's.
namespace guideway::llama_cpp::server {

// A GBNF expression for the JSON values of `schema`, which is `document` or lies within it.
inline std::string schema_expression(const common_json& schema, const common_json& document);

// A GBNF expression for any token but these. A template's grammar needs the control tokens too.
inline std::string other_tokens_expression(const std::vector<std::uint32_t>& tokens);

// Compiles the grammar of `params`, if it has one, and keeps the result there. It is slow for a
// hard grammar, so call it off the decoding thread. A lazy grammar takes no budget.
inline void prepare(const llama_vocab* vocab, common_params_sampling& params,
                    std::optional<std::size_t> budget);

// A sampler for one output, or null if there is no grammar. It compiles unless prepare() has.
inline llama_sampler* start(const llama_vocab* vocab, const common_params_sampling& params);

// These two take what start() gave. The first throws if the output cannot go on.
inline void check(const llama_sampler* guide);
inline bool is_shortened(const llama_sampler* guide);

namespace detail {

// One Compiler serves the process, which samples under grammars from one model. That model may be
// unloaded and loaded again.
inline Compiler compiler_for(const llama_vocab* vocab) {
  static std::mutex mutex;
  static const llama_vocab* known = nullptr;
  static std::optional<Compiler> compiler;
  const std::lock_guard lock(mutex);
  if (vocab != known) {
    VocabularyOptions options;
    options.strips_leading_space = false;  // The server sends each piece as it is.
    Limits limits;
    limits.step_work = 500'000;  // Every request waits for every other's steps.
    compiler.emplace(make_vocabulary(vocab, options), limits);
    known = vocab;
  }
  return *compiler;
}

inline Constraint compile(const llama_vocab* vocab, const common_grammar& source) {
  const Compiler compiler = compiler_for(vocab);
  try {
    return is_gbnf(source.grammar) ? compiler.ebnf(source.grammar) : compiler.lark(source.grammar);
  } catch (const Error& error) {
    if (source.type == COMMON_GRAMMAR_TYPE_USER) throw;
    // The client never sees a grammar that the server wrote, so its lines would mean nothing.
    throw Error(error.code(), error.message(), {error.location().pointer});
  }
}

inline Triggers triggers_of(const common_params_sampling& params) {
  Triggers triggers;
  for (const common_grammar_trigger& trigger : params.grammar_triggers) {
    if (trigger.type == COMMON_GRAMMAR_TRIGGER_TYPE_TOKEN) {
      triggers.tokens.push_back(trigger.token);
    } else if (trigger.type == COMMON_GRAMMAR_TRIGGER_TYPE_WORD) {
      triggers.words.push_back(trigger.value);
    } else if (trigger.type == COMMON_GRAMMAR_TRIGGER_TYPE_PATTERN) {
      triggers.patterns.push_back(trigger.value);
    } else if (trigger.type == COMMON_GRAMMAR_TRIGGER_TYPE_PATTERN_FULL) {
      triggers.patterns.push_back("^(?:" + trigger.value + ")$");
    } else {
      throw Error(ErrorCode::invalid_argument,
                  "no trigger has the type " + std::to_string(trigger.type));
    }
  }
  return triggers;
}

// The end of the prompt, with which a chat template's grammar starts.
inline std::vector<llama_cpp::detail::Piece> opening(const llama_vocab* vocab,
                                                     const common_params_sampling& params) {
  std::vector<llama_cpp::detail::Piece> pieces;
  const std::string& text = params.generation_prompt;
  if (text.empty() || !common_grammar_needs_prefill(params.grammar)) return pieces;
  for (const llama_token token : common_tokenize(vocab, text, false, true)) {
    pieces.push_back({token, llama_cpp::detail::piece(vocab, token)});
  }
  // A SentencePiece tokenizer puts a space before the text.
  if (!pieces.empty() && pieces[0].text[0] == ' ' && text[0] != ' ') {
    pieces[0] = {std::nullopt, pieces[0].text.substr(1)};
  }
  return pieces;
}

inline llama_sampler* make_guide(const llama_vocab* vocab, const common_params_sampling& params,
                                 std::optional<std::size_t> budget) {
  const Constraint constraint = compile(vocab, params.grammar);
  if (params.grammar_lazy) return make_lazy_sampler(constraint, triggers_of(params));
  const std::vector<llama_cpp::detail::Piece> pieces = opening(vocab, params);
  MatcherOptions options;
  options.max_tokens = budget;
  for (const llama_cpp::detail::Piece& piece : pieces) {
    if (budget && piece.token) ++*options.max_tokens;  // The matcher counts the prompt's too.
  }
  auto sampler = std::make_unique<llama_cpp::detail::Sampler>(constraint, options);
  sampler->catch_up(pieces, "the start of the assistant's turn");
  return llama_cpp::detail::wrap(std::move(sampler));
}

template <typename Step>
auto blame_client(const Step& step) {
  try {
    return step();
  } catch (const Error& error) {
    throw std::invalid_argument(std::string("Guideway: ") + error.what());
  }
}

}  // namespace detail

inline std::string schema_expression(const common_json& schema, const common_json& document) {
  common_json root = schema;
  // llama.cpp takes this for an object, and a tool's arguments must be one.
  if (root.contains("properties") && !root.contains("type")) root["type"] = "object";
  std::string text = root.dump();
  if (&schema != &document && text.find("\"$ref\"") != std::string::npos) {
    // References start from the document, so it comes along, and the schema goes back into it.
    common_json whole = document;
    whole.erase("$schema");
    whole["$id"] = "urn:guideway:document";
    whole["$defs"]["guideway-part"] = root;
    text = R"({"$ref":"urn:guideway:document#/$defs/guideway-part","$defs":{"document":)" +
           whole.dump() + "}}";
    if (text.size() * document.value("properties", common_json()).size() > Limits().source_bytes) {
      throw std::invalid_argument("Guideway: a tool has too many parameters with references");
    }
  }
  return "JsonSchema(" + gbnf_format_literal(text) + ")";
}

inline std::string other_tokens_expression(const std::vector<std::uint32_t>& tokens) {
  std::string text = "ExcludeToken(";
  for (const std::uint32_t token : tokens) text += std::to_string(token) + ", ";
  return text + "control_tokens=true)";
}

inline void prepare(const llama_vocab* vocab, common_params_sampling& params,
                    std::optional<std::size_t> budget) {
  if (params.grammar.empty()) return;
  params.guide.reset(
      detail::blame_client([&] { return detail::make_guide(vocab, params, budget); }),
      llama_sampler_free);
}

inline llama_sampler* start(const llama_vocab* vocab, const common_params_sampling& params) {
  if (params.grammar.empty()) return nullptr;
  if (!params.guide) {
    return detail::blame_client([&] { return detail::make_guide(vocab, params, std::nullopt); });
  }
  llama_sampler* const guide = llama_sampler_clone(params.guide.get());
  if (guide == nullptr) throw std::bad_alloc();
  return guide;
}

inline void check(const llama_sampler* guide) {
  if (guide != nullptr) detail::blame_client([&] { throw_if_failed(guide); });
}

inline bool is_shortened(const llama_sampler* guide) {
  return guide != nullptr && detail::blame_client([&] { return shortened_at(guide); });
}

}  // namespace guideway::llama_cpp::server
