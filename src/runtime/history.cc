#include "runtime/history.h"

#include <algorithm>
#include <utility>

#include "support/check.h"
#include "support/sorted.h"

namespace guideway::runtime {

using completion::Recognizer;

History::History(Program& program, std::vector<TokenId> stop_tokens)
    : program_(&program),
      has_ban_(program.recognizer().filter() != nullptr),
      stop_tokens_(std::move(stop_tokens)),
      last_{program.start(), 0, -1, program.recognizer().may_end({program.start()}), false},
      filter_states_(has_ban_ ? 1 : 0) {
  sort_distinct(stop_tokens_);
  earlier_.reserve(kUsualLength);
  text_.resize(4 * kUsualLength);
}

bool History::is_stop(TokenId token) const {
  return std::ranges::binary_search(stop_tokens_, token);
}

completion::Position History::position(std::size_t number) const {
  return {step(number).state, has_ban_ ? filter_states_[number] : completion::FilterState{},
          step(number).text_size};
}

bool History::accept(TokenId token) {
  GUIDEWAY_DCHECK(!is_finished());
  const bool stops = is_stop(token);
  // Where the output may end, a stop token ends it. Elsewhere the grammar may name it, and then it
  // ends the output only if that may end after it.
  if (!advance(stops && is_complete() ? Recognizer::write_text(text_, last_.text_size, {})
                                      : program_->recognizer().write_token(
                                            text_, last_.text_size, state(), token, stops))) {
    return false;
  }
  last_.token = token;
  last_.finished = stops && is_complete();
  return true;
}

bool History::accept_text(std::string_view text) {
  GUIDEWAY_DCHECK(!is_finished());
  parser::Symbol symbol = Recognizer::write_text(text_, last_.text_size, text);
  symbol.may_spell_markers = true;
  return advance(symbol);
}

bool History::allows(TokenId token) {
  if (!accept(token)) return false;
  rollback(1);
  return true;
}

bool History::advance(const parser::Symbol& symbol) {
  const Recognizer& recognizer = program_->recognizer();
  const parser::ParserState* next = recognizer.parser().advance(state(), symbol);
  if (next == nullptr) return false;
  bool complete = next->closure->complete;
  if (has_ban_) {
    const std::optional<completion::FilterState> filter =
        recognizer.filter_after(position(length()), symbol);
    if (!filter) return false;
    complete = recognizer.may_end({next, *filter});
    filter_states_.resize(length() + 2);
    filter_states_.back() = *filter;
  }
  earlier_.push_back(last_);
  last_ = {next, symbol.output.size(), -1, complete, false};
  return true;
}

void History::move_to(Program& program) {
  program_ = &program;
  const auto at = [&](std::size_t i) -> Step& { return i < length() ? earlier_[i] : last_; };
  at(0).state = program.start();
  for (std::size_t i = 1; i <= length(); ++i) {
    at(i).state = repeat(at(i - 1), at(i));
    if (at(i).state == nullptr) throw_failed_check("a step is taken on replay", __FILE__, __LINE__);
  }
}

// The parser's part of accept() or accept_text(). The filter's states hold in every program.
const parser::ParserState* History::repeat(const Step& before, const Step& step) const {
  parser::Symbol symbol{
      {text_.data(), step.text_size}, step.text_size - before.text_size, step.token};
  if (step.token < 0) {
    symbol.may_spell_markers = true;
  } else if (is_stop(step.token)) {
    if (before.complete) return before.state;
    symbol.has_text = false;
  } else {
    symbol.has_text = !program_->cache().vocabulary.token_bytes(step.token).empty();
  }
  return program_->recognizer().parser().advance(*before.state, symbol);
}

}  // namespace guideway::runtime
