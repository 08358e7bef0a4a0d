#include "completion/judge.h"

#include <algorithm>
#include <optional>

#include "support/work.h"

namespace guideway::completion {

using Kind = Completion::Kind;

Judge::Judge(Completer& completer, const Position& position, Output& output, std::uint64_t tokens)
    : completer_(completer),
      recognizer_(completer.parts().recognizer),
      position_(position),
      output_(output),
      allowance_{tokens, position.size + completer.max_token_bytes()} {}

parser::Symbol Judge::write(TokenId token) {
  return recognizer_.write_token(output_, position_.size, *position_.state, token,
                                 completer_.is_stop(token));
}

Completion Judge::after(TokenId token) {
  const Completion verdict = after_any_output(token);
  return verdict.kind() != Kind::unknown ? verdict : after_real(write(token), allowance_);
}

Completion Judge::after_text(std::string_view text, Writer writer) {
  const parser::Symbol symbol = Recognizer::write_text(output_, position_.size, text, writer);
  return after_real(symbol, {allowance_.tokens, symbol.output.size()});
}

// It reads the token as the mask planner does, so that a TokenPartition lists the very same ways.
Completion Judge::after_any_output(TokenId token) {
  spend(8);
  const bool is_stop = completer_.is_stop(token);
  if (is_stop && recognizer_.may_end(position_)) return Completion(&kEmptyText);
  const parser::Symbol symbol = write(token);
  const parser::Parser::BlindStep step =
      recognizer_.parser().advance_blindly(*position_.state, symbol);
  Finding finding;
  if (step.state != nullptr) {
    const std::optional<FilterState> filter = recognizer_.filter_after(position_, symbol);
    if (!filter) return Completion::none();
    finding = find({step.state, *filter}, allowance_, is_stop);
    if (finding.proof.is_known()) return finding.proof;
  }
  const auto is_uncertain = [&] {
    return std::ranges::binary_search(completer_.parts().planner.plan(*position_.state).uncertain,
                                      token);
  };
  // The real text may open a way that was left out, or shorten one that was only bounded.
  const bool needs_output = (finding.has_unknown && !finding.has_known) ||
                            (step.met_capture && finding.has_at_most) ||
                            (step.met_guess && is_uncertain());
  return needs_output ? Completion::unknown() : Completion::none();
}

Completion Judge::after_real(const parser::Symbol& symbol, const Allowance& allowance) {
  const std::optional<Position> next = recognizer_.advance(position_, symbol);
  if (!next) return Completion::none();
  const Finding finding = find(*next, allowance, completer_.is_stop(symbol.token));
  // A search takes long, so a way that is known to be too long speaks for all.
  if (finding.has_known || !finding.has_unknown) return finding.proof;
  const Completion found = completer_.estimator().realize(*next, output_, Completion::unknown());
  return completer_.fits(found, allowance) ? found : Completion::none();
}

// Under a ban, a way is first estimated from the most lenient state, as the refiner does for all
// the tokens that take it. If that is clean from the real state, no completion from there is
// shorter.
Judge::Finding Judge::find(const Position& position, const Allowance& allowance, bool after_stop) {
  // A stop token that the grammar names finishes the output if that may end.
  if (after_stop && recognizer_.may_end(position)) return {Completion(&kEmptyText), true};
  Estimator& estimator = completer_.estimator(effort_);
  const WordFilter* filter = recognizer_.filter();
  const FilterState first = filter != nullptr && position.filter.is_plainly_between_characters()
                                ? filter->most_lenient()
                                : position.filter;
  Finding finding;
  for_each_way(*position.state, [&](const auto& way) {
    if (finding.proof.is_known()) return;
    Completion estimate = estimator.of(way, first);
    bool fits = completer_.fits(estimate, allowance);
    if (fits && first != position.filter &&
        !completer_.opening(0, estimate.text()).is_clean_from(*filter, position.filter)) {
      estimate = estimator.of(way, position.filter);
      fits = completer_.fits(estimate, allowance);
    }
    if (fits) finding.proof = estimate;
    finding.has_known |= estimate.is_known();
    finding.has_at_most |= estimate.kind() == Kind::at_most;
    finding.has_unknown |= estimate.kind() == Kind::unknown;
  });
  return finding;
}

}  // namespace guideway::completion
