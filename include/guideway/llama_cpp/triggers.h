#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <memory>
#include <optional>
#include <regex>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "guideway/error.h"
#include "guideway/token.h"

namespace guideway::llama_cpp {

// What starts a lazy constraint, as in llama.cpp's lazy grammars. They are tried in this order
// after each token. In the text that words and patterns see, a control token is its name.
struct Triggers {
  // The constraint starts with the token.
  std::vector<TokenId> tokens = {};
  // It starts with the word, which may begin and end inside tokens.
  std::vector<std::string> words = {};
  // It starts with the match's first group that is not empty, or else with the match. A pattern is
  // a std::regex of up to 1,024 bytes. Between ^ and $, it must match all of the output so far.
  std::vector<std::string> patterns = {};
};

namespace detail {

// Some of an output: a token and its spelling, or only the end of a spelling.
struct Piece {
  std::optional<TokenId> token;
  std::string text;
};

// What a search with std::regex may use. That backtracks without limit, and in libstdc++ it also
// recurses at each character of a match.
class SearchBudget {
 public:
  explicit SearchBudget(std::size_t text_size) : steps_(kSteps + kStepsPerByte * text_size) {}

  void spend() {
    if (steps_-- == 0 || first_frame_ > frame() + kStackBytes) {
      throw Error(ErrorCode::limit_exceeded,
                  "the search for a trigger pattern takes too much work");
    }
  }

 private:
  static constexpr std::size_t kSteps = 500'000;
  static constexpr std::size_t kStepsPerByte = 100;
  static constexpr std::uintptr_t kStackBytes = 4 << 20;

  static std::uintptr_t frame() {
#ifdef __GNUC__
    return reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
#else
    return 0;
#endif
  }

  std::size_t steps_;
  std::uintptr_t first_frame_ = frame();
};

// A place in a text. A search compares it with the end before each read, and pays for that.
struct MeteredIterator {
  using iterator_category = std::bidirectional_iterator_tag;
  using value_type = char;
  using difference_type = std::ptrdiff_t;
  using pointer = const char*;
  using reference = const char&;

  reference operator*() const { return *place; }
  MeteredIterator& operator++() { return *this = {place + 1, budget}; }
  MeteredIterator& operator--() { return *this = {place - 1, budget}; }
  MeteredIterator operator++(int) { return {place++, budget}; }
  MeteredIterator operator--(int) { return {place--, budget}; }
  bool operator!=(const MeteredIterator& other) const { return !(*this == other); }
  bool operator==(const MeteredIterator& other) const {
    if (budget != nullptr) budget->spend();
    return place == other.place;
  }

  const char* place = nullptr;
  SearchBudget* budget = nullptr;
};

class TriggerPattern {
 public:
  explicit TriggerPattern(const std::string& source)
      : is_whole_(!source.empty() && source.front() == '^' && source.back() == '$') {
    if (source.size() > kMaxBytes) {
      throw Error(ErrorCode::limit_exceeded,
                  "a trigger pattern has more than " + std::to_string(kMaxBytes) + " bytes");
    }
    try {
      regex_.assign(source);
    } catch (const std::regex_error& error) {
      throw Error(ErrorCode::syntax,
                  "the trigger pattern " + source + " is malformed: " + error.what());
    }
  }

  // The offset at which the constraint starts, or npos.
  std::size_t find(const std::string& text, SearchBudget& budget) const {
    const MeteredIterator begin = {text.data(), &budget};
    const MeteredIterator end = {text.data() + text.size(), &budget};
    std::match_results<MeteredIterator> groups;
    if (!(is_whole_ ? std::regex_match(begin, end, groups, regex_)
                    : std::regex_search(begin, end, groups, regex_))) {
      return std::string::npos;
    }
    const auto first = std::find_if(groups.begin() + 1, groups.end(), [](const auto& group) {
      return group.matched && group.first.place != group.second.place;
    });
    return static_cast<std::size_t>((first != groups.end() ? *first : groups[0]).first.place -
                                    text.data());
  }

 private:
  static constexpr std::size_t kMaxBytes = 1024;  // Reading a pattern recurses too.

  bool is_whole_;
  std::regex regex_;
};

// Follows an output until a trigger comes. Copies share the compiled triggers.
class TriggerSearch {
 public:
  TriggerSearch(const Triggers& triggers, std::size_t vocabulary_size)
      : triggers_(std::make_shared<const Compiled>(Compiled{
            triggers.tokens, triggers.words,
            std::vector<TriggerPattern>(triggers.patterns.begin(), triggers.patterns.end())})) {
    if (triggers.tokens.empty() && triggers.words.empty() && triggers.patterns.empty()) {
      throw Error(ErrorCode::invalid_argument, "a lazy constraint needs a trigger");
    }
    for (const TokenId token : triggers.tokens) {
      if (static_cast<std::size_t>(token) < vocabulary_size) continue;
      throw Error(ErrorCode::invalid_argument,
                  "the trigger token " + std::to_string(token) + " is not in the vocabulary");
    }
  }

  // If this token completes a trigger: the output from where the constraint starts.
  std::optional<std::vector<Piece>> add(TokenId token, std::string_view spelling) {
    const std::vector<TokenId>& tokens = triggers_->tokens;
    if (std::find(tokens.begin(), tokens.end(), token) != tokens.end()) {
      return std::vector<Piece>{{token, std::string(spelling)}};
    }
    const std::size_t searched = text_.size();
    text_ += spelling;
    ends_.emplace_back(token, text_.size());
    const std::size_t start = find(searched);
    if (start == std::string::npos) return std::nullopt;
    return pieces_from(start);
  }

  void clear() noexcept {
    text_.clear();
    ends_.clear();
  }

 private:
  struct Compiled {
    std::vector<TokenId> tokens;
    std::vector<std::string> words;
    std::vector<TriggerPattern> patterns;
  };

  // No word lies within the first `searched` bytes.
  std::size_t find(std::size_t searched) const {
    for (const std::string& word : triggers_->words) {
      const std::size_t start = text_.find(word, searched - std::min(searched, word.size()));
      if (start != std::string::npos) return start;
    }
    SearchBudget budget(text_.size());
    for (const TriggerPattern& pattern : triggers_->patterns) {
      const std::size_t start = pattern.find(text_, budget);
      if (start != std::string::npos) return start;
    }
    return std::string::npos;
  }

  std::vector<Piece> pieces_from(std::size_t start) const {
    std::vector<Piece> pieces;
    std::size_t begin = 0;
    for (const auto& [token, end] : ends_) {
      if (end > start) {
        const std::size_t from = std::max(begin, start);
        pieces.push_back(
            {from == begin ? std::optional(token) : std::nullopt, text_.substr(from, end - from)});
      }
      begin = end;
    }
    return pieces;
  }

  std::shared_ptr<const Compiled> triggers_;
  std::string text_;
  std::vector<std::pair<TokenId, std::size_t>> ends_;  // Each token, and its end in the text.
};

}  // namespace detail
}  // namespace guideway::llama_cpp
