#include "completion/text_search.h"

#include <utility>
#include <vector>

#include "support/work.h"

namespace guideway::completion {

TextSearch::TextSearch(const SearchContext& context, Tails& tails, Estimate estimate,
                       const Position& start, Output& output)
    : context_(context),
      tails_(tails),
      estimate_(std::move(estimate)),
      start_(start),
      output_(output) {}

Completion TextSearch::run(Completion hint) {
  // Under a ban that reaches from one item of a set to the next, to order the items is as hard as
  // to find a Hamiltonian path. The limit is in texts and not in work, so that the result does not
  // depend on what is cached.
  constexpr std::size_t kMostTexts = 10'000;
  // An unknown hint may say nothing of the length. The start would then always seem the most
  // promising node, and be widened for ever.
  if (hint.kind() == Completion::Kind::unknown) hint = estimate_(start_);
  if (hint.kind() == Completion::Kind::none) return hint;
  nodes_.push_back({start_, {}, hint});
  for (queue_.emplace(hint.text().length, 0, 0); !queue_.empty();) {
    const auto [length, number, width] = queue_.top();
    queue_.pop();
    const Node node = nodes_[number];
    if (node.estimate.kind() == Completion::Kind::exact) {
      return Completion(
          concat(context_.arena, context_.text_of(node.symbols), &node.estimate.text()));
    }
    if (tried_.size() > kMostTexts) return Completion::unknown();
    read(start_, node.symbols);  // Puts its text back in the output.
    if (width == 0 && node.estimate.is_known() && length.copies == 0) {
      if (const std::optional<std::u32string> rest = fill(node, node.estimate.text())) {
        return Completion(context_.text_of(node.symbols + *rest));
      }
    }
    if (expand(node, width)) {
      queue_.emplace(length + Length{.bytes = width + 1}, number, 2 * width + 2);
    }
  }
  return Completion::none();
}

std::optional<Position> TextSearch::read(Position position, std::u32string_view symbols) {
  const Recognizer& recognizer = context_.recognizer;
  std::string bytes;
  while (!symbols.empty()) {
    for (bytes.clear(); !symbols.empty() && symbols.front() < Text::kFirstToken;
         symbols.remove_prefix(1)) {
      bytes += static_cast<char>(symbols.front());
    }
    spend(4 + bytes.size() / 4);
    parser::Symbol symbol = Recognizer::write_text(output_, position.size, bytes);
    if (bytes.empty()) {
      const auto token = static_cast<TokenId>(symbols.front() - Text::kFirstToken);
      symbols.remove_prefix(1);
      symbol = recognizer.write_token(output_, position.size, *position.state, token,
                                      context_.is_stop(token));
    }
    const std::optional<Position> next = recognizer.advance(position, symbol);
    if (!next) return std::nullopt;
    position = *next;
  }
  return position;
}

// Picks a value at each choice. A value is read together with the fixed text after it, since only
// that shows where it ends. The last that was listed comes first, as no earlier choice has it.
std::optional<std::u32string> TextSearch::fill(const Node& node, const Text& text) {
  std::vector<std::pair<const Text*, std::u32string>> parts = {{&kEmptyText, {}}};
  TextReader reader(text);
  while (const Text* part = reader.next()) {
    if (part->kind == Text::Kind::choice) parts.emplace_back(part, U"");
    parts.back().second += part->symbols;
  }
  std::u32string symbols;
  std::optional<Position> position = node.position;
  for (const auto& [choice, fixed] : parts) {
    const Position before = *position;
    std::u32string step;
    for (const Text* rest = choice;; rest = rest->right) {
      const bool is_last = rest->kind != Text::Kind::choice;
      step = symbols_of(is_last ? *rest : *rest->left) + fixed;
      position = read(before, step);
      if (position) break;
      if (is_last) return std::nullopt;
    }
    symbols += step;
  }
  return context_.recognizer.may_end(*position) ? std::optional(symbols) : std::nullopt;
}

void TextSearch::add(const Node& parent, const Text& step) {
  const std::u32string added = symbols_of(step);
  std::u32string symbols = parent.symbols + added;
  spend(8 + symbols.size() / 8);
  if (added.empty() || !tried_.insert(std::hash<std::u32string>()(symbols))) return;
  const std::optional<Position> position = read(parent.position, added);
  if (!position) return;
  const Completion estimate = estimate_(*position);
  if (estimate.kind() == Completion::Kind::none) return;
  queue_.emplace(context_.length_of(symbols) + estimate.text().length,
                 static_cast<std::uint32_t>(nodes_.size()), 0);
  nodes_.push_back({*position, std::move(symbols), estimate});
}

bool TextSearch::expand(const Node& node, std::uint32_t width) {
  const FilterState& filter = node.position.filter;
  bool has_more = false;
  for (const auto items : {node.position.state->items, node.position.state->closure->items}) {
    for (const parser::ScanItem& item : items) {
      if (width == 0) {
        for (const Tails::Tail& tail : tails_.of(item, filter)) add(node, *tail.ending.text);
      }
      if (item.edge->filler || item.edge->kind == grammar::Edge::Kind::tokens) continue;
      has_more |= width == 0;
      if (width == 0) continue;
      const std::span<const Ending> tails = tails_.distinct(item, filter, width);
      for (const Ending& tail : tails) add(node, *tail.text);
      has_more |= tails.size() >= width;
    }
  }
  return has_more;
}

}  // namespace guideway::completion
