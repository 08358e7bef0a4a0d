#include "frontend/schema/states/distinct_container.h"

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "frontend/schema/states/earlier_items.h"
#include "frontend/schema/states/interned_state.h"
#include "frontend/schema/states/object_state.h"
#include "frontend/schema/states/value_state.h"
#include "json/tail.h"

namespace guideway::schema {

using grammar::BitTree;
using grammar::Edge;
using grammar::LiteralTrie;
using grammar::RuleState;
using Mark = Punctuation::Mark;

// Keys that an edge does not read, and how many of them the matches have added.
struct ExcludedKeys {
  const LiteralTrie* trie;
  std::uint64_t added = 0;
};

struct ContainerMemos {
  explicit ContainerMemos(Arena& arena)
      : readings(arena),
        rests_of_marks(arena),
        keys_of_matches(arena),
        dead_keys(arena),
        dead_values(arena) {}

  template <typename Argument, typename Result>
  using FoldMemo = WrittenValues::FoldMemo<Argument, Result>;

  Memo<const Datum*, WrittenValues::Readings> readings;  // By the text.
  Memo<std::pair<const terminal::DfaState*, RuleState*>, RuleState*> rests_of_marks;
  FoldMemo<std::pair<ObjectRules*, const Slot*>, ExcludedKeys> keys_of_matches;
  // These two are by the position, and the members so far.
  FoldMemo<std::pair<const Edge*, std::uint64_t>, ExcludedKeys> dead_keys;
  FoldMemo<std::tuple<RuleState*, const Datum*, std::uint64_t>, const ValueList*> dead_values;
  std::size_t searches = 0;  // How many are under way.
};

namespace {

// Each narrows the matches: to those with this key, and to those with this value at the latest key.
ContainerKey with_key(WrittenValues& written, ContainerKey state, const Datum* key) {
  state.matches = written.by_key(state.matches).find(key);
  state.key = key;
  return state;
}

ContainerKey with_value(WrittenValues& written, ContainerKey state, const Datum* value) {
  state.matches = written.by_value(state.matches, state.key).find(value);
  ++state.members;
  return state;
}

// The same by a value's text. A number may have two readings.
ContainerKey with_value(WrittenValues& written, const ContainerKey& state,
                        WrittenValues::Readings value) {
  const ContainerKey next = with_value(written, state, value.exact);
  return next.matches != nullptr ? next : with_value(written, state, value.usual);
}

// For a capture that needs only the latest key or item.
RuleState* after_alone(grammar::Capture& capture, std::string_view text) {
  grammar::Notes none;
  return capture.after_text({text, none});
}

// After a key that some match may have too. It captures the key, to narrow the matches by it.
class KeyEnd final : public RuleState, public grammar::Capture {
 public:
  KeyEnd(Context& context, const ContainerKey& key)
      : RuleState(this), context_(context), key_(key) {}

  RuleState* after_text(const grammar::Written& output) override {
    ContainerKey next = key_;
    next.plain = key_.plain->capture()->after_text(output);
    const std::string_view key = ObjectState::cast(next.plain).key().key;
    WrittenValues& written = context_.written;
    return distinct_container(context_,
                              with_key(written, next, written.scalar(json::Kind::string, key)));
  }

 private:
  // The guess is that no match has the key.
  Body expand() override {
    const std::span<Edge> edges = context_.arena.copy(key_.plain->body().edges);
    for (Edge& edge : edges) edge.guess = &kBlindGuess;
    return {.edges = edges, .delimited = true};
  }

  Context& context_;
  ContainerKey key_;
};

// After a value that some match may have too. A literal tells at once which value it is. Any other
// text is known only at the mark after it, so that is where it is captured.
class ValueEnd final : public RuleState {
 public:
  ValueEnd(Context& context, const ContainerKey& key, const grammar::LiteralTrie* literals)
      : context_(context), key_(key), literals_(literals) {}

  RuleState* after_literal(std::uint32_t literal) override {
    return after_value(literals_->literal(literal));
  }

 private:
  // After as much of a mark as tells it from the others.
  class InMark final : public RuleState, public grammar::Capture {
   public:
    // `rest` is what remains of the mark, if anything.
    InMark(ValueEnd& end, const Edge& mark, const terminal::DfaState* rest)
        : RuleState(this), end_(end), mark_(mark), rest_(rest) {}

