#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "frontend/schema/normal/object_form.h"
#include "frontend/style/rules.h"
#include "grammar/static_bound.h"
#include "terminal/completion_bound.h"

// The members of an object, in one MemberForm.
namespace guideway::style {
namespace {

using grammar::Edge;
using grammar::LiteralTrie;
using grammar::RuleState;
using schema::Slot;

// A key's literal runs on through the fixed text after it, which shows where it ends. If that is a
// marker, a named key leaves it to its token.
class StyledMembers final : public schema::MemberSyntax {
 public:
  StyledMembers(Rules& rules, const MemberForm& form)
      : MemberSyntax(false),
        rules_(rules),
        context_(rules.context()),
        form_(form),
        end_(form.after_key().front()) {}

  RuleState::Body between(Gap gap, RuleState* key, std::uint32_t /*depth*/) override {
    if (key == nullptr) return {.edges = {}, .accepting = gap.may_end};
    // The state after a tag must not take it for a name.
    RuleState* head = rules_.chain(form_.before_key(), context_.workspace.state({Edge::skip(key)}));
    if (!gap.is_empty) head = rules_.chain(rules_.style().separator.segments(), head);
    return {.edges = context_.arena.copy(std::array{Edge::skip(head)}), .accepting = gap.may_end};
  }

  std::string_view literal(std::string_view name) override {
    return context_.arena.copy_text(form_.write_key(name) + (end_.token ? "" : end_.text));
  }

  Edge names(const LiteralTrie* names, RuleState* next) override { return Edge::read(names, next); }

  const LiteralTrie* as_other_keys(const schema::ObjectTable& table,
                                   const LiteralTrie* names) override {
    if (!end_.token || table.named == table.slots.size()) return names;
    std::vector<std::string_view> literals;
    for (const Slot& slot : table.slots.first(table.named)) {
      literals.push_back(context_.arena.copy_text(form_.write_key(slot.name) + end_.text));
    }
    return context_.trie(std::move(literals));
  }

  Edge other_key(const Slot& slot, schema::ExcludedStrings taken, RuleState* next) override {
    regular::Store& store = context_.workspace.expressions;
    Edge edge = read(store.sequence(keys_of(slot), store.literal(end_.text)), next);
    edge.excluded = taken.trie;
    // Within a longer end, a key that is excluded could not grow into another.
    if (slot.keys == store.anything() && end_.text.size() == 1)
      edge.exclusions_end = end_.text.back();
    return edge;
  }

  std::string_view last_key(std::string_view output) override {
    return output.substr(
        form_.start_of_last_key(output.substr(0, output.size() - end_.text.size())));
  }

  RuleState* before_value(RuleState* value) override { return value; }
  bool ban_spans_members() override { return rules_.ban_spans_members(); }

  void add_value(Key key, schema::Shape& shape, std::uint32_t /*depth*/, RuleState* next,
                 std::vector<Edge>& edges) override {
    RuleState* tail = rules_.chain(form_.tail(), next, [&](RuleState* rest) {
      return context_.workspace.state({key_again(key, rest)});
    });
    RuleState* value = context_.workspace.state({Edge::call(rules_.value(&shape), tail)});
    const bool has_read_end = key.slot.keys != nullptr || !end_.token;
    const Segments rest = form_.after_key().subspan(has_read_end ? 1 : 0);
    edges.push_back(rest.empty() ? value->body().edges.front()
                                 : Edge::skip(rules_.chain(rest, value)));
  }

 private:
  Edge read(const regular::Expr* language, RuleState* next) {
    return Edge::read(context_.workspace.terminals.text(language, terminal::Encoding::utf8), next);
  }

  const regular::Expr* keys_of(const Slot& slot) {
    regular::Store& store = context_.workspace.expressions;
    if (other_keys_ == nullptr) other_keys_ = form_.other_keys(store);
    return store.both(slot.keys, other_keys_);
  }

