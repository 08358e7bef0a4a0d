#include "cli/trace.h"

#include <chrono>
#include <functional>
#include <stdexcept>

#include "cli/command.h"
#include "cli/input.h"
#include "cli/mismatch.h"
#include "cli/sampler.h"
#include "support/format.h"

namespace guideway::cli {
namespace {

// Gives the next token, or nothing at the end.
using Chooser = std::function<std::optional<TokenId>(const Mask&)>;

class Tracer {
 public:
  Tracer(const Constraint& constraint, std::optional<std::size_t> max_tokens)
      : vocabulary_(constraint.vocabulary()), matcher_(constraint, {std::nullopt, max_tokens}) {
    trace_.vocabulary_size = vocabulary_.size();
  }

  Trace run(const Chooser& choose) && {
    Mask mask(vocabulary_);
    while (take_step(mask, choose)) continue;
    const bool refused = !trace_.steps.empty() && trace_.steps.back().refused;
    if (refused || !(matcher_.is_finished() || matcher_.is_complete())) {
      trace_.fault = fmt::format("{}\nexpected {}\n",
                                 refused ? "the last token is refused" : "the output ends too soon",
                                 describe_next(matcher_, vocabulary_));
    }
    mark_forced_and_drafted();
    return std::move(trace_);
  }

 private:
  bool take_step(Mask& mask, const Chooser& choose) {
    using Clock = std::chrono::steady_clock;
    const Clock::time_point start = Clock::now();
    mask.fill(matcher_);
    const Clock::time_point masked = Clock::now();
    const std::optional<TokenId> token = choose(mask);
    if (!token) return false;
    const Clock::time_point chosen = Clock::now();
    const bool accepted = matcher_.accept(*token);
    const std::chrono::duration<double, std::micro> time =
        (Clock::now() - chosen) + (masked - start);
    trace_.steps.push_back(
        {*token, spelling(vocabulary_, *token), mask.count(), time.count(), false, !accepted});
    return accepted;
  }

  // A second pass, since looking ahead would do some of the work that the first one times.
  void mark_forced_and_drafted() {
    constexpr std::size_t kLongestDraft = 16;
    std::vector<TokenId> draft;
    bool last_was_drafted = false;
    matcher_.reset();
    for (Step& step : trace_.steps) {
      if (!last_was_drafted) draft = matcher_.propose(kLongestDraft);
      step.drafted = last_was_drafted = !draft.empty() && draft.front() == step.token;
      if (step.drafted) draft.erase(draft.begin());
      const std::string_view bytes = vocabulary_.token_bytes(step.token);
      const bool spelled = !bytes.empty() && matcher_.forced_text(bytes.size()) == bytes;
      step.forced = matcher_.accept(step.token) && (spelled || step.allowed == 1);
    }
  }

  const Vocabulary& vocabulary_;
  Matcher matcher_;
  Trace trace_;
};

Trace trace_ids(const Constraint& constraint, const Arguments& arguments) {
  Progress progress("tokens", arguments.ids.size());
  std::size_t next = 0;
  const auto choose = [&](const Mask&) -> std::optional<TokenId> {
    progress.update(next);
    if (next == arguments.ids.size()) return std::nullopt;
    return arguments.ids[next++];
  };
  return Tracer(constraint, arguments.max_tokens).run(choose);
}

Trace trace_random(const Constraint& constraint, const Arguments& arguments) {
  const std::size_t max_tokens = arguments.max_tokens.value_or(kDefaultMaxTokens);
  Sampler sampler(constraint.vocabulary(), arguments.seed);
  Progress progress("tokens at most", max_tokens);
  std::size_t done = 0;
  std::optional<TokenId> last;
  return Tracer(constraint, max_tokens).run([&](const Mask& mask) -> std::optional<TokenId> {
    progress.update(done++);
    if (last && is_stop(constraint.vocabulary(), *last)) return std::nullopt;
    return last = sampler.draw(mask);
  });
}

// Whether a token at the start of the text would take a part of an added or control token's name.
// An encoder cuts those out first.
bool runs_into_name(const Vocabulary& vocabulary, TokenId token, std::string_view text) {
  if (!vocabulary.token_name(token).empty()) return false;
  for (std::size_t i = 1; i < vocabulary.token_bytes(token).size(); ++i) {
    if (vocabulary.find_token_at_start(text.substr(i))) return true;
  }
  return false;
}

// Cuts the text into the longest tokens that are allowed.
Trace trace_text(const Constraint& constraint, const Text& text, const Arguments& arguments) {
  const Vocabulary& vocabulary = constraint.vocabulary();
  const TokenTable table(vocabulary, TokenTable::kAll);
  const std::string encoded = (vocabulary.strips_leading_space() ? " " : "") + text.bytes;
  std::string_view rest = encoded;
  Progress progress("bytes", encoded.size());
  const auto choose = [&](const Mask& mask) -> std::optional<TokenId> {
    progress.update(encoded.size() - rest.size());
    auto found = table.longest(rest, [&](TokenId token) {
      return mask.has(token) && !runs_into_name(vocabulary, token, rest);
    });
    if (!found) found = table.longest(rest, [&](TokenId token) { return mask.has(token); });
    if (!found) found = table.longest(rest, [](TokenId) { return true; });
    if (!found) return std::nullopt;
    rest.remove_prefix(found->size);
    return found->token;
  };
  Trace trace = Tracer(constraint, arguments.max_tokens).run(choose);
  progress.erase();
  if (trace.fault.empty() && rest.empty()) return trace;
  if (const std::optional<Mismatch> mismatch = find_mismatch(constraint, text.bytes)) {
    trace.fault = explain(*mismatch, text.name, text.bytes, {arguments.color && !arguments.html});
  } else {
    trace.fault = "the text matches, but its longest tokens do not spell it within the limits\n";
  }
  return trace;
}

Trace trace_output(const Constraint& constraint, const Arguments& arguments) {
  const std::vector<Text> texts = load_texts(constraint, arguments);
  if (texts.size() + (arguments.ids.empty() ? 0 : 1) > 1) {
    throw std::invalid_argument("trace takes one output at most: a file, --text or --ids");
  }
  if (!texts.empty()) return trace_text(constraint, texts[0], arguments);
  return arguments.ids.empty() ? trace_random(constraint, arguments)
                               : trace_ids(constraint, arguments);
}

}  // namespace

ExitStatus trace(const Constraint& constraint, const Arguments& arguments) {
  const Trace result = trace_output(constraint, arguments);
  fmt::print("{}", arguments.html ? as_page(result) : as_table(result, {arguments.color}));
  return result.fault.empty() ? kSuccess : kRefused;
}

}  // namespace guideway::cli
