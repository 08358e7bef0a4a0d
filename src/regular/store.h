#pragma once

// Regular languages over Unicode code points, with intersection, complement, counted repeats and
// lookaround, and quotes of a source text. This header is the module's interface, together with the
// character sets, QuoteSource and Product.
//
// No automaton is built in advance. The derivative of a language by a character is what remains of
// its strings that start with that character (Brzozowski). Derivatives are expressions too, so an
// expression is also a state of a DFA, and transitions() works out its edges on first use. A count
// is never unrolled: the derivative of a{1000} is a{999}.
//
// The parts, each of which uses only those before it:
//   CharSets        interns sets of characters, and splits overlapping sets into minterms.
//   Facts           are what an expression's form shows at once, such as its strings' lengths.
//   QuoteSource     is a text with its suffix array, in which a range is a state of a quote.
//   Builder         interns expressions, simplifying them so that their derivatives are few.
//   Derivatives     takes derivatives, with Lookaround for the expressions that need it.
//   QuoteSearch     runs a language along a source, to find the quotes that are in it.
//   Mentions        finds how short a string can be that must hold many words.
//   Explorer        searches the derivatives, for the questions that Facts do not settle.
//   CountTruncator  forgets counts that are too large for one token to reach.
//
// Invariants:
//  - Expressions of the same form are one pointer. Different forms may still be equal languages.
//  - No form depends on what the store met before, since operands are ordered by a hash of their
//    structure and never by address.
//  - transitions() never leads to an empty language. The layers above rely on this to have no dead
//    ends. Most emptiness is settled by Facts, and a search settles the rest exactly.
//
// Memory: expressions and all results are in the store's arena, and last as long as the store.
//
// Threads: one mutex guards everything, and no other lock is taken under it. An expression is
// immutable but for its caches, and repeated questions are answered without the mutex. Long
// work releases the mutex now and then, so that one costly pattern does not stall other
// constraints.

#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <span>
#include <string_view>

#include "regular/char_set.h"
#include "support/arena.h"

namespace guideway::regular {

// A regular language of code points, interned: equal expressions are one pointer.
struct Expr;
struct CutText;
struct Occurrences;
struct Piece;
struct Quote;

inline constexpr std::uint32_t kUnbounded = std::numeric_limits<std::uint32_t>::max();

// Each of these characters leads to the same derivative, which is not empty.
struct Transition {
  const CharSet* chars;
  const Expr* target;
};

// Whether the language holds the empty string.
bool accepts_empty(const Expr* expr);

// Whether the language is written as "from m to n characters of any kind".
bool limits_only_length(const Expr* expr);

// No string in the language is shorter.
std::uint32_t least_length(const Expr* expr);
// A guess at how far it is from a match. A character that serves any operand lowers it.
std::uint64_t distance_to_match(const Expr* expr);
// None is longer. It may be kUnbounded.
std::uint32_t greatest_length(const Expr* expr);

// True only if each completion of a prefix is as long as one that has only *plain* characters: the
// printable ones of ASCII, but for the quote and the backslash.
bool has_plain_completions(const Expr* expr);
// True only if every text is the start of a string in the language.
bool takes_any_prefix(const Expr* expr);
// Whether quotes of some source are among the expression's parts.
bool has_quote(const Expr* expr);
// Whether it is written as such quotes, alone or intersected with other languages.
bool is_quote(const Expr* expr);

// A quick test of whether Store::partial_derivatives() is worth calling. If this is false, that
// gives none.
bool has_counter_option(const Expr* expr);

// A repeat whose upper bound is finite and above this is a *far count*.
inline constexpr std::uint32_t kNearCount = 128;
// The least upper bound among the expression's far counts, or kUnbounded if it has none. Zero if
// Store::with_far_count() cannot change them.
std::uint32_t far_count(const Expr* expr);

// Owns expressions and their derivatives. Any number of threads may use it at once. Calls spend
// work, and leave the store sound when that throws.
class Store {
 public:
  explicit Store(MemoryGauge* gauge = nullptr);
  ~Store();

  const Expr* nothing() const;       // No string.
  const Expr* empty_string() const;  // Only "".
  const Expr* any_char() const;
  const Expr* anything() const;  // Every string.

  // One character from the ranges, which may come in any order, or one outside them.
  const Expr* chars(std::span<const CharRange> ranges, bool negated = false);
  const Expr* chars(const CharSet* set);
  const Expr* literal(std::string_view utf8) { return literal(utf8, empty_string()); }
  const Expr* literal(std::string_view utf8, const Expr* rest);  // The text, and then the rest.
  const Expr* sequence(std::span<const Expr* const> parts);
  const Expr* sequence(const Expr* first, const Expr* second);
  const Expr* either(std::span<const Expr* const> options);
  const Expr* either(const Expr* a, const Expr* b);
  const Expr* both(const Expr* a, const Expr* b);
  const Expr* complement(const Expr* expr);
  const Expr* without_empty(const Expr* expr) {
    return both(expr, repeat(any_char(), 1, kUnbounded));
  }
  const Expr* repeat(const Expr* expr, std::uint32_t min, std::uint32_t max);

