// The states that narrow a container's rivals by the text just written. None has a
// captured_rule(): a text that some rival shares may leave more to write than the shortest does.

#include <array>
#include <string_view>
#include <vector>

#include "frontend/schema/states/object_state.h"
#include "frontend/schema/states/rival_state.h"
#include "json/tail.h"

namespace guideway::schema {
namespace {

using grammar::Edge;
using grammar::RuleState;
using Mark = Punctuation::Mark;

class KeyEnd final : public RuleState {
 public:
  KeyEnd(Context& context, const RivalPlace& place)
      : RuleState(true), context_(context), place_(place) {}

  RuleState* after_text(std::string_view output) override {
    RivalPlace next = place_;
    next.plain = place_.plain->after_text(output);
    const std::string_view key = static_cast<ObjectState*>(next.plain)->place().key;
    History& history = context_.history;
    return rival_state(context_, with_key(history, next, history.scalar(json::Kind::string, key)));
  }

 private:
  Body expand() override { return context_.body(place_.plain->body().edges, true); }

  Context& context_;
  RivalPlace place_;
};

// A value's text is known only at the mark after it.
class ValueEnd final : public RuleState {
 public:
  ValueEnd(Context& context, const RivalPlace& place, const grammar::LiteralTrie* words)
      : context_(context), place_(place), words_(words) {}

  RuleState* after_literal(std::uint32_t word) override { return after_value(words_->word(word)); }

 private:
  // After as much of a mark as tells it from the others.
  class InMark final : public RuleState {
   public:
    // `rest` is what remains of the mark, if anything.
    InMark(ValueEnd& end, const Edge& mark, const terminal::DfaState* rest)
        : RuleState(true), end_(end), mark_(mark), rest_(rest) {}

    RuleState* after_text(std::string_view output) override {
      RuleState* between = end_.after_value(json::last_value(output.substr(0, output.size() - 1)));
      for (const Edge& edge :
           between != nullptr ? between->body().edges : std::span<const Edge>()) {
        if (edge.terminal != mark_.terminal) continue;
        return before(edge.next->captures() ? edge.next->after_text(output) : edge.next);
      }
      return nullptr;
    }

   private:
    // A guess: the real value may leave a rival, which must not be completed.
    Body expand() override {
      return end_.context_.body(std::array{Edge::skip(before(mark_.next))}, true);
    }

    RuleState* before(RuleState* next) {
      if (rest_ == nullptr || next == nullptr) return next;
      Context& context = end_.context_;
      const auto make = [&]() -> RuleState* {
        return context.arena.make<grammar::FixedState>(
            context.body(std::array{Context::read(rest_, next)}));
      };
      return context.history.once({History::Question::Kind::rest_of_mark, rest_, next}, make);
    }

    ValueEnd& end_;
    const Edge& mark_;
    const terminal::DfaState* rest_;
  };

  RuleState* after_value(std::string_view text) {
    History& history = context_.history;
    const History::Readings value =
        history.once({History::Question::Kind::readings, history.scalar(json::Kind::null, text)},
                     [&] { return history.read(text); });
    const RivalPlace next = with_value(history, place_, value.exact);
    return rival_state(context_,
                       next.rivals != nullptr ? next : with_value(history, place_, value.usual));
  }

  Body expand() override {
    Punctuation& punctuation = context_.punctuation;
    terminal::Store& terminals = context_.workspace.terminals;
    std::vector<Edge> edges;
    for (const Edge& mark : place_.plain->body().edges) {
      const terminal::DfaState* first = mark.terminal;
      const terminal::DfaState* rest = nullptr;
      if (mark.next != context_.end) {
        first = punctuation.get(Mark::comma, place_.depth);
        if (first != mark.terminal) rest = punctuation.get(Mark::after_comma, place_.depth);
      } else if (punctuation.is_indented()) {
        first =
            terminals.text(context_.workspace.expressions.literal("\n"), terminal::Encoding::utf8);
        rest = terminals.next(mark.terminal, '\n');
      }
      edges.push_back(Context::read(first, context_.arena.make<InMark>(*this, mark, rest)));
      edges.back().unsure_end = true;
    }
    return context_.body(edges);
  }

  Context& context_;
  RivalPlace place_;
  const grammar::LiteralTrie* words_;
};

}  // namespace

RivalPlace with_key(History& history, RivalPlace place, const Datum* key) {
  place.rivals = history.by_key(place.rivals).find(key);
  place.key = key;
  return place;
}

RivalPlace with_value(History& history, RivalPlace place, const Datum* value) {
  place.rivals = history.by_value(place.rivals, place.key).find(value);
  ++place.members;
  return place;
}

RuleState* after_rival_key(Context& context, const RivalPlace& place) {
  return context.arena.make<KeyEnd>(context, place);
}

RuleState* after_rival_value(Context& context, const RivalPlace& place,
                             const grammar::LiteralTrie* words) {
  return context.arena.make<ValueEnd>(context, place, words);
}

}  // namespace guideway::schema
