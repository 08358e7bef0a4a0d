#include "drafting/lookup.h"

#include <algorithm>
#include <bit>
#include <span>
#include <utility>

#include "drafting/characters.h"
#include "support/work.h"

namespace guideway::drafting {
namespace {

constexpr std::size_t kLongestMatch = 32;
constexpr std::size_t kMostPlacesTried = 12;

constexpr std::array<char, 256> kFolded = [] {
  std::array<char, 256> folded{};
  for (std::size_t byte = 0; byte < folded.size(); ++byte) {
    folded[byte] = is_wordy(static_cast<char>(byte)) ? static_cast<char>(byte) : ' ';
  }
  return folded;
}();

char fold(char byte) { return kFolded[static_cast<std::uint8_t>(byte)]; }

}  // namespace

std::size_t size_of_word(std::string_view text) {
  const std::size_t start = is_wordy(text.front()) ? 0 : 1;
  const auto belongs = start < text.size() && is_digit(text[start]) ? is_digit : is_letter;
  return std::find_if_not(text.begin() + start, text.end(), belongs) - text.begin();
}

std::size_t Lookup::Chains::bucket(std::string_view before) const {
  std::uint64_t bytes = 0;
  for (const char byte : before.substr(before.size() - order))
    bytes = bytes << 8 | static_cast<std::uint8_t>(fold(byte));
  return (bytes * 0x9E3779B97F4A7C15U >> 32) & (heads.size() - 1);
}

Lookup::Lookup(std::string prompt) : text_(std::move(prompt)), prompt_size_(text_.size()) {
  constexpr std::size_t kFewestHeads = 1024;
  for (Chains& chains : chains_) {
    chains.heads.resize(std::bit_ceil(std::max(prompt_size_ / 2, kFewestHeads)));
    chains.earlier.reserve(prompt_size_ + kFewestHeads);
    chains.earlier.resize(chains.order);
  }
}

// A place is listed once the byte at it is known.
void Lookup::update(std::string_view output, std::size_t unchanged) {
  const std::size_t kept = std::min(prompt_size_ + unchanged, text_.size());
  for (Chains& chains : chains_) {
    for (; chains.earlier.size() > std::max(kept, chains.order); chains.earlier.pop_back()) {
      chains.heads[chains.bucket({text_.data(), chains.earlier.size() - 1})] =
          chains.earlier.back();
    }
  }
  text_.resize(kept);
  text_ += output.substr(kept - prompt_size_);
  for (Chains& chains : chains_) {
    for (std::size_t place = chains.earlier.size(); place < text_.size(); ++place) {
      std::uint32_t& head = chains.heads[chains.bucket({text_.data(), place})];
      chains.earlier.push_back(head);
      head = static_cast<std::uint32_t>(place);
    }
  }
}

// Two bytes between words may differ only at the start of the match.
std::size_t Lookup::length_of_match(std::string_view text, std::size_t place) const {
  const std::size_t most = std::min({text.size(), place, kLongestMatch});
  for (std::size_t length = 1; length <= most; ++length) {
    const char own = text[text.size() - length];
    const char other = text_[place - length];
    if (own != other) return length > 1 && fold(own) == fold(other) ? length : length - 1;
  }
  return most;
}

Lookup::Match Lookup::find(std::string_view text) const {
  std::string with_prompt;
  if (text.size() < kLongestMatch && prompt_size_ != 0) {
    const std::size_t more = std::min(prompt_size_, kLongestMatch - text.size());
    text = with_prompt.assign(text_, prompt_size_ - more, more).append(text);
  }
  struct Place {
    std::size_t offset;
    std::size_t length;
  };
  std::array<Place, kMostPlacesTried> places;
  spend(kMostPlacesTried);
  for (const Chains& chains : chains_) {
    if (text.size() < chains.order) continue;
    std::size_t count = 0;
    std::size_t place = chains.heads[chains.bucket(text)];
    for (std::size_t i = 0; i < kMostPlacesTried && place != 0;
         ++i, place = chains.earlier[place]) {
      const std::size_t length = length_of_match(text, place);
      if (length >= chains.order) places[count++] = {place, length};
    }
    if (count == 0) continue;
    const std::span found(places.data(), count);
    const Place& best = *std::ranges::max_element(found, {}, &Place::length);
    const bool is_in_prompt = best.offset < prompt_size_;
    const std::string_view source(text_.data(), is_in_prompt ? prompt_size_ : text_.size());
    Match match{best.length, source.substr(best.offset), is_in_prompt};
    const std::string_view word =
        match.following.substr(0, size_of_word(match.following.substr(0, kLongestMatch)));
    for (const Place& other : found) {
      if (&other == &best || 3 * other.length < 2 * best.length) continue;
      ++match.rivals;
      match.agreeing += std::string_view(text_).substr(other.offset).starts_with(word) ? 1 : 0;
    }
    return match;
  }
  return {};
}

}  // namespace guideway::drafting
