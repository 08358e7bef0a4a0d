#include "frontend/schema/states/tagged_syntax.h"

#include <algorithm>
#include <array>
#include <utility>

#include "frontend/schema/states/room.h"
#include "frontend/schema/states/value_state.h"
#include "grammar/static_bound.h"
#include "support/sorted.h"
#include "support/text.h"
#include "terminal/completion_bound.h"

namespace guideway::schema {

using grammar::Edge;

TaggedSyntax::TaggedSyntax(Context& context, MemberTags tags, const regular::Expr* strings)
    : MemberSyntax(false),
      context_(context),
      store_(context.workspace.expressions),
      tags_(std::move(tags)),
      strings_(strings) {}

void TaggedSyntax::check(const ObjectForm& form) {
  std::vector<std::string_view> listed;
  for (const Slot& slot : form.table().slots) {
    if (!context_.normal.is_satisfiable(slot.value)) continue;
    check_keys(slot);
    bare_strings(*slot.value, listed);
  }
}

void TaggedSyntax::check_keys(const Slot& slot) {
  if (slot.keys == nullptr) {
    if (slot.name.find(tags_.after_key.front()) == std::string_view::npos) return;
    refuse(*slot.value, "the key " + quote(slot.name) + " cannot be written between tags");
  }
  if (slot.keys == store_.anything()) return;
  // Leaving some keys out is safe only if the form cannot run out of the others.
  if (store_.count(store_.both(slot.keys, key_characters()), kPlenty) <
      store_.count(slot.keys, kPlenty)) {
    refuse(*slot.value, "some of these keys cannot be written between tags");
  }
}

// The start of the rule, from which each form goes its own way.
class TaggedSyntax::Start final : public grammar::RuleState {
 public:
  Start(TaggedSyntax& syntax, std::span<ObjectForm* const> forms, std::span<const Edge> edges)
      : syntax_(syntax), forms_(forms), edges_(edges) {}

  std::optional<grammar::StaticBound> static_bound(terminal::Store& /*terminals*/) override {
    grammar::StaticBound most;
    for (ObjectForm* form : forms_) {
      const std::optional<grammar::StaticBound> bound = syntax_.static_bound(*form);
      if (!bound) return std::nullopt;
      most.widen(*bound);
    }
    return most;
  }

 private:
  Body expand() override { return {edges_}; }

