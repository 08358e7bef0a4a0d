#include "runtime/prefix.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "guideway/error.h"
#include "runtime/forced.h"
#include "support/format.h"
#include "support/sorted.h"
#include "support/text.h"
#include "support/work.h"

namespace guideway::runtime {
namespace {

std::size_t stripped_size(bool strips_space, std::string_view spelling) {
  return strips_space && spelling.starts_with(' ') ? 1 : 0;
}

// The start of a prefix as the end of a prompt: the end of one token, and then whole ones.
struct Written {
  std::size_t loose_bytes = 0;
  std::span<const TokenId> tokens = {};
};

// A part of the prefix counts only from the start of a token or of a word, since a prompt may well
// end in a letter that the prefix happens to start with.
Written find_written(const Vocabulary& vocabulary, std::string_view prefix,
                     std::span<const TokenId> prompt) {
  std::size_t count = 0;
  for (std::size_t size = 0; count < prompt.size() && size < prefix.size(); ++count) {
    size += vocabulary.token_spelling(prompt[prompt.size() - 1 - count]).size();
  }
  std::string tail;
  for (const TokenId token : prompt.last(count)) tail += vocabulary.token_spelling(token);
  std::string_view rest = tail;
  for (; count > 0; --count) {
    const std::string_view first = vocabulary.token_spelling(prompt[prompt.size() - count]);
    for (std::size_t skip = 0; skip < first.size(); ++skip) {
      const std::string_view end = rest.substr(skip);
      const bool may_start = skip == 0 || end.size() == prefix.size() || first[skip - 1] == ' ' ||
                             first[skip - 1] == '\n';
      if (!may_start || end.size() > prefix.size()) continue;
      const auto common = std::ranges::mismatch(end, prefix).in1 - end.begin();
      spend(1 + common / 256);
      if (std::cmp_less(common, end.size())) continue;
      const bool is_whole = skip == stripped_size(vocabulary.strips_leading_space(), first);
      return {is_whole ? 0 : first.size() - skip, prompt.last(is_whole ? count : count - 1)};
    }
    rest.remove_prefix(first.size());
  }
  return {};
}

// Follows the prefix from its start, and knows where in it the decoder is.
class PrefixReader {
 public:
  PrefixReader(Decoder& decoder, std::string_view prefix) : decoder_(decoder), prefix_(prefix) {}

  std::size_t bytes_left() const { return prefix_.size() - offset_; }
  const Pending::CutMarker& cut_marker() const { return cut_; }

  // Where the grammar names a token, its name in the text is that token, as it is to an encoder.
  void read_text(std::size_t size) {
    for (const std::size_t end = offset_ + size; offset_ < end;) {
      const Name name = find_name(end);
      read_plain(name.offset - offset_);
      if (name.is_cut) cut_ = {decoder_.history().length(), name.tokens};
      if (name.tokens.empty() || name.is_cut || !decoder_.accept(name.tokens.front())) {
        read_plain(std::min(name.size, end - offset_));
      } else {
        offset_ += name.size;
      }
    }
  }

  // Returns whether the model could write the token's text again.
  bool read_token(TokenId token) {
    const std::string_view spelling = vocabulary().token_spelling(token);
    const std::size_t size =
        spelling.size() - stripped_size(decoder_.history().state().strips_space, spelling);
    if (!decoder_.history().is_stop(token) && decoder_.accept(token)) {
      offset_ += size;
      return !vocabulary().is_control(token);
    }
    if (vocabulary().is_control(token)) fail(size);
    const bool is_plain = allows_model_text(prefix_.substr(offset_, size));
    read_text(size);
    return is_plain || !cut_.tokens.empty();
  }

 private:
  // A place in the prefix that names some tokens which may come there.
  struct Name {
    std::size_t offset;
    std::size_t size = 0;
    std::vector<TokenId> tokens = {};
    bool is_cut = false;  // It is the end of the prefix, and only the start of their spellings.
  };

  const Vocabulary& vocabulary() const { return decoder_.history().program().cache().vocabulary; }

  bool allows_model_text(std::string_view text) {
    const Decoder::LookAhead look_ahead(decoder_);
    return decoder_.accept_text_past_budget(text);
  }

  // The first from here on, or else one with no tokens at `end`.
  Name find_name(std::size_t end) {
    const Decoder::LookAhead look_ahead(decoder_);
    for (std::size_t done = offset_, at = offset_; at < end; ++at) {
      // A format may have a name of its own for a token, and a cut name is none.
      const bool is_bracket = prefix_[at] == '<' || prefix_[at] == '[';
      if (!is_bracket && !vocabulary().find_token_at_start(prefix_.substr(at))) continue;
      if (!decoder_.accept_text_past_budget(prefix_.substr(done, at - done), Writer::caller)) break;
      done = at;
      if (Name name = name_at(at, end); !name.tokens.empty()) return name;
    }
    return {end};
  }

