#include "frontend/schema/states/object_state.h"

#include <algorithm>
#include <array>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "frontend/schema/states/distinct_container.h"
#include "frontend/schema/states/room.h"
#include "frontend/schema/states/static_bound.h"
#include "frontend/schema/states/value_state.h"
#include "json/spelling.h"
#include "json/tail.h"
#include "support/hash.h"
#include "support/work.h"

namespace guideway::schema {

using grammar::BitTree;
using grammar::Edge;
using grammar::LiteralTrie;
using Mark = Punctuation::Mark;

namespace {

class JsonSyntax final : public MemberSyntax {
 public:
  explicit JsonSyntax(Context& context) : MemberSyntax(true), context_(context) {}

  grammar::RuleState::Body between(Gap gap, grammar::RuleState* key, std::uint32_t depth) override {
    const auto [is_empty, may_end, names] = gap;
    const std::span<Edge> edges = context_.arena.array<Edge>(may_end && key != nullptr ? 2 : 1);
    if (may_end) {
      edges.front() = context_.mark(is_empty ? Mark::close_empty_object : Mark::close_object, depth,
                                    context_.end);
      edges.front().room = room_for_optional_members(names);
    }
    if (key != nullptr) {
      edges.back() = context_.mark(is_empty ? Mark::first : Mark::separator, depth, key);
      edges.back().repeats = may_end && !is_empty && names == 0;
    }
    return {.edges = edges, .delimited = true};
  }

  std::string_view literal(std::string_view name) override { return spell(context_.arena, name); }

  Edge names(const LiteralTrie* names, grammar::RuleState* next) override {
    return Context::read(names, next);
  }

  grammar::RuleState* before_value(grammar::RuleState* value) override {
    return context_.arena.make<grammar::FixedState>(
        context_.body(std::array{context_.mark(Mark::colon, 0, value)}));
  }

  bool ban_spans_members() override { return context_.ban_spans_values(); }

  Edge other_key(const Slot& slot, ExcludedStrings taken, grammar::RuleState* next) override {
    return context_.string(slot.keys, taken, next);
  }

  std::string_view last_key(std::string_view output) override {
    const std::string_view key = json::last_value(output);
    if (key.find('\\') == std::string_view::npos) return key;
    json::respell(key, decoded_, respelled_);
    return respelled_;
  }

  void add_value(Key /*key*/, Shape& shape, std::uint32_t depth, grammar::RuleState* next,
                 std::vector<Edge>& edges) override {
    edges.push_back(
        Edge::call(value_state(context_, &shape, context_.punctuation.inside(depth)), next));
  }

