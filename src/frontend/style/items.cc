#include <algorithm>
#include <array>
#include <map>
#include <string_view>
#include <utility>
#include <vector>

#include "frontend/style/rules.h"

// The items of an array. Those of a set are kept distinct where they come from a list, since each
// then has an edge of its own. writable() reports any other set.
namespace guideway::style {
namespace {

using grammar::Edge;
using grammar::RuleState;
using schema::ArrayProgress;
using schema::ItemMove;
using schema::Shape;

class ItemStates {
 public:
  ItemStates(Rules& rules, schema::ArrayForm& form)
      : rules_(rules), context_(rules.context()), form_(form) {}

  // The listed values that a set holds, as sorted JSON texts.
  using Taken = std::vector<std::string_view>;

  RuleState* between(const ArrayProgress& progress, Taken taken) {
    spend(4 + taken.size());
    spend_bytes(sizeof(Key) + taken.size() * sizeof(std::string_view));
    auto& [key, state] = *states_.try_emplace({progress, std::move(taken)}).first;
    if (state == nullptr) state = context_.arena.make<Between>(*this, key);
    return state;
  }

 private:
  using Key = std::pair<ArrayProgress, Taken>;

  // At the start, or after an item.
  class Between final : public RuleState {
   public:
    Between(ItemStates& states, const Key& key) : states_(states), key_(key) {}

    std::span<const Edge> closing_edges() override {
      if (states_.rules_.ban_spans_members()) return body().edges;
      if (body().accepting) return {};
      if (closing_.empty()) closing_ = states_.edges(key_, true);
      return closing_;
    }

   private:
    Body expand() override {
      return {states_.edges(key_, false), states_.form_.may_end(key_.first)};
    }

    ItemStates& states_;
    const Key& key_;
    std::span<const Edge> closing_;
  };

  // One edge at most, to the next item. With `closing`, only to those that bring the end nearer.
  std::span<const Edge> edges(const Key& key, bool closing) {
    const Style& style = rules_.style();
    std::vector<ItemMove> moves = form_.moves(key.first);
    const auto is_idle = [&](const ItemMove& move) { return !form_.may_help(key.first, move); };
    if (closing && !std::ranges::all_of(moves, is_idle)) std::erase_if(moves, is_idle);
    std::vector<Edge> calls;
    for (const ItemMove& move : moves)
      add_calls(move, key.second, closing && !context_.workspace.ban, calls);
    if (calls.empty()) return {};
    RuleState* head = rules_.chain(style.item.between(0), rules_.state(calls));
    if (key.first.size != 0) head = rules_.chain(style.separator.segments(), head);
    return context_.arena.copy(std::array{Edge::skip(head)});
  }

  void add_calls(const ItemMove& move, const Taken& taken, bool one_will_do,
                 std::vector<Edge>& calls) {
    const auto add = [&](Shape* shape, Taken now) {
      RuleState* tail =
          rules_.chain(rules_.style().item.between(1), between(move.after, std::move(now)));
      calls.push_back(Edge::call(rules_.value(shape), tail));
    };
    Taken listed;
    if (!form_.is_set() || !context_.normal.scalars().list(*move.value, listed))
      return add(move.value, taken);
    std::ranges::stable_sort(listed, {}, &std::string_view::size);
    for (const std::string_view text : listed) {
      if (std::ranges::binary_search(taken, text)) continue;
      Taken now = taken;
      now.insert(std::ranges::upper_bound(now, text), text);
      Shape*& alone = alone_[{move.value, text}];
      if (alone == nullptr)
        alone = context_.normal.shapes().equal_to(move.value, json::parse(text, context_.arena, 1));
      add(alone, std::move(now));
      if (one_will_do) return;
    }
  }

  Rules& rules_;
  schema::Context& context_;
  schema::ArrayForm& form_;
  std::map<Key, RuleState*> states_;
  std::map<std::pair<Shape*, std::string_view>, Shape*> alone_;
};

}  // namespace

RuleState* Rules::items(schema::ArrayForm& form) {
  return context_.arena.make<ItemStates>(*this, form)->between(form.start(), {});
}

}  // namespace guideway::style
