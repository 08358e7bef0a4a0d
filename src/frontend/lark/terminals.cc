#include "frontend/lark/terminals.h"

#include <algorithm>
#include <string>

#include "support/text.h"
#include "support/work.h"

namespace guideway::lark {

void Terminals::check(const Syntax& syntax) {
  for (const Definition& definition : syntax.definitions) {
    std::vector<std::string_view> words;
    if (frontend::is_capitalised(definition.name) && !add_words(definition.body, words)) {
      pattern(syntax, definition, definition.offset);
    }
  }
}

bool Terminals::is_regular(const Item& item) {
  const Nested nested;
  spend();
  switch (item.kind) {
    case Item::Kind::rule:
    case Item::Kind::tokens:
    case Item::Kind::json:
    case Item::Kind::nested:
    case Item::Kind::grammar:
    case Item::Kind::conditional:
      return false;
    default:
      return std::ranges::all_of(item.parts, is_regular);
  }
}

bool Terminals::add_words(const Item& item, std::vector<std::string_view>& words) const {
  const std::span<const Item> options =
      item.kind == Item::Kind::choice ? item.parts : std::span(&item, 1);
  spend(options.size());
  const auto is_word = [&](const Item& option) {
    return option.kind == Item::Kind::string && !patterns_.has_name(option.text);
  };
  if (!std::ranges::all_of(options, is_word)) return false;
  for (const Item& option : options) words.push_back(option.text);
  return true;
}

const regex::Pattern* Terminals::pattern(const Syntax& syntax, const Definition& terminal,
                                         std::size_t use) {
  const auto [entry, is_new] = known_.emplace(&terminal, nullptr);
  const regex::Pattern*& known = entry->second;
  if (is_new) {
    spend_bytes(4 * sizeof(*entry));
    known = pattern(syntax, terminal.body);
  }
  if (known == nullptr) {
    syntax.source->in.fail(use, "the terminal " + quote(terminal.name) +
                                    " uses itself, which only a rule (in lower case) may do");
  }
  return known;
}

const regex::Pattern* Terminals::pattern(const Syntax& syntax, const Item& item,
                                         bool takes_tokens) {
  const Nested nested;
  if (item.kind == Item::Kind::rule) fail_as_not_regular(syntax, item);
  std::vector<const regex::Pattern*> parts;
  const bool is_set = item.kind == Item::Kind::both || item.kind == Item::Kind::complement;
  for (const Item& part : item.parts)
    parts.push_back(pattern(syntax, part, takes_tokens && !is_set));
  switch (item.kind) {
    case Item::Kind::string:
      return patterns_.literal(item.text);
    case Item::Kind::pattern:
      return item.pattern;
    case Item::Kind::terminal:
      if (const Definition* terminal = syntax.find(item.text)) {
        return pattern(syntax, *terminal, item.offset);
      }
      break;
    case Item::Kind::sequence:
      return patterns_.sequence(parts);
    case Item::Kind::choice:
      return patterns_.choice(parts);
    case Item::Kind::repeat:
      return patterns_.repeat(parts.front(), item.counts.min, item.counts.max);
    case Item::Kind::both: {
      const regular::Expr* all = store_.anything();
      for (const regex::Pattern* part : parts)
        all = store_.both(all, patterns_.first_matches(part));
      return patterns_.text(all);
    }
    case Item::Kind::complement:
      return patterns_.text(store_.complement(patterns_.first_matches(parts.front())));
    case Item::Kind::tokens:
      if (!takes_tokens || item.negated) break;
      for (const TokenId token : item.tokens)
        parts.push_back(patterns_.token(token, store_.nothing()));
      return patterns_.choice(parts);
    default:
      break;
  }
  fail_as_not_regular(syntax, item);
}

void Terminals::fail_as_not_regular(const Syntax& syntax, const Item& item) {
  std::string what = "another grammar";
  if (item.kind == Item::Kind::json) what = "%json";
  if (item.kind == Item::Kind::conditional) what = "%if";
  if (item.kind == Item::Kind::tokens) what = "a special token";
  if (item.kind == Item::Kind::rule) what = "the rule " + quote(item.text);
  if (item.kind == Item::Kind::terminal) what = "the parameter " + quote(item.text);
  syntax.source->in.fail(item.offset,
                         what + " cannot be part of a terminal, a lazy rule, %ignore, & or ~");
}

}  // namespace guideway::lark
