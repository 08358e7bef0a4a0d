#include "grammar/builder_graph.h"

namespace guideway::grammar {

Node* Graph::make(Node::Kind kind, std::span<Node* const> parts) {
  spend(1 + parts.size());
  Node* node = arena_.make<Node>();
  node->kind = kind;
  node->id = static_cast<std::uint32_t>(nodes_.size());
  node->parts = arena_.copy(parts);
  nodes_.push_back(node);
  return node;
}

Node* Graph::make_repeat(Node* body, std::uint32_t min, std::uint32_t max) {
  Node* node = make(Node::Kind::repeat, {body});
  node->min = min;
  node->max = max;
  return node;
}

Node* Graph::make_literal(std::string_view text) {
  Node* node = make(Node::Kind::literal);
  node->literal = text;
  return node;
}

void Graph::propagate(bool Node::*flag, std::size_t (*needed)(const Node&)) {
  // A node that waits for some of its parts is on a list of each part that lacks the flag.
  struct Waiter {
    Node* node;
    std::uint32_t next;  // Positions count from 1.
  };
  struct Progress {
    std::uint32_t missing = 0;
    std::uint32_t first_waiter = 0;
  };
  std::vector<Waiter> waiters;
  std::vector<Progress> progress(nodes_.size());
  std::vector<Node*> settled;
  spend(nodes_.size());

  for (Node* node : nodes_) {
    std::size_t missing = needed(*node);
    for (const Node* part : node->parts) missing -= missing > 0 && part->*flag ? 1 : 0;
    if (missing == 0) {
      node->*flag = true;
      if (progress[node->id].first_waiter != 0) settled.push_back(node);
      continue;
    }
    progress[node->id].missing = static_cast<std::uint32_t>(missing);
    for (const Node* part : node->parts) {
      if (part->*flag) continue;
      waiters.push_back({node, progress[part->id].first_waiter});
      progress[part->id].first_waiter = static_cast<std::uint32_t>(waiters.size());
    }
  }
  while (!settled.empty()) {
    std::uint32_t position = progress[settled.back()->id].first_waiter;
    settled.pop_back();
    for (; position != 0; position = waiters[position - 1].next) {
      Node* node = waiters[position - 1].node;
      if (node->*flag || --progress[node->id].missing != 0) continue;
      node->*flag = true;
      settled.push_back(node);
    }
  }
}

}  // namespace guideway::grammar
