#include "runtime/captures.h"

#include <algorithm>
#include <string>

#include "parser/clip_search.h"
#include "support/metered.h"
#include "support/work.h"

namespace guideway::runtime {
namespace {

// Where the clip's suffix starts in its text.
std::size_t suffix_start(const grammar::Clip& clip, std::string_view text, terminal::Store& store) {
  if (clip.suffix == nullptr) {
    return text.size() - std::min<std::size_t>(text.size(), clip.suffix_bytes);
  }
  const auto start_of = [&](const regular::Expr* language) {
    return store.text(language, terminal::Encoding::utf8);
  };
  const terminal::DfaState* suffix = start_of(clip.suffix);
  const terminal::DfaState* body =
      start_of(clip.body != nullptr ? clip.body : store.expressions().anything());
  for (std::size_t size = 0; body != nullptr && size < text.size(); ++size) {
    const terminal::DfaState* at = body->accepting() ? suffix : nullptr;
    for (std::size_t i = size; at != nullptr && i < text.size(); ++i) {
      spend();
      at = store.next(at, static_cast<std::uint8_t>(text[i]));
    }
    if (at != nullptr && at->accepting()) return size;
    body = store.next(body, static_cast<std::uint8_t>(text[size]));
  }
  return text.size();
}

// Turns the marks that an output passes into texts.
class ClipCutter {
 public:
  ClipCutter(std::string_view text, terminal::Store& terminals)
      : text_(text), terminals_(terminals) {}

  std::vector<CapturedText> run(std::span<const parser::Crossing> crossings) {
    for (const auto& [mark, offset] : crossings) {
      visible_ += text_.substr(done_, offset - done_);
      done_ = offset;
      if (mark->opens) {
        open_.push_back(visible_.size());
      } else {
        close(*mark->clip);
      }
    }
    return std::move(captures_);
  }

 private:
  void close(const grammar::Clip& clip) {
    const std::string_view text = std::string_view(visible_).substr(open_.back());
    spend(1 + text.size() / 16);
    const std::size_t size = suffix_start(clip, text, terminals_);
    add(clip.suffix_name, text.substr(size));
    add(clip.name, text.substr(0, size));
    if (clip.hides_suffix) visible_.resize(open_.back() + size);
    open_.pop_back();
  }

  void add(std::string_view name, std::string_view text) {
    if (name.empty()) return;
    spend_bytes(sizeof(CapturedText) + name.size() + text.size());
    captures_.push_back({std::string(name), std::string(text)});
  }

  std::string_view text_;
  terminal::Store& terminals_;
  std::size_t done_ = 0;
  std::string visible_;              // So much of the text, less the hidden suffixes.
  MeteredVector<std::size_t> open_;  // Where the open clips start in that.
  std::vector<CapturedText> captures_;
};

}  // namespace

std::vector<CapturedText> captures(const History& history, const Recipe& recipe) {
  Program& program = history.program();
  if (!program.has_clips()) return {};
  Cache& cache = program.cache();
  WorkScope scope = cache.step_scope();
  // Nothing is remembered from one byte to the next, so each costs more than it does the parser.
  extend_for_text(scope, 4 * (history.text().size() + history.length()));
  parser::ClipSearch search = program.start_clip_search(recipe);
  for (std::size_t number = 1; number <= history.length(); ++number) {
    const parser::Symbol symbol = history.symbol(number);
    search.read(*history.step(number - 1).state, symbol,
                symbol.has_text ? "" : cache.vocabulary.token_spelling(symbol.token));
  }
  const MeteredVector<parser::Crossing> crossings = search.finish();
  return ClipCutter(search.text(), cache.terminals).run(crossings);
}

}  // namespace guideway::runtime
