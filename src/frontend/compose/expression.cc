#include "frontend/compose/expression.h"

#include <algorithm>
#include <utility>

#include "support/check.h"
#include "support/work.h"

namespace guideway::composition {
namespace {

using Kind = Expression::Kind;

void note_part(Expression& whole, const Expression& part) {
  whole.height = std::max(whole.height, part.height + 1);
  whole.has_free_text |= part.has_free_text;
  whole.has_marker |= part.has_marker;
}

void charge_for(const std::vector<std::string>& texts) {
  for (const std::string& text : texts) {
    spend(1 + text.size() / 64);
    spend_bytes(sizeof(std::string) + text.size());
  }
}

Part share(Expression expression) {
  spend(2 + expression.parts.size() + expression.ids.size() / 8);
  spend_bytes(sizeof(Expression) + expression.text.size() + expression.parts.size() * sizeof(Part) +
              expression.ids.size() * sizeof(TokenId));
  for (const Part& part : expression.parts) note_part(expression, *part);
  return std::make_shared<const Expression>(std::move(expression));
}

}  // namespace

Part literal(std::string text) { return share({.kind = Kind::literal, .text = std::move(text)}); }

Part language(Language make) {
  return share({.kind = Kind::language, .language = std::move(make)});
}

Part marker(TokenId token, std::string name) {
  return share({.kind = Kind::marker, .has_marker = true, .text = std::move(name), .ids = {token}});
}

Part tokens(std::vector<TokenId> ids, bool negated) {
  return share({.kind = Kind::tokens, .negated = negated, .ids = std::move(ids)});
}

Part embed(std::shared_ptr<const Recipe> recipe) {
  return share({.kind = Kind::recipe, .recipe = std::move(recipe)});
}

Part embed(Recipe recipe) { return embed(std::make_shared<const Recipe>(std::move(recipe))); }

Part sequence(std::vector<Part> parts) {
  std::erase_if(parts,
                [](const Part& part) { return part->kind == Kind::literal && part->text.empty(); });
  if (parts.empty()) return literal("");
  if (parts.size() == 1) return parts.front();
  return share({.kind = Kind::sequence, .parts = std::move(parts)});
}

Part choice(std::vector<Part> options) {
  if (options.size() == 1) return options.front();
  return share({.kind = Kind::choice, .parts = std::move(options)});
}

Part repeat(Part body, std::uint32_t min, std::uint32_t max) {
  GUIDEWAY_DCHECK(min <= max);
  return share({.kind = Kind::repeat, .min = min, .max = max, .parts = {std::move(body)}});
}

Part optional(Part body) { return repeat(std::move(body), 0, 1); }

Part separated(const Part& item, Part separator, bool only_one) {
  if (only_one) return item;
  return sequence({item, repeat(sequence({std::move(separator), item}), 0, regular::kUnbounded)});
}

Part free_text(FreeText text) {
  Expression expression{.kind = Kind::free_text, .has_free_text = true};
  charge_for(text.markers);
  for (const FreeText::Exit& exit : text.exits) {
    charge_for(exit.prefixes);
    note_part(expression, *exit.part);
  }
  expression.free_text = std::make_shared<const FreeText>(std::move(text));
  return share(std::move(expression));
}

Part open_text(std::vector<std::string> markers) {
  return free_text({std::move(markers), {{literal("")}}});
}

Part excluding(Part body, std::string marker) {
  if (!body->has_free_text) return body;
  return share({.kind = Kind::excluding, .text = std::move(marker), .parts = {std::move(body)}});
}

}  // namespace guideway::composition
