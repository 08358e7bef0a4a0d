#include "frontend/style/match.h"

#include <algorithm>
#include <utility>

#include "json/tail.h"
#include "json/value.h"
#include "support/work.h"

namespace guideway::style {

std::optional<std::size_t> LongestMatch::offer(std::initializer_list<Segments> lists,
                                               const Meanings& meanings) {
  Matches matches = {{at_}};
  for (const Segments segments : lists) matches = after(std::move(matches), segments, meanings);
  if (matches.empty()) return std::nullopt;
  const Match& longest = *std::ranges::max_element(matches, {}, &Match::end);
  if (!best_ || longest.end > best_->end) best_ = longest;
  return longest.end - at_;
}

LongestMatch::Matches LongestMatch::after(Matches matches, Segments segments,
                                          const Meanings& meanings) {
  for (std::size_t i = 0; i < segments.size() && !matches.empty(); ++i) {
    const Segment& segment = segments[i];
    Matches next;
    for (const std::vector<Segment>& option : segment.options) {
      const Matches own = after(matches, option, meanings);
      next.insert(next.end(), own.begin(), own.end());
    }
    for (Match match : matches) {
      spend();
      if (segment.placeholder == Placeholder::none) {
        add_fixed(match, segment.text, next);
        if (!segment.other_name.empty()) add_fixed(match, segment.other_name, next);
        // Engines often drop the token that stopped the output.
        if (segment.is_control && input_.is_final && match.end == input_.text.size()) {
          next.push_back(match);
        }
      } else if (run_of(segment.placeholder) != nullptr) {
        add_run(match, segment.placeholder, next);
      } else if (segment.placeholder == Placeholder::name) {
        add_names(match, meanings, fixed_prefix(segments.subspan(i + 1)).empty(), next);
      } else if (segment.placeholder == Placeholder::json_name) {
        add_json_name(match, meanings, next);
      } else if (segment.placeholder == Placeholder::key) {
        const std::string_view rest = input_.text.substr(match.end);
        match.key = rest.substr(0, meanings.key_size(rest));
        spend(match.key.size() / 64);
        look_at(match.end += match.key.size());
        if (!match.key.empty()) next.push_back(match);
      }
    }
    matches.clear();
    for (const Match& match : next) {
      const auto is_same = [&](const Match& other) {
        return other.end == match.end && other.name == match.name;
      };
      if (std::ranges::none_of(matches, is_same)) matches.push_back(match);
      furthest_ = std::max(furthest_, match.end);
    }
  }
  return matches;
}

void LongestMatch::add_fixed(const Match& from, std::string_view text, Matches& matches) {
  const std::string_view rest = input_.text.substr(from.end);
  if (rest.starts_with(text)) {
    matches.emplace_back(from).end += text.size();
  } else if (text.starts_with(rest)) {
    look_at(furthest_ = input_.text.size());
  }
}

// White space may be of any length here, since a model that was not constrained may write more.
void LongestMatch::add_run(Match from, Placeholder placeholder, Matches& matches) {
  constexpr std::size_t kMostGivenBack = 9;
  const Run& run = *run_of(placeholder);
  const std::size_t most = placeholder == Placeholder::space ? std::string_view::npos : run.max;
  const std::string_view rest = input_.text.substr(from.end, most);
  const std::size_t length = std::min(rest.find_first_not_of(run.characters), rest.size());
  spend(length / 16);
  if (length < most) look_at(from.end + length);
  for (std::size_t size = std::max<std::size_t>(run.min, length - std::min(length, kMostGivenBack));
       size <= length; ++size) {
    Match& match = matches.emplace_back(from);
    match.end += size;
    if (placeholder == Placeholder::id || placeholder == Placeholder::index) {
      match.id = rest.substr(0, size);
    }
  }
}

// With `needs_break`, no fixed text follows to show that the name is not the start of another.
void LongestMatch::add_names(Match from, const Meanings& meanings, bool needs_break,
                             Matches& matches) {
  const std::string_view rest = input_.text.substr(from.end);
  const std::string_view word = run_of(Placeholder::word)->characters;
  for (std::size_t size = 0;; ++size) {
    spend();
    const std::string_view start = rest.substr(0, size);
    const auto name = meanings.names->lower_bound(start);
    if (name == meanings.names->end() || !name->first.starts_with(start)) return;
    const bool is_last = size == rest.size();
    if (name->first.size() == size &&
        (!needs_break || is_last || word.find(rest[size]) == std::string_view::npos)) {
      matches.push_back({from.end + size, &*name, from.id, from.key});
    }
    if (is_last) return look_at(input_.text.size());
  }
}

void LongestMatch::add_json_name(Match from, const Meanings& meanings, Matches& matches) {
  const std::string_view rest = input_.text.substr(from.end);
  look_at(from.end);
  if (!rest.starts_with('"')) return;
  const std::size_t line = rest.find('\n');
  const std::size_t size = json::EndFinder().find(rest.substr(0, line));
  spend(std::min({size, line, rest.size()}) / 16);
  if (size == std::string_view::npos) {
    if (line == std::string_view::npos) look_at(input_.text.size());
    return;
  }
  if (!meanings.any_json_name) {
    Arena arena;
    const json::Value* value = json::try_parse(rest.substr(0, size), arena);
    const auto name =
        value != nullptr ? meanings.names->find(value->text()) : meanings.names->end();
    if (name == meanings.names->end()) return;
    from.name = &*name;
  }
  from.end += size;
  matches.push_back(from);
}

}  // namespace guideway::style