    RuleState* after_text(const grammar::Written& output) override {
      RuleState* between =
          end_.after_value(json::last_value(output.text.substr(0, output.text.size() - 1)));
      for (const Edge& edge :
           between != nullptr ? between->body().edges : std::span<const Edge>()) {
        if (edge.terminal != mark_.terminal) continue;
        return before(edge.next->capture() != nullptr ? edge.next->capture()->after_text(output)
                                                      : edge.next);
      }
      return nullptr;
    }

   private:
    // The guess is that no match has the value.
    Body expand() override {
      Edge edge = Edge::skip(before(mark_.next));
      edge.guess = &kBlindGuess;
      return end_.context_.body(std::array{edge});
    }

    RuleState* before(RuleState* next) {
      if (rest_ == nullptr || next == nullptr) return next;
      Context& context = end_.context_;
      const auto make = [&]() -> RuleState* {
        return context.arena.make<grammar::FixedState>(
            context.body(std::array{Context::mark_edge(rest_, next)}));
      };
      return context.container_memos->rests_of_marks.get({rest_, next}, make);
    }

    ValueEnd& end_;
    const Edge& mark_;
    const terminal::DfaState* rest_;
  };

  RuleState* after_value(std::string_view text) {
    WrittenValues& written = context_.written;
    const WrittenValues::Readings value = context_.container_memos->readings.get(
        written.scalar(json::Kind::null, text), [&] { return written.read(text); });
    return distinct_container(context_, with_value(written, key_, value));
  }

  Body expand() override {
    Punctuation& punctuation = context_.punctuation;
    terminal::Store& terminals = context_.workspace.terminals;
    std::vector<Edge> edges;
    for (const Edge& mark : key_.plain->body().edges) {
      const terminal::DfaState* first = mark.terminal;
      const terminal::DfaState* rest = nullptr;
      if (mark.next != context_.end) {
        first = punctuation.get(Mark::comma, key_.depth);
        if (first != mark.terminal) rest = punctuation.get(Mark::after_comma, key_.depth);
      } else if (punctuation.is_indented()) {
        first =
            terminals.text(context_.workspace.expressions.literal("\n"), terminal::Encoding::utf8);
        rest = terminals.next(mark.terminal, '\n');
      }
      edges.push_back(Context::mark_edge(first, context_.arena.make<InMark>(*this, mark, rest)));
      edges.back().guess = &kDeferredEnd;
    }
    return context_.body(edges);
  }

  Context& context_;
  ContainerKey key_;
  const grammar::LiteralTrie* literals_;
};

}  // namespace

// Follows a plain state, less the edges after which the container could only equal a match. Such a
// key or value is *dead*. With {"a":1} in a set whose items must have just that key, 1 is dead
// after {"a":.
//
// A key or a value is read in two ways at once. One takes only *fresh* text, which no match has
// there, and so goes on in the plain states. The other takes all but the dead text, and then
// narrows the matches by what it has read. The first way adds nothing to the language, but it needs
// no capture, so masks and completions that take it rest on no guess.
class DistinctContainer final : public InternedState<DistinctContainer, ContainerKey> {
 public:
  DistinctContainer(Context& context, const ContainerKey& key) : InternedState(context, key) {}

