#include "frontend/lark/outline.h"

#include <algorithm>
#include <array>
#include <utility>

#include "frontend/lark/lexer.h"
#include "frontend/rule_limits.h"
#include "support/sorted.h"
#include "support/work.h"

namespace guideway::lark {

using grammar::Node;
using regex::Pattern;
using regular::Expr;

namespace {

// For a language such as [a-z]+ & ~("if" | "for"), the run [a-z]+. That is, it is a first character
// and any number of others, but for finitely many words, and one of those extends a match. Null for
// any other language.
const Expr* run_with_reserved_words(regular::Store& store, const Expr* language) {
  constexpr std::size_t kMostStates = 1 << 13;
  constexpr std::uint64_t kMostWords = std::uint64_t{1} << 48;  // With all their cases.
  if (regular::greatest_length(language) != regular::kUnbounded) return nullptr;
  const Expr* first = nullptr;
  const Expr* later = nullptr;
  bool stops_short = false;
  FlatSet<const Expr*> states;
  states.insert(language);
  for (std::uint32_t i = 0; i < states.size(); ++i) {
    std::vector<const Expr*> options;
    for (const regular::Transition& move : store.transitions(states[i])) {
      spend();
      options.push_back(store.chars(move.chars));
      stops_short |= regular::accepts_empty(states[i]) && !regular::accepts_empty(move.target);
      states.insert(move.target);
    }
    const Expr* chars = store.either(options);
    if (i == kMostStates || (i > 1 && chars != later)) return nullptr;
    (i == 0 ? first : later) = chars;
  }
  if (!stops_short) return nullptr;
  const Expr* run = store.sequence(first, store.repeat(later, 0, regular::kUnbounded));
  const Expr* reserved = store.both(run, store.complement(language));
  return store.count(reserved, kMostWords) < kMostWords ? run : nullptr;
}

}  // namespace

Node* Outline::leaf(Part* part) {
  Node* node = builder_.embed(nullptr);
  leaves_.resize(node->id + 1);
  leaves_.back() = part;
  return node;
}

Part* Outline::part_of(const Lexeme& lexeme) {
  const LexemeId id = lexicon_.add(lexeme);
  if (id == lexeme_parts_.size()) {
    lexeme_parts_.push_back(scratch_.make<Part>(Part{.kind = Part::Kind::lexeme, .lexeme = id}));
  }
  return lexeme_parts_[id];
}

Node* Outline::lexeme(const Lexeme& lexeme) { return leaf(part_of(lexeme)); }

Node* Outline::words(std::vector<std::string_view> words, Lexeme traits) {
  spend(words.size());
  sort_distinct(words);
  const bool nullable = !words.empty() && words.front().empty();
  traits.words = scratch_.copy(words).subspan(nullable ? 1 : 0);
  if (traits.words.empty()) return nullable ? builder_.literal("") : builder_.choice({});
  return builder_.repeat(lexeme(traits), nullable ? 0 : 1, 1);
}

// One lexeme for each way in which the pattern ends. As in llguidance, a terminal that matches ""
// may be left out whatever follows.
std::vector<Part*> Outline::spellings(const Pattern* pattern, const Lexeme& traits,
                                      bool& nullable) {
  if (regex::looks_before_start(pattern)) {
    traits.place.note(workspace_, "a lookbehind or \\b cannot see the text before its terminal");
  }
  std::vector<Part*> parts;
  for (const regex::Patterns::Ending& ending : patterns_.endings(pattern)) {
    Lexeme lexeme = lexeme_of(ending, traits);
    if (regular::accepts_empty(lexeme.language)) {
      nullable = true;
      lexeme.language = store_.without_empty(lexeme.language);
    }
    if (store_.is_empty(lexeme.language)) continue;
    const bool is_greedy = lexeme.end == Lexeme::End::longest && !lexeme.has_lazy_repeat;
    if (const Expr* run = is_greedy ? run_with_reserved_words(store_, lexeme.language) : nullptr) {
      lexeme.unreserved = std::exchange(lexeme.language, run);
    }
    parts.push_back(part_of(lexeme));
  }
  return parts;
}

// Its language may be empty, or hold "".
Lexeme Outline::lexeme_of(const regex::Patterns::Ending& ending, Lexeme lexeme) {
  const auto [body, ahead] = ending;
  const Expr* tested = ahead != nullptr ? ahead->parts.front()->language : nullptr;
  // A joint can only forbid what the text starts with.
  const bool is_blind = ahead != nullptr && (!ahead->negated || store_.has_lookaround(tested));
  lexeme.not_before = is_blind ? nullptr : tested;
  lexeme.has_lazy_repeat = body->has_lazy;
  lexeme.language = is_blind ? store_.whole(body->language) : patterns_.first_matches(body);
  if (lexeme.not_before != nullptr && regular::accepts_empty(tested))
    lexeme.language = store_.nothing();
  if (lexeme.end == Lexeme::End::first) {
    // A union of many of these has far smaller states than one of their first matches.
    lexeme.wins_with = lexeme.language;
    lexeme.language = frontend::ending_at_first(store_, lexeme.language, lexeme.language);
  }
  const bool looks_past = is_blind || regex::loop_looks_past_end(body);
  if (looks_past && !store_.is_empty(lexeme.language)) {
    lexeme.place.note(workspace_, "this lookahead cannot see the text after its terminal");
  }
  // A quote has too many states to say what could extend it.
  if (lexeme.end == Lexeme::End::longest && (looks_past || regular::has_quote(lexeme.language))) {
    lexeme.end = Lexeme::End::anywhere;
  }
  return lexeme;
}

Node* Outline::spelled(const Pattern* pattern, const Lexeme& traits) {
  bool nullable = false;
  std::vector<Node*> options;
  for (Part* part : spellings(pattern, traits, nullable)) options.push_back(leaf(part));
  return builder_.repeat(builder_.choice(options), nullable ? 0 : 1, 1);
}

// Null stands for the empty pattern. Equal sequences are one, so a pattern has finitely many rests.
const Pattern* Outline::then(const Pattern* first, const Pattern* rest) {
  if (rest == nullptr) return first;
  const auto [number, is_new] = pairs_.number({first, rest});
  if (is_new) sequences_.push_back(patterns_.sequence(std::array{first, rest}));
  return sequences_[number];
}

// Adds the cuts of `before`, `pattern` and `rest` whose first token is in the pattern.
void Outline::cut_at_tokens(const Expr* before, const Pattern* pattern, const Pattern* rest,
                            std::vector<TokenCut>& cuts) {
  if (!pattern->has_token) return;
  const Nested nested;
  spend(8 + pattern->parts.size());
  const std::span<const Pattern* const> parts = pattern->parts;
  if (pattern->kind == Pattern::Kind::token) {
    spend_bytes(sizeof(TokenCut));
    cuts.push_back({before, pattern->token, rest});
  } else if (pattern->kind == Pattern::Kind::choice) {
    for (const Pattern* option : parts) cut_at_tokens(before, option, rest, cuts);
  } else if (pattern->kind == Pattern::Kind::sequence) {
    std::vector<const Pattern*> rests(parts.size(), rest);
    for (std::size_t i = parts.size() - 1; i-- > 0;) rests[i] = then(parts[i + 1], rests[i + 1]);
    for (std::size_t i = 0; i < parts.size(); ++i) {
      cut_at_tokens(before, parts[i], rests[i], cuts);
      before = store_.sequence(before, parts[i]->language);
    }
  } else {
    // The token is in the first round, or the first round is text. A loop is the same after that.
    const Pattern* body = parts.front();
    if (pattern->min == 0 && pattern->max == regular::kUnbounded) {
      return cut_at_tokens(store_.sequence(before, pattern->language), body, then(pattern, rest),
                           cuts);
    }
    const auto [number, is_new] = pairs_.number({pattern, nullptr});
    if (is_new) {
      sequences_.push_back(patterns_.repeat(
          body, std::max(pattern->min, 1U) - 1,
          pattern->max - (pattern->max != regular::kUnbounded ? 1 : 0), pattern->lazy));
    }
    const Pattern* later = sequences_[number];
    cut_at_tokens(before, body, then(later, rest), cuts);
    cut_at_tokens(store_.sequence(before, body->language), later, rest, cuts);
  }
}

// A token ends all that the lexer was waiting for, so what follows one is a terminal of its own.
Node* Outline::terminal(const Pattern* pattern, const Lexeme& traits) {
  if (!pattern->has_token || pattern->has_look) return spelled(pattern, traits);
  FlatSet<const Pattern*> rests;
  std::vector<Node*> rules;
  const auto rule_of = [&](const Pattern* rest) {
    if (rest == nullptr) return builder_.literal("");
    const auto [number, is_new] = rests.number(rest);
    if (is_new) rules.push_back(builder_.rule());
    return rules[number];
  };
  rule_of(pattern);
  for (std::uint32_t i = 0; i < rests.size(); ++i) {
    const Pattern* whole = rests[i];
    std::vector<TokenCut> cuts;
    cut_at_tokens(store_.empty_string(), whole, nullptr, cuts);
    FlatSet<std::pair<const Expr*, const Pattern*>> ways;
    std::vector<std::vector<TokenId>> tokens;
    for (const TokenCut& cut : cuts) {
      const auto [number, is_new] = ways.number({cut.before, cut.rest});
      if (is_new) tokens.emplace_back();
      tokens[number].push_back(cut.token);
    }
    // A lazy terminal does not go on to a token once its text has matched.
    const Expr* unfinished = store_.anything();
    if (traits.end == Lexeme::End::first || whole->has_lazy) {
      unfinished = store_.complement(store_.sequence(whole->language, store_.anything()));
    }
    std::vector<Node*> options = {spelled(whole, traits)};
    for (std::uint32_t way = 0; way < ways.size(); ++way) {
      const auto [before, rest] = ways[way];
      options.push_back(builder_.sequence(std::array{
          spelled(patterns_.text(store_.both(before, unfinished)),
                  {.end = Lexeme::End::anywhere, .place = traits.place}),
          lexeme({.is_token = true, .tokens = scratch_.copy(tokens[way])}), rule_of(rest)}));
    }
    builder_.define(rules[i], builder_.choice(options));
  }
  return rules.front();
}

Node* Outline::gap(std::span<const std::pair<const Pattern*, Place>> ignored, bool once) {
  std::vector<Part*> options;
  for (const auto& [pattern, place] : ignored) {
    bool nullable = false;
    for (Part* part : spellings(pattern, {.is_ignored = true, .place = place}, nullable)) {
      options.push_back(part);
    }
  }
  Part* any =
      scratch_.make<Part>(Part{.kind = Part::Kind::choice, .parts = scratch_.copy(options)});
  return leaf(scratch_.make<Part>(Part{.kind = Part::Kind::repeat,
                                       .is_gap = true,
                                       .may_go_on = !once,
                                       .parts = scratch_.copy(std::array{any}),
                                       .max = once ? 1 : regular::kUnbounded}));
}

Node* Outline::capture(const grammar::Clip& clip, Node* body) {
  Node* end = leaf(scratch_.make<Part>(
      Part{.kind = Part::Kind::capture, .clip = scratch_.make<grammar::Clip>(clip)}));
  return builder_.sequence(std::array{end, body, end});
}

grammar::RuleState* Outline::finish(Node* root) {
  builder_.trim(root);
  return apply_lexer(*make_parts(root, leaves_, lexicon_, sets_, scratch_), lexicon_, sets_,
                     workspace_);
}

bool Outline::runs_together(Node* node) {
  Node* root = builder_.repeat(node, 0, regular::kUnbounded);
  builder_.trim(root);
  const Part& rounds = *make_parts(root, leaves_, lexicon_, sets_, scratch_);
  return rounds.kind == Part::Kind::repeat && rounds_interfere(rounds, lexicon_, sets_, workspace_);
}

}  // namespace guideway::lark
