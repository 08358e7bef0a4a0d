#include "frontend/style/writable.h"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "frontend/compose/free_text.h"
#include "frontend/schema/states/context.h"
#include "support/flat_set.h"
#include "support/sorted.h"
#include "support/text.h"

namespace guideway::style {
namespace {

using regular::Expr;
using schema::Predicate;
using schema::Shape;
using Is = Predicate::Kind;

// What a value may hold. A null language or predicate allows anything.
struct TextLimits {
  const Expr* strings = nullptr;
  const Expr* keys = nullptr;
  std::span<const std::string_view> names = {};  // Keys that are allowed besides those.
  const Predicate* inner = nullptr;              // For its members and its items.
};

void state_limits(schema::Context& context, const TextLimits& limits, Predicate& whole) {
  regular::Store& store = context.workspace.expressions;
  std::vector<const Predicate*> parts;
  const auto add = [&](const Predicate& part) {
    parts.push_back(context.arena.make<Predicate>(part));
  };
  if (limits.strings != nullptr) add({.kind = Is::string, .language = limits.strings});
  if (limits.keys != nullptr) {
    add({.kind = Is::members,
         .names = limits.names,
         .language = store.complement(limits.keys),
         .value = context.normal.shapes().false_predicate()});
  }
  if (limits.inner != nullptr) {
    add({.kind = Is::members, .language = store.anything(), .value = limits.inner});
    add({.kind = Is::items, .value = limits.inner});
  }
  whole.parts = context.arena.copy(parts);
}

Shape* narrowed(const schema::Root& root, const Predicate* limits) {
  return root.context.normal.shapes().refine(root.shape, {limits, true, true});
}

// Whether a predicate holds only for some listed scalars.
bool lists_scalars(const Predicate& predicate) {
  const Nested nested;
  spend(1 + predicate.values.size());
  const auto lists = [](const Predicate* part) { return lists_scalars(*part); };
  if (predicate.kind == Is::all) return std::ranges::any_of(predicate.parts, lists);
  if (predicate.kind == Is::any || predicate.kind == Is::one)
    return std::ranges::all_of(predicate.parts, lists);
  if (predicate.kind == Is::types) return (predicate.types & ~schema::kConstantSorts) == 0;
  return predicate.kind == Is::values &&
         std::ranges::all_of(predicate.values, [](const json::Value& value) {
           const bool is_integer = value.text().find_first_of(".eE") == std::string_view::npos;
           return value.kind == json::Kind::number ? is_integer : value.kind < json::Kind::array;
         });
}

// Looks through the predicates for what a style cannot write. Most schemas have nothing of the
// kind, and need no narrowing: the states leave out what cannot be written, and plenty is left.
class Survey {
 public:
  // Where a value lies: it is the parameters, is inside them, or is inside what is written as JSON.
  enum class Level : std::uint8_t { parameters, value, json };

  Survey(schema::Context& context, const Style& style, Leniency leniency)
      : context_(context),
        store_(context.workspace.expressions),
        style_(style),
        leniency_(leniency),
        nests_(style.has(Placeholder::parameters) || style.has(Placeholder::items)) {}

  Shape* run(const schema::Root& root, const Predicate& predicate, Level top) {
    reach(&predicate, top);
    for (std::uint32_t i = 0; i < reached_.size(); ++i)
      visit(*reached_[i].first, reached_[i].second);
    if (!needs_narrowing_ && style_.parameter.has_other_keys()) return root.shape;
    auto* value = context_.arena.make<Predicate>();
    TextLimits inner{.strings = style_.bare_strings(store_), .inner = nests_ ? value : nullptr};
    if (style_.has(Placeholder::parameters)) limit_keys(Level::value, inner);
    state_limits(context_, inner, *value);
    if (top == Level::value) return narrowed(root, value);
    auto* parameters = context_.arena.make<Predicate>();
    TextLimits outer{.inner = value};
    limit_keys(Level::parameters, outer);
    state_limits(context_, outer, *parameters);
    return narrowed(root, parameters);
  }

 private:
  std::span<const MemberForm> forms_at(Level level) const {
    if (level == Level::parameters) return {&style_.parameter, 1};
    return style_.has(Placeholder::parameters) ? style_.members : std::span<const MemberForm>();
  }

  void limit_keys(Level level, TextLimits& limits) {
    limits.keys = store_.anything();
    for (const MemberForm& form : forms_at(level))
      limits.keys = store_.both(limits.keys, form.other_keys(store_));
    std::vector<std::string_view>& names = names_[static_cast<int>(level)];
    sort_distinct(names);
    limits.names = context_.arena.copy(names);
  }