 private:
  Context& context_;
  std::string decoded_;
  std::string respelled_;
};

// Whether, in its class, no longer key starts with the same characters.
bool is_last_key(Context& context, const ObjectForm& form, std::string_view key) {
  return std::ranges::any_of(form.table().slots.subspan(form.table().named), [&](const Slot& slot) {
    return slot.keys != context.workspace.expressions.anything() &&
           context.is_last_string(context.string(slot.keys, {}, nullptr).terminal, key);
  });
}

}  // namespace

ObjectRules::ObjectRules(Arena& arena, ObjectForm& object_form, MemberSyntax& member_syntax)
    : form(object_form), syntax(member_syntax), unordered_members(arena) {
  const ObjectTable& table = form.table();
  if (table.named == 0) return;
  spend(table.named);
  std::vector<std::pair<std::string_view, std::uint32_t>> spelled(table.named);
  for (std::uint32_t slot = 0; slot < table.named; ++slot) {
    spelled[slot] = {syntax.literal(table.slots[slot].name), slot};
  }
  std::ranges::sort(spelled);
  std::vector<std::string_view> literals(table.named);
  slot_of_literal = arena.array<std::uint32_t>(table.named);
  literal_of_slot = arena.array<std::uint32_t>(table.named);
  for (std::uint32_t literal = 0; literal < table.named; ++literal) {
    std::tie(literals[literal], slot_of_literal[literal]) = spelled[literal];
    literal_of_slot[spelled[literal].second] = literal;
  }
  names = LiteralTrie::build(arena, literals);
}

const BitTree* ObjectRules::literals_of(Arena& arena, const BitTree* slots) {
  const bool afresh = last_slots == nullptr || 2 * slots->size() <= last_slots->size();
  BitTree* literals =
      afresh ? BitTree::empty(arena, form.table().named) : last_literals->copy(arena);
  BitTree::for_each_difference(slots, afresh ? nullptr : last_slots, [&](std::uint32_t slot) {
    spend();
    literals->assign(arena, literal_of_slot[slot], slots->has(slot));
  });
  last_slots = slots;
  return last_literals = literals;
}

std::span<const std::uint32_t> ObjectRules::slots_by_price(Context& context) {
  if (!by_price.empty()) return by_price;
  std::vector<std::pair<std::uint64_t, std::uint32_t>> prices;
  for (std::uint32_t number = 0; const Slot& slot : form.table().slots) {
    // A key of a class needs a character to differ from the others.
    const std::uint64_t key =
        slot.keys != nullptr ? 1 + regular::least_length(slot.keys) : slot.name.size();
    if (context.normal.is_satisfiable(slot.value)) {
      prices.emplace_back(key + shortest_value_bound(context, *slot.value), number);
    }
    ++number;
  }
  std::ranges::sort(prices);
  const std::span<std::uint32_t> slots = context.arena.array<std::uint32_t>(prices.size());
  std::ranges::transform(prices, slots.begin(), [](const auto& price) { return price.second; });
  return by_price = slots;
}

std::optional<std::uint32_t> ObjectRules::deciding_slot(Context& context) {
  if (known_deciding_slot) return *known_deciding_slot;
  const ObjectTable& table = form.table();
  std::optional<std::uint32_t> found;
  for (std::uint32_t number = table.formula->is_true() ? table.named : 0; !found && number-- > 0;) {
    const Slot& slot = table.slots[number];
    if (slot.required && context.normal.count(slot.value).at_least == kPlenty) found = number;
  }
  return known_deciding_slot.emplace(found);
}

std::uint64_t ObjectKey::hash() const {
  std::uint64_t hash =
      hash_of(rules, progress.hash(), taken_keys.trie, phase, depth, slot + earlier);
  for (const std::uint32_t count : missing_keys.counts) hash = hash_mix(hash, count);
  return key.empty() ? hash : hash_mix(hash, key);
}

std::optional<std::uint32_t> ObjectState::unavoidable_literal() const {
  const std::optional<std::uint32_t> slot = form().unavoidable_name(key_.progress, offer_);
  return slot ? std::optional(key_.rules->literal_of_slot[*slot]) : std::nullopt;
}

grammar::RuleState* ObjectState::after_literal(std::uint32_t literal) {
  // The tag after a value is a literal too.
  if (key_.phase != Phase::key) return this;
  ObjectKey next = moved_to(Phase::colon);
  next.slot = key_.rules->slot_of_literal[literal];
  return at(context_, next);
}

grammar::RuleState* ObjectState::after_text(const grammar::Written& output) {
  if (key_.phase == Phase::deciding) {
    const std::string name = key_.rules->names->literal(key_.rules->literal_of_slot[key_.slot]);
    return distinct_member(context_, plain_value(), name, key_.depth, output);
  }
  ObjectKey next = moved_to(Phase::colon);
  next.key = syntax().last_key(output.text);
  return at(context_, next);
}

// Models mostly write all the declared keys, in their order, and no others.
grammar::RuleState::Odds ObjectState::odds() {
  if (key_.phase != Phase::key) return {};
  const std::uint32_t named = form().table().named;
  if (key_.progress.size == 0 || literal_from(rank_after_written(), 0, named)) return {6, 30};
  return named == 0 ? Odds{} : Odds{0.15F, 3};
}

std::optional<std::uint32_t> ObjectState::likely_literal(std::uint32_t first, std::uint32_t end) {
  if (key_.phase != Phase::key) return std::nullopt;
  const std::optional<std::uint32_t> later = literal_from(rank_after_written(), first, end);
  return later ? later : literal_from(0, first, end);
}

std::uint32_t ObjectState::rank_after_written() const {
  const std::span<const Slot> slots = form().table().slots;
  std::uint32_t rank = key_.progress.next > 0 ? slots[key_.progress.next - 1].rank + 1 : 0;
  BitTree::for_each_difference(key_.progress.used, nullptr, [&](std::uint32_t slot) {
    rank = std::max(rank, slots[slot].rank + 1);
  });
  return rank;
}

std::optional<std::uint32_t> ObjectState::literal_from(std::uint32_t rank, std::uint32_t first,
                                                       std::uint32_t end) {
  if (offer_.names == nullptr) return std::nullopt;
  const ObjectTable& table = form().table();
  ObjectRules& rules = *key_.rules;
  if (rules.slot_of_rank.empty()) {
    rules.slot_of_rank = context_.arena.array<std::uint32_t>(table.named);
    for (std::uint32_t slot = 0; slot < table.named; ++slot)
      rules.slot_of_rank[table.slots[slot].rank] = slot;
  }
  for (const std::uint32_t slot : rules.slot_of_rank.subspan(rank)) {
    const std::uint32_t literal = rules.literal_of_slot[slot];
    if (first <= literal && literal < end && offer_.names->has(slot)) return literal;
  }
  return std::nullopt;
}

UnorderedMembers* ObjectState::unordered_members() {
  // Their closing edges would not make the deciding member new.
  if (key_.earlier != 0 || !UnorderedMembers::suits(form(), key_.progress) ||
      syntax().ban_spans_members()) {
    return nullptr;
  }
  return key_.rules->unordered_members.get(key_.depth, [&] {
    return context_.arena.make<UnorderedMembers>(context_, form(), syntax(), key_.depth);
  });
}

std::span<const Edge> ObjectState::closing_edges() {
  const std::span<const Edge> edges = body().edges;
  if (closing_edges_) return *closing_edges_;
  std::span<const Edge> closing = edges;
  if (key_.phase == Phase::between) closing = closing_between();
  if (key_.phase == Phase::key) closing = closing_keys();
  if (helping_edges_ != 0) closing = edges.first(helping_edges_);
  // An object that has no text at all lets a banned word run on from what is before it.
  const bool may_be_blank = context_.workspace.ban && body().accepting && key_.progress.size == 0;
  const bool is_whole = closing.data() == edges.data() && closing.size() == edges.size();
  if (!is_whole && (may_be_blank || syntax().ban_spans_members())) {
    closing = or_else(closing, edges);
  }
  return *(closing_edges_ = closing);
}

std::span<const Edge> ObjectState::closing_between() {
  UnorderedMembers* members = key_.progress.size > 0 ? unordered_members() : nullptr;
  if (members != nullptr) return members->closing(key_.progress)->body().edges;
  return body().edges.first(body().accepting ? 0 : 1);
}

std::span<const Edge> ObjectState::closing_keys() {
  const ObjectForm::Split split = form().split(key_.progress, offer_);
  std::span<const Edge> edges = keys(split.keys).edges;
  if (split.otherwise) {
    ObjectKey next = key_;
    next.progress = *split.otherwise;
    ObjectState* state = at(context_, next);
    if (state->offer_.is_empty()) state->offer_ = form().offer(next.progress);
    edges = with(edges, Edge::skip(state));
  }
  const ObjectForm::Offer cheapest = form().cheapest_key(
      key_.progress, offer_, [&] { return key_.rules->slots_by_price(context_); });
  return cheapest.is_empty() ? edges : or_else(keys(cheapest).edges, edges);
}

std::span<const Edge> ObjectState::with(std::span<const Edge> edges, const Edge& another) {
  const std::span<Edge> all = context_.arena.array<Edge>(edges.size() + 1);
  *std::ranges::copy(edges, all.begin()).out = another;
  return all;
}

std::span<const Edge> ObjectState::or_else(std::span<const Edge> edges,
                                           std::span<const Edge> others) {
  Edge detour = Edge::skip(context_.arena.make<grammar::FixedState>(Body{.edges = others}));
  detour.detour = true;
  return with(edges, detour);
}

std::optional<grammar::RuleState::AfterAnyLiteral> ObjectState::after_any_literal() {
  UnorderedMembers* members = key_.phase == Phase::key ? unordered_members() : nullptr;
  if (members == nullptr) return std::nullopt;
  return {{members->values(), members->closing(key_.progress)}};
}

grammar::RuleState::Body ObjectState::expand() {
  if (key_.phase == Phase::between) return between();
  if (key_.phase == Phase::key) return keys(offer_);
  if (key_.phase == Phase::value || !syntax().is_json()) return value();
  if (key_.phase == Phase::deciding) return guessed_value();
  const bool decides = key_.earlier != 0 && key_.rules->deciding_slot(context_) == key_.slot;
  ObjectState* value = follower(moved_to(decides ? Phase::deciding : Phase::value));
  return context_.body(std::array{context_.mark(Mark::colon, 0, value)});
}

ObjectState* ObjectState::plain_value() {
  ObjectKey next = moved_to(Phase::value);
  next.earlier = 0;
  return at(context_, next);
}

// Any value that no earlier item has here makes the object differ from them all.
grammar::RuleState::Body ObjectState::guessed_value() {
  using grammar::Guess;
  const std::span<Edge> edges = context_.arena.copy(plain_value()->body().edges);
  for (Edge& edge : edges) {
    ValueState& rule = ValueState::cast(edge.callee);
    Guess guess{Guess::Extent::whole, Guess::Promise::fresh, true, false, key_.earlier, &rule};
    edge.escapes = true;
    if (is_open_string(context_, *rule.key().shape)) {
      RuleState* next = edge.next;
      edge = rule.body().edges.front();
      edge.next = next;
      guess = {Guess::Extent::end, Guess::Promise::fresh, false, false, key_.earlier};
    }
    edge.guess = context_.arena.make<Guess>(guess);
  }
  return {.edges = edges, .delimited = true};
}

grammar::RuleState::Body ObjectState::between() {
  const ObjectForm::Offer offer = form().offer(key_.progress);
  ObjectState* key = offer.is_empty() ? nullptr : follower(moved_to(Phase::key));
  if (key != nullptr) key->offer_ = offer;
  return syntax().between({.is_empty = key_.progress.size == 0,
                           .may_end = form().may_end(key_.progress),
                           .names = offer.names != nullptr ? offer.names->size() : 0},
                          key, key_.depth);
}

grammar::RuleState::Body ObjectState::keys(const ObjectForm::Offer& offer) {
  const std::size_t name_edges = offer.names != nullptr ? 1 : 0;
  const std::span<Edge> edges = context_.arena.array<Edge>(name_edges + offer.classes.size());
  if (offer.names != nullptr) {
    edges.front() = syntax().names(key_.rules->names, this);
    edges.front().enabled = key_.rules->literals_of(context_.arena, offer.names);
  }
  for (std::size_t i = 0; i < offer.classes.size(); ++i) {
    ObjectKey next = moved_to(Phase::captured);
    next.slot = offer.classes[i];
    const Slot& slot = form().table().slots[next.slot];
    Edge& edge = edges[name_edges + i] = syntax().other_key(slot, key_.taken_keys, follower(next));
    const std::uint32_t missing = key_.missing_keys.in(next.slot - form().table().named);
    if (missing != 0) edge.guess = guess_for(slot, missing);
  }
  return {.edges = edges, .delimited = syntax().is_json()};
}

// The guess on the edge for a class of keys, where some of its earlier keys are missing.
const grammar::Guess* ObjectState::guess_for(const Slot& slot, std::uint32_t missing) {
  using grammar::Guess;
  // If every key can grow into others, a missing one can rule out only the end of this one.
  const bool is_open_ended =
      syntax().is_json() && context_.workspace.expressions.is_open_ended(slot.keys);
  const Guess::Extent extent = is_open_ended ? Guess::Extent::end : Guess::Extent::whole;
  if (missing == kUncounted) return context_.arena.make<Guess>(extent);
  const bool is_exact = !syntax().ban_spans_members();
  return context_.arena.make<Guess>(extent, Guess::Promise::fresh, false, is_exact, missing);
}

// With the key just read. Keys that bring the end no nearer are not counted past the first.
MissingKeys ObjectState::with_key_missing(bool is_needed) const {
  const ObjectTable& table = form().table();
  const std::span<std::uint32_t> counts =
      context_.arena.array<std::uint32_t>(table.slots.size() - table.named);
  std::ranges::copy(key_.missing_keys.counts, counts.begin());
  std::uint32_t& count = counts[key_.slot - table.named];
  count = count == 0 || (is_needed && count != kUncounted) ? count + 1 : kUncounted;
  return {counts};
}

grammar::RuleState::Body ObjectState::value() {
  ObjectKey next{key_.rules, {}, key_.taken_keys, key_.missing_keys, Phase::between, key_.depth};
  next.earlier = key_.earlier;
  const bool key_is_missing = key_.slot >= form().table().named && key_.key.empty();
  if (!key_.key.empty()) {
    next.taken_keys = {
        LiteralTrie::insert(context_.arena, key_.taken_keys.trie, key_.key),
        key_.taken_keys.may_exclude_prefixes || is_last_key(context_, form(), key_.key)};
  }
  std::vector<Move> moves = form().moves(key_.progress, key_.slot);
  const auto helps = [&](const Move& move) { return move.rest != key_.progress.rest; };
  const bool only_some_help = moves.size() > 1 && key_.slot >= form().table().named &&
                              !form().may_need_more_keys(key_.progress);
  if (only_some_help) std::stable_partition(moves.begin(), moves.end(), helps);
  std::vector<Edge> edges;
  for (const Move& move : moves) {
    next.progress = form().after(key_.progress, key_.slot, move);
    if (key_is_missing) {
      next.missing_keys = with_key_missing(helps(move) || form().may_need_more_keys(key_.progress));
    }
    syntax().add_value({form().table().slots[key_.slot], key_.key}, *move.value, key_.depth,
                       at(context_, next), edges);
    if (only_some_help && helps(move)) helping_edges_ = edges.size();
  }
  return {.edges = context_.arena.copy(edges), .delimited = syntax().is_json()};
}

namespace {

grammar::RuleState* first_state(Context& context, ObjectRules* rules, std::uint32_t depth) {
  const auto is_last = [&](std::uint32_t literal) {
    return is_last_key(context, rules->form, rules->names->literal(literal));
  };
  const std::span<const Slot> classes =
      rules->form.table().slots.subspan(rules->form.table().named);
  const bool are_free = std::ranges::all_of(classes, [&](const Slot& slot) {
    return slot.keys == context.workspace.expressions.anything();
  });
  const bool may_exclude_prefixes =
      !rules->syntax.is_json() ||
      (!are_free && std::ranges::any_of(rules->literal_of_slot, is_last));
  return ObjectState::at(
      context, {.rules = rules,
                .progress = rules->form.start(),
                .taken_keys = {rules->syntax.as_other_keys(rules->form.table(), rules->names),
                               may_exclude_prefixes},
                .depth = depth});
}

}  // namespace

grammar::RuleState* object_state(Context& context, ObjectForm& form, std::uint32_t depth) {
  Arena& arena = context.arena;
  if (context.json_syntax == nullptr) context.json_syntax = arena.make<JsonSyntax>(context);
  ObjectRules*& rules = form.json_rules();
  if (rules == nullptr) rules = arena.make<ObjectRules>(arena, form, *context.json_syntax);
  return first_state(context, rules, depth);
}

grammar::RuleState* members_state(Context& context, ObjectForm& form, MemberSyntax& syntax) {
  return first_state(context, context.arena.make<ObjectRules>(context.arena, form, syntax), 0);
}

}  // namespace guideway::schema