  // The decoder is at the offset.
  Name name_at(std::size_t offset, std::size_t end) {
    const History& history = decoder_.history();
    const parser::Closure& closure = *history.state().closure;
    const std::string_view text = prefix_.substr(offset, end - offset);
    if (!closure.reads_tokens || stripped_size(history.state().strips_space, text) != 0) {
      return {offset};
    }
    const std::optional<TokenId> token = vocabulary().find_token_at_start(text);
    if (token && closure.lists(*token) && !history.is_stop(*token)) {
      return {offset, vocabulary().token_name(*token).size(), {*token}};
    }
    const std::string_view tail = prefix_.substr(offset);
    Name cut{offset, tail.size(), {}, true};
    for (const parser::ScanItem& item : closure.items) {
      spend();
      const grammar::NamedTokens* marker = item.edge->tokens;
      if (marker == nullptr || marker->spelling == nullptr) continue;
      const TokenId id = marker->ids.front();
      if (history.is_stop(id)) continue;
      const std::string spelling = marker->spelling->literal(0);
      if (text.starts_with(spelling)) return {offset, spelling.size(), {id}};
      if (spelling.size() > tail.size() && spelling.starts_with(tail)) cut.tokens.push_back(id);
    }
    sort_distinct(cut.tokens);
    return cut.tokens.empty() || allows_model_text(tail) ? Name{offset} : cut;
  }

  void read_plain(std::size_t size) {
    if (size != 0 && !accept_text(size)) fail_within(size);
  }

  bool accept_text(std::size_t size) {
    if (!decoder_.accept_text(prefix_.substr(offset_, size))) return false;
    offset_ += size;
    return true;
  }

  [[noreturn]] void fail_within(std::size_t size) {
    while (size > 1) size = accept_text(size / 2) ? size - size / 2 : size / 2;
    while (offset_ > 0 && is_continuation_byte(prefix_[offset_])) --offset_;
    std::size_t end = offset_;
    fail(read_utf8(prefix_, end) ? end - offset_ : 1);
  }

  [[noreturn]] void fail(std::size_t size) const {
    constexpr std::size_t kContextBytes = 24;
    std::size_t start = offset_ - std::min(offset_, kContextBytes);
    while (start > 0 && is_continuation_byte(prefix_[start])) --start;
    const std::string place =
        offset_ == 0 ? "first" : "after " + quote(prefix_.substr(start, offset_ - start));
    throw Error(ErrorCode::invalid_argument,
                fmt::format("the prefix does not fit the constraint: {} cannot come {}",
                            quote(prefix_.substr(offset_, size)), place),
                locate(prefix_, offset_));
  }

  Decoder& decoder_;
  std::string_view prefix_;
  std::size_t offset_ = 0;
  Pending::CutMarker cut_;
};

}  // namespace

std::size_t prefill(Decoder& decoder, const MatcherOptions& options) {
  const std::string_view prefix = options.prefix;
  const History& history = decoder.history();
  const Vocabulary& vocabulary = history.program().cache().vocabulary;
  const Written written =
      options.prompt ? find_written(vocabulary, prefix, *options.prompt) : Written{prefix.size()};
  PrefixReader reader(decoder, prefix);
  reader.read_text(written.loose_bytes);
  std::vector<std::size_t> steps = {history.length()};  // Before each token, and after the last.
  std::size_t droppable = 0;
  for (const TokenId token : written.tokens) {
    droppable = reader.read_token(token) ? droppable + 1 : 0;
    steps.push_back(history.length());
  }
  reader.read_text(reader.bytes_left());

  const Pending::CutMarker& cut = reader.cut_marker();
  std::size_t count = 0;
  const auto kept = [&] { return steps[written.tokens.size() - count]; };
  if (options.token_healing) {
    const std::size_t settled = settled_size(decoder, history.text());
    const auto token = [&](std::size_t back) { return written.tokens.last(back + 1).front(); };
    const auto is_unsettled = [&] {
      return history.step(kept()).text_size > settled || (!cut.tokens.empty() && kept() > cut.step);
    };
    while (count < droppable && is_unsettled()) ++count;
    if (count > 0 && count < droppable && could_grow(decoder, token(count), token(count - 1))) {
      ++count;
    }
  }
  decoder.write_again(kept(), cut);
  return count;
}

}  // namespace guideway::runtime
