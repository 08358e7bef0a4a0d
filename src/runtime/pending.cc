#include "runtime/pending.h"

#include <algorithm>

#include "completion/completion.h"

namespace guideway::runtime {

// Text cannot stand for a token that writes none.
bool Pending::Rest::agrees_with(std::string_view bytes) const {
  for (const Named& place : named) {
    if (place.offset >= offset + bytes.size()) break;
    if (place.size == 0) return false;
  }
  return bytes.starts_with(text) || text.starts_with(bytes);
}

std::u32string Pending::Rest::symbols() const {
  std::u32string symbols;
  std::size_t done = 0;
  for (const Named& place : named) {
    symbols += completion::symbols_of(text.substr(done, place.offset - offset - done));
    symbols += completion::Text::kFirstToken + static_cast<char32_t>(place.tokens.front());
    done = place.offset - offset + place.size;
  }
  return symbols + completion::symbols_of(text.substr(done));
}

Pending::Pending(const History& history, std::size_t kept, const CutMarker& cut)
    : kept_(kept), start_(history.step(kept).text_size), text_(history.text().substr(start_)) {
  for (std::size_t number = kept; number < history.length(); ++number) {
    const History::Step& before = history.step(number);
    const History::Step& step = history.step(number + 1);
    if (number == cut.step && !cut.tokens.empty()) {
      const Vocabulary& vocabulary = history.program().cache().vocabulary;
      const auto is_control = [&](TokenId token) { return vocabulary.is_control(token); };
      if (std::ranges::any_of(cut.tokens, is_control)) text_.resize(before.text_size - start_);
      named_.push_back({before.text_size, start_ + text_.size() - before.text_size, cut.tokens});
      break;
    }
    if (before.state->closure->lists(step.token)) {
      named_.push_back({before.text_size, step.text_size - before.text_size, {step.token}});
    }
  }
}

Pending::Rest Pending::rest(const History& history) const {
  const std::size_t size = history.text().size();
  auto next = std::ranges::lower_bound(named_, size, {}, &Named::offset);
  // Tokens with no text share an offset, so only the steps tell how many of them have come.
  std::size_t number = history.length();
  while (number > kept_ && history.step(number - 1).text_size == size) --number;
  while (++number <= history.length() && next != named_.end()) {
    const TokenId token = history.step(number).token;
    if (std::ranges::find(next->tokens, token) != next->tokens.end()) ++next;
  }
  return {size,
          std::string_view(text_).substr(std::min(size - start_, text_.size())),
          {next, named_.end()}};
}

}  // namespace guideway::runtime