  // The pieces of the text from any cut to any other, and "". Equal texts share one QuoteSource,
  // which is built with no lock held.
  const Expr* quotes(const CutText& text);

  // Match no characters, and hold where all the text that follows, or all that came before, is in
  // the language. "All" reaches to the ends of the outermost expression.
  const Expr* followed_by(const Expr* rest);
  const Expr* preceded_by(const Expr* before);

  // The strings that `expr` matches from end to end, and those in which it matches somewhere.
  // Anchors and lookaheads are resolved where that is simple, so most results have no lookaround.
  const Expr* whole(const Expr* expr);
  const Expr* containing(const Expr* expr);

  // Whether the expression looks at the text around it, so that putting it in a sequence or a
  // repeat could change its meaning.
  bool has_lookaround(const Expr* expr) const;

  // Exact, whatever the operators.
  bool is_empty(const Expr* expr);
  bool matches(const Expr* expr, std::string_view utf8);

  // The derivatives that are not empty, on disjoint sets, in the order of each set's first
  // character. A repeated call takes no lock.
  std::span<const Transition> transitions(const Expr* expr);

  // The one by this character, or nothing().
  const Expr* derivative(const Expr* expr, char32_t c);

  // Visits each class of characters that the first language can start with and that none of the
  // languages splits, with all their derivatives by it. The visitor may use the store.
  using JointVisitor = std::function<void(const Expr* chars, std::span<const Expr* const> targets)>;
  void for_each_joint_move(std::span<const Expr* const> languages, const JointVisitor& visit);

  // The number of strings in the language, or `cap` if there are more. Quotes are too many to count
  // through: with has_quote() and a `cap` of 2^32 or more, it may give a lower bound of up to 4096.
  std::uint64_t count(const Expr* expr, std::uint64_t cap);

  // True only if every prefix of a string in the language starts endlessly many of them. May be
  // false when that is costly to prove.
  bool is_open_ended(const Expr* expr);

  // Splits a union into parts, as Antimirov's partial derivatives do, where that saves many states.
  // Otherwise it gives none. If a count can start at many points, as in .*a.{20}, the union has a
  // derivative for each subset of the counts under way, whereas the parts have one for each count.
  // The caller follows the parts side by side. A repeated call takes no lock.
  std::span<const Expr* const> partial_derivatives(const Expr* expr);

  // If the language is written as the strings of another that have some lengths, that other one.
  // Otherwise null.
  const Expr* without_length_limit(const Expr* expr);

  // Every prefix of a string in the language can be completed within so many characters. It may be
  // kUnbounded.
  std::uint32_t completion_bound(const Expr* expr);
  // The same where fewer than 2^32 strings are excluded, for each prefix that has any left.
  std::uint32_t new_string_bound(const Expr* expr);

  // An expression with the same strings and the same prefixes up to `max_length` characters, in
  // which larger counts are forgotten. For example, .{0,500} and .{0,499} both become .* for a
  // length of 128. What is cached for the result thus serves many expressions.
  const Expr* truncate_counts(const Expr* expr, std::uint32_t max_length);

  // The same with the upper bounds of all far counts moved alike, so that far_count() is `count`,
  // which must be far. This commutes with derivatives for as long as the counts stay far.
  const Expr* with_far_count(const Expr* expr, std::uint32_t count);
  // Whether, after a text that leaves the far counts far, their bounds decide neither if there is
  // a completion nor how long the shortest is. It then holds for all derivatives too.
  bool ends_within_near_count(const Expr* expr);

  // These five serve expressions for which is_quote() holds. A source has too many states to
  // keep them all, so a Quote moves through it and only a state that is stopped in is interned.
  // None but as_expr() takes a lock unless the quote has a filter.
  Quote as_quote(const Expr* expr);
  const Expr* as_expr(const Quote& quote);
  bool is_empty(const Quote& quote);
  // Takes the derivative by `c`, after which the source has the occurrences `next`. False if that
  // is empty.
  bool follow(Quote& quote, char32_t c, const Occurrences& next);
  // As QuoteSource::for_each_end(). The visitor must not use the store.
  void for_each_end(const Quote& quote, const std::function<std::uint32_t(Piece)>& visit);

  // What make() gave when this text was first met in this notation. A repeated call takes no lock.
  // Each front end passes its own `notation`, a short constant.
  template <typename Make>
  const Expr* cached(std::string_view notation, std::string_view text, Make&& make) {
    const Expr* known = recall(notation, text);
    return known != nullptr ? known : remember(notation, text, make());
  }

 private:
  const Expr* recall(std::string_view notation, std::string_view text) const;
  const Expr* remember(std::string_view notation, std::string_view text, const Expr* expr);

  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace guideway::regular
