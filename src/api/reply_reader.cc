#include <algorithm>
#include <bit>
#include <optional>
#include <utility>

#include "api/compiler_impl.h"
#include "frontend/agent/turn_reader.h"
#include "support/sorted.h"
#include "support/text.h"
#include "support/work.h"

namespace guideway {

// Spells the output, and shows the TurnReader as much of it as is sure to be whole characters and
// no final stop token. It keeps the output, so that it can undo a call that fails.
class ReplyReader::Impl {
 public:
  // Needs a scope of the compiler's.
  Impl(std::shared_ptr<Compiler::Impl> compiler, std::string_view tools, const ToolFormat& format,
       ToolOptions options)
      : compiler_(std::move(compiler)),
        cache_(compiler_->core()->cache()),
        options_(std::move(options)),
        format_(format, compiler_->vocabulary()),
        list_(agent::read_tool_list(tools, format_, compiler_->limits())),
        stops_(format.stops) {
    const Vocabulary& vocabulary = compiler_->vocabulary();
    std::vector<TokenId> tokens = vocabulary.eos_token_ids();
    for (const std::string& name : format.stops) {
      if (const std::optional<TokenId> token = format_.markers.control_token(name))
        tokens.push_back(*token);
    }
    for (const TokenId token : tokens) {
      stops_.emplace_back(vocabulary.token_spelling(token));
      stops_.emplace_back(format_.markers.spelling(token));
    }
    std::erase(stops_, "");
    sort_distinct(stops_);
  }

  std::vector<ReplyDelta> read(Span<const TokenId> tokens) {
    std::string text;
    for (const TokenId token : tokens) text += format_.markers.spelling(token);
    const bool strips =
        !has_begun_ && compiler_->vocabulary().strips_leading_space() && text.starts_with(' ');
    std::vector<ReplyDelta> deltas = read(std::string_view(text).substr(strips ? 1 : 0), false);
    has_begun_ |= strips;
    return deltas;
  }

  std::vector<ReplyDelta> read(std::string_view text, bool is_final) {
    if (is_finished_) throw Error(ErrorCode::invalid_argument, "the reader has been finished");
    const WorkScope scope = compiler_->scope();
    const std::size_t size = output_.size();
    std::vector<ReplyDelta> deltas;
    try {
      output_ += text;
      const std::size_t shown = std::max(shown_, size_to_show(is_final));
      check_utf8(shown);
      if (!reading_) restart();
      deltas = reading_->reader.read({std::string_view(output_).substr(0, shown), is_final});
      shown_ = shown;
    } catch (...) {
      output_.resize(size);
      reading_.reset();
      throw;
    }
    has_begun_ |= !text.empty();
    is_finished_ = is_final;
    for (const ReplyDelta& delta : deltas) add(delta);
    return deltas;
  }

  const Reply& reply() const { return reply_; }

 private:
  struct Reading {
    Reading(const Impl& owner, runtime::Cache& cache)
        : workspace(cache.new_workspace(arena)),
          reader(owner.format_, owner.list_, owner.options_, workspace) {}

    Arena arena;
    grammar::Workspace workspace;
    agent::TurnReader reader;
  };

  // Makes a reader that has read all that was shown before.
  void restart() {
    reading_.emplace(*this, *cache_).reader.read({std::string_view(output_).substr(0, shown_)});
  }

  std::size_t size_to_show(bool is_final) const {
    std::string_view text = output_;
    if (!is_final) text.remove_suffix(unfinished_size(text));
    // A format's stop may come before the vocabulary's.
    for (int stops = 0; stops < 2; ++stops) {
      const auto stop = std::ranges::find_if(
          stops_, [&](const std::string& name) { return text.ends_with(name); });
      if (stop != stops_.end()) text.remove_suffix(stop->size());
    }
    return text.size();
  }

