#include "fuzz/json_mutator.h"

#include <array>
#include <vector>

#include "guideway/error.h"
#include "json/spelling.h"
#include "json/value.h"

namespace guideway::test {
namespace {

// clang-format off
constexpr std::array kEdgeNumbers = {
    "0", "1", "2", "3", "7", "-1", "0.5", "0.1", "1.0", "1e2", "-0", "255", "256", "65536",
    "4294967294", "4294967295", "9007199254740993", "18446744073709551616", "1e308", "1e-324",
    "1e999999999999", "0.99999999999999999"};
// clang-format on

// Unlike json::Value, it can be edited.
struct Tree {
  std::string key;
  json::Kind kind;
  std::string scalar = {};
  std::vector<Tree> children = {};
};

Tree tree_of(std::string_view key, const json::Value& value) {
  Tree tree = {std::string(key), value.kind};
  if (value.kind == json::Kind::object) {
    for (const json::Member& m : value.members()) tree.children.push_back(tree_of(m.key, m.value));
  } else if (value.kind == json::Kind::array) {
    for (const json::Value& item : value.items()) tree.children.push_back(tree_of(key, item));
  } else if (value.kind == json::Kind::boolean) {
    tree.scalar = value.boolean ? "true" : "false";
  } else if (value.kind == json::Kind::null) {
    tree.scalar = "null";
  } else {
    tree.scalar = value.kind == json::Kind::string ? json::spell(value.text()) : value.text();
  }
  return tree;
}

std::string text_of(const Tree& tree) {
  if (!tree.scalar.empty()) return tree.scalar;
  const bool is_object = tree.kind == json::Kind::object;
  std::string text;
  for (const Tree& child : tree.children) {
    if (!text.empty()) text += ',';
    text += (is_object ? json::spell(child.key) + ':' : "") + text_of(child);
  }
  return is_object ? '{' + text + '}' : '[' + text + ']';
}

// A random node, of the kind if there is one.
Tree& pick_node(Tree& root, std::optional<json::Kind> kind, Dice& dice) {
  std::vector<Tree*> nodes = {&root};
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    for (Tree& child : nodes[i]->children) nodes.push_back(&child);
  }
  if (kind) std::erase_if(nodes, [&](const Tree* node) { return node->kind != *kind; });
  return nodes.empty() ? root : *nodes[dice.below(nodes.size())];
}

void replace_value(Tree& node, Tree value) {
  value.key = node.key;
  node = std::move(value);
}

void mutate_node(Tree& node, Tree donor, Dice& dice) {
  Tree like = pick_node(donor, dice.one_in(16) ? std::nullopt : std::optional(node.kind), dice);
  const int how = node.scalar.empty() ? dice.below(8) : 0;
  if (node.kind == json::Kind::number && dice.one_in(2)) {
    node.scalar = kEdgeNumbers[dice.below(kEdgeNumbers.size())];
  } else if (how == 1 && !node.children.empty()) {
    node.children.erase(node.children.begin() + dice.below(node.children.size()));
  } else if (how == 2) {
    replace_value(pick_node(like, node.kind, dice), node);
    replace_value(node, like);
  } else if (how > 2 && !like.children.empty()) {
    const auto place = node.children.begin() + dice.below(node.children.size() + 1);
    node.children.insert(place, like.children[dice.below(like.children.size())]);
  } else {
    replace_value(node, like);
  }
}

}  // namespace

std::optional<std::string> mutate_json(std::string_view text, std::string_view donor, Dice& dice) {
  Arena arena;
  const auto read = [&](std::string_view json) {
    return tree_of("", json::parse(json, arena, 64));
  };
  try {
    Tree root = read(text);
    const auto kind = dice.one_in(2) ? std::nullopt : std::optional(json::Kind::object);
    mutate_node(pick_node(root, kind, dice), read(donor), dice);
    return text_of(root);
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace guideway::test
