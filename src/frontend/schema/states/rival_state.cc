#include "frontend/schema/states/rival_state.h"

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "frontend/schema/states/object_state.h"
#include "frontend/schema/states/place_state.h"
#include "frontend/schema/states/value_state.h"

namespace guideway::schema {

using grammar::BitTree;
using grammar::Edge;
using grammar::LiteralTrie;
using Ask = History::Question::Kind;

// Follows a plain state, less the edges that lead only to a rival. A key or a value is read in two
// ways at once. One bars all that any rival has there, and goes on in the plain states. The other
// bars only what is dead, and then narrows the rivals by the text.
class RivalState final : public PlaceState<RivalState, RivalPlace> {
 public:
  RivalState(Context& context, const RivalPlace& place) : PlaceState(context, place) {}

  // Whether some way on ends in no rival. The search is as deep as a rival is long, so past some
  // depth it is put off until the state there has been decided.
  bool is_live() {
    constexpr std::size_t kDeepest = 96;
    if (is_live_) return *is_live_;
    if (context_.rival_searches > kDeepest) throw Deeper{this};
    if (context_.rival_searches > 0) return decide();
    for (std::vector<RivalState*> pending = {this}; !pending.empty();) {
      try {
        pending.back()->decide();
        pending.pop_back();
      } catch (const Deeper& deeper) {
        spend(16 * kDeepest);
        pending.push_back(deeper.state);
      }
    }
    return *is_live_;
  }

  RuleState* after_literal(std::uint32_t word) override {
    History& history = context_.history;
    const Datum* key =
        history.scalar(json::Kind::string, object().place().rules->names->word(word));
    return rival_state(context_, with_key(history, at_plain(object().after_literal(word)), key));
  }

  std::span<const Edge> closing_edges() override {
    if (closing_edges_.empty()) closing_edges_ = context_.arena.copy(ways(Need::closing));
    return closing_edges_;
  }

 private:
  enum class Need : std::uint8_t { any, closing, all };

  struct Deeper {
    RivalState* state;
  };

  struct BarredKeys {
    const LiteralTrie* trie;
    std::uint64_t added = 0;
  };

  ObjectState& object() const { return *static_cast<ObjectState*>(place_.plain); }

  // Then no text is dead, since another member can always follow.
  bool is_endless() const {
    return place_.is_object && object().form().is_endless(object().place().progress);
  }

  RivalPlace at_plain(RuleState* plain) const {
    RivalPlace next = place_;
    next.plain = plain;
    return next;
  }

  bool decide() {
    struct Search {
      std::size_t& depth;
      ~Search() { --depth; }
    };
    const Search search{++context_.rival_searches};
    is_live_ = is_endless() || !ways(Need::any).empty();
    return *is_live_;
  }

  Body expand() override { return context_.body(ways(Need::all)); }

  std::vector<Edge> ways(Need need) {
    std::vector<Edge> edges;
    for (const Edge& edge : place_.plain->body().edges) {
      spend(4);
      if (edge.kind == Edge::Kind::call) {
        add_value(edge, need, edges);
      } else if (edge.kind == Edge::Kind::literals) {
        const bool is_enough = add_names(edge, need, edges);
        if (is_enough) break;
      } else if (place_.is_object && edge.next->captures()) {
        add_other_keys(edge, need, edges);
      } else {
        add_mark(edge, edges);
      }
      const bool may_end = !edges.empty() && edges.front().next == context_.end;
      if (need == Need::any ? !edges.empty() : need == Need::closing && may_end) break;
    }
    return edges;
  }

  void add_mark(Edge edge, std::vector<Edge>& edges) {
    if (edge.next == context_.end) {
      if (place_.rivals->fewest_members > place_.members) edges.push_back(edge);
      return;
    }
    if (edge.next->captures()) {
      // The array is a set itself, and its last item is that of every rival.
      std::string output;
      place_.rivals->last->at(place_.key)->append_text(output);
      edge.next = edge.next->after_text(output + ',');
      edge.unsure_end = false;
    }
    if (edge.next != nullptr) edge.next = rival_state(context_, at_plain(edge.next));
    if (edge.next != nullptr) edges.push_back(edge);
  }

  // Returns whether the other keys need no look.
  bool add_names(Edge edge, Need need, std::vector<Edge>& edges) {
    Arena& arena = context_.arena;
    const std::optional<std::uint32_t> only =
        need == Need::all ? std::nullopt : object().unavoidable_word();
    if (only || !is_endless()) {
      BitTree* live = BitTree::empty(arena, edge.words->end_literal);
      const auto judge = [&](std::uint32_t word) {
        if (need == Need::any && live->size() > 0) return;
        live->assign(arena, word, after_literal(word) != nullptr);
      };
      only ? judge(*only) : BitTree::for_each_difference(edge.enabled, nullptr, judge);
      edge.enabled = live;
    }
    edge.next = this;
    if (edge.enabled->size() > 0) edges.push_back(edge);
    return only.has_value();
  }

