#include "frontend/regex/pattern.h"

#include <algorithm>
#include <array>
#include <optional>

#include "frontend/regex/code_points.h"
#include "grammar/builder.h"
#include "support/work.h"

namespace guideway::regex {
namespace {

using regular::Expr;
using Kind = Pattern::Kind;

std::vector<const Expr*> languages_of(Patterns::Parts parts) {
  std::vector<const Expr*> languages;
  languages.reserve(parts.size());
  for (const Pattern* part : parts) languages.push_back(part->language);
  return languages;
}

// At least `after` characters of the match follow the pattern.
bool looks_past_end(const Pattern* pattern, std::uint64_t after, bool is_in_loop) {
  if (!pattern->has_look) return false;
  if (pattern->kind == Kind::ahead) {
    return is_in_loop && regular::greatest_length(pattern->parts.front()->language) > after;
  }
  const Nested nested;
  is_in_loop |= pattern->kind == Kind::repeat && pattern->max > 1;
  for (auto part = pattern->parts.rbegin(); part != pattern->parts.rend(); ++part) {
    spend();
    if (looks_past_end(*part, after, is_in_loop)) return true;
    if (pattern->kind == Kind::sequence) after += regular::least_length((*part)->language);
  }
  return false;
}

}  // namespace

bool Patterns::has_name(std::string_view text) const {
  spend(text.size() / 8);
  return grammar::find_control_name(vocabulary_, text).has_value();
}

const Pattern* Patterns::text(const Expr* language) {
  return arena_.make<Pattern>(Pattern{.language = language});
}

const Pattern* Patterns::literal(std::string_view text) {
  std::vector<const Pattern*> parts;
  while (const auto name = grammar::find_control_name(vocabulary_, text)) {
    if (name->offset != 0)
      parts.push_back(this->text(store_.literal(text.substr(0, name->offset))));
    parts.push_back(token(name->token, store_.literal(text.substr(name->offset, name->size))));
    text.remove_prefix(name->offset + name->size);
  }
  if (!text.empty()) parts.push_back(this->text(store_.literal(text)));
  return sequence(parts);
}

const Pattern* Patterns::token(TokenId token, const Expr* spelling) {
  return arena_.make<Pattern>(
      Pattern{.kind = Kind::token, .has_token = true, .token = token, .language = spelling});
}

const Pattern* Patterns::branch(Pattern pattern, Parts parts) {
  spend(1 + parts.size());
  for (const Pattern* part : parts) {
    pattern.has_token |= part->has_token;
    pattern.has_lazy |= part->has_lazy;
    pattern.has_look |= part->has_look;
  }
  if (pattern.is_plain()) return text(pattern.language);
  pattern.parts = arena_.copy(parts);
  return arena_.make<Pattern>(pattern);
}

const Pattern* Patterns::sequence(Parts parts) {
  if (parts.size() == 1) return parts.front();
  return branch({.kind = Kind::sequence, .language = store_.sequence(languages_of(parts))}, parts);
}

const Pattern* Patterns::choice(Parts options) {
  if (options.size() == 1) return options.front();
  return branch({.kind = Kind::choice, .language = store_.either(languages_of(options))}, options);
}

const Pattern* Patterns::repeat(const Pattern* body, std::uint32_t min, std::uint32_t max,
                                bool lazy) {
  if (max == 0) return text(store_.empty_string());
  return branch({.kind = Kind::repeat,
                 .lazy = lazy && min < max,
                 .has_lazy = lazy && min < max,
                 .min = min,
                 .max = max,
                 .language = store_.repeat(body->language, min, max)},
                std::array{body});
}

const Pattern* Patterns::anchor(Kind kind) {
  const Expr* none = store_.empty_string();
  const Expr* language = kind == Kind::start ? store_.preceded_by(none) : store_.followed_by(none);
  return branch({.kind = kind, .has_look = true, .language = language}, {});
}

// A body only tests the text, so its tokens and lazy repeats mean nothing.
const Pattern* Patterns::look(Kind kind, const Pattern* body, bool negated) {
  CodePoints points(store_);
  const Expr* language = kind == Kind::ahead ? points.look_ahead(body->language, negated)
                                             : points.look_behind(body->language, negated);
  return branch({.kind = kind, .negated = negated, .has_look = true, .language = language},
                std::array{text(body->language)});
}

const Pattern* Patterns::unanchored(const Pattern* pattern) {
  return without(Kind::end, without(Kind::start, pattern));
}

const Pattern* Patterns::without(Kind anchor, const Pattern* pattern) {
  if (pattern->kind == anchor) return text(store_.empty_string());
  if (!pattern->has_look || (pattern->kind != Kind::sequence && pattern->kind != Kind::choice)) {
    return pattern;
  }
  const Nested nested;
  std::vector<const Pattern*> parts(pattern->parts.begin(), pattern->parts.end());
  if (pattern->kind == Kind::choice) {
    for (const Pattern*& part : parts) part = without(anchor, part);
    return choice(parts);
  }
  const Pattern*& outer = anchor == Kind::start ? parts.front() : parts.back();
  outer = without(anchor, outer);
  return sequence(parts);
}

std::vector<Patterns::Ending> Patterns::endings(const Pattern* pattern) {
  if (pattern->kind == Kind::ahead) return {{text(store_.empty_string()), pattern}};
  if (!pattern->has_look) return {{pattern, nullptr}};
  const Nested nested;
  if (pattern->kind == Kind::sequence) {
    std::vector<const Pattern*> parts(pattern->parts.begin(), pattern->parts.end());
    std::vector<Ending> all = endings(parts.back());
    for (Ending& ending : all) {
      parts.back() = ending.body;
      ending.body = sequence(parts);
    }
    return all;
  }
  const bool is_optional = pattern->kind == Kind::repeat && pattern->max == 1 && !pattern->lazy;
  if (pattern->kind != Kind::choice && !is_optional) return {{pattern, nullptr}};
  std::vector<Ending> all;
  std::vector<const Pattern*> plain;
  if (is_optional && pattern->min == 0) plain.push_back(text(store_.empty_string()));
  for (const Pattern* option : pattern->parts) {
    for (const Ending& ending : endings(option)) {
      ending.ahead != nullptr ? all.push_back(ending) : plain.push_back(ending.body);
    }
  }
  if (!plain.empty()) all.insert(all.begin(), {choice(plain), nullptr});
  return all;
}

const Expr* Patterns::first_matches(const Pattern* pattern) {
  return store_.whole(first_matches(pattern, store_.empty_string()));
}

// `rest` is what the pattern goes on with. A lazy B* becomes ((?!rest)B)*.
const Expr* Patterns::first_matches(const Pattern* pattern, const Expr* rest) {
  if (!pattern->has_lazy) return pattern->language;
  const Nested nested;
  spend(pattern->parts.size());
  if (pattern->kind != Kind::repeat) {
    const bool is_sequence = pattern->kind == Kind::sequence;
    std::vector<const Expr*> parts(pattern->parts.size());
    for (std::size_t i = parts.size(); i-- > 0;) {
      parts[i] = first_matches(pattern->parts[i], rest);
      if (is_sequence) rest = store_.sequence(pattern->parts[i]->language, rest);
    }
    return is_sequence ? store_.sequence(parts) : store_.either(parts);
  }
  const Pattern* body = pattern->parts.front();
  const auto less = [&](std::uint32_t rounds) {
    return pattern->max == regular::kUnbounded ? pattern->max : pattern->max - rounds;
  };
  const Expr* round =
      first_matches(body, store_.sequence(store_.repeat(body->language, 0, less(1)), rest));
  if (!pattern->lazy) return store_.repeat(round, pattern->min, pattern->max);
  const Expr* forced = store_.sequence(CodePoints(store_).look_ahead(rest, true), round);
  return store_.sequence(store_.repeat(round, pattern->min, pattern->min),
                         store_.repeat(forced, 0, less(pattern->min)));
}

bool looks_before_start(const Pattern* pattern) {
  if (!pattern->has_look || pattern->kind == Kind::behind) return pattern->has_look;
  const Nested nested;
  for (const Pattern* part : pattern->parts) {
    spend();
    if (looks_before_start(part)) return true;
    if (pattern->kind == Kind::sequence && regular::least_length(part->language) > 0) break;
  }
  return false;
}

bool loop_looks_past_end(const Pattern* pattern) { return looks_past_end(pattern, 0, false); }

}  // namespace guideway::regex
