#include "drafting/drafter.h"

#include <algorithm>
#include <optional>

#include "drafting/characters.h"
#include "drafting/forecast.h"
#include "support/thread_scratch.h"
#include "support/work.h"
#include "terminal/completion_bound.h"

namespace guideway::drafting {
namespace {

using runtime::Decoder;
using runtime::History;

const Vocabulary& vocabulary_of(const Decoder& decoder) {
  return decoder.history().program().cache().vocabulary;
}

// Only its end is kept if it is longer than any model's context.
std::string text_of(const Vocabulary& vocabulary, std::span<const TokenId> prompt) {
  constexpr std::size_t kMostTokens = std::size_t{1} << 22;
  std::string text;
  for (const TokenId token : prompt.last(std::min(prompt.size(), kMostTokens))) {
    const std::string_view bytes = vocabulary.token_bytes(token);
    text += bytes.empty() ? "\n" : bytes;
  }
  return text;
}

}  // namespace

// The working memory for one draft at a time. A *run* is guessed text with no named token in it.
class Drafter::Attempt {
 public:
  void run(Drafter& drafter, Decoder& decoder, std::size_t max_tokens, float min_chance,
           std::vector<TokenId>& draft) {
    drafter_ = &drafter;
    decoder_ = &decoder;
    min_chance_ = min_chance;
    chance_ = 1;
    start_clues();
    const Decoder::LookAhead look_ahead(decoder);
    for (std::size_t left = max_tokens; left > 0 && !decoder.history().is_finished();) {
      const TokenId named = guess_run(left);
      const std::size_t before = draft.size();
      const bool is_whole = take_run(left, draft);
      left -= draft.size() - before;
      if (!is_whole || named < 0 || left == 0 || decoder.history().is_stop(named) ||
          !decoder.accept(named))
        return;
      draft.push_back(named);
      --left;
      clues_ = {};
    }
  }

 private:
  const History& history() const { return decoder_->history(); }

  std::string_view last_token() const {
    const History::Step& last = history().step(history().length());
    return last.token >= 0 ? vocabulary_of(*decoder_).token_bytes(last.token) : std::string_view();
  }

  void start_clues() {
    constexpr std::size_t kLongestReplay = 256;
    const std::string_view text = history().text();
    const std::string_view last = last_token();
    const Landmarks::Steps stay = drafter_->landmarks_.present_stay();
    clues_ = {.written = text.size() - history().step(stay.first).text_size};
    if (!last.empty() && is_wordy(last.back())) {
      clues_.written = std::max(clues_.written, last.size() - (is_wordy(last.front()) ? 0 : 1));
    }
    clues_.last_token = last;
    const std::optional<Landmarks::Steps> earlier = drafter_->landmarks_.earlier_stay();
    if (!earlier) return;
    clues_.is_as_long = stay.last - stay.first >= earlier->last - earlier->first;
    // A copy, since looking ahead may move the history's text.
    replay_ = text.substr(history().step(earlier->last).text_size, kLongestReplay);
    clues_.replay = replay_;
    // The token that ended a string may hold its last characters too.
    for (const parser::ScanItem& item : history().state().items) {
      const std::optional<std::uint8_t> quote =
          item.terminal != nullptr ? terminal::final_byte(*item.terminal) : std::nullopt;
      if (quote && clues_.written > 0)
        clues_.replay.remove_prefix(
            std::min(clues_.replay.find(static_cast<char>(*quote)), clues_.replay.size()));
    }
  }

