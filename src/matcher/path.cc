#include "matcher/path.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace guideway::matcher {

Path::Path(std::shared_ptr<Program> program, std::vector<TokenId> stop_tokens)
    : program_(std::move(program)),
      screen_(program_->screen()),
      stop_tokens_(std::move(stop_tokens)) {
  earlier_.reserve(kUsualLength);
  text_.resize(4 * kUsualLength);
  if (screen_ != nullptr) filter_states_.emplace_back();
  last_ = {program_->start(), 0, -1, may_end(*program_->start(), 0), false};
}

void Path::move_to(std::shared_ptr<Program> program) {
  program_ = std::move(program);
  screen_ = program_->screen();
  const auto step = [&](std::size_t i) -> Step& { return i < length() ? earlier_[i] : last_; };
  step(0).position = program_->start();
  for (std::size_t i = 1; i <= length(); ++i) {
    step(i).position = repeat(step(i - 1), step(i));
    if (step(i).position == nullptr) throw std::logic_error("a step was refused on replay");
  }
}

// The parser's part of accept() or accept_text(). The filter's states hold in every program.
const Position* Path::repeat(const Step& before, const Step& step) {
  Symbol symbol{{text_.data(), step.text_size}, step.text_size - before.text_size, step.token};
  if (step.token >= 0 && is_stop(step.token)) {
    if (before.complete) return before.position;
    symbol.has_text = false;
  } else if (step.token >= 0) {
    symbol.has_text = !program_->cache().vocabulary.token_bytes(step.token).empty();
  }
  return program_->advance(*before.position, symbol);
}

bool Path::may_end(const Position& position, std::size_t step) const {
  return position.closure->complete &&
         (screen_ == nullptr || screen_->filter().may_end(filter_states_[step]));
}

void Path::fill_mask(Mask mask) {
  if (is_finished()) {
    std::ranges::fill(mask, 0);
    for (const TokenId token : stop_tokens_) allow(mask.data(), token);
    return;
  }
  const Plan& plan = program_->plan(position());
  if (screen_ != nullptr) {
    verdict().write(mask);
  } else {
    plan.write(program_->cache().index, mask);
  }
  for (const TokenId token : plan.suspects) {
    if (!is_allowed(mask.data(), token) && allows(token)) allow(mask.data(), token);
  }
  for (const TokenId token : stop_tokens_) {
    if (is_complete() || (position().closure->reads_tokens && allows(token))) {
      allow(mask.data(), token);
    } else {
      forbid(mask.data(), token);
    }
  }
}

const Screen::Verdict& Path::verdict() {
  if (const Screen::Verdict* known = screen_->find_verdict(position(), filter_state()))
    return *known;
  std::vector<std::uint32_t> mask(program_->cache().vocabulary.mask_words());
  program_->plan(position()).write(program_->cache().index, mask);
  // Other paths share the verdict, and may have other stop tokens.
  const auto trial = [&](TokenId token) -> const Text* {
    const Undo undo{*this, length()};
    return accept_other(token) ? screen_->shortest_completion(position(), filter_state()) : nullptr;
  };
  return screen_->add_verdict(position(), filter_state(), program_->survey(position()), mask,
                              trial);
}

bool Path::accept(TokenId token) {
  return !is_finished() && (is_stop(token) ? accept_stop(token) : accept_other(token));
}

bool Path::accept_text(std::string_view text) { return !is_finished() && advance(text, -1, true); }

bool Path::allows(TokenId token) {
  return look_after(token, false, [] { return true; });
}

bool Path::is_stop(TokenId token) const {
  return std::ranges::find(stop_tokens_, token) != stop_tokens_.end();
}

// A stop token that the grammar names finishes the output only if the grammar may end after it.
bool Path::accept_stop(TokenId token) {
  if (is_complete()) {
    if (!advance({}, -1, true)) return false;
    last_.token = token;
  } else if (!advance({}, token, false)) {
    return false;
  }
  last_.finished = is_complete();
  return true;
}

bool Path::accept_other(TokenId token) {
  std::string_view bytes = program_->cache().vocabulary.token_bytes(token);
  const bool has_text = !bytes.empty();
  if (position().strips_space && bytes.starts_with(' ')) bytes.remove_prefix(1);
  return advance(bytes, token, has_text);
}

bool Path::advance(std::string_view bytes, TokenId token, bool has_text) {
  const std::size_t size = last_.text_size + bytes.size();
  if (size > text_.size()) text_.resize(2 * size);
  bytes.copy(text_.data() + last_.text_size, bytes.size());
  const Symbol symbol{{text_.data(), size}, bytes.size(), token, has_text};
  const Position* next = program_->advance(position(), symbol);
  if (next == nullptr || (screen_ != nullptr && !pass_filter(symbol, *next))) return false;
  const bool complete = may_end(*next, length() + 1);
  earlier_.push_back(last_);
  last_ = {next, size, token, complete, false};
  return true;
}

// If the filter can go on with the parser, notes its state for the step to come.
bool Path::pass_filter(const Symbol& symbol, const Position& next) {
  std::optional<grammar::FilterState> state = filter_state();
  for (std::size_t i = symbol.output.size() - symbol.length; state && i < symbol.output.size();
       ++i) {
    const char byte = symbol.output[i];
    const bool is_backslash = byte == '\\' && state->between_characters();
    state =
        screen_->filter().next(*state, static_cast<std::uint8_t>(byte),
                               is_backslash ? backslash_at(symbol, i) : grammar::Backslash::plain);
  }
  if (!state || screen_->shortest_completion(next, *state) == nullptr) return false;
  filter_states_.resize(length() + 2);
  filter_states_.back() = *state;
  return true;
}

grammar::Backslash Path::backslash_at(const Symbol& symbol, std::size_t offset) {
  const std::size_t length = offset + 1 - (symbol.output.size() - symbol.length);
  const Position* inside =
      program_->advance(position(), {symbol.output.substr(0, offset + 1), length});
  if (inside == nullptr) return grammar::Backslash::plain;
  const auto in_json = std::ranges::count_if(
      inside->threads, [](const Thread& thread) { return thread.edge->json; });
  if (in_json == 0) return grammar::Backslash::plain;
  const bool only_in_json =
      in_json == std::ssize(inside->threads) && inside->closure->points.empty();
  return only_in_json ? grammar::Backslash::escape : grammar::Backslash::either;
}

}  // namespace guideway::matcher
