#include "matcher/sequence.h"

#include <algorithm>
#include <utility>

namespace guideway::matcher {

Sequence::Sequence(std::shared_ptr<Program> program, std::vector<TokenId> stop_tokens)
    : program_(std::move(program)), stop_tokens_(std::move(stop_tokens)) {
  constexpr std::size_t kUsualLength = 128;
  steps_.reserve(kUsualLength);
  text_.resize(4 * kUsualLength);
  steps_.push_back({program_->start(), 0, -1, false});
}

void Sequence::fill_mask(std::span<std::uint32_t> mask) {
  if (is_finished()) {
    std::ranges::fill(mask, 0);
    for (const TokenId token : stop_tokens_) allow(mask.data(), token);
    return;
  }
  const Plan& plan = program_->plan(position());
  plan.write(mask);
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

bool Sequence::accept(TokenId token) {
  if (is_finished()) return false;
  if (is_stop(token)) return accept_stop(token);
  std::string_view bytes = program_->cache().vocabulary.token_bytes(token);
  const bool has_text = !bytes.empty();
  if (position().strips_space && bytes.starts_with(' ')) bytes.remove_prefix(1);
  return advance(bytes, token, has_text);
}

bool Sequence::accept_text(std::string_view text) {
  return !is_finished() && advance(text, -1, true);
}

void Sequence::rollback(std::size_t count) { steps_.resize(steps_.size() - count); }

bool Sequence::allows(TokenId token) {
  if (!accept(token)) return false;
  steps_.pop_back();
  return true;
}

Sequence Sequence::replayed_in(std::shared_ptr<Program> program) const {
  Sequence copy(std::move(program), stop_tokens_);
  for (std::size_t i = 1; i < steps_.size(); ++i) {
    const std::size_t start = steps_[i - 1].text_size;
    if (steps_[i].token >= 0) {
      copy.accept(steps_[i].token);
    } else {
      copy.accept_text(text().substr(start, steps_[i].text_size - start));
    }
  }
  return copy;
}

bool Sequence::is_stop(TokenId token) const {
  return std::ranges::find(stop_tokens_, token) != stop_tokens_.end();
}

// A stop token that the grammar names finishes the output only if the grammar may end after it.
bool Sequence::accept_stop(TokenId token) {
  if (is_complete()) {
    steps_.push_back({&position(), steps_.back().text_size, token, true});
    return true;
  }
  if (!advance({}, token, false)) return false;
  steps_.back().finished = is_complete();
  return true;
}

bool Sequence::advance(std::string_view bytes, TokenId token, bool has_text) {
  const std::size_t size = steps_.back().text_size + bytes.size();
  if (size > text_.size()) text_.resize(2 * size);
  bytes.copy(text_.data() + steps_.back().text_size, bytes.size());
  const Symbol symbol{{text_.data(), size}, bytes.size(), token, has_text};
  const Position* next = program_->advance(position(), symbol);
  if (next == nullptr) return false;
  steps_.push_back({next, size, token, false});
  return true;
}

}  // namespace guideway::matcher
