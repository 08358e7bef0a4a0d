#include "frontend/banned/banned.h"

#include <utility>

#include "frontend/regex/regex.h"
#include "frontend/regex/unicode.h"
#include "guideway/error.h"
#include "support/text.h"

namespace guideway::banned {
namespace {

std::u32string decode(const std::string& word, std::size_t index) {
  const Location location{"/" + std::to_string(index)};
  if (word.empty()) throw Error(ErrorCode::invalid_argument, "a banned word is empty", location);
  std::u32string characters;
  for (std::size_t offset = 0; offset < word.size();) {
    const std::optional<char32_t> character = read_utf8(word, offset);
    if (!character) throw Error(ErrorCode::syntax, "a banned word is not valid UTF-8", location);
    characters += *character;
  }
  return characters;
}

std::u32string cases_of(char32_t character) {
  regex::Ranges ranges = {{character, character}};
  regex::add_other_cases(ranges);
  std::u32string cases;
  for (const regular::CharRange range : ranges) {
    for (char32_t other = range.first; other <= range.last; ++other) cases += other;
  }
  return cases;
}

std::vector<regular::CharRange> word_characters(regular::Store& store) {
  const regular::Expr* one = regex::full_match(store, R"([\p{L}\p{M}\p{N}_])");
  const std::span<const regular::CharRange> ranges = store.transitions(one).front().chars->ranges;
  return {ranges.begin(), ranges.end()};
}

}  // namespace

void install(std::span<const std::string> words, const BanOptions& options,
             grammar::Workspace& workspace) {
  grammar::Ban ban;
  for (const std::string& word : words) {
    ban.words.push_back(decode(word, ban.words.size()));
    if (!options.ignore_case) continue;
    for (const char32_t character : ban.words.back()) {
      if (!ban.variants.contains(character)) ban.variants[character] = cases_of(character);
    }
  }
  if (options.whole_words) ban.word_characters = word_characters(workspace.expressions);
  workspace.ban = std::move(ban);
}

}  // namespace guideway::banned
