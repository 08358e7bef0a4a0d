#include "drafting/forecast.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <optional>
#include <tuple>

#include "drafting/characters.h"
#include "drafting/layout.h"
#include "support/work.h"
#include "terminal/completion_bound.h"

namespace guideway::drafting {
namespace {

using grammar::Edge;
using grammar::LiteralCursor;
using parser::ScanItem;
using terminal::DfaState;

constexpr std::size_t kLongestOffer = 256;

std::string_view without_gap(std::string_view text) {
  return text.substr(std::ranges::find_if_not(text, is_space) - text.begin());
}

// The bytes that a terminal takes next, other than white space and other spellings.
struct NextBytes {
  NextBytes(terminal::Store& terminals, const DfaState& state,
            std::optional<std::uint8_t> except = std::nullopt) {
    constexpr std::size_t kMostTried = 12;
    std::array<std::uint8_t, kMostTried> tried{};
    std::size_t size = 0;
    const std::span<const std::uint8_t, 256> classes = state.classes();
    for (std::size_t first = 0; first < classes.size(); first += sizeof(std::uint64_t)) {
      std::uint64_t word = 0;
      std::memcpy(&word, &classes[first], sizeof word);
      for (std::size_t byte = first; word != 0 && byte < first + sizeof word; ++byte) {
        if (classes[byte] == 0) continue;
        if (size == kMostTried) return;
        tried[size++] = static_cast<std::uint8_t>(byte);
      }
    }
    count = 0;
    for (const std::uint8_t byte : std::span(tried).first(size)) {
      if (is_space(static_cast<char>(byte))) {
        if (spaces++ == 0) space = static_cast<char>(byte);
      } else if (byte != except && !terminal::may_respell(state, byte) &&
                 terminals.next(&state, byte) != nullptr) {
        if (count++ == 0) lowest = static_cast<char>(byte);
      }
    }
  }

