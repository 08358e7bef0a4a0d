#include "frontend/schema/states/written_values.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "json/spelling.h"
#include "json/tail.h"
#include "number/decimal.h"
#include "number/text.h"

namespace guideway::schema {
namespace {

std::pair<std::size_t, std::string_view> rank_of(const Datum::Member& member) {
  return {member.key->text.size(), member.key->text};
}

bool is_container(json::Kind kind) {
  return kind == json::Kind::array || kind == json::Kind::object;
}

}  // namespace

const Datum* Datum::at(const Datum* key) const {
  return std::ranges::lower_bound(members, rank_of({key, nullptr}), {}, rank_of)->value;
}

void Datum::append_text(std::string& out) const {
  out += text;
  if (!is_container(kind)) return;
  const Nested nested;
  const bool is_object = kind == json::Kind::object;
  out += is_object ? '{' : '[';
  for (const Member& member : members) {
    spend();
    if (&member != members.data()) out += ',';
    if (is_object) out.append(member.key->text).push_back(':');
    member.value->append_text(out);
  }
  out += is_object ? '}' : ']';
}

const ValueList* Groups::find(const Datum* label) const {
  const Node* node = root_;
  for (std::uint64_t bits = hash_of(label); node != nullptr && node->label != label; bits >>= 2) {
    node = node->below[bits & 3];
  }
  return node != nullptr ? node->values : nullptr;
}

WrittenValues::Readings WrittenValues::read(std::string_view text) {
  // Most scalars have their one spelling already.
  const std::string_view bare = json::last_value(text);
  const bool is_string = bare.starts_with('"') && bare.find('\\') == std::string_view::npos;
  if (is_string || bare.find_first_not_of("0123456789") == std::string_view::npos) {
    const Datum* value = scalar(is_string ? json::Kind::string : json::Kind::number, bare);
    return {value, value};
  }
  Arena scratch;
  const json::Value& value = json::parse(text, scratch, std::numeric_limits<std::size_t>::max());
  bool is_ambiguous = false;
  const Datum* usual = intern(value, false, is_ambiguous);
  return {usual, is_ambiguous ? intern(value, true, is_ambiguous) : usual};
}

const Datum* WrittenValues::intern(Datum datum) {
  spend(1 + datum.members.size() / 4);
  std::uint64_t hash = hash_of(datum.kind, datum.text);
  for (const Datum::Member& member : datum.members) hash = hash_of(hash, member.key, member.value);
  const auto is_same = [&](const Datum& known) {
    return known.kind == datum.kind && known.text == datum.text &&
           std::ranges::equal(known.members, datum.members);
  };
  return data_.intern(hash, is_same, [&] {
    return arena_.make<Datum>(datum.kind, arena_.copy_text(datum.text), arena_.copy(datum.members));
  });
}

// Without recursion, since an output may nest to any depth.
const Datum* WrittenValues::intern(const json::Value& root, bool exactly, bool& is_ambiguous) {
  struct Open {
    const json::Value* value;
    std::size_t first_member;  // Those before it belong to the containers around.
  };
  MeteredVector<Open> path;
  MeteredVector<Datum::Member> members;
  for (Open open{&root, 0};;) {
    const json::Value& value = *open.value;
    const std::size_t done = members.size() - open.first_member;
    if (is_container(value.kind) && done < value.size) {
      const bool is_array = value.kind == json::Kind::array;
      const Datum* key = is_array
                             ? index(done)
                             : scalar(json::Kind::string, json::spell(value.members()[done].key));
      members.push_back({key, nullptr});
      path.push_back(open);
      open = {is_array ? &value.items()[done] : &value.members()[done].value, members.size()};
      continue;
    }
    const std::span<Datum::Member> own = std::span(members).last(done);
    std::ranges::sort(own, {}, rank_of);
    const Datum* datum = is_container(value.kind) ? intern({value.kind, {}, own})
                                                  : intern_scalar(value, exactly, is_ambiguous);
    if (path.empty()) return datum;
    members.resize(open.first_member);
    members.back().value = datum;
    open = path.back();
    path.pop_back();
  }
}

const Datum* WrittenValues::intern_scalar(const json::Value& value, bool exactly,
                                          bool& is_ambiguous) {
  if (value.kind == json::Kind::null) return scalar(value.kind, "null");
  if (value.kind == json::Kind::boolean) {
    return scalar(value.kind, value.boolean ? "true" : "false");
  }
  if (value.kind == json::Kind::string) return scalar(value.kind, json::spell(value.text()));
  if (number::is_plain(value.text()) && value.text() != "-0") {
    return scalar(value.kind, value.text());
  }
  Arena scratch;
  const number::Decimal exact = number::parse_decimal(value.text(), scratch);
  const number::Decimal usual = number::from_double(number::to_double(exact), scratch);
  is_ambiguous |= exact.is_integer() && exact != usual;
  return scalar(value.kind, number::short_text(exactly && exact.is_integer() ? exact : usual));
}

const ValueList* WrittenValues::add(const ValueList* values, const Datum* value) {
  spend();
  const auto is_same = [&](const ValueList& list) {
    return list.before == values && list.last == value;
  };
  return lists_.intern(hash_of(values, value), is_same, [&] {
    const std::size_t members = value->members.size();
    if (values == nullptr) return arena_.make<ValueList>(values, value, std::size_t{1}, members);
    return arena_.make<ValueList>(values, value, values->size + 1,
                                  std::min(members, values->fewest_members));
  });
}

const ValueList* WrittenValues::join(const ValueList* a, const ValueList* b) {
  if (a == nullptr || (b != nullptr && a->size < b->size)) std::swap(a, b);
  if (b == nullptr) return a;
  return fold(
      joined_, b, a, [&] { return a; },
      [&](const ValueList* joined, const ValueList& list) { return add(joined, list.last); });
}

Groups WrittenValues::add(Groups groups, const Datum* label, const Datum* value) {
  const Groups::Node** link = &groups.root_;
  for (std::uint64_t bits = hash_of(label);; bits >>= 2) {
    auto* node = arena_.make<Groups::Node>(*link != nullptr ? **link : Groups::Node{label});
    *link = node;
    link = &node->below[bits & 3];
    if (node->label != label) continue;
    if (node->values == nullptr) groups.labels_ = add(groups.labels_, label);
    node->values = add(node->values, value);
    return groups;
  }
}

Groups WrittenValues::by_key(const ValueList* containers) {
  const auto step = [&](Groups groups, const ValueList& list) {
    for (const Datum::Member& member : list.last->members) {
      groups = add(groups, member.key, list.last);
    }
    return groups;
  };
  return fold(
      by_key_, containers, {}, [] { return Groups(); }, step);
}

Groups WrittenValues::by_value(const ValueList* containers, const Datum* key) {
  const auto step = [&](Groups groups, const ValueList& list) {
    return add(groups, list.last->at(key), list.last);
  };
  return fold(
      by_value_, containers, key, [] { return Groups(); }, step);
}

}  // namespace guideway::schema