  // Of the start of a stop token's name, or of a character, with which the text ends.
  std::size_t unfinished_size(std::string_view text) const {
    std::size_t longest = unfinished_utf8(text);
    for (const std::string_view name : stops_) {
      for (std::size_t size = name.size() - 1; size > longest; --size) {
        if (text.ends_with(name.substr(0, size))) longest = size;
      }
    }
    return longest;
  }

  static std::size_t unfinished_utf8(std::string_view text) {
    for (std::size_t size = 1; size <= std::min<std::size_t>(3, text.size()); ++size) {
      const char byte = text[text.size() - size];
      if (is_continuation_byte(byte)) continue;
      const auto lead = static_cast<std::uint8_t>(byte);
      const bool may_lead = lead >= 0xC2 && lead <= 0xF4;
      return may_lead && static_cast<std::size_t>(std::countl_one(lead)) > size ? size : 0;
    }
    return 0;
  }

  void check_utf8(std::size_t end) const {
    const std::string_view text = std::string_view(output_).substr(0, end);
    std::size_t offset = shown_;
    while (offset < end && read_utf8(text, offset)) {
    }
    if (offset < end) require_utf8(text);
  }

  void add(const ReplyDelta& delta) {
    switch (delta.kind) {
      case ReplyDelta::Kind::reasoning:
        reply_.reasoning += delta.text;
        break;
      case ReplyDelta::Kind::content:
        reply_.content += delta.text;
        break;
      case ReplyDelta::Kind::name:
        reply_.calls.push_back({delta.text, "", ""});
        break;
      case ReplyDelta::Kind::id:
        reply_.calls.back().id = delta.text;
        break;
      case ReplyDelta::Kind::arguments:
        reply_.calls.back().arguments += delta.text;
    }
  }

  const std::shared_ptr<Compiler::Impl> compiler_;
  const std::shared_ptr<runtime::Cache> cache_;
  const ToolOptions options_;
  const agent::Format format_;
  const agent::ToolList list_;
  std::vector<std::string> stops_;  // The names of the tokens that may end the output.
  std::string output_;
  std::size_t shown_ = 0;
  bool has_begun_ = false;
  bool is_finished_ = false;
  std::optional<Reading> reading_;  // Unset after a failure, until it is needed again.
  Reply reply_;
};

ReplyReader::ReplyReader(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}
ReplyReader::ReplyReader(ReplyReader&& other) noexcept = default;
ReplyReader& ReplyReader::operator=(ReplyReader&& other) noexcept = default;
ReplyReader::~ReplyReader() = default;

ReplyReader::Impl& ReplyReader::impl() const {
  if (impl_ == nullptr) throw Error(ErrorCode::invalid_argument, "the reader has been moved from");
  return *impl_;
}

std::vector<ReplyDelta> ReplyReader::read(TokenId token) {
  return read(Span<const TokenId>(&token, 1));
}
std::vector<ReplyDelta> ReplyReader::read(Span<const TokenId> tokens) {
  return impl().read(tokens);
}
std::vector<ReplyDelta> ReplyReader::read_text(std::string_view text) {
  return impl().read(text, false);
}
std::vector<ReplyDelta> ReplyReader::finish() { return impl().read({}, true); }
const Reply& ReplyReader::reply() const { return impl().reply(); }

ReplyReader Compiler::reply_reader(std::string_view tools, const ToolFormat& format,
                                   const ToolOptions& options) const {
  impl_->check_documents(options.arguments);
  const WorkScope scope = impl_->scope();
  return ReplyReader(std::make_unique<ReplyReader::Impl>(impl_, tools, format, options));
}

Reply Compiler::read_reply(std::string_view output, std::string_view tools,
                           const ToolFormat& format, const ToolOptions& options) const {
  ReplyReader reader = reply_reader(tools, format, options);
  reader.read_text(output);
  reader.finish();
  return reader.reply();
}

Reply Compiler::read_reply(const std::vector<TokenId>& output, std::string_view tools,
                           const ToolFormat& format, const ToolOptions& options) const {
  ReplyReader reader = reply_reader(tools, format, options);
  reader.read(output);
  reader.finish();
  return reader.reply();
}

}  // namespace guideway