  std::size_t count = 256;  // Or any number past a few.
  char lowest = 0;
  std::size_t spaces = 0;
  char space = 0;
};

// The source's next few bytes, as far as a quote has no other way on than to end.
std::string rest_of_quote(terminal::Store& terminals, const DfaState* state) {
  constexpr std::size_t kEnough = 24;
  std::string rest;
  // Two bytes of the next word show whether a phrase goes on.
  for (std::size_t end = kEnough; state != nullptr && rest.size() < end;) {
    const NextBytes next(terminals, *state, terminal::final_byte(*state));
    if (next.count + next.spaces != 1) break;
    rest += next.count == 1 ? next.lowest : next.space;
    state = terminals.next(state, static_cast<std::uint8_t>(rest.back()));
    if (rest.size() > 1 && !is_wordy(rest.back())) end = std::min(end, rest.size() + 1);
  }
  return rest;
}

// The offered literal with which the text goes on from the cursor.
std::optional<std::uint32_t> literal_in(const Edge& edge, LiteralCursor at, std::string_view text) {
  std::optional<std::uint32_t> longest;
  for (std::size_t i = 0; i < text.size() && (at = at.next(text[i])); ++i) {
    if (parser::offers(edge, at)) longest = at.node->first_literal;
  }
  return longest;
}

// Adds the bytes for as long as there is no choice, and moves the cursor past them.
void add_common_start(const Edge& edge, LiteralCursor& at, std::string& text) {
  for (bool is_first = true; text.size() < kLongestOffer; is_first = false) {
    if (!is_first && parser::offers(edge, at)) return;
    std::size_t count = 0;
    std::pair<char, LiteralCursor> only;
    at.for_each_next([&](char byte, LiteralCursor next) {
      if (count < 2 && parser::still_offers(edge, next) && ++count == 1) only = {byte, next};
    });
    if (count != 1) return;
    text += only.first;
    at = only.second;
  }
}

// Adds the rest of a literal below the cursor, or with none of the last that is offered.
void add_rest(const Edge& edge, LiteralCursor at, std::optional<std::uint32_t> literal,
              std::string& text) {
  for (const grammar::LiteralTrie* node = at.node;
       node != nullptr && text.size() < kLongestOffer;) {
    text += node->label.substr(node == at.node ? at.offset : 0, kLongestOffer);
    if (node->ends_literal && literal == node->first_literal) return;
    const grammar::LiteralTrie* next = nullptr;
    for (const grammar::LiteralTrie& child : node->children) {
      if (literal ? child.first_literal <= *literal : parser::offers_below(edge, {&child}))
        next = &child;
    }
    node = next;
  }
}

// That the next word is the one after the match, with so many bytes of the edge written.
float chance_of_copy(const Lookup::Match& match, std::size_t written) {
  const float votes = static_cast<float>(match.agreeing);
  const float others = static_cast<float>(match.rivals);
  // Up to here, only the frame around a value has come again.
  if (written == 0) return match.length < 6 ? 0.05F : (votes + 0.3F) / (others + 1.3F);
  const bool is_whole = match.length >= written;
  const std::size_t length = std::min(match.length, written);
  float alone = length >= 16 ? 0.8F : length >= 8 ? 0.55F : length >= 5 ? 0.3F : 0.1F;
  if (is_whole) alone = length >= 8 ? 0.85F : length >= 3 ? 0.6F : 0.45F;
  return (alone + 0.9F * alone * votes + 0.1F * votes) / (1 + others * alone + 0.1F * others);
}

// Whether a value that is being copied from prose has most likely reached its end.
bool ends_phrase(std::string_view value, std::string_view following) {
  if (following.size() < 2 || following[0] == '\n') return true;
  if (following[0] != ' ') return is_punctuation(following[0]) && is_space(following[1]);
  const std::string_view word = value.substr(value.rfind(' ') + 1);
  if (word.empty()) return false;
  if (std::ranges::any_of(word, is_digit)) return !is_digit(following[1]);
  return is_punctuation(following[1]) || is_capital(word.front()) != is_capital(following[1]) ||
         !std::ranges::all_of(word, is_letter);
}

}  // namespace

const Forecast* Forecaster::forecast(const runtime::History& history, const Cutter& cutter,
                                     const Clues& clues) {
  cutter_ = &cutter;
  history_ = &history;
  terminals_ = &history.program().cache().terminals;
  clues_ = &clues;
  offers_.clear();
  has_gap_ = false;
  chance_of_leaving_ = 1;
  const parser::ParserState& state = history.state();
  for (const ScanItem& item : state.items) add_offers(item, true);
  for (const ScanItem& item : state.closure->items) add_offers(item, false);
  return choose();
}

void Forecaster::add_offers(const ScanItem& item, bool is_under_way) {
  spend(4);
  const std::size_t first = offers_.size();
  if (item.edge->kind == Edge::Kind::tokens) {
    offer_token(*item.edge->tokens);
  } else if (item.edge->kind == Edge::Kind::literals) {
    offer_literal(item);
  } else if (!offer_fixed_text(item, is_under_way)) {
    offer_open_text(item, is_under_way);
  }
  const parser::ParserState& state = history_->state();
  if (first == offers_.size() || state.items.size() + state.closure->items.size() == 1) return;
  const grammar::RuleState::Odds odds =
      history_->program().with_grammar([&] { return item.edge->next->odds(); });
  for (Offer& offer : std::span(offers_).subspan(first)) {
    offer.weight *= odds.usual;
    if (offer.replay_odds != 1) offer.replay_odds = odds.again / odds.usual;
  }
}

void Forecaster::offer_token(const grammar::NamedTokens& tokens) {
  Offer& offer = offers_.emplace_back();
  offer.certainty = 0;
  if (tokens.negated || tokens.ids.empty()) return;
  offer.token = tokens.ids.front();
  offer.certainty = 1 / static_cast<float>(tokens.ids.size());
}

void Forecaster::offer_literal(const ScanItem& item) {
  const Edge& edge = *item.edge;
  Offer& offer = offers_.emplace_back();
  LiteralCursor at = item.cursor.at;
  add_common_start(edge, at, offer.text);
  offer.sure = offer.text.size();
  // A value that may be null or a list's constant mostly is not.
  if (edge.exact) offer.weight = 0.5F;
  if (offer.sure > 0 && parser::offers(edge, at)) return;

  const std::optional<std::uint32_t> expected = history_->program().with_grammar(
      [&] { return edge.next->likely_literal(at.node->first_literal, at.node->end_literal); });
  const auto seen_in = [&](std::string_view text) {
    const std::optional<std::uint32_t> exact = literal_in(edge, item.cursor.at, text);
    return exact ? exact : literal_in(edge, item.cursor.at, without_gap(text));
  };
  const float at_random = 1 / static_cast<float>(at.node->end_literal - at.node->first_literal);
  std::optional<std::uint32_t> literal = seen_in(clues_->replay);
  if (expected) {
    offer.certainty = literal == expected ? 0.95F : 0.8F;
    if (!literal) literal = expected;
  } else {
    constexpr std::size_t kTelling = 4;
    if (!literal && clues_->match.length >= kTelling) literal = seen_in(clues_->match.following);
    const float copy = literal ? chance_of_copy(clues_->match, 0) : 0;
    offer.certainty = std::max(at_random, copy + 0.5F * (1 - copy) * at_random);
  }
  add_rest(edge, at, literal, offer.text);
}

// Returns false if the terminal has a choice other than of white space.
bool Forecaster::offer_fixed_text(const ScanItem& item, bool is_under_way) {
  std::string text;
  for (const DfaState* state = item.terminal; text.size() < kLongestOffer;) {
    if (state->is_quote() && !text.empty()) break;
    const NextBytes next(*terminals_, *state);
    if ((next.count > 1 || state->is_quote()) && text.empty()) return false;
    const bool is_gap =
        next.count <= 1 && next.spaces > (next.count == 0 && !state->accepting() ? 1 : 0);
    has_gap_ |= is_gap && text.empty();
    if (next.count > 1 || (is_gap && (next.count == 0 || !text.empty())) ||
        next.count + next.spaces == 0)
      break;
    text += next.count == 1 ? next.lowest : next.space;
    state = terminals_->next(state, static_cast<std::uint8_t>(text.back()));
    if (state == nullptr || state->accepting()) break;
  }
  if (text.empty() && item.terminal->accepting()) return true;
  // White space that must come is one space, or the text so far has all that it needs.
  Offer& offer = offers_.emplace_back();
  offer.text = text.empty() ? " " : text;
  offer.sure = offer.text.size();
  if (is_under_way && item.terminal->accepting()) offer.weight = 0.5F;
  return true;
}

bool Forecaster::would_have_merged(char next) const {
  return !clues_->last_token.empty() && cutter_->would_merge(clues_->last_token, next);
}

float Forecaster::chance_of_end(const DfaState& state, std::size_t written) const {
  if (written == 0) return 0.02F;
  const std::string_view text = history_->text();
  const std::string_view value = text.substr(text.size() - std::min<std::size_t>(written, 64));
  const bool are_digits_over = is_digit(value.back()) && would_have_merged('0');
  float odds = 0;
  if (state.number() != nullptr) {
    odds = are_digits_over ? 30 : 1;
    if (terminals_->next(&state, '.') != nullptr) odds = 0.8F * std::min(odds, 1.0F);
  } else if (!terminal::final_byte(state)) {
    odds = state.may_take(' ') && state.may_take('a') ? 0.03F : 0.7F;
  } else if (is_digit(value.back())) {
    odds = are_digits_over ? 0.6F : 0.15F;
  } else if (is_letter(value.back())) {
    odds = value.find(' ') == value.npos ? 0.45F : 0.25F;
  } else {
    odds = value.back() == '.' && value.find(' ') != value.npos ? 1.5F : 0.03F;
  }
  if (clues_->is_as_long) odds *= *clues_->is_as_long ? 3 : 0.2F;
  return odds / (1 + odds);
}

// It offers to go on as a match does, and to end.
void Forecaster::offer_open_text(const ScanItem& item, bool is_under_way) {
  const DfaState& state = *item.terminal;
  const std::size_t written = is_under_way ? clues_->written : 0;
  const std::optional<std::uint8_t> last = terminal::final_byte(state);
  const DfaState* closed = last ? terminals_->next(&state, *last) : nullptr;
  const bool may_close = closed != nullptr && closed->accepting();
  float end = may_close || (is_under_way && state.accepting()) ? chance_of_end(state, written) : 0;

  const Lookup::Match& match = clues_->match;
  std::string_view source = match.following;
  float copy = match.length != 0 ? chance_of_copy(match, written) : 0;
  // What is no value, such as a key, comes again with its landmark.
  if (written == 0 && !clues_->replay.empty() && !item.edge->exact && !item.edge->elastic) {
    source = clues_->replay;
    copy = 0.7F;
  }
  const std::string quoted = state.is_quote() ? rest_of_quote(*terminals_, &state) : std::string();
  if (!quoted.empty()) {
    source = quoted;
    copy = 0.9F;
  }
  const bool is_from_prose = match.is_in_prompt || !quoted.empty();
  if (!is_under_way && !state.may_take(' ')) source = without_gap(source);
  Offer offer{.certainty = copy, .is_open_text = true};
  const DfaState* at = &state;
  for (const char byte :
       source.substr(0, source.empty() ? 0 : size_of_word(source.substr(0, kLongestOffer)))) {
    at = terminals_->next(at, static_cast<std::uint8_t>(byte));
    if (at == nullptr || (last && at->accepting())) break;
    offer.text += byte;
  }
  if (!offer.text.empty() && would_have_merged(offer.text.front())) offer.certainty = copy *= 0.2F;
  if (end > 0 && copy > 0 && written > 0) {
    const std::string_view text = history_->text();
    const bool has_ended =
        offer.text.empty() ||
        (is_from_prose &&
         ends_phrase(text.substr(text.size() - std::min<std::size_t>(written, 64)), source));
    end = (1 - copy) * end + copy * (!has_ended ? 0 : offer.text.empty() ? 1 : 0.8F);
    offer.certainty = has_ended ? 0.2F * copy / (1 - end) : copy / (1 - end);
  }
  if (offer.text.empty() || (written == 0 && copy < 0.35F)) {
    offer.is_placeholder = written == 0;
    // Tokens are cut as if such a byte followed.
    offer.text = state.number() != nullptr || !state.may_take('a') ? "1" : "a";
    offer.certainty = 0;
  }
  offer.weight = 1 - end;
  offers_.push_back(std::move(offer));
  if (may_close) {
    offers_.push_back({.text = std::string(1, static_cast<char>(*last)),
                       .weight = end,
                       .sure = 1,
                       .replay_odds = 1});
  } else if (end > 0) {
    chance_of_leaving_ = std::min(chance_of_leaving_, end);
    offers_.back().weight = -1;
  }
}

// Adds any gap, and weighs the offer by how well it agrees with the output.
void Forecaster::weigh(Offer& offer) const {
  if (offer.text.empty()) return;
  const std::string_view text = history_->text();
  const bool takes_gap = has_gap_ && !is_space(offer.text.front());
  const std::string_view replay = takes_gap ? without_gap(clues_->replay) : clues_->replay;
  const bool is_replayed =
      !offer.is_open_text &&
      replay.starts_with(
          std::string_view(offer.text).substr(0, std::max<std::size_t>(offer.sure, 1)));
  if (is_replayed) offer.weight *= offer.replay_odds;
  // With no replay, a long match is the next best thing.
  const std::string_view following =
      takes_gap ? without_gap(clues_->match.following) : clues_->match.following;
  if (clues_->replay.empty() && !offer.is_open_text && clues_->match.length >= 12 &&
      following.starts_with(offer.text)) {
    offer.weight *= std::min(offer.replay_odds, 3.0F);
  }
  if (takes_gap) {
    std::string gap;
    offer.gap_certainty = guess_gap(text, offer.text.front(), gap);
    const std::string_view written =
        text.substr(std::find_if_not(text.rbegin(), text.rend(), is_space).base() - text.begin());
    if (gap.starts_with(written)) {
      gap.erase(0, written.size());
    } else {
      gap.clear();
      offer.weight *= 0.01F;
    }
    offer.text.insert(0, gap);
    offer.gap = gap.size();
    offer.sure += gap.size();
  }
  if (!text.empty() && is_opener(text.back()) && is_closer(offer.text.front()))
    offer.weight *= 0.05F;
  if (!offer.is_open_text && offers_.size() > 1 && would_have_merged(offer.text.front()))
    offer.weight *= 0.05F;
}

const Forecast* Forecaster::choose() {
  const auto key = [](const Offer& offer) {
    return std::tie(offer.text, offer.token, offer.weight, offer.sure, offer.certainty,
                    offer.is_open_text);
  };
  for (Offer& offer : offers_) {
    if (offer.weight >= 0) weigh(offer);
  }
  if (offers_.size() > 1) std::ranges::sort(offers_, {}, key);
  float total = history_->is_complete() ? 3 : 0;
  float staying = 0;
  for (const Offer& offer : offers_) (offer.weight < 0 ? staying : total) += std::abs(offer.weight);
  if (staying > 0) {
    const float each =
        std::max(total, 1.0F) * (1 - chance_of_leaving_) / chance_of_leaving_ / staying;
    for (Offer& offer : offers_) offer.weight = offer.weight < 0 ? each : offer.weight;
    total += each * staying;
  }
  const auto promise = [](const Offer& offer) {
    return offer.weight * (offer.sure > offer.gap || offer.is_placeholder ? 1 : offer.certainty);
  };
  const auto best = std::ranges::max_element(offers_, {}, promise);
  if (best == offers_.end() || (best->text.empty() && best->token < 0)) return nullptr;

  forecast_.text = best->text;
  forecast_.token = best->token;
  forecast_.gap = best->gap;
  forecast_.is_open_text = best->is_open_text;
  forecast_.chances.assign(std::max<std::size_t>(best->text.size(), 1), 0);
  for (const Offer& offer : offers_) {
    if (offer.token != best->token) continue;
    const float share = offer.weight / total * offer.gap_certainty;
    if (offer.token >= 0) forecast_.chances.front() += share * offer.certainty;
    for (std::size_t i = 0;
         i < std::min(offer.text.size(), best->text.size()) && offer.text[i] == best->text[i];
         ++i) {
      forecast_.chances[i] += i < offer.sure ? share : share * offer.certainty;
    }
  }
  return &forecast_;
}

}  // namespace guideway::drafting
