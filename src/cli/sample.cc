#include <stdexcept>

#include "cli/command.h"
#include "cli/display.h"
#include "cli/sampler.h"
#include "json/spelling.h"
#include "support/format.h"

namespace guideway::cli {
namespace {

std::string generate(Matcher& matcher, Sampler& sampler, const Vocabulary& vocabulary) {
  Mask mask(vocabulary);
  std::string text;
  for (matcher.reset(); !matcher.is_finished();) {
    mask.fill(matcher);
    const TokenId token = sampler.draw(mask);
    // A stop token is a part of the output only where the constraint asks for it.
    const bool only_stops = matcher.is_complete() && is_stop(vocabulary, token);
    if (!matcher.accept(token)) throw std::logic_error("a token of the mask was refused");
    if (!only_stops) text += spelling(vocabulary, token);
  }
  if (vocabulary.strips_leading_space() && text.starts_with(' ')) text.erase(0, 1);
  return text;
}

}  // namespace

ExitStatus sample(const Constraint& constraint, const Arguments& arguments) {
  Matcher matcher(constraint, {std::nullopt, arguments.max_tokens.value_or(kDefaultMaxTokens)});
  Sampler sampler(constraint.vocabulary(), arguments.seed);
  Progress progress("samples", arguments.count);
  const bool on_terminal = is_terminal(stdout);
  for (std::size_t done = 0; done < arguments.count; ++done) {
    progress.update(done);
    std::string text = generate(matcher, sampler, constraint.vocabulary());
    if (arguments.jsonl) text = json::spell(text);
    if (on_terminal) progress.erase();
    fmt::print("{}\n", on_terminal ? visible_lines(text) : text);
  }
  return kSuccess;
}

}  // namespace guideway::cli
