#include "frontend/lark/lexicon.h"

#include <algorithm>
#include <vector>

#include "regular/char_sets.h"
#include "support/text.h"
#include "support/work.h"

namespace guideway::lark {
namespace {

using regular::Expr;

// Outside ASCII, a bit stands for every 128th block of 256 characters.
constexpr char32_t kAsciiSize = 128;
constexpr char32_t kBlockSize = 256;

constexpr std::uint32_t kMostPairs = 64;  // Of states, in comparing two languages.

std::size_t initial_at(std::string_view text, std::size_t offset) {
  return initial_of(read_utf8(text, offset).value_or(0));
}

}  // namespace

std::size_t initial_of(char32_t c) {
  return c < kAsciiSize ? c : kAsciiSize + c / kBlockSize % kAsciiSize;
}

LexemeId Lexicon::add(const Lexeme& lexeme) {
  spend(4 + lexeme.words.size());
  const bool is_shared = lexeme.is_text() && lexeme.words.size() <= 1;
  const bool is_one_token = lexeme.tokens.size() == 1 && !lexeme.negated;
  const std::uint64_t identity = is_one_token ? 2 * std::uint64_t(lexeme.tokens.front()) + 1
                                 : is_shared  ? 0
                                              : 2 * (size() + 1);
  const auto [id, is_new] = keys_.number(
      {lexeme.words.empty() ? "" : lexeme.words.front(),
       {identity, address_of(lexeme.language), address_of(lexeme.wins_with),
        address_of(lexeme.unreserved), address_of(lexeme.not_before),
        static_cast<std::uint64_t>(lexeme.priority),
        std::uint64_t{lexeme.max_tokens} << 8 | static_cast<std::uint64_t>(lexeme.end) << 2 |
            std::uint64_t{lexeme.has_lazy_repeat} << 1 | std::uint64_t{lexeme.is_ignored}}});
  if (!is_new) return id;
  Lexeme& added = lexemes_.emplace_back(lexeme);
  if (added.language != nullptr) added.initials = initials(added.language);
  for (const std::string_view word : added.words) added.initials.set(initial_at(word, 0));
  has_winners_ |= added.wins_with != nullptr;
  return id;
}

const Initials& Lexicon::initials(const Expr* language) {
  if (const auto known = initials_.find(language); known != initials_.end()) return known->second;
  spend_bytes(2 * sizeof(Initials));
  Initials result;
  for (const regular::Transition& move : store_.transitions(language)) {
    spend(1 + move.chars->ranges.size() / 4);
    result |= Initials(move.chars->ascii[0]) | Initials(move.chars->ascii[1]) << 64;
    for (const regular::CharRange& range : move.chars->ranges) {
      if (range.last < kAsciiSize) continue;
      const char32_t first = range.first / kBlockSize;
      const char32_t last = std::min<char32_t>(range.last / kBlockSize, first + kAsciiSize);
      for (char32_t block = first; block <= last; ++block) {
        result.set(kAsciiSize + block % kAsciiSize);
      }
    }
  }
  return initials_[language] = result;
}

const Initials& Lexicon::initials(IdSet lexemes) {
  const auto [entry, is_new] = initials_of_sets_.try_emplace(lexemes);
  if (!is_new) return entry->second;
  spend(4 + sets_[lexemes].size() / 4);
  for (const LexemeId id : sets_[lexemes]) entry->second |= lexemes_[id].initials;
  return entry->second;
}

const Expr* Lexicon::language(LexemeId id) {
  Lexeme& lexeme = lexemes_[id];
  if (lexeme.language == nullptr) {
    std::vector<const Expr*> options;
    for (const std::string_view word : lexeme.words) options.push_back(store_.literal(word));
    lexeme.language = store_.either(options);
  }
  return lexeme.language;
}

const Expr* Lexicon::after(const Expr* language, std::string_view word, bool stops) {
  for (std::size_t offset = 0; offset < word.size() && language != store_.nothing();) {
    language = store_.derivative(language, read_utf8(word, offset).value_or(0));
    if (stops && regular::accepts_empty(language)) break;
  }
  return language;
}

// Ignored text gives way to no greedy lexeme, as in Lark's Earley parser.
bool Lexicon::may_outrun(const Lexeme& rival, const Lexeme& lexeme) const {
  return &rival != &lexeme && lexeme.end == Lexeme::End::longest && !lexeme.is_ignored &&
         lexeme.followers.any() && rival.priority >= lexeme.priority;
}

// Whether the rival's language could go on past a string of the lexeme, or win inside one. If that
// is costly to settle, it says yes.
bool Lexicon::meets(const Expr* rival, bool wins, const Lexeme& lexeme) {
  spend();
  const auto goes_on = [&](const Expr* rest) { return (initials(rest) & lexeme.followers).any(); };
  for (const std::string_view word : lexeme.words) {
    const Expr* rest = after(rival, word, wins);
    if (wins && regular::accepts_empty(rest)) return true;
    if (rest != store_.nothing() && goes_on(rest)) return true;
  }
  pairs_.clear();
  if (lexeme.words.empty()) pairs_.insert({lexeme.language, rival});
  for (std::uint32_t i = 0; i < pairs_.size(); ++i) {
    const auto [own, rest] = pairs_[i];
    if (i == kMostPairs || (wins && regular::accepts_empty(rest))) return true;
    if (regular::accepts_empty(own) && goes_on(rest)) return true;
    for (const regular::Transition& move : store_.transitions(own)) {
      for (const regular::Transition& other : store_.transitions(rest)) {
        spend();
        if (regular::count_common(*move.chars, *other.chars) != 0)
          pairs_.insert({move.target, other.target});
      }
    }
  }
  return false;
}

// The rival has a language. Lazy lexemes are taken to meet, since a grammar may have one for each
// of hundreds of tools, and they mostly do.
bool Lexicon::competes_with(const Lexeme& rival, const Lexeme& lexeme) {
  if ((rival.initials & lexeme.initials).none()) return false;
  if (rival.wins_with == nullptr)
    return may_outrun(rival, lexeme) && meets(rival.language, false, lexeme);
  return lexeme.wins_with != nullptr || meets(rival.wins_with, true, lexeme);
}

// Whether the word starts with a string of the lexeme's language, and is none of them.
bool Lexicon::extends(std::string_view word, const Lexeme& lexeme) {
  const Expr* rest = lexeme.language;
  std::size_t matched = 0;
  for (std::size_t offset = 0; offset < word.size() && rest != store_.nothing();) {
    rest = store_.derivative(rest, read_utf8(word, offset).value_or(0));
    if (regular::accepts_empty(rest)) matched = offset;
  }
  return matched != 0 && matched != word.size();
}

// `words` are those of all the lists, sorted.
void Lexicon::add_words_that_extend(LexemeId id, std::span<const Entry> words,
                                    std::vector<LexemeId>& rivals) {
  const Lexeme& lexeme = lexemes_[id];
  if (!may_outrun({.priority = lexeme.priority}, lexeme)) return;
  const auto add = [&](LexemeId rival) {
    if (may_outrun(lexemes_[rival], lexeme)) rivals.push_back(rival);
  };
  if (lexeme.words.empty()) {
    spend(words.size() / 8);
    for (const auto& [word, rival] : words) {
      if (lexeme.initials[initial_at(word, 0)] && extends(word, lexeme)) add(rival);
    }
  }
  for (const std::string_view own : lexeme.words) {
    auto other = std::upper_bound(words.begin(), words.end(), Entry(own, size()));
    for (; other != words.end() && other->first.starts_with(own); ++other) {
      spend();
      if (lexeme.followers[initial_at(other->first, own.size())]) add(other->second);
    }
  }
}

void Lexicon::find_rivals() {
  MeteredVector<Entry> words;
  std::vector<LexemeId> patterns;
  for (LexemeId id = 0; id < size(); ++id) {
    const Lexeme& lexeme = lexemes_[id];
    for (const std::string_view word : lexeme.words) words.emplace_back(word, id);
    const bool competes = lexeme.end == Lexeme::End::longest || lexeme.wins_with != nullptr;
    if (lexeme.is_text() && lexeme.words.empty() && competes) patterns.push_back(id);
  }
  spend(words.size());
  std::sort(words.begin(), words.end());
  std::vector<LexemeId> all;
  for (LexemeId id = 0; id < size(); ++id) {
    Lexeme& lexeme = lexemes_[id];
    if (!lexeme.is_text()) continue;
    std::vector<LexemeId> rivals;
    add_words_that_extend(id, words, rivals);
    spend(patterns.size() / 16);
    for (const LexemeId rival : patterns) {
      if (competes_with(lexemes_[rival], lexeme)) rivals.push_back(rival);
    }
    lexeme.rivals = sets_.of(std::move(rivals));
    sets_.append(lexeme.rivals, all);
  }
  all_rivals_ = sets_.of(std::move(all));
}

IdSet Lexicon::rivals_of(IdSet lexemes) {
  if (all_rivals_ == IdSet::none) return IdSet::none;
  if (const auto known = rivals_of_.find(lexemes); known != rivals_of_.end()) return known->second;
  std::vector<LexemeId> rivals;
  spend(4 + sets_[lexemes].size() / 4);
  for (const LexemeId id : sets_[lexemes]) sets_.append(lexemes_[id].rivals, rivals);
  return rivals_of_[lexemes] = sets_.of(std::move(rivals));
}

}  // namespace guideway::lark
