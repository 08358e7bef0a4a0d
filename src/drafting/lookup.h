#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace guideway::drafting {

// Finds where the end of a text has come before, in the prompt or in the output, and what followed
// it there. All bytes between words count as equal, so a value after a quote finds its source after
// a space.
class Lookup {
 public:
  struct Match {
    std::size_t length = 0;           // Zero if there is none.
    std::string_view following = {};  // Not empty. It lasts until the next change.
    bool is_in_prompt = false;
    // The other places that match about as far, and how many of those go on with the same word.
    int rivals = 0;
    int agreeing = 0;
  };

  explicit Lookup(std::string prompt);

  // Makes this the output. So many of its bytes are as they were.
  void update(std::string_view output, std::size_t unchanged);

  // The longest match, and the latest among equals. The text may run on past the output.
  Match find(std::string_view text) const;

 private:
  // The places with the same few bytes before them, as linked lists from the latest.
  struct Chains {
    std::size_t order;
    std::vector<std::uint32_t> heads = {};
    std::vector<std::uint32_t> earlier = {};  // By place. Zero ends a list.

    std::size_t bucket(std::string_view before) const;
  };

  std::size_t length_of_match(std::string_view text, std::size_t place) const;

  std::string text_;  // The prompt, and then the output.
  std::size_t prompt_size_;
  std::array<Chains, 2> chains_ = {{{6}, {2}}};
};

// How many bytes the text's first word has, with any one byte before it.
std::size_t size_of_word(std::string_view text);

}  // namespace guideway::drafting
