#include "frontend/schema/tagged.h"

#include <algorithm>
#include <array>

#include "frontend/schema/schema.h"
#include "frontend/schema/states/context.h"
#include "frontend/schema/states/tagged_syntax.h"
#include "json/spelling.h"

namespace guideway::schema {
namespace {

constexpr std::string_view kBlank = " \t\n\r";

// Narrows a schema's objects by the members that were written.
class MemberTypes {
 public:
  MemberTypes(const Root& root, std::span<const TaggedMember> members)
      : arena_(root.context.arena), normal_(root.context.normal) {
    const std::span<std::string_view> keys = arena_.array<std::string_view>(members.size());
    std::ranges::transform(members, keys.begin(), &TaggedMember::key);
    shape_ = normal_.shapes().refine(
        root.shape,
        {arena_.make<Predicate>(Predicate{.kind = Predicate::Kind::required, .names = keys})});
    for (const TaggedMember& member : members) {
      if (!may_be_json(member)) shape_ = with(member.key, as_string(member));
    }
  }

  bool is_string(const TaggedMember& member) {
    if (!may_be_json(member)) return true;
    Shape* if_string = with(member.key, as_string(member));
    if (!normal_.is_satisfiable(if_string)) return false;
    Shape* if_json = with(member.key, *member.json);
    shape_ = normal_.is_satisfiable(if_json) ? if_json : if_string;
    return shape_ != if_json;
  }

 private:
  static bool may_be_json(const TaggedMember& member) {
    return member.json != nullptr && member.json->kind != json::Kind::string;
  }

  const json::Value& as_string(const TaggedMember& member) {
    return *arena_.make<json::Value>(json::Kind::string, false, member.text.size(),
                                     member.text.data());
  }

  Shape* with(std::string_view key, const json::Value& value) {
    const Predicate* equal =
        arena_.make<Predicate>(Predicate{.kind = Predicate::Kind::values, .values = {&value, 1}});
    const std::span<Property> property = arena_.copy(std::array{Property{key, equal}});
    return normal_.shapes().refine(
        shape_, {arena_.make<Predicate>(
                    Predicate{.kind = Predicate::Kind::properties, .properties = property})});
  }

  Arena& arena_;
  NormalForm& normal_;
  Shape* shape_;
};

}  // namespace

std::string_view MemberTags::shortest_end() const {
  return std::string_view(after_value).substr(0, after_value.find_last_not_of(kBlank) + 1);
}

std::string_view MemberTags::closing_tag() const {
  return shortest_end().substr(after_value.find_first_not_of(kBlank));
}

bool MemberTags::are_distinctive() const {
  const auto is_plain = [](char c) { return static_cast<unsigned char>(c) < 0x80 && c != '\\'; };
  return !before_key.empty() && !after_key.empty() && !shortest_end().empty() &&
         std::ranges::all_of(before_key + after_key + after_value, is_plain);
}

grammar::RuleState* compile_tagged(const json::Value& document, const JsonSchemaOptions& options,
                                   const MemberTags& tags, const regular::Expr* strings,
                                   grammar::Workspace& workspace) {
  const Root root = read_root(document, options, true, workspace);
  return workspace.arena.make<TaggedSyntax>(root.context, tags, strings)->rule(*root.shape);
}

std::string tagged_to_json(const json::Value& document, const JsonSchemaOptions& options,
                           std::span<const TaggedMember> members, grammar::Workspace& workspace) {
  MemberTypes types(read_root(document, options, true, workspace), members);
  std::string text = "{";
  for (const TaggedMember& member : members) {
    if (text.size() > 1) text += ", ";
    text += json::spell(member.key) + ": ";
    text += types.is_string(member) ? json::spell(member.text) : std::string(member.text);
  }
  return text + "}";
}

}  // namespace guideway::schema