  // Whether the container can still come out different from every match. The search recurses as
  // deep as a match is long. To bound the stack, it unwinds past some depth, decides the state
  // there first, and starts again.
  bool is_live() {
    constexpr std::size_t kDeepest = 96;
    if (is_live_) return *is_live_;
    if (context_.container_memos->searches > kDeepest) throw Deeper{this};
    if (context_.container_memos->searches > 0) return decide();
    for (std::vector<DistinctContainer*> pending = {this}; !pending.empty();) {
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

  RuleState* after_literal(std::uint32_t literal) override {
    WrittenValues& written = context_.written;
    const Datum* key =
        written.scalar(json::Kind::string, object().key().rules->names->literal(literal));
    return distinct_container(context_,
                              with_key(written, at_plain(object().after_literal(literal)), key));
  }

  Odds odds() override { return key_.plain->odds(); }
  std::optional<std::uint32_t> likely_literal(std::uint32_t first, std::uint32_t end) override {
    return key_.plain->likely_literal(first, end);
  }

  std::span<const Edge> closing_edges() override {
    if (context_.ban_spans_values()) return body().edges;
    if (closing_edges_.empty()) closing_edges_ = context_.arena.copy(ways(Need::closing));
    return closing_edges_;
  }

 private:
  // Which ways are wanted: one, enough for a completion, or all.
  enum class Need : std::uint8_t { any, closing, all };

  // Whether a key or a value that no match has makes the others needless. A ban may rule it out.
  bool fresh_will_do(Need need) const {
    return need == Need::any || (need == Need::closing && !context_.workspace.ban);
  }

  struct Deeper {
    DistinctContainer* state;
  };

  ObjectState& object() const { return ObjectState::cast(key_.plain); }

  // Then no text is dead, since another member can always follow.
  bool is_endless() const {
    return key_.is_object && object().form().is_endless(object().key().progress);
  }

  ContainerKey at_plain(RuleState* plain) const {
    ContainerKey next = key_;
    next.plain = plain;
    return next;
  }

  bool decide() {
    struct Search {
      std::size_t& depth;
      ~Search() { --depth; }
    };
    const Search search{++context_.container_memos->searches};
    is_live_ = is_endless() || !ways(Need::any).empty();
    return *is_live_;
  }

  Body expand() override { return context_.body(ways(Need::all)); }

  std::vector<Edge> ways(Need need) {
    std::vector<Edge> edges;
    for (const Edge& edge : key_.plain->body().edges) {
      spend(4);
      if (edge.kind == Edge::Kind::call) {
        add_value(edge, need, edges);
      } else if (edge.kind == Edge::Kind::literals) {
        const bool is_enough = add_names(edge, need, edges);
        if (is_enough) break;
      } else if (key_.is_object && object().key().phase == ObjectKey::Phase::key) {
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
      if (key_.matches->fewest_members > key_.members) edges.push_back(edge);
      return;
    }
    if (grammar::Capture* capture = edge.next->capture()) {
      // The array is a set itself, and its last item is that of every match.
      std::string output;
      key_.matches->last->at(key_.key)->append_text(output);
      edge.next = after_alone(*capture, output + ',');
      edge.guess = nullptr;
    }
    if (edge.next != nullptr) edge.next = distinct_container(context_, at_plain(edge.next));
    if (edge.next != nullptr) edges.push_back(edge);
  }

  // Returns whether the other keys need no look.
  bool add_names(Edge edge, Need need, std::vector<Edge>& edges) {
    Arena& arena = context_.arena;
    const std::optional<std::uint32_t> only =
        need == Need::all ? std::nullopt : object().unavoidable_literal();
    if (only || !is_endless()) {
      BitTree* live = BitTree::empty(arena, edge.literals->end_literal);
      const auto judge = [&](std::uint32_t literal) {
        if (need == Need::any && live->size() > 0) return;
        live->assign(arena, literal, after_literal(literal) != nullptr);
      };
      only ? judge(*only) : BitTree::for_each_difference(edge.enabled, nullptr, judge);
      edge.enabled = live;
    }
    edge.next = this;
    if (edge.enabled->size() > 0) edges.push_back(edge);
    return only.has_value();
  }

  void add_other_keys(const Edge& edge, Need need, std::vector<Edge>& edges) {
    const ObjectKey& next = ObjectState::cast(edge.next).key();
    const Slot& slot = object().form().table().slots[next.slot];
    // Every match has the keys so far, so these include them.
    const ExcludedKeys all = WrittenValues::fold(
        context_.container_memos->keys_of_matches, context_.written.by_key(key_.matches).labels(),
        {next.rules, &slot}, [&] { return ExcludedKeys{next.rules->names}; },
        [&](ExcludedKeys keys, const ValueList& list) {
          return context_.reads_string(edge.terminal, {keys.trie}, list.last->text)
                     ? exclude(keys, list.last)
                     : keys;
        });
    if (all.added < slot.capacity) {
      edges.push_back(context_.string(slot.keys, {all.trie}, edge.next));
    }
    if (all.added == 0 || (fresh_will_do(need) && all.added < slot.capacity)) return;

    const ExcludedKeys dead = is_endless() ? ExcludedKeys{edge.excluded} : dead_keys(edge);
    if (dead.added >= object().form().keys_left(next.progress.taken, next.slot)) return;
    edges.push_back(context_.string(slot.keys, {dead.trie},
                                    context_.arena.make<KeyEnd>(context_, at_plain(edge.next))));
  }

  ExcludedKeys exclude(ExcludedKeys keys, const Datum* key) {
    return {LiteralTrie::insert(context_.arena, keys.trie, key->text), keys.added + 1};
  }

  // The edge's excluded keys and the dead ones. Only a key that some match has can be dead.
  ExcludedKeys dead_keys(const Edge& edge) {
    const auto step = [&](ExcludedKeys keys, const ValueList& list) {
      for (const Datum::Member& member : list.last->members) {
        if (!context_.reads_string(edge.terminal, {keys.trie}, member.key->text)) continue;
        ContainerKey next = at_plain(after_alone(*edge.next->capture(), member.key->text));
        next.matches = &list;
        next = with_key(context_.written, next, member.key);
        if (distinct_container(context_, next) == nullptr) keys = exclude(keys, member.key);
      }
      return keys;
    };
    return WrittenValues::fold(
        context_.container_memos->dead_keys, key_.matches, {&edge, key_.members},
        [&] { return ExcludedKeys{edge.excluded}; }, step);
  }

  void add_value(const Edge& call, Need need, std::vector<Edge>& edges) {
    WrittenValues& written = context_.written;
    ContainerKey next = at_plain(call.next);
    if (!key_.is_object) next = with_key(written, next, written.index(key_.members));
    const ValueList* values = written.by_value(next.matches, next.key).labels();
    ValueState* whole = &ValueState::cast(call.callee);
    ValueState* fresh = whole->without(values);
    if (fresh != nullptr) edges.push_back(Edge::call(fresh, call.next));
    if (values == nullptr || (fresh_will_do(need) && fresh != nullptr)) return;

    const ValueList* dead = is_endless() ? nullptr : dead_values(next);
    ValueState* rule =
        dead != nullptr && dead->size == values->size ? nullptr : whole->without(dead);
    if (rule == nullptr) return;
    std::span<const Edge> others = rule->body().edges;
    if (others.front().kind == Edge::Kind::literals) {
      Edge& literals = edges.emplace_back(others.front());
      literals.next = context_.arena.make<ValueEnd>(context_, next, literals.literals);
      others = others.subspan(1);
    }
    if (others.empty()) return;
    RuleState* rest =
        context_.arena.make<grammar::FixedState>(Body{.edges = others, .delimited = true});
    edges.push_back(Edge::call(rest, context_.arena.make<ValueEnd>(context_, next, nullptr)));
  }

  // The dead values, each once. Only a value that some match has there can be dead, so each match
  // adds at most its own: if that is dead now, and was not before the match came.
  const ValueList* dead_values(const ContainerKey& next) {
    const auto step = [&](const ValueList* dead, const ValueList& list) {
      const Datum* value = list.last->at(next.key);
      ContainerKey now = next;
      now.matches = &list;
      now = with_value(context_.written, now, value);
      if (distinct_container(context_, now) != nullptr) return dead;
      now.matches = now.matches->before;
      return distinct_container(context_, now) != nullptr ? context_.written.add(dead, value)
                                                          : dead;
    };
    return WrittenValues::fold(
        context_.container_memos->dead_values, next.matches, {next.plain, next.key, next.members},
        []() -> const ValueList* { return nullptr; }, step);
  }

  std::optional<bool> is_live_;
  std::span<const Edge> closing_edges_;
};

grammar::RuleState* distinct_container(Context& context, const ContainerKey& key) {
  if (key.matches == nullptr) return key.plain;
  if (context.container_memos == nullptr) {
    context.container_memos = context.arena.make<ContainerMemos>(context.arena);
  }
  DistinctContainer* state = DistinctContainer::at(context, key);
  return state->is_live() ? state : nullptr;
}

grammar::RuleState* distinct_member(Context& context, grammar::RuleState* plain,
                                    std::string_view key, std::uint32_t depth,
                                    const grammar::Written& output) {
  const std::string_view text = output.text;
  std::vector<std::string_view> members;  // The last comes first.
  std::size_t start = part_before(output, text.size()).start;
  while (text[start - 1] != '{') {
    const std::size_t end = start - 1;
    start = part_before(output, end).start;
    members.push_back(text.substr(start, end - start));
  }
  const std::size_t item = part_before(output, start - 1).start;
  ContainerKey state{plain, true, depth, items_before(context, output, item, true).values};
  WrittenValues& written = context.written;
  for (; !members.empty() && state.matches != nullptr; members.pop_back()) {
    const std::string_view member = members.back();
    const std::string_view value = json::last_value(member);
    const std::string_view name =
        json::last_value(member.substr(0, member.rfind(':', value.data() - member.data())));
    state = with_key(written, state, written.read(name).usual);
    if (state.matches != nullptr) state = with_value(written, state, written.read(value));
  }
  if (state.matches == nullptr) return plain;
  return distinct_container(context,
                            with_key(written, state, written.scalar(json::Kind::string, key)));
}

}  // namespace guideway::schema
