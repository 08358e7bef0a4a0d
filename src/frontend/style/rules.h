#pragma once

// The grammar of one schema's values in a Style.
//
// It walks the same ObjectForms and ArrayForms as JSON's states do, and calls those states for all
// that the style writes as JSON. The shapes must have been narrowed by writable(), so that none
// counts on a key or a string that cannot be written.
//
// Memory: all is in the workspace's arena, and the Style must last as long. Lock: the program's.

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "frontend/schema/normal/array_form.h"
#include "frontend/schema/states/context.h"
#include "frontend/schema/states/member_syntax.h"
#include "frontend/style/style.h"
#include "support/memo.h"

namespace guideway::style {

class Rules {
 public:
  Rules(schema::Context& context, const Style& style)
      : context_(context),
        style_(style),
        values_(context.arena),
        tries_(context.arena),
        syntaxes_(context.arena) {}

  schema::Context& context() const { return context_; }
  const Style& style() const { return style_; }

  // The rule for one value of a satisfiable shape.
  grammar::RuleState* value(schema::Shape* shape);

  // The rule for the members of a shape's objects, of which there must be some.
  grammar::RuleState* members(schema::Shape* shape, const MemberForm& form);

  // The rule for the items of a satisfiable form.
  grammar::RuleState* items(schema::ArrayForm& form);

  // A rule that reads some ${space}, and then what another does.
  grammar::RuleState* after_space(grammar::RuleState* rule);

  // A state that reads the segments, and then is at `next`. `key` gives the state that reads a
  // ${key} before another state.
  using KeyReader = std::function<grammar::RuleState*(grammar::RuleState*)>;
  grammar::RuleState* chain(Segments segments, grammar::RuleState* next, const KeyReader& key = {});

  grammar::RuleState* state(std::span<const grammar::Edge> edges);

  // Whether a banned word could reach from one member or item into the next.
  bool ban_spans_members();

 private:
  grammar::RuleState* group(const Segment& segment, grammar::RuleState* next, const KeyReader& key);

  schema::Context& context_;
  const Style& style_;
  Memo<schema::Shape*, grammar::RuleState*> values_;
  Memo<const Segment*, const grammar::LiteralTrie*> tries_;
  Memo<const MemberForm*, schema::MemberSyntax*> syntaxes_;
  std::optional<bool> ban_spans_members_;
};

}  // namespace guideway::style
