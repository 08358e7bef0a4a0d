#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string_view>
#include <vector>

#include "grammar/rule_state.h"
#include "regular/store.h"
#include "support/arena.h"
#include "support/work.h"

// The expression graph behind Builder, and the passes over it. Frontends treat a Node as opaque.
namespace guideway::grammar {

struct Workspace;

// What decides whether a node is worth being one terminal. A character class is *wide* if it has
// many members, as the letters do. A loop over a wide class keeps much of the vocabulary alive, so
// each new terminal state inside one is costly to index.
struct Measure {
  bool regular = false;  // It may be part of a terminal. If not, the rest means nothing.
  bool wide = false;     // Some character in it can be one of many.
  // One of its wide loops is in a node that is used elsewhere too.
  bool shares_loop = false;
  std::uint8_t depth = 0;
  std::uint16_t weight = 0;      // Its size, with every use of a shared part counted.
  std::uint16_t wide_loops = 0;  // Loops over wide characters, in which many tokens stay alive.
};

// One expression of a grammar. The passes rewrite nodes in place, but never change their languages.
struct Node {
  enum class Kind : std::uint8_t {
    literal,
    text,
    tokens,
    embedded,
    sequence,
    choice,
    repeat,
    rule
  };

  // How the matcher reads it.
  enum class Form : std::uint8_t {
    parts,     // Through its parts, as states of a rule.
    literals,  // As one edge that reads from a LiteralTrie.
    terminal,  // As one terminal edge.
  };

  // A loop is X* or X+, and needs no count. Any other repeat of more than one is a counter.
  bool is_loop() const { return kind == Kind::repeat && max == regular::kUnbounded && min <= 1; }
  bool is_counter() const { return kind == Kind::repeat && max > 1 && !is_loop(); }

  Kind kind = Kind::literal;
  Form form = Form::parts;
  bool productive = false;    // It has some string.
  bool nullable = false;      // It has the empty string. Known only if the grammar has a counter.
  bool has_nonempty = false;  // It has a string that is not empty. Known likewise.
  bool finite_state = false;  // It is made of text alone, and reaches no cycle.
  bool open = false;          // The current walk is inside it.
  bool recursive = false;     // A walk met it while it was open.
  bool is_free_text = false;
  bool is_symbol = false;  // Its tokens are among the workspace's symbols, if it is reached.
  bool is_spelled_beside = false;  // It is the token of a marked literal.
  std::uint8_t last_walk = 0;
  Measure measure = {};
  std::uint32_t id = 0;
  std::uint32_t uses = 0;  // How often it is a part of another node, once terminals are chosen.
  std::uint32_t min = 0;
  std::uint32_t max = 0;
  std::uint32_t max_tokens = 0;
  std::span<Node*> parts = {};  // A repeat has one; a rule has one once it is defined.
  std::string_view literal = {};
  const NamedTokens* tokens = nullptr;

  // Given for a text or embedded node, and otherwise made on demand.
  const regular::Expr* language = nullptr;
  RuleState* start = nullptr;
  RuleState* nonempty_start = nullptr;  // The start of a rule for its strings that are not empty.
  const LiteralTrie* trie = nullptr;
};

// Makes the nodes of one grammar, in the arena, and lists them. Nothing here recurses, since the
// input controls how deep the graph is.
class Graph {
 public:
  explicit Graph(Arena& arena) : arena_(arena) {}

  Node* make(Node::Kind kind, std::span<Node* const> parts = {});
  Node* make(Node::Kind kind, std::initializer_list<Node*> parts) {
    return make(kind, std::span(parts.begin(), parts.size()));
  }
  Node* make_repeat(Node* body, std::uint32_t min, std::uint32_t max);
  // `text` must live as long as the arena.
  Node* make_literal(std::string_view text);

  // Computes a least fixed point, in linear time: a node gets `flag` once needed(node) of its parts
  // have it.
  void propagate(bool Node::*flag, std::size_t (*needed)(const Node&));

  // Visits each node that `root` reaches once, depth first. enter() may change the node's parts.
  template <typename Enter, typename Leave>
  void walk(Node* root, Enter&& enter, Leave&& leave) {
    ++walks_;
    const auto visit = [&](Node* node) {
      if (node->last_walk == walks_) {
        node->recursive |= node->open;
        return;
      }
      spend();
      node->last_walk = walks_;
      node->open = true;
      enter(*node);
      path_.push_back({node, 0});
    };
    visit(root);
    while (!path_.empty()) {
      Node* node = path_.back().node;
      if (path_.back().next_part < node->parts.size()) {
        visit(node->parts[path_.back().next_part++]);
      } else {
        path_.pop_back();
        leave(*node);
        node->open = false;
      }
    }
  }

 private:
  struct Step {
    Node* node;
    std::size_t next_part;
  };

  Arena& arena_;
  std::vector<Node*> nodes_;  // By id.
  std::vector<Step> path_;
  std::uint8_t walks_ = 0;
};

// The passes, in order. None changes the language of any node.

// Drops the parts that have no strings, and turns recursion at either end of a rule into repeats.
// The root must be productive.
void simplify(Graph& graph, Node* root);

// A step of simplify(): makes one list of a rule that is a list of lists, as a level of precedence
// is.
void merge_operator_levels(Graph& graph, Node& rule);

// Takes out of each choice and each loop the options that only string its plain text together.
void absorb_options(Graph& graph, regular::Store& expressions, Node* root);
// Gives each node its form, and replaces rules by their bodies. Returns the new root.
Node* choose_terminals(Graph& graph, Node* root);

// The start state. The other states, and all terminals, are made when the matcher reaches them.
RuleState* lower(Workspace& workspace, Node* root);

}  // namespace guideway::grammar