  void add_other_keys(const Edge& edge, Need need, std::vector<Edge>& edges) {
    const ObjectPlace& next = static_cast<ObjectState*>(edge.next)->place();
    const Slot& slot = object().form().table().slots[next.slot];
    // Every rival has the keys so far, so these include them.
    const BarredKeys all = context_.history.fold(
        context_.history.by_key(place_.rivals).labels(), {Ask::rival_keys, next.rules, &slot},
        [&] { return BarredKeys{next.rules->names}; },
        [&](BarredKeys keys, const Values& list) {
          return context_.reads_string(edge.terminal, {keys.trie}, list.last->text)
                     ? bar(keys, list.last)
                     : keys;
        });
    if (all.added < slot.capacity)
      edges.push_back(context_.string(slot.keys, {all.trie}, edge.next));
    if (all.added == 0 || (need != Need::all && all.added < slot.capacity)) return;

    const BarredKeys dead = is_endless() ? BarredKeys{edge.words} : dead_keys(edge);
    if (dead.added >= object().form().keys_left(next.progress.taken, next.slot)) return;
    edges.push_back(
        context_.string(slot.keys, {dead.trie}, after_rival_key(context_, at_plain(edge.next))));
  }

  BarredKeys bar(BarredKeys keys, const Datum* key) {
    return {LiteralTrie::insert(context_.arena, keys.trie, key->text), keys.added + 1};
  }

  // A rival can use up only its own keys.
  BarredKeys dead_keys(const Edge& edge) {
    const auto step = [&](BarredKeys keys, const Values& list) {
      for (const Datum::Member& member : list.last->members) {
        if (!context_.reads_string(edge.terminal, {keys.trie}, member.key->text)) continue;
        RivalPlace next = at_plain(edge.next->after_text(member.key->text));
        next.rivals = &list;
        next = with_key(context_.history, next, member.key);
        if (rival_state(context_, next) == nullptr) keys = bar(keys, member.key);
      }
      return keys;
    };
    return context_.history.fold(
        place_.rivals, {Ask::dead_keys, &edge, nullptr, place_.members},
        [&] { return BarredKeys{edge.words}; }, step);
  }

  void add_value(const Edge& call, Need need, std::vector<Edge>& edges) {
    History& history = context_.history;
    RivalPlace next = at_plain(call.next);
    if (!place_.is_object) next = with_key(history, next, history.index(place_.members));
    const Values* values = history.by_value(next.rivals, next.key).labels();
    auto* whole = static_cast<ValueState*>(call.callee);
    ValueState* fresh = whole->without(values);
    if (fresh != nullptr) edges.push_back(Edge::call(fresh, call.next));
    if (values == nullptr || (need != Need::all && fresh != nullptr)) return;

    const Values* dead = is_endless() ? nullptr : dead_values(next);
    ValueState* rule =
        dead != nullptr && dead->size == values->size ? nullptr : whole->without(dead);
    if (rule == nullptr) return;
    // A word tells at once which value it is.
    std::span<const Edge> others = rule->body().edges;
    if (others.front().kind == Edge::Kind::literals) {
      Edge& words = edges.emplace_back(others.front());
      words.next = after_rival_value(context_, next, words.words);
      others = others.subspan(1);
    }
    if (others.empty()) return;
    RuleState* rest = context_.arena.make<grammar::FixedState>(Body{.edges = others, .json = true});
    edges.push_back(Edge::call(rest, after_rival_value(context_, next, nullptr)));
  }

  // Each once. A rival can use up only its own value.
  const Values* dead_values(const RivalPlace& next) {
    const auto step = [&](const Values* dead, const Values& list) {
      const Datum* value = list.last->at(next.key);
      RivalPlace now = next;
      now.rivals = &list;
      now = with_value(context_.history, now, value);
      if (rival_state(context_, now) != nullptr) return dead;
      now.rivals = now.rivals->before;
      return rival_state(context_, now) != nullptr ? context_.history.add(dead, value) : dead;
    };
    return context_.history.fold(
        next.rivals, {Ask::dead_values, next.plain, next.key, next.members},
        []() -> const Values* { return nullptr; }, step);
  }

  std::optional<bool> is_live_;
  std::span<const Edge> closing_edges_;
};

grammar::RuleState* rival_state(Context& context, const RivalPlace& place) {
  if (place.rivals == nullptr) return place.plain;
  RivalState* state = RivalState::at(context, place);
  return state->is_live() ? state : nullptr;
}

}  // namespace guideway::schema
