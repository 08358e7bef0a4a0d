#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/history.h"

namespace guideway::runtime {

// The end of a prefix, which the model must write again: text, and in it the tokens that the
// grammar names. It is plain data, and never changes.
class Pending {
 public:
  // A place where one of some tokens must come. There are several only if the prefix ends inside a
  // marker, which may yet be any that starts so.
  struct Named {
    std::size_t offset;  // In the output.
    std::size_t size;    // Of its part of the text.
    std::vector<TokenId> tokens;
  };

  // What is still to be written at some step.
  struct Rest {
    std::size_t offset = 0;  // Of the text in the output.
    std::string_view text = {};
    std::span<const Named> named = {};

    bool empty() const { return text.empty() && named.empty(); }
    // The text before the next named token.
    std::string_view plain() const {
      return named.empty() ? text : text.substr(0, named.front().offset - offset);
    }
    // Whether the output may go on with some bytes.
    bool agrees_with(std::string_view bytes) const;
    // No way to write it takes more tokens.
    std::size_t most_tokens() const { return text.size() + named.size(); }
    // As a completion has it, with the first token of each place.
    std::u32string symbols() const;
  };

  // A marker that a prefix ends inside of.
  struct CutMarker {
    std::size_t step = 0;              // The last before it.
    std::vector<TokenId> tokens = {};  // Empty if there is no such marker.
  };

  // All the steps of the history after the step `kept`.
  Pending(const History& history, std::size_t kept, const CutMarker& cut);

  // Nothing is pending once the output has so many bytes.
  std::size_t end() const { return start_ + text_.size() + (named_.empty() ? 0 : 1); }

  // The history has the steps that were kept, and then any that agree with this. It needs no
  // program.
  Rest rest(const History& history) const;

 private:
  std::size_t kept_;
  std::size_t start_;
  std::string text_;
  std::vector<Named> named_;
};

}  // namespace guideway::runtime