  TaggedSyntax& syntax_;
  std::span<ObjectForm* const> forms_;
  std::span<const Edge> edges_;
};

grammar::RuleState* TaggedSyntax::rule(Shape& shape) {
  std::vector<ObjectForm*> forms;
  std::vector<Edge> edges;
  for (ObjectForm* form : context_.normal.objects(shape)) {
    if (!form->is_satisfiable()) continue;
    check(*form);
    forms.push_back(form);
    edges.push_back(Edge::skip(members_state(context_, *form, *this)));
  }
  return context_.arena.make<Start>(*this, context_.arena.copy(forms), context_.arena.copy(edges));
}

// After any prefix, one member may be under way, and then the required ones are enough.
std::optional<grammar::StaticBound> TaggedSyntax::static_bound(ObjectForm& form) {
  const ObjectTable& table = form.table();
  if (!table.formula->is_true() || table.sizes_matter) return std::nullopt;
  const std::size_t tags =
      tags_.before_key.size() + tags_.after_key.size() + tags_.after_value.size();
  grammar::StaticBound dearest;
  std::uint64_t required = 0;
  std::vector<Edge> edges;
  for (const Slot& slot : table.slots) {
    if (!context_.normal.is_satisfiable(slot.value)) continue;
    if (slot.keys != nullptr && slot.keys != store_.anything()) return std::nullopt;
    edges.clear();
    add_value(*slot.value, 0, context_.end, edges);
    std::optional<grammar::StaticBound> member =
        grammar::bound_of(edges, context_.workspace.terminals);
    if (!member) return std::nullopt;
    // A key that is no name may need the rest of a character, and some more to be new.
    member->bytes +=
        tags + (slot.keys == nullptr ? slot.name.size()
                                     : terminal::max_bytes_to_close(terminal::Encoding::utf8) +
                                           terminal::kCharactersToBeNew);
    dearest.widen(*member);
    if (slot.required) required += member->bytes;
  }
  dearest.bytes += required;
  return dearest;
}

// One member ends and the next begins in a tag, so a word must have a character from its ends.
bool TaggedSyntax::ban_spans_members() {
  if (!context_.workspace.ban) return false;
  if (!ban_spans_members_) {
    const std::string ends = {tags_.before_key.front(), tags_.shortest_end().back(),
                              tags_.after_value.back()};
    const std::u32string joints(ends.begin(), ends.end());
    ban_spans_members_ =
        std::ranges::any_of(context_.workspace.ban->words, [&](const std::u32string& word) {
          return word.size() > 1 && word.find_first_of(joints) != std::u32string::npos;
        });
  }
  return *ban_spans_members_;
}

grammar::RuleState::Body TaggedSyntax::between(Gap gap, grammar::RuleState* key,
                                               std::uint32_t /*depth*/) {
  if (key == nullptr) return {.edges = {}, .accepting = gap.may_end};
  if (before_key_ == nullptr) before_key_ = context_.trie({tags_.before_key});
  // The state after the tag must not take it for a name.
  const Edge tag = Edge::read(before_key_, context_.workspace.state({Edge::skip(key)}));
  return {.edges = context_.arena.copy(std::array{tag}), .accepting = gap.may_end};
}

std::string_view TaggedSyntax::literal(std::string_view name) {
  return context_.arena.copy_text(std::string(name) + tags_.after_key);
}

Edge TaggedSyntax::other_key(const Slot& slot, ExcludedStrings taken, grammar::RuleState* next) {
  const regular::Expr* keys = store_.both(slot.keys, key_characters());
  Edge edge = Edge::read(
      context_.workspace.terminals.text(store_.sequence(keys, store_.literal(tags_.after_key)),
                                        terminal::Encoding::utf8),
      next);
  edge.excluded = taken.trie;
  // Within a longer tag, a key that is excluded could not grow into another.
  if (slot.keys == store_.anything() && tags_.after_key.size() == 1) {
    edge.exclusions_end = tags_.after_key.back();
  }
  return edge;
}

std::string_view TaggedSyntax::last_key(std::string_view output) {
  const std::string_view before = output.substr(0, output.size() - tags_.after_key.size());
  return output.substr(before.rfind(tags_.before_key) + tags_.before_key.size());
}

void TaggedSyntax::add_value(Shape& shape, std::uint32_t /*depth*/, grammar::RuleState* next,
                             std::vector<Edge>& edges) {
  if (after_value_ == nullptr) {
    after_value_ = context_.trie({tags_.shortest_end(), tags_.after_value});
  }
  grammar::RuleState* end = context_.workspace.state({Edge::read(after_value_, next)});
  const std::size_t first = edges.size();
  std::vector<std::string_view> listed;
  if (const regular::Expr* language = bare_strings(shape, listed)) {
    edges.push_back(
        Edge::read(context_.workspace.terminals.text(language, terminal::Encoding::utf8), end));
    classify_strings(language, edges.back());
  }
  if (!listed.empty()) {
    edges.push_back(Edge::read(context_.trie(std::move(listed)), end));
    edges.back().exact = true;
  }
  const std::span<Edge> strings = std::span(edges).subspan(first);
  const grammar::Room room = room_for_value(context_, shape, strings);
  for (Edge& edge : strings) edge.room = room;
  Shape* others = context_.normal.shapes().refine(&shape, {&no_string_});
  if (context_.normal.is_satisfiable(others)) {
    edges.push_back(Edge::call(value_state(context_, others, 0), end));
  }
}

const regular::Expr* TaggedSyntax::bare_strings(Shape& shape,
                                                std::vector<std::string_view>& listed) {
  if (!shape.may_be(json::Kind::string)) return nullptr;
  Scalars& scalars = context_.normal.scalars();
  const StringSet& strings = scalars.strings(shape);
  std::vector<const regular::Expr*> excluded;
  for (const StringSet::Exception& exception : strings.exceptions) {
    if (!exception.is_member) {
      excluded.push_back(store_.literal(exception.text));
    } else if (store_.matches(strings_, exception.text)) {
      listed.push_back(exception.text);
    } else {
      refuse(shape, "the string " + quote(exception.text) + " cannot be written between tags");
    }
  }
  if (scalars.count_unlisted(strings, 1) == 0) return nullptr;
  const regular::Expr* language = store_.both(strings.language, strings_);
  if (!excluded.empty())
    language = store_.both(language, store_.complement(store_.either(excluded)));
  if (store_.is_empty(language)) {
    refuse(shape, "every such string holds " + quote(tags_.closing_tag()) + ", which ends it");
  }
  return language;
}

// An undeclared key has none of the characters that start the tags around it. Nor has it a
// backslash, which excluded literals would read as an escape.
const regular::Expr* TaggedSyntax::key_characters() {
  if (keys_ != nullptr) return keys_;
  const auto only = [](char c) {
    return regular::CharRange{static_cast<char32_t>(c), static_cast<char32_t>(c)};
  };
  const std::array excluded = {regular::CharRange{0, 0x1F}, only('\\'),
                               only(tags_.before_key.front()), only(tags_.after_key.front())};
  return keys_ = store_.repeat(store_.chars(excluded, true), 1, regular::kUnbounded);
}

void TaggedSyntax::refuse(const Shape& shape, const std::string& message) const {
  const Shape* placed = &shape;
  while (placed->before != nullptr && placed->last.predicate->source == nullptr)
    placed = placed->before;
  throw Error(
      ErrorCode::unsupported, message,
      placed->before != nullptr ? context_.normal.locate(*placed->last.predicate) : Location{""});
}

}  // namespace guideway::schema
