#include "runtime/prefix.h"

#include <algorithm>
#include <string>
#include <utility>

#include "guideway/error.h"
#include "runtime/forced.h"
#include "support/format.h"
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

  void read_text(std::size_t size) {
    if (size != 0 && !accept_text(size)) fail_within(size);
  }

  void read_token(TokenId token) {
    const Vocabulary& vocabulary = decoder_.history().program().cache().vocabulary;
    const std::string_view spelling = vocabulary.token_spelling(token);
    const std::size_t size =
        spelling.size() - stripped_size(decoder_.history().state().strips_space, spelling);
    if (decoder_.history().is_stop(token) || !decoder_.accept(token)) {
      if (vocabulary.is_control(token)) fail(size);
      return read_text(size);
    }
    offset_ += size;
  }

 private:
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
  for (const TokenId token : written.tokens) reader.read_token(token);
  const std::size_t last = history.length();
  reader.read_text(reader.bytes_left());

  std::size_t count = 0;
  if (options.token_healing) {
    const std::size_t settled = settled_size(decoder, history.text());
    const auto token = [&](std::size_t back) { return written.tokens.last(back + 1).front(); };
    const auto may_drop = [&] {
      return count < written.tokens.size() && !vocabulary.is_control(token(count));
    };
    while (may_drop() && history.step(last - count).text_size > settled) ++count;
    if (count > 0 && may_drop() && could_grow(decoder, token(count), token(count - 1))) ++count;
  }
  decoder.write_again(history.length() - (last - count));
  return count;
}

}  // namespace guideway::runtime
