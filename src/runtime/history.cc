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
      last_{.state = program.start(), .complete = program.recognizer().may_end({program.start()})},
      filter_states_(has_ban_ ? 1 : 0) {
  constexpr std::size_t kUsualBytes = 512;
  sort_distinct(stop_tokens_);
  output_.text.resize(kUsualBytes);
}

bool History::is_stop(TokenId token) const {
  return std::ranges::binary_search(stop_tokens_, token);
}

completion::Position History::position(std::size_t number) const {
  const Step& at = step(number);
  return {at.state, has_ban_ ? filter_states_[number] : completion::FilterState{}, at.text_size,
          bank_of(at)};
}

std::span<const std::uint32_t> History::bank_of(const Step& step) const {
  if (!step.has_bank) return {};
  return std::span(banks_).first(step.bank_end - 1).last(banks_[step.bank_end - 1]);
}

bool History::take(TokenId token, bool is_trial) {
  GUIDEWAY_DCHECK(!is_finished());
  const bool stops = is_stop(token);
  // Where the output may end, a stop token ends it. Elsewhere the grammar may name it, and then it
  // ends the output only if that may end after it.
  parser::Symbol symbol =
      stops && is_complete()
          ? Recognizer::write_text(output_, last_.text_size, {})
          : program_->recognizer().write_token(output_, last_.text_size, state(), token, stops);
  symbol.is_trial = is_trial;
  if (!advance(symbol)) return false;
  last_.token = token;
  last_.finished = stops && is_complete();
  return true;
}

bool History::accept_text(std::string_view text, Writer writer) {
  GUIDEWAY_DCHECK(!is_finished());
  return advance(Recognizer::write_text(output_, last_.text_size, text, writer));
}

bool History::allows(TokenId token) {
  if (!take(token, true)) return false;
  rollback(1);
  return true;
}

bool History::advance(const parser::Symbol& symbol) {
  const Recognizer& recognizer = program_->recognizer();
  bank_.clear();
  for (const std::uint32_t count : bank_of(last_)) bank_.push_back(count);
  const parser::ParserState* next =
      recognizer.parser().advance(state(), symbol, recognizer.counters(), bank_);
  if (next == nullptr) return false;
  bool complete = next->complete;
  if (has_ban_) {
    const std::optional<completion::FilterState> filter =
        recognizer.filter_after(position(length()), symbol);
    if (!filter) return false;
    complete = recognizer.may_end({next, *filter});
    filter_states_.resize(length() + 2);
    filter_states_.back() = *filter;
  }
  std::uint32_t bank_end = last_.bank_end;
  if (!bank_.empty()) {
    banks_.resize(bank_end);
    for (const std::uint32_t count : bank_) banks_.push_back(count);
    banks_.push_back(static_cast<std::uint32_t>(bank_.size()));
    bank_end = static_cast<std::uint32_t>(banks_.size());
  }
  earlier_.push_back(last_);
  ++length_;
  last_ = {.state = next,
           .text_size = symbol.output.size(),
           .complete = complete,
           .may_spell_markers = symbol.may_spell_markers,
           .has_bank = !bank_.empty(),
           .bank_end = bank_end};
  return true;
}

bool History::catch_up(const History& leader, std::size_t most) {
  rollback(length_ - std::min(length_, leader.unchanged_for(Reader::follower)));
  leader.note_reading(Reader::follower);
  for (; most > 0 && length_ < leader.length_; --most) {
    const Step& step = leader.step(length_ + 1);
    const std::string_view text = leader.text().substr(0, step.text_size).substr(last_.text_size);
    const Writer writer = step.may_spell_markers ? Writer::caller : Writer::model;
    if (!(step.token >= 0 ? accept(step.token) : accept_text(text, writer))) {
      throw_failed_check("a step is taken on replay", __FILE__, __LINE__);
    }
  }
  return length_ == leader.length_;
}

parser::Symbol History::symbol(std::size_t number) const {
  const Step& before = step(number - 1);
  const Step& after = step(number);
  parser::Symbol symbol{text().substr(0, after.text_size),
                        std::size_t{after.text_size} - before.text_size};
  symbol.may_spell_markers = after.may_spell_markers;
  if (after.token < 0 || (is_stop(after.token) && before.complete)) return symbol;
  symbol.token = after.token;
  symbol.has_text =
      !is_stop(after.token) && !program_->cache().vocabulary.token_bytes(after.token).empty();
  return symbol;
}

}  // namespace guideway::runtime
