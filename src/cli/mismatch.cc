#include "cli/mismatch.h"

#include <algorithm>
#include <bitset>
#include <cctype>
#include <vector>

#include "cli/tokens.h"
#include "support/format.h"
#include "support/text.h"

namespace guideway::cli {
namespace {

using Items = std::vector<std::string>;
using Ascii = std::bitset<128>;

constexpr std::size_t kMostListed = 8;

bool can_follow(Matcher& matcher, std::string_view text) {
  if (!matcher.accept_text(text)) return false;
  matcher.rollback(1);
  return true;
}

// An allowed character, and what must follow it.
std::string with_sequel(Matcher& matcher, const std::string& character) {
  constexpr std::size_t kMostBytes = 32;
  std::string text = character;
  if (matcher.accept_text(character)) {
    text += matcher.forced_text(kMostBytes);
    matcher.rollback(1);
  }
  std::size_t whole = 0;
  while (read_utf8(text, whole)) continue;
  return backquoted(text.substr(0, std::max(whole, character.size())));
}

// Collects allowed characters that start with the bytes `prefix`, until there are too many to list.
void find_non_ascii(Matcher& matcher, const std::string& prefix, Items& found) {
  for (int byte = 0x80; byte <= 0xFF && found.size() <= kMostListed; ++byte) {
    const std::string bytes = prefix + static_cast<char>(byte);
    if (!can_follow(matcher, bytes)) continue;
    std::size_t offset = 0;
    // A first byte that starts no character goes on with one that a token has begun.
    if (read_utf8(bytes, offset) || is_continuation_byte(bytes[0])) {
      found.push_back(bytes);
    } else if (bytes.size() < 4) {
      find_non_ascii(matcher, bytes, found);
    }
  }
}

std::string join(const Items& items) {
  std::string text;
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (i > 0) text += i + 1 < items.size() ? ", " : " or ";
    text += items[i];
  }
  return text;
}

// Runs of letters, digits or controls become ranges, and `describe` is called for the rest.
template <typename Describe>
Items list_ascii(const Ascii& set, const Describe& describe) {
  const auto text_of = [](int c) { return std::string(1, static_cast<char>(c)); };
  const auto runs_on = [&](int c) {
    return set[c + 1] && (c + 1 < ' ' || (std::isalnum(c) != 0 && std::isalnum(c + 1) != 0));
  };
  Items items;
  for (int first = 0; first < 128; ++first) {
    if (!set[first]) continue;
    int last = first;
    while (last < 127 && runs_on(last)) ++last;
    if (last - first < 3) {
      items.push_back(describe(text_of(first)));
    } else {
      items.push_back(backquoted(text_of(first)) + "-" + backquoted(text_of(last)));
      first = last;
    }
  }
  return items;
}

Items describe_characters(Matcher& matcher) {
  Ascii allowed;
  for (std::size_t c = 0; c < allowed.size(); ++c) {
    allowed[c] = can_follow(matcher, std::string(1, static_cast<char>(c)));
  }
  Items others;
  find_non_ascii(matcher, "", others);
  const bool many_others = others.size() > kMostListed;
  if (many_others && allowed.count() > 80) {
    const Items exceptions = list_ascii(~allowed, backquoted);
    return {
        "any ASCII character" + (exceptions.empty() ? "" : " (but not " + join(exceptions) + ")"),
        "a non-ASCII one"};
  }
  const bool white_space = allowed[' '] && allowed['\t'] && allowed['\n'] && allowed['\r'];
  if (white_space) allowed.reset(' ').reset('\t').reset('\n').reset('\r');
  Items items = list_ascii(
      allowed, [&](const std::string& character) { return with_sequel(matcher, character); });
  if (many_others) {
    items.push_back("a non-ASCII character such as " + backquoted(others.back()));
  } else {
    for (const std::string& other : others) items.push_back(with_sequel(matcher, other));
  }
  if (white_space) items.emplace_back("white space");
  return items;
}

// The bytes that one step through a text takes, or 0 if it is refused.
std::size_t accept_next(Matcher& matcher, const TokenTable& names, std::string_view rest) {
  const auto named = names.longest(rest, [&](TokenId token) { return matcher.allows(token); });
  if (named && matcher.accept(named->token)) return named->size;
  std::size_t size = 0;
  if (!read_utf8(rest, size)) size = 1;
  return matcher.accept_text(rest.substr(0, size)) ? size : 0;
}

}  // namespace

std::string describe_next(Matcher& matcher, const Vocabulary& vocabulary) {
  if (matcher.is_finished()) return "nothing, after a stop token";
  Items items = describe_characters(matcher);
  Mask mask(vocabulary);
  mask.fill(matcher);
  std::size_t named = 0;
  mask.for_each([&](TokenId token) {
    const std::string_view text = vocabulary.token_bytes(token);
    if (is_stop(vocabulary, token) && matcher.is_complete()) return;
    if (!text.empty() && can_follow(matcher, text)) return;
    if (++named <= kMostListed)
      items.push_back("the token " + backquoted(spelling(vocabulary, token)));
  });
  if (named > kMostListed) items.push_back(fmt::format("{} other tokens", named - kMostListed));
  if (matcher.is_complete()) items.emplace_back("the end");
  return join(items);
}

std::optional<Mismatch> find_mismatch(const Constraint& constraint, std::string_view text) {
  const Vocabulary& vocabulary = constraint.vocabulary();
  const TokenTable names(vocabulary, TokenTable::kNamed);
  Matcher matcher(constraint);
  // The text is decoded already, so any space at its start is its own.
  if (vocabulary.strips_leading_space()) static_cast<void>(matcher.accept_text(" "));
  Progress progress("bytes", text.size());
  std::size_t offset = 0;
  while (offset < text.size()) {
    const std::size_t size = accept_next(matcher, names, text.substr(offset));
    if (size == 0) break;
    offset += size;
    progress.update(offset);
  }
  if (offset == text.size() && (matcher.is_finished() || matcher.is_complete()))
    return std::nullopt;
  return Mismatch{offset, describe_next(matcher, vocabulary)};
}

std::string explain(const Mismatch& mismatch, std::string_view name, std::string_view text,
                    Painter paint) {
  const Location place = locate(text, mismatch.offset);
  const char* fault = mismatch.offset < text.size() ? "does not match" : "ends too soon";
  return fmt::format("{}:{}:{}: {}\n{}expected {}\n", visible(name), place.line, place.column,
                     paint(Color::red, fault), excerpt(text, mismatch.offset, paint),
                     mismatch.expected);
}

}  // namespace guideway::cli
