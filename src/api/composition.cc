#include "api/composition.h"

#include <algorithm>
#include <set>
#include <string>
#include <utility>

#include "frontend/banned/banned.h"
#include "frontend/compose/lower.h"
#include "frontend/compose/markers.h"
#include "guideway/error.h"
#include "support/text.h"
#include "support/work.h"

namespace guideway {
namespace {

// A composite is built whole, parts and all. So that nesting does not build each part once for
// every level above it, a composite deeper than this waits for its first use.
constexpr std::size_t kDeepestBuiltAtOnce = 8;

// The recipe of a constraint that is an expression.
struct Composite {
  composition::Part root;
  std::size_t depth;  // How many calls deep it is.

  grammar::RuleState* operator()(grammar::Workspace& workspace) const {
    return composition::lower(*root, workspace);
  }
};

// The recipe of a constraint with banned words.
struct Filtered {
  std::shared_ptr<const Constraint::Impl> within;
  std::vector<std::string> words;
  BanOptions options;

  grammar::RuleState* operator()(grammar::Workspace& workspace) const {
    banned::install(words, options, workspace);
    return within->recipe()(workspace);
  }
};

void check_part(const Compiler::Impl& compiler, const Constraint& part, const std::string& name) {
  if (&part.impl()->compiler() != compiler.core().get()) {
    throw Error(ErrorCode::invalid_argument, name + " is not from this Compiler");
  }
  if (part.impl()->recipe().target<Filtered>() != nullptr) {
    throw Error(ErrorCode::unsupported,
                name + " has banned words: ban them once, on the whole output");
  }
}

std::vector<Unenforced> notes_of(Span<const Constraint> parts) {
  std::vector<Unenforced> notes;
  std::set<std::pair<std::string_view, std::string_view>> seen;
  for (const Constraint& part : parts) {
    for (const Unenforced& note : part.unenforced()) {
      if (seen.emplace(note.pointer, note.reason).second) notes.push_back(note);
    }
  }
  return notes;
}

void check_text(const Compiler::Impl& compiler, std::string_view text) {
  compiler.check_source_size(text.size());
  require_utf8(text);
}

std::uint32_t repeat_count(std::size_t count) {
  if (count < regular::kUnbounded) return static_cast<std::uint32_t>(count);
  throw Error(ErrorCode::invalid_argument, "a count of repeats must be below 4294967295");
}

}  // namespace

Constraint compile_expression(Compiler::Impl& compiler, RequestKey key,
                              const std::function<composition::Part()>& write) {
  return compiler.cached(std::move(key), [&] { return compiler.compile(Composite{write(), 1}); });
}

Constraint compose(Compiler::Impl& compiler, RequestKey key, Span<const Constraint> parts,
                   const std::function<composition::Part(std::vector<composition::Part>)>& join) {
  const Limits& limits = compiler.limits();
  std::vector<composition::Part> expressions;
  std::size_t depth = 1;
  for (const Constraint& part : parts) {
    const std::shared_ptr<Constraint::Impl>& impl = part.impl();
    check_part(compiler, part, "part " + std::to_string(expressions.size()));
    key.add(part);
    if (const auto* composite = impl->recipe().target<Composite>()) {
      depth = std::max(depth, composite->depth + 1);
      expressions.push_back(composite->root);
    } else {
      expressions.push_back(
          composition::embed(std::shared_ptr<const composition::Recipe>(impl, &impl->recipe())));
    }
  }
  Composite whole = [&] {
    const WorkScope scope = compiler.scope();
    return Composite{join(std::move(expressions)), depth};
  }();
  if (whole.root->height > limits.nesting) throw_limit_exceeded("nesting", limits.nesting);
  if (depth > kDeepestBuiltAtOnce) return compiler.compile(std::move(whole), notes_of(parts));
  return compiler.cached(std::move(key), [&] { return compiler.compile(std::move(whole)); });
}

Constraint Compiler::sequence(const std::vector<Constraint>& parts) const {
  return compose(*impl_, RequestKey("sequence"), parts, composition::sequence);
}

Constraint Compiler::alternative(const std::vector<Constraint>& options) const {
  if (options.empty()) throw Error(ErrorCode::unsatisfiable, "there is nothing to choose from");
  return compose(*impl_, RequestKey("alternative"), options, composition::choice);
}

Constraint Compiler::repeat(const Constraint& body, std::size_t min,
                            std::optional<std::size_t> max) const {
  if (max && min > *max) throw Error(ErrorCode::invalid_argument, "min is greater than max");
  return compose(*impl_, RequestKey("repeat", min, max), {&body, 1},
                 [&](const std::vector<composition::Part>& parts) {
                   return composition::repeat(parts[0], repeat_count(min),
                                              max ? repeat_count(*max) : regular::kUnbounded);
                 });
}

Constraint Compiler::literal(std::string_view text) const {
  check_text(*impl_, text);
  return compile_expression(*impl_, RequestKey("literal", text),
                            [&] { return composition::literal(std::string(text)); });
}

Constraint Compiler::marker(std::string_view text) const {
  check_text(*impl_, text);
  return compile_expression(*impl_, RequestKey("marker", text),
                            [&] { return composition::Markers(vocabulary()).marked(text); });
}

Constraint Compiler::special_token(TokenId token) const {
  if (!vocabulary().is_control(token) && vocabulary().token_bytes(token).empty()) {
    throw Error(ErrorCode::invalid_argument, "token " + std::to_string(token) + " is padding");
  }
  return compile_expression(*impl_, RequestKey("special_token", token),
                            [&] { return composition::tokens({token}); });
}

Constraint Compiler::special_token(std::string_view name) const {
  if (const std::optional<TokenId> token = vocabulary().find_token(name)) {
    return special_token(*token);
  }
  throw Error(ErrorCode::invalid_argument, "the vocabulary has no token named " + quote(name));
}

Constraint Compiler::free_text(const std::vector<std::string>& until,
                               std::optional<std::size_t> max_tokens) const {
  for (const std::string& text : until) {
    check_text(*impl_, text);
    if (text.empty()) throw Error(ErrorCode::invalid_argument, "a marker cannot be empty");
  }
  return compile_expression(*impl_, RequestKey("free_text", until, max_tokens), [&] {
    return composition::Markers(vocabulary()).until(until, max_tokens);
  });
}

Constraint Compiler::ban_words(const std::vector<std::string>& words, const Constraint& within,
                               const BanOptions& options) const {
  check_part(*impl_, within, "the constraint");
  std::size_t bytes = 0;
  for (const std::string& word : words) bytes += word.size();
  impl_->check_source_size(bytes);
  return impl_->cached(
      RequestKey("ban_words", words, within, options.ignore_case, options.whole_words), [&] {
        return impl_->compile(Filtered{within.impl(), words, options});
      });
}

Constraint Compiler::ban_words(const std::vector<std::string>& words,
                               const BanOptions& options) const {
  return ban_words(words, free_text(), options);
}

}  // namespace guideway
