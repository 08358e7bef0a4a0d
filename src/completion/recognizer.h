#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "completion/word_filter.h"
#include "guideway/vocabulary.h"
#include "parser/parser.h"

namespace guideway::completion {

// Where an output stands.
struct Position {
  const parser::ParserState* state;
  FilterState filter = {};
  std::size_t size = 0;  // Of its text.
  // The state's. Only a step that may be longer than a token needs it.
  std::span<const std::uint32_t> bank = {};
};

// A buffer that starts with the text so far. What lies past that may be overwritten.
struct Output {
  std::string text;
  grammar::Notes notes;
};

// Who a text without tokens is from. Only a caller may spell a marker that is a token.
enum class Writer : std::uint8_t { model, caller };

// Reads an output with the parser and, under a ban, the word filter beside it. It says whether a
// step breaks a rule now, and not whether the output can then be finished. Any number of threads
// may use it at once.
class Recognizer {
 public:
  // The filter is null if there is no ban. It copies the counters and borrows the rest.
  Recognizer(parser::Parser& parser, const parser::Counters& counters, const WordFilter* filter,
             const Vocabulary& vocabulary)
      : parser_(parser), counters_(counters), filter_(filter), vocabulary_(vocabulary) {}

  parser::Parser& parser() const { return parser_; }
  const parser::Counters& counters() const { return counters_; }
  const WordFilter* filter() const { return filter_; }
  const Vocabulary& vocabulary() const { return vocabulary_; }

  // Each writes a step after `size` bytes of the output. The result lasts until the next write.
  static parser::Symbol write_text(Output& output, std::size_t size, std::string_view bytes,
                                   Writer writer = Writer::model) {
    const std::size_t end = size + bytes.size();
    if (end > output.text.size()) output.text.resize(end + end / 2);
    bytes.copy(output.text.data() + size, bytes.size());
    output.notes.forget_after(size);
    return {.output = {output.text.data(), end},
            .length = bytes.size(),
            .may_spell_markers = writer == Writer::caller,
            .notes = &output.notes};
  }
  // A stop token writes nothing, whatever its bytes.
  parser::Symbol write_token(Output& output, std::size_t size, const parser::ParserState& state,
                             TokenId token, bool is_stop) const {
    std::string_view bytes = is_stop ? std::string_view() : vocabulary_.token_bytes(token);
    const bool has_text = !bytes.empty();
    if (state.strips_space && bytes.starts_with(' ')) bytes.remove_prefix(1);
    parser::Symbol symbol = write_text(output, size, bytes);
    symbol.token = token;
    symbol.has_text = has_text;
    return symbol;
  }

  // Nothing if the parser refuses the step, or if it completes a banned word.
  std::optional<Position> advance(const Position& from, const parser::Symbol& symbol) const;
  // The filter's part of that, for a step that the parser takes.
  std::optional<FilterState> filter_after(const Position& from, const parser::Symbol& symbol) const;

  bool may_end(const Position& position) const {
    return position.state->complete && (filter_ == nullptr || filter_->may_end(position.filter));
  }

 private:
  const parser::ParserState* read(const Position& from, const parser::Symbol& symbol) const;
  Backslash backslash_at(const Position& from, const parser::Symbol& symbol,
                         std::size_t offset) const;

  parser::Parser& parser_;
  parser::Counters counters_;
  const WordFilter* filter_;
  const Vocabulary& vocabulary_;
};

}  // namespace guideway::completion
