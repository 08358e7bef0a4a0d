#include "frontend/style/rules.h"

#include <algorithm>
#include <cctype>
#include <string>

namespace guideway::style {

using grammar::Edge;
using grammar::RuleState;

namespace {

// The characters with which a member or an item may start or end, and more.
void add_joints(Segments segments, std::u32string& joints) {
  for (const Segment& segment : segments) {
    for (const unsigned char c : segment.text) {
      if (c < 0x80 && std::isalnum(c) == 0 && c != ' ') joints += c;
    }
    if (segment.placeholder == Placeholder::space) joints.append(kSpaces.begin(), kSpaces.end());
    for (const std::vector<Segment>& option : segment.options) add_joints(option, joints);
  }
  if (segments.empty()) return;
  for (const std::string& text : {segments.front().text.substr(0, 1), segments.back().text}) {
    if (!text.empty()) joints += static_cast<unsigned char>(text.back());
  }
}

class AfterSpace final : public RuleState {
 public:
  AfterSpace(Rules& rules, RuleState* rule) : rules_(rules), rule_(rule) {}

  std::optional<grammar::StaticBound> static_bound(terminal::Store& terminals) override {
    return rule_->static_bound(terminals);
  }

 private:
  Body expand() override {
    const Segment space{Placeholder::space};
    return rules_.chain({&space, 1}, rule_)->body();
  }

  Rules& rules_;
  RuleState* rule_;
};

}  // namespace

RuleState* Rules::state(std::span<const Edge> edges) {
  return context_.arena.make<grammar::FixedState>(RuleState::Body{context_.arena.copy(edges)});
}

RuleState* Rules::chain(Segments segments, RuleState* next, const KeyReader& key) {
  grammar::Workspace& workspace = context_.workspace;
  for (; !segments.empty(); segments = segments.first(segments.size() - 1)) {
    spend();
    const Segment& segment = segments.back();
    if (segment.token) {
      next = workspace.state(
          {Edge::read(grammar::marker_token(workspace.arena, *segment.token, segment.text), next)});
    } else if (segment.placeholder == Placeholder::none) {
      const auto make = [&] { return context_.trie({segment.text}); };
      next = workspace.state({Edge::read(tries_.get(&segment, make), next)});
    } else if (const Run* run = run_of(segment.placeholder)) {
      Edge edge = Edge::read(
          workspace.terminals.text(run->language(workspace.expressions), terminal::Encoding::utf8),
          next);
      edge.filler = true;
      next = workspace.state({edge});
    } else {
      next = segment.placeholder == Placeholder::key ? key(next) : group(segment, next, key);
    }
  }
  return next;
}

RuleState* Rules::after_space(RuleState* rule) {
  return context_.arena.make<AfterSpace>(*this, rule);
}

RuleState* Rules::group(const Segment& segment, RuleState* next, const KeyReader& key) {
  std::vector<Edge> edges;
  for (const std::vector<Segment>& option : segment.options) {
    edges.push_back(Edge::skip(chain(option, next, key)));
  }
  return state(edges);
}

// The text of a member has joints at both its ends, so a word that spans two has one too.
bool Rules::ban_spans_members() {
  if (!context_.workspace.ban) return false;
  if (!ban_spans_members_) {
    std::u32string joints;
    for (const Segments segments : {style_.parameter.head(), style_.parameter.tail(),
                                    style_.item.segments(), style_.separator.segments()}) {
      add_joints(segments, joints);
    }
    for (const ValueForm& form : style_.values) add_joints(form.text.segments(), joints);
    ban_spans_members_ =
        std::ranges::any_of(context_.workspace.ban->words, [&](const std::u32string& word) {
          return word.size() > 1 && word.find_first_of(joints) != std::u32string::npos;
        });
  }
  return *ban_spans_members_;
}

}  // namespace guideway::style
