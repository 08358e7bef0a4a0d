#include "regular/mentions.h"

#include <algorithm>
#include <bit>

#include "support/work.h"

namespace guideway::regular {
namespace {

// The bound leaves out any further words, and longer ones.
constexpr std::size_t kMostWords = 16;
constexpr std::size_t kLongestWord = 256;

// The characters that the second word adds where it ends after the first.
std::uint16_t cost_after(std::u32string_view first, std::u32string_view second) {
  std::size_t shared = second.size() - 1;
  while (!first.ends_with(second.substr(0, shared))) --shared;
  return static_cast<std::uint16_t>(second.size() - shared);
}

}  // namespace

// Empty unless the expression is a fixed text and then anything.
std::u32string Mentions::word_before_anything(const Expr* expr) const {
  std::u32string word;
  for (; expr != build_.anything(); expr = build_.later_parts(expr)) {
    spend();
    const Expr* body = body_of(first_part(expr));
    const auto [min, max] = count_of(first_part(expr));
    if (body->kind != Kind::chars || body->chars->size() != 1 || min != max ||
        word.size() + min > kLongestWord) {
      return {};
    }
    word.append(min, body->chars->ranges.front().first);
  }
  return word;
}

std::optional<Mentions::Mention> Mentions::read(const Expr* expr) {
  std::u32string word;
  std::vector<std::u32string> ends;
  for (const Expr* option : operands_of(Kind::either, expr)) {
    const bool is_anywhere = count_of(first_part(option)) == kAllLengths && word.empty();
    std::u32string& text = is_anywhere ? word : ends.emplace_back();
    text = word_before_anything(is_anywhere ? build_.later_parts(option) : option);
    if (text.empty()) return std::nullopt;
  }
  std::vector<std::uint32_t> begun = {0};
  for (const std::u32string& end : ends) {
    if (!word.ends_with(end)) return std::nullopt;
    begun.push_back(static_cast<std::uint32_t>(word.size() - end.size()));
  }
  return Mention{{arena_.copy(word).data(), word.size()}, arena_.copy(begun)};
}

// Whether one text could have come before all that the words have behind them.
bool Mentions::have_begun_alike(std::span<const Mention> mentions) {
  std::u32string_view longest;
  for (const Mention& mention : mentions) {
    for (const std::uint32_t size : mention.begun) {
      std::u32string_view start = mention.word.substr(0, size);
      if (start.size() > longest.size()) std::swap(start, longest);
      if (!longest.ends_with(start)) return false;
    }
  }
  return true;
}

void Mentions::make_table(std::span<const Mention> mentions) {
  const std::size_t count = mentions.size();
  spend(count << count >> 3);
  std::vector<std::u32string_view> words;
  std::vector<std::uint16_t> costs;  // By the later word, and then by the earlier.
  for (const Mention& second : mentions) {
    words.push_back(second.word);
    for (const Mention& first : mentions) costs.push_back(cost_after(first.word, second.word));
  }
  std::vector<std::uint16_t> fewest(count << count, 0xFFFF);
  std::fill_n(fewest.begin(), count, 0);
  for (std::size_t subset = 1; subset < std::size_t{1} << count; ++subset) {
    std::uint16_t* row = &fewest[subset * count];
    for (std::size_t left = subset; left != 0; left &= left - 1) {
      const std::size_t next = std::countr_zero(left);
      const std::uint16_t rest = fewest[(subset ^ std::size_t{1} << next) * count + next];
      for (std::size_t last = 0; last < count; ++last) {
        row[last] = std::min<std::uint16_t>(row[last], costs[next * count + last] + rest);
      }
    }
  }
  words_ = std::move(words);
  fewest_ = std::move(fewest);
}

bool Mentions::need_more_than(Exprs operands, std::uint32_t most) {
  std::vector<Mention> mentions;
  std::size_t total = 0;
  for (const Expr* operand : operands) {
    const std::optional<Mention>& mention = mentions_.get(operand, [&] { return read(operand); });
    if (!mention || mentions.size() == kMostWords) continue;
    // A word inside another comes with it.
    const auto holds = [](const Mention& outer, const Mention& inner) {
      return outer.word.find(inner.word) != std::u32string_view::npos;
    };
    if (std::ranges::any_of(mentions, [&](const Mention& old) { return holds(old, *mention); })) {
      continue;
    }
    std::erase_if(mentions, [&](const Mention& old) { return holds(*mention, old); });
    mentions.push_back(*mention);
    total += mention->word.size();
  }
  if (total <= most || mentions.size() < 2 || !have_begun_alike(mentions)) return false;
  const auto place_of = [&](const Mention& mention) -> std::size_t {
    return std::ranges::find(words_, mention.word) - words_.begin();
  };
  const auto is_new = [&](const Mention& mention) { return place_of(mention) == words_.size(); };
  if (std::ranges::any_of(mentions, is_new)) make_table(mentions);
  std::size_t all = 0;
  for (const Mention& mention : mentions) all |= std::size_t{1} << place_of(mention);
  return std::ranges::all_of(mentions, [&](const Mention& first) {
    const std::size_t place = place_of(first);
    const std::size_t rest = fewest_[(all ^ std::size_t{1} << place) * words_.size() + place];
    return first.word.size() - std::ranges::max(first.begun) + rest > most;
  });
}

}  // namespace guideway::regular
