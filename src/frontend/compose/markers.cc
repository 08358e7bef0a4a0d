#include "frontend/compose/markers.h"

#include <algorithm>
#include <cctype>
#include <utility>

#include "support/text.h"
#include "support/work.h"

namespace guideway::composition {

Markers::Markers(const Vocabulary& vocabulary, Aliases aliases)
    : vocabulary_(vocabulary), aliases_(std::move(aliases)) {
  std::erase_if(aliases_, [&](const auto& alias) {
    const auto& [name, token] = alias;
    return name.empty() || vocabulary.find_token(name) ||
           static_cast<std::size_t>(token) >= vocabulary.size() || !vocabulary.is_control(token);
  });
}

std::optional<TokenId> Markers::control_token(std::string_view name) const {
  if (const std::optional<TokenId> token = vocabulary_.find_token(name)) {
    return vocabulary_.is_control(*token) ? token : std::nullopt;
  }
  for (const auto& [alias, token] : aliases_) {
    if (alias == name) return token;
  }
  return std::nullopt;
}

std::string_view Markers::spelling(TokenId token) const {
  for (const auto& [alias, id] : aliases_) {
    if (id == token) return alias;
  }
  return vocabulary_.token_spelling(token);
}

std::string Markers::free_spelling(TokenId token) const {
  const std::string_view text = spelling(token);
  for (std::size_t offset = 0; offset < text.size();) {
    if (!read_utf8(text, offset)) return "";
  }
  return std::string(text);
}

Part Markers::marked(std::string_view text) const {
  std::vector<Part> parts;
  while (!text.empty()) {
    const Piece piece = first_piece(text);
    std::string spelled(piece.text);
    parts.push_back(piece.token ? marker(*piece.token, std::move(spelled))
                                : literal(std::move(spelled)));
    text.remove_prefix(piece.text.size());
  }
  return sequence(std::move(parts));
}

std::string Markers::first_marker(std::string_view text) const {
  std::size_t length = 0;
  while (length < text.size()) {
    const Piece piece = first_piece(text.substr(length));
    length += piece.text.size();
    if (piece.token) break;
  }
  return std::string(text.substr(0, length));
}

Part Markers::any_of(const std::vector<Opening>& openings) const {
  // Each shared piece makes the expression taller, and its destructor recurses.
  constexpr int kMostSharedPieces = 8;
  std::vector<Remainder> whole;
  whole.reserve(openings.size());
  for (const Opening& opening : openings) whole.push_back({opening.text, &opening.rest});
  return any_of(whole, kMostSharedPieces);
}

Part Markers::any_of(const std::vector<Remainder>& openings, int shared_pieces) const {
  std::map<std::string_view, std::vector<Remainder>> groups;
  std::vector<Part> options;
  for (const Remainder& opening : openings) {
    if (opening.text.empty() || openings.size() == 1 || shared_pieces == 0) {
      options.push_back(sequence({marked(opening.text), *opening.rest}));
      continue;
    }
    const std::string_view first = first_piece(opening.text).text;
    groups[first].push_back({opening.text.substr(first.size()), opening.rest});
  }
  for (const auto& [first, group] : groups) {
    options.push_back(sequence({marked(first), any_of(group, shared_pieces - 1)}));
  }
  return choice(std::move(options));
}

Part Markers::until(const std::vector<std::string>& markers,
                    std::optional<std::size_t> max_tokens) const {
  FreeText text{.markers = markers, .max_tokens = max_tokens};
  for (const std::string& marker : markers) {
    spend(markers.size() * (1 + marker.size() / 64));
    // A marker that holds another before its last byte is never the first to be completed.
    const std::string_view unfinished = std::string_view(marker).substr(0, marker.size() - 1);
    const auto ends_sooner = [&](const std::string& other) {
      return unfinished.find(other) != std::string_view::npos;
    };
    if (std::ranges::none_of(markers, ends_sooner))
      text.exits.push_back({marked(marker), {marker}});
  }
  if (markers.empty()) text.exits.push_back({literal("")});
  return free_text(std::move(text));
}

Markers::Piece Markers::first_piece(std::string_view text) const {
  if (const std::optional<TokenId> token = control_token(text)) return {text, token};
  if (const std::optional<Piece> name = name_at_start(text)) return *name;
  std::size_t end = 1;
  while (end < text.size() && !name_at_start(text.substr(end))) ++end;
  spend(1 + end / 4);
  return {text.substr(0, end), std::nullopt};
}

std::optional<Markers::Piece> Markers::name_at_start(std::string_view text) const {
  for (const auto& [alias, token] : aliases_) {
    if (text.starts_with(alias)) return Piece{text.substr(0, alias.size()), token};
  }
  const std::optional<TokenId> token = vocabulary_.find_token_at_start(text);
  if (!token) return std::nullopt;
  const std::string_view name = text.substr(0, vocabulary_.token_name(*token).size());
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::isspace(c) != 0;
  };
  // An added token's text may differ from its name, as a run of U+2581 does.
  if (std::ranges::all_of(name, is_plain) || name != vocabulary_.token_spelling(*token))
    return std::nullopt;
  return Piece{name, token};
}

}  // namespace guideway::composition