  // Fills text_ and chances_. The last forecast may be too unlikely to keep, but it still shows
  // where the tokens before it end. Returns the named token that follows, if any.
  TokenId guess_run(std::size_t max_tokens) {
    constexpr std::size_t kBytesInToken = 8;
    const Decoder::LookAhead look_ahead(*decoder_);
    text_.clear();
    chances_.clear();
    is_cut_short_ = false;
    if (const runtime::Pending::Rest rest = decoder_->pending(); !rest.empty()) {
      text_ = rest.plain();
      chances_.resize(text_.size(), chance_);
      if (!rest.named.empty())
        return rest.named.front().tokens.size() == 1 ? rest.named.front().tokens.front() : -1;
      if (!decoder_->accept_text_past_budget(text_)) return -1;
    }
    while (text_.size() / kBytesInToken <= max_tokens) {
      clues_.match = drafter_->lookup_.find(history().text());
      const Forecast* forecast = forecaster_.forecast(history(), drafter_->cutter_, clues_);
      if (forecast == nullptr) return -1;
      const float before = chance_;
      chance_ *= std::min(forecast->chances.back(), 1.0F);
      const bool is_likely = chance_ > 0 && chance_ >= min_chance_ * kRounding;
      if (forecast->token >= 0) return is_likely ? forecast->token : -1;
      std::size_t skipped = 0;
      if (is_likely && !decoder_->accept_text_past_budget(forecast->text)) {
        skipped = forecast->gap;
        if (skipped == 0 ||
            !decoder_->accept_text_past_budget(std::string_view(forecast->text).substr(skipped)))
          break;
      }
      text_.append(forecast->text, skipped);
      for (const float chance : std::span(forecast->chances).subspan(skipped))
        chances_.push_back(before * chance);
      if (!is_likely) return -1;
      follow(std::string_view(forecast->text).substr(skipped), forecast->is_open_text);
    }
    is_cut_short_ = true;
    return -1;
  }

  void follow(std::string_view text, bool is_open_text) {
    if (clues_.replay.starts_with(text)) {
      clues_.replay.remove_prefix(text.size());
    } else if (!is_open_text || clues_.written < text_.size() - text.size() + 1) {
      clues_.replay = {};
    }
    clues_.written = is_open_text ? clues_.written + text.size() : 0;
    clues_.is_as_long = std::nullopt;
    clues_.last_token = {};
  }

  // Accepts and appends the run's likely tokens. Returns whether that is all of it.
  bool take_run(std::size_t max_tokens, std::vector<TokenId>& draft) {
    if (text_.empty()) return true;
    if (history().state().strips_space) {
      text_.insert(0, 1, ' ');
      chances_.insert(chances_.begin(), chances_.front());
    }
    drafter_->cutter_.cut(text_, tokens_);
    if (is_cut_short_ && !tokens_.empty()) tokens_.pop_back();
    for (const Cutter::Token& token :
         std::span(tokens_).first(std::min(tokens_.size(), max_tokens))) {
      const float chance = chances_[token.end - 1];
      if (chance == 0 || chance < min_chance_ * kRounding || history().is_stop(token.id) ||
          !decoder_->accept(token.id))
        return false;
      draft.push_back(token.id);
    }
    return !tokens_.empty() && tokens_.size() <= max_tokens && tokens_.back().end == text_.size();
  }

  static constexpr float kRounding = 0.999F;  // Shares that make up a whole may add up to less.

  Drafter* drafter_ = nullptr;
  Decoder* decoder_ = nullptr;
  float min_chance_ = 0;
  float chance_ = 1;  // That all forecasts so far are right.
  Forecaster forecaster_;
  Clues clues_;
  std::string replay_;
  std::string text_;
  std::vector<float> chances_;  // For each byte of the text.
  bool is_cut_short_ = false;   // What follows the text is unknown, and may join its last token.
  std::vector<Cutter::Token> tokens_;
};

Drafter::Drafter(const Decoder& decoder, std::span<const TokenId> prompt)
    : cutter_(vocabulary_of(decoder), decoder.history().program().cache().index.tables()->trie()),
      lookup_(text_of(vocabulary_of(decoder), prompt)) {}

void Drafter::propose(Decoder& decoder, std::size_t max_tokens, float min_chance,
                      std::vector<TokenId>& draft) {
  const History& history = decoder.history();
  const std::size_t unchanged = history.unchanged_for(History::Reader::drafter);
  lookup_.update(history.text(), history.step(unchanged).text_size);
  landmarks_.update(history, unchanged);
  history.note_reading(History::Reader::drafter);
  ThreadScratch::of<Attempt>().run(*this, decoder, max_tokens, min_chance, draft);
}

}  // namespace guideway::drafting
