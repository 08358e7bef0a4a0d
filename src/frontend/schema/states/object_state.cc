#include "frontend/schema/states/object_state.h"

#include <algorithm>
#include <array>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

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

  grammar::RuleState::Body between(bool is_empty, bool may_end, grammar::RuleState* key,
                                   std::uint32_t depth) override {
    const std::span<Edge> edges = context_.arena.array<Edge>(may_end && key != nullptr ? 2 : 1);
    if (may_end) {
      edges.front() = context_.mark(is_empty ? Mark::close_empty_object : Mark::close_object, depth,
                                    context_.end);
    }
    if (key != nullptr) {
      edges.back() = context_.mark(is_empty ? Mark::first : Mark::separator, depth, key);
    }
    return {.edges = edges, .json = true};
  }

  std::string_view word(std::string_view name) override { return spell(context_.arena, name); }

  Edge other_key(const Slot& slot, BarredStrings taken, grammar::RuleState* next) override {
    return context_.string(slot.keys, taken, next);
  }

  std::string_view last_key(std::string_view output) override {
    const std::string_view key = json::last_value(output);
    if (key.find('\\') == std::string_view::npos) return key;
    json::respell(key, decoded_, respelled_);
    return respelled_;
  }

  void add_value(Shape& shape, std::uint32_t depth, grammar::RuleState* next,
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
    : form(object_form), syntax(member_syntax) {
  const ObjectTable& table = form.table();
  if (table.named == 0) return;
  spend(table.named);
  std::vector<std::pair<std::string_view, std::uint32_t>> spelled(table.named);
  for (std::uint32_t slot = 0; slot < table.named; ++slot) {
    spelled[slot] = {syntax.word(table.slots[slot].name), slot};
  }
  std::ranges::sort(spelled);
  std::vector<std::string_view> words(table.named);
  slot_of_word = arena.array<std::uint32_t>(table.named);
  word_of_slot = arena.array<std::uint32_t>(table.named);
  for (std::uint32_t word = 0; word < table.named; ++word) {
    std::tie(words[word], slot_of_word[word]) = spelled[word];
    word_of_slot[spelled[word].second] = word;
  }
  names = LiteralTrie::build(arena, words);
}

const BitTree* ObjectRules::words_of(Arena& arena, const BitTree* slots) {
  const bool afresh = last_slots == nullptr || 2 * slots->size() <= last_slots->size();
  BitTree* words = afresh ? BitTree::empty(arena, form.table().named) : last_words->copy(arena);
  BitTree::for_each_difference(slots, afresh ? nullptr : last_slots, [&](std::uint32_t slot) {
    spend();
    words->assign(arena, word_of_slot[slot], slots->has(slot));
  });
  last_slots = slots;
  return last_words = words;
}

std::uint64_t ObjectPlace::hash() const {
  const std::uint64_t hash = hash_of(rules, progress.hash(), taken_keys.trie, phase, depth, slot);
  return key.empty() ? hash : hash_mix(hash, key);
}

std::optional<std::uint32_t> ObjectState::unavoidable_word() const {
  const std::optional<std::uint32_t> slot = form().unavoidable_name(place_.progress, offer_);
  return slot ? std::optional(place_.rules->word_of_slot[*slot]) : std::nullopt;
}

grammar::RuleState* ObjectState::after_literal(std::uint32_t word) {
  // The tag after a value is a word too.
  if (place_.phase != Phase::key) return this;
  ObjectPlace next = moved_to(Phase::colon);
  next.slot = place_.rules->slot_of_word[word];
  return at(context_, next);
}

grammar::RuleState* ObjectState::after_text(std::string_view output) {
  ObjectPlace next = moved_to(Phase::colon);
  next.key = syntax().last_key(output);
  return at(context_, next);
}

grammar::RuleState* ObjectState::captured_rule() {
  if (captured_rule_ == nullptr && syntax().is_json()) {
    const Edge key =
        syntax().other_key(form().table().slots[place_.slot], place_.taken_keys, context_.end);
    captured_rule_ = context_.arena.make<grammar::FixedState>(context_.body(std::array{key}));
  }
  return captured_rule_;
}

std::span<const Edge> ObjectState::closing_edges() {
  const std::span<const Edge> edges = body().edges;
  if (place_.phase == Phase::between) return edges.first(body().accepting ? 0 : 1);
  if (closing_edges_.empty() && place_.phase == Phase::key) {
    closing_edges_ = key(form().closing_offer(place_.progress, offer_)).edges;
  }
  return closing_edges_.empty() ? edges : closing_edges_;
}

grammar::RuleState::Body ObjectState::expand() {
  if (place_.phase == Phase::between) return between();
  if (place_.phase == Phase::key) return key(offer_);
  if (place_.phase == Phase::value || !syntax().is_json()) return value();
  ObjectPlace next = moved_to(Phase::value);
  next.guessed |= captures();
  return context_.body(std::array{context_.mark(Mark::colon, 0, follower(next))});
}

grammar::RuleState::Body ObjectState::between() {
  const ObjectForm::Offer offer = form().offer(place_.progress);
  ObjectState* key = offer.is_empty() ? nullptr : follower(moved_to(Phase::key));
  if (key != nullptr) key->offer_ = offer;
  return syntax().between(place_.progress.size == 0, form().may_end(place_.progress), key,
                          place_.depth);
}

grammar::RuleState::Body ObjectState::key(const ObjectForm::Offer& offer) {
  const bool is_json = syntax().is_json();
  const std::size_t name_edges = offer.names != nullptr ? 1 : 0;
  const std::span<Edge> edges = context_.arena.array<Edge>(name_edges + offer.classes.size());
  if (offer.names != nullptr) {
    edges.front() = Edge::read(place_.rules->names, this);
    edges.front().json = is_json;
    edges.front().enabled = place_.rules->words_of(context_.arena, offer.names);
  }
  bool speculative = false;
  for (std::size_t i = 0; i < offer.classes.size(); ++i) {
    ObjectPlace next = moved_to(Phase::captured);
    next.slot = offer.classes[i];
    const Slot& slot = form().table().slots[next.slot];
    Edge& edge = edges[name_edges + i] =
        syntax().other_key(slot, place_.taken_keys, follower(next));
    if (!place_.guessed) continue;
    edge.unsure_end = is_json;
    speculative |= !is_json || !context_.workspace.expressions.is_open_ended(slot.keys);
  }
  return {.edges = edges, .speculative = speculative, .json = is_json};
}

grammar::RuleState::Body ObjectState::value() {
  ObjectPlace next{place_.rules,   {},          place_.taken_keys, place_.guessed || captures(),
                   Phase::between, place_.depth};
  if (!place_.key.empty()) {
    next.taken_keys = {
        LiteralTrie::insert(context_.arena, place_.taken_keys.trie, place_.key),
        place_.taken_keys.may_bar_prefixes || is_last_key(context_, form(), place_.key)};
  }
  std::vector<Move> moves = form().moves(place_.progress, place_.slot);
  const auto helps = [&](const Move& move) { return move.rest != place_.progress.rest; };
  const bool only_some_help = moves.size() > 1 && place_.slot >= form().table().named &&
                              !form().may_need_more_keys(place_.progress);
  if (only_some_help) std::stable_partition(moves.begin(), moves.end(), helps);
  std::vector<Edge> edges;
  std::size_t helping = 0;
  for (const Move& move : moves) {
    next.progress = form().after(place_.progress, place_.slot, move);
    syntax().add_value(*move.value, place_.depth, at(context_, next), edges);
    if (only_some_help && helps(move)) helping = edges.size();
  }
  const Body result{.edges = context_.arena.copy(edges), .json = syntax().is_json()};
  closing_edges_ = result.edges.first(helping);
  return result;
}

namespace {

grammar::RuleState* first_state(Context& context, ObjectRules* rules, std::uint32_t depth) {
  const auto is_last = [&](std::uint32_t word) {
    return is_last_key(context, rules->form, rules->names->word(word));
  };
  const std::span<const Slot> classes =
      rules->form.table().slots.subspan(rules->form.table().named);
  const bool are_free = std::ranges::all_of(classes, [&](const Slot& slot) {
    return slot.keys == context.workspace.expressions.anything();
  });
  const bool may_bar_prefixes =
      !rules->syntax.is_json() || (!are_free && std::ranges::any_of(rules->word_of_slot, is_last));
  return ObjectState::at(context, {.rules = rules,
                                   .progress = rules->form.start(),
                                   .taken_keys = {rules->names, may_bar_prefixes},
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