  Edge key_again(Key key, RuleState* next) {
    if (key.slot.keys == nullptr) {
      return Edge::read(context_.trie({context_.arena.copy_text(form_.write_key(key.slot.name))}),
                        next);
    }
    if (!key.literal.empty()) {
      return Edge::read(
          context_.trie({key.literal.substr(0, key.literal.size() - end_.text.size())}), next);
    }
    using grammar::Guess;
    static constexpr Guess kCopy = {Guess::Extent::whole, Guess::Promise::copy, true};
    Edge edge = Edge::call(context_.workspace.state({read(keys_of(key.slot), context_.end)}), next);
    edge.guess = ban_spans_members() ? &schema::kBlindGuess : &kCopy;
    return edge;
  }

  Rules& rules_;
  schema::Context& context_;
  const MemberForm& form_;
  const Segment& end_;
  const regular::Expr* other_keys_ = nullptr;
};

// The start of the rule, from which each of the shape's forms goes its own way.
class MembersStart final : public RuleState {
 public:
  MembersStart(Rules& rules, schema::Shape* shape, const MemberForm& form,
               schema::MemberSyntax& syntax)
      : rules_(rules), context_(rules.context()), shape_(shape), form_(form), syntax_(syntax) {}

  std::optional<grammar::StaticBound> static_bound(terminal::Store& terminals) override {
    grammar::StaticBound most;
    for (schema::ObjectForm* object : context_.normal.objects(*shape_)) {
      if (!object->is_satisfiable()) continue;
      const std::optional<grammar::StaticBound> bound = bound_of(object->table(), terminals);
      if (!bound) return std::nullopt;
      most.widen(*bound);
    }
    return most;
  }

 private:
  Body expand() override {
    std::vector<Edge> edges;
    for (schema::ObjectForm* object : context_.normal.objects(*shape_)) {
      if (object->is_satisfiable())
        edges.push_back(Edge::skip(members_state(context_, *object, syntax_)));
    }
    return {context_.arena.copy(edges)};
  }

  // After any prefix, one member may be under way, and then the required ones are enough.
  std::optional<grammar::StaticBound> bound_of(const schema::ObjectTable& table,
                                               terminal::Store& terminals) {
    if (!table.formula->is_true() || table.sizes_matter) return std::nullopt;
    const std::size_t frame = bytes_to_finish(form_.head()) + bytes_to_finish(form_.tail()) +
                              bytes_to_finish(rules_.style().separator.segments());
    grammar::StaticBound dearest;
    std::uint64_t required = 0;
    for (const Slot& slot : table.slots) {
      if (!context_.normal.is_satisfiable(slot.value)) continue;
      const bool is_class = slot.keys != nullptr;
      if (is_class &&
          (slot.keys != context_.workspace.expressions.anything() || form_.repeats_key())) {
        return std::nullopt;
      }
      std::optional<grammar::StaticBound> member =
          rules_.value(slot.value)->static_bound(terminals);
      if (!member) return std::nullopt;
      // A key that is no name may need the rest of a character, and some more to be new.
      member->bytes +=
          frame + (is_class ? terminal::max_bytes_to_close(terminal::Encoding::utf8) +
                                  terminal::kCharactersToBeNew
                            : form_.write_key(slot.name).size() * (form_.repeats_key() ? 2 : 1));
      dearest.widen(*member);
      if (slot.required) required += member->bytes;
    }
    dearest.bytes += required;
    return dearest;
  }

  Rules& rules_;
  schema::Context& context_;
  schema::Shape* shape_;
  const MemberForm& form_;
  schema::MemberSyntax& syntax_;
};

}  // namespace

RuleState* Rules::members(schema::Shape* shape, const MemberForm& form) {
  schema::MemberSyntax* syntax =
      syntaxes_.get(&form, [&] { return context_.arena.make<StyledMembers>(*this, form); });
  return context_.arena.make<MembersStart>(*this, shape, form, *syntax);
}

}  // namespace guideway::style
