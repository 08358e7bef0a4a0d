#include "runtime/history.h"

#include <algorithm>
#include <utility>

#include "support/check.h"
#include "support/sorted.h"

namespace guideway::runtime {

using completion::Recognizer;

// Far more than a schema, a regex or an LR grammar takes, so that their length never matters.
void extend_for_text(WorkScope& scope, std::size_t size) {
  constexpr std::size_t kWorkForEachByte = 128;
  constexpr std::size_t kMemoryForEachByte = 1024;
  scope.extend(size * kWorkForEachByte, size * kMemoryForEachByte);
}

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

bool History::accept_text(std::string_view text, Writer writer) {
  GUIDEWAY_DCHECK(!is_finished());
  return advance(Recognizer::write_text(text_, last_.text_size, text, writer));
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
  last_ = {next, symbol.output.size(), -1, complete, false, symbol.may_spell_markers};
  return true;
}

// The filter's states hold in every program.
void History::move_to(Program& program) {
  program_ = &program;
  const auto at = [&](std::size_t i) -> Step& { return i < length() ? earlier_[i] : last_; };
  at(0).state = program.start();
  for (std::size_t i = 1; i <= length(); ++i) {
    at(i).state = program.recognizer().parser().advance(*at(i - 1).state, symbol(i));
    if (at(i).state == nullptr) throw_failed_check("a step is taken on replay", __FILE__, __LINE__);
  }
}

parser::Symbol History::symbol(std::size_t number) const {
  const Step& before = step(number - 1);
  const Step& after = step(number);
  parser::Symbol symbol{{text_.data(), after.text_size}, after.text_size - before.text_size};
  symbol.may_spell_markers = after.may_spell_markers;
  if (after.token < 0 || (is_stop(after.token) && before.complete)) return symbol;
  symbol.token = after.token;
  symbol.has_text =
      !is_stop(after.token) && !program_->cache().vocabulary.token_bytes(after.token).empty();
  return symbol;
}

}  // namespace guideway::runtime