  Level inside(Level level) const {
    return level == Level::parameters || nests_ ? Level::value : Level::json;
  }

  void reach(const Predicate* predicate, Level level) {
    spend();
    if (level != Level::json) reached_.insert({predicate, level});
  }

  void visit(const Predicate& predicate, Level level) {
    const auto lists_items = [](const Predicate* part) {
      return part->kind == Is::items && part->min == 0 && part->max == schema::kNoLimit &&
             lists_scalars(*part->value);
    };
    for (const Predicate* part : predicate.parts) {
      const bool is_kept_distinct = part->kind == Is::unique && predicate.kind == Is::all &&
                                    std::ranges::any_of(predicate.parts, lists_items);
      if (!is_kept_distinct) reach(part, level);
    }
    if (predicate.value != nullptr) reach(predicate.value, inside(level));
    for (const schema::Property& property : predicate.properties) {
      check_key(property.name, level,
                property.value->source != nullptr ? *property.value : predicate);
      reach(property.value, inside(level));
    }
    for (const std::string_view name : predicate.names) check_key(name, level, predicate);
    for (const json::Value& value : predicate.values) check_value(value, level, predicate);
    if (predicate.kind == Is::members) {
      needs_narrowing_ |= predicate.language != store_.anything() && !forms_at(level).empty();
    } else if (predicate.kind == Is::string && level == Level::value) {
      check_language(predicate);
    } else if (predicate.kind == Is::unique && level == Level::value &&
               style_.has(Placeholder::items)) {
      // A set that is written as JSON keeps to the keys that the style's other forms can read.
      needs_narrowing_ = true;
      if (style_.has_form_for_sets()) return;
      fault(leniency_.sets, predicate,
            "in this format, uniqueItems can be enforced only for the values of an enum");
    }
  }

  void check_key(std::string_view key, Level level, const Predicate& where) {
    if (std::ranges::all_of(forms_at(level),
                            [&](const MemberForm& form) { return form.can_write(key); })) {
      return names_[static_cast<int>(level)].push_back(key);
    }
    unwritable(where, "the key " + quote(key));
  }

  void check_value(const json::Value& value, Level level, const Predicate& where) {
    if (level == Level::json) return;
    const Nested nested;
    spend();
    for (const json::Value& item : value.items()) check_value(item, inside(level), where);
    for (const json::Member& member : value.members()) {
      check_key(member.key, level, where);
      check_value(member.value, inside(level), where);
    }
    if (value.kind == json::Kind::string && style_.may_clash(value.text()) &&
        !store_.matches(style_.bare_strings(store_), value.text())) {
      unwritable(where, "the string " + quote(value.text()));
    }
  }

  void check_language(const Predicate& predicate) {
    if (!style_.has(Placeholder::text) || regular::limits_only_length(predicate.language)) return;
    needs_narrowing_ = true;
    if (store_.is_empty(store_.both(predicate.language, style_.bare_strings(store_))) &&
        !store_.is_empty(predicate.language)) {
      unwritable(predicate, "such a string");
    }
  }

  void unwritable(const Predicate& where, const std::string& what) {
    needs_narrowing_ = true;
    fault(leniency_.text, where, what + " cannot be written in this format");
  }

  void fault(bool is_lenient, const Predicate& where, std::string reason) {
    Location location = context_.normal.locate(where);
    if (!is_lenient) throw Error(ErrorCode::unsupported, reason, std::move(location));
    context_.workspace.unenforced.push_back({location.pointer.value_or(""), std::move(reason)});
  }

  schema::Context& context_;
  regular::Store& store_;
  const Style& style_;
  const Leniency leniency_;
  const bool nests_;
  FlatSet<std::pair<const Predicate*, Level>> reached_;
  std::array<std::vector<std::string_view>, 2> names_;  // Those that can be written, by Level.
  bool needs_narrowing_ = false;
};

}  // namespace

Shape* writable(const schema::Root& root, const Predicate& predicate, const Style& style,
                bool as_parameters, Leniency leniency) {
  return Survey(root.context, style, leniency)
      .run(root, predicate, as_parameters ? Survey::Level::parameters : Survey::Level::value);
}

Shape* without_texts(const schema::Root& root, std::span<const std::string> texts) {
  if (texts.empty()) return root.shape;
  const Expr* clean = composition::FreeTextLanguage(root.context.workspace.expressions,
                                                    {texts.begin(), texts.end()})
                          .alone();
  auto* value = root.context.arena.make<Predicate>();
  state_limits(root.context, {.strings = clean, .keys = clean, .inner = value}, *value);
  return narrowed(root, value);
}

}  // namespace guideway::style
