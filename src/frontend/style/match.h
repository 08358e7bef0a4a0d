#pragma once

#include <cstddef>
#include <functional>
#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "frontend/style/template.h"

// Matches templates against an output that is still arriving.
namespace guideway::style {

// The output so far. It ends with a whole character.
struct Input {
  std::string_view text;
  bool is_final = false;  // No more is to come.
};

// What some placeholders stand for.
struct Meanings {
  // The names that ${name} and ${json_name} may be, each with a number of the caller's.
  using Names = std::map<std::string, std::size_t, std::less<>>;

  const Names* names = nullptr;
  bool any_json_name = false;  // ${json_name} is any string instead.
  // The size of the ${key} that a text starts with.
  std::function<std::size_t(std::string_view)> key_size = {};
};

// One way in which some segments match. Its views are of the input.
struct Match {
  std::size_t end;
  const Meanings::Names::value_type* name = nullptr;
  std::string_view id = {};
  std::string_view key = {};
};

// Finds the longest of the matches that it is offered at one place.
class LongestMatch {
 public:
  LongestMatch(Input input, std::size_t at) : input_(input), at_(at) {}

  // Tries the lists of segments, one after another. Returns the size of their longest match, if
  // they have one. An earlier match of the same size stays the best.
  std::optional<std::size_t> offer(std::initializer_list<Segments> lists,
                                   const Meanings& meanings = {});

  // Whether more input could still give another result. If so, the caller must wait for it.
  bool is_undecided() const { return is_undecided_; }

  const std::optional<Match>& best() const { return best_; }
  // Whether that is what offer() has just returned.
  bool is_best(std::optional<std::size_t> size) const { return size && at_ + *size == best_->end; }

  // How far any of the segments matched, for messages.
  std::size_t furthest() const { return furthest_; }

 private:
  using Matches = std::vector<Match>;

  Matches after(Matches matches, Segments segments, const Meanings& meanings);
  void add_fixed(const Match& from, std::string_view text, Matches& matches);
  void add_run(Match from, Placeholder placeholder, Matches& matches);
  void add_names(Match from, const Meanings& meanings, bool needs_break, Matches& matches);
  void add_json_name(Match from, const Meanings& meanings, Matches& matches);
  // Notes that a match could not do without looking at the byte here.
  void look_at(std::size_t offset) {
    is_undecided_ |= offset == input_.text.size() && !input_.is_final;
  }

  Input input_;
  std::size_t at_;
  std::size_t furthest_ = at_;
  bool is_undecided_ = false;
  std::optional<Match> best_;
};

}  // namespace guideway::style
