#pragma once

// The lexemes of one grammar, and which of them could take text from which.

#include <bitset>
#include <cstdint>
#include <span>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "frontend/lark/id_sets.h"
#include "frontend/lark/source.h"
#include "grammar/rule_state.h"
#include "regular/store.h"
#include "support/arena.h"
#include "support/flat_set.h"
#include "support/metered.h"

namespace guideway::lark {

using LexemeId = std::uint32_t;

// A set of characters that is exact in ASCII, and may be too large outside it.
using Initials = std::bitset<256>;

// What a lexer reads in one piece. It is text, a token, or another frontend's rule.
struct Lexeme {
  // Where its text ends.
  enum class End : std::uint8_t {
    longest,   // Where neither it nor a rival could go on to a longer match.
    first,     // At the first match of any lazy lexeme, as which it wins over its rivals.
    anywhere,  // Wherever it matches. It is nobody's rival.
  };

  bool is_text() const { return rule == nullptr && !is_token; }

  // Text is a list of words, which are sorted and distinct, or else a language. It is never empty.
  std::span<const std::string_view> words = {};
  // For a rule, the characters that it may start with. Null if they are not known.
  const regular::Expr* language = nullptr;
  End end = End::longest;
  // Not null for a lazy terminal, or the start of one. It wins as soon as this matches.
  const regular::Expr* wins_with = nullptr;
  // If not null, only these strings may be written. The language's others are reserved words, which
  // still count as longer matches, or "for" could be read as the names "fo" and "r".
  const regular::Expr* unreserved = nullptr;
  const regular::Expr* not_before = nullptr;  // What the text after it must not start with.
  std::int64_t priority = 0;
  std::uint32_t max_tokens = 0;
  bool is_ignored = false;
  // Lark's match is then not always the longest, so a longer one counts only as a rival's would.
  bool has_lazy_repeat = false;

  bool is_token = false;
  bool negated = false;
  std::span<const TokenId> tokens = {};
  grammar::RuleState* rule = nullptr;
  Place place = {};

  // Lexicon::add() sets the first, and the grammar's owner the second.
  Initials initials = {};
  Initials followers = {};  // Of what may come next, anywhere in the grammar.
  // The lexemes that, if they could be read in its place, might match more or win.
  IdSet rivals = IdSet::none;
};

// A character's place among Initials.
std::size_t initial_of(char32_t c);

class Lexicon {
 public:
  Lexicon(regular::Store& store, IdSets& sets) : store_(store), sets_(sets) {}

  // Lexemes that have one word or a language, and are alike in all but their place, are one.
  LexemeId add(const Lexeme& lexeme);

  std::uint32_t size() const { return static_cast<std::uint32_t>(lexemes_.size()); }
  Lexeme& operator[](LexemeId id) { return lexemes_[id]; }
  bool has_winners() const { return has_winners_; }

  const Initials& initials(const regular::Expr* language);
  const Initials& initials(IdSet lexemes);
  // The language of a lexeme of text, which for a list is made on demand.
  const regular::Expr* language(LexemeId id);
  // The derivative by the word. With `stops`, it is that by the first prefix that is a match.
  const regular::Expr* after(const regular::Expr* language, std::string_view word, bool stops);

  // Call it once all lexemes have their followers, and before the next two.
  void find_rivals();
  // The lexemes of the set that are rivals of some lexeme.
  IdSet rivals_among(IdSet lexemes) { return sets_.both(lexemes, all_rivals_); }
  // The rivals of any lexeme of the set.
  IdSet rivals_of(IdSet lexemes);

 private:
  using Entry = std::pair<std::string_view, LexemeId>;

  bool may_outrun(const Lexeme& rival, const Lexeme& lexeme) const;
  bool competes_with(const Lexeme& rival, const Lexeme& lexeme);
  bool meets(const regular::Expr* rival, bool wins, const Lexeme& lexeme);
  bool extends(std::string_view word, const Lexeme& lexeme);
  void add_words_that_extend(LexemeId id, std::span<const Entry> words,
                             std::vector<LexemeId>& rivals);

  regular::Store& store_;
  IdSets& sets_;
  MeteredVector<Lexeme> lexemes_;
  FlatSet<std::pair<std::string_view, Ids<7>>> keys_;  // Numbered as the lexemes are.
  std::unordered_map<const regular::Expr*, Initials> initials_;
  std::unordered_map<IdSet, Initials> initials_of_sets_;
  std::unordered_map<IdSet, IdSet> rivals_of_;
  FlatSet<std::pair<const regular::Expr*, const regular::Expr*>> pairs_;  // For meets().
  IdSet all_rivals_ = IdSet::none;
  bool has_winners_ = false;
};

}  // namespace guideway::lark
