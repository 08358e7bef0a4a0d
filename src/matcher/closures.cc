#include "matcher/closures.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "support/flat_set.h"
#include "support/thread_scratch.h"
#include "support/work.h"

namespace guideway::matcher {
namespace {

using grammar::Edge;
using grammar::RuleState;

std::uint64_t hash_points(std::span<const Point> points) {
  std::uint64_t hash = 0;
  for (const Point& point : points) hash = hash_of(hash, point.state, point.stack, point.word);
  return hash;
}

// A finished stack, or the number of a call at the current position, whose stack is still growing.
// It is one word, so that points stay in registers.
class StackRef {
 public:
  explicit StackRef(const Stack* finished) : id_(address_of(finished)) {}
  explicit StackRef(std::uint32_t call) : id_(2 * std::uint64_t{call} + 1) {}

  bool is_finished() const { return (id_ & 1) == 0; }
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  const Stack* finished() const { return reinterpret_cast<const Stack*>(id_); }
  std::uint32_t call() const { return static_cast<std::uint32_t>(id_ / 2); }
  std::uint64_t id() const { return id_; }
  auto operator<=>(const StackRef&) const = default;

 private:
  std::uint64_t id_;
};

struct OpenPoint {
  OpenPoint(RuleState* at, StackRef below) : state(at), stack(below) {}
  explicit OpenPoint(const Point& point) : OpenPoint(point.state, StackRef(point.stack)) {}

  RuleState* state;
  StackRef stack;

  auto operator<=>(const OpenPoint&) const = default;
};

struct OpenThread {
  OpenThread(const Edge* start, StackRef below, bool guess)
      : edge(start), stack(below), speculative(guess) {}

  const Edge* edge;
  StackRef stack;
  bool speculative;
};

}  // namespace

// The working memory for one closure at a time.
class Closures::Search {
 public:
  const Closure* run(Closures& owner, std::span<const Point> points) {
    reset();
    for (const Point& point : points)
      reach({after_literal(point.state, point.word), StackRef(point.stack)});
    while (!pending_.empty()) {
      const OpenPoint point(pending_.back().state, pending_.back().stack);
      pending_.pop_back();
      expand(point);
    }
    const std::span<const Stack> stacks = intern_stacks(owner);
    const std::span<Thread> threads = owner.arena_.array<Thread>(threads_.size());
    std::ranges::transform(threads_, threads.begin(), [&](const OpenThread& open) {
      return thread_at_start(*open.edge, resolve(open.stack, stacks), open.speculative);
    });
    return owner.arena_.make<Closure>(owner.arena_.copy(points), threads, complete_, reads_tokens_);
  }

 private:
  struct Call {
    RuleState* callee = nullptr;
    bool speculative = false;  // Its callers are. Such a call is kept apart from the others.
    MeteredVector<OpenPoint> returns;
    bool ended = false;  // The callee may be empty.
    std::uint32_t rank = 0;
  };

  void reset() {
    complete_ = false;
    reads_tokens_ = false;
    call_count_ = 0;
    pending_.clear();
    threads_.clear();
    reached_.clear();
    call_numbers_.clear();
    known_returns_.clear();
  }

  void reach(OpenPoint point) {
    spend();
    if (point.state == nullptr) {
      complete_ = true;
    } else if (reached_.insert({address_of(point.state), point.stack.id()})) {
      pending_.emplace_back(point.state, point.stack);
    }
  }

  void expand(OpenPoint point) {
    const RuleState::Body& body = point.state->body();
    const bool speculative =
        body.speculative || (!point.stack.is_finished() && calls_[point.stack.call()].speculative);
    if (body.edges.size() > 1) spend(body.edges.size());
    if (body.accepting) end_rule(point.stack);
    for (const Edge& edge : body.edges) {
      if (edge.kind == Edge::Kind::call) call(edge, point.stack, speculative);
      reads_tokens_ |= edge.kind == Edge::Kind::tokens;
      if (edge.kind == Edge::Kind::tokens || reads_text(edge)) {
        threads_.emplace_back(&edge, point.stack, speculative);
      }
      if (RuleState* next = after_nothing(edge)) reach({next, point.stack});
    }
  }

  void end_rule(StackRef stack) {
    if (!reached_.insert({0, stack.id()})) return;
    if (stack.is_finished()) {
      for (const Point& point : stack.finished()->returns) reach(OpenPoint(point));
      return;
    }
    calls_[stack.call()].ended = true;
    for (const OpenPoint& point : calls_[stack.call()].returns) reach(point);
  }

  void call(const Edge& edge, StackRef caller, bool speculative) {
    const auto [number, is_new] =
        call_numbers_.number({address_of(edge.callee) + (speculative ? 1 : 0)});
    if (is_new) {
      if (calls_.size() == call_count_) calls_.emplace_back();
      Call& call = calls_[call_count_++];
      call.callee = edge.callee;
      call.speculative = speculative;
      call.returns.clear();
      call.ended = false;
      reach({edge.callee, StackRef(number)});
    }
    add_return(number, {edge.next, caller});
    while (!returns_.empty()) {
      const OpenPoint point = returns_.back();
      returns_.pop_back();
      add_return(number, point);
    }
  }

  // A call that is last in its rule returns to that rule's callers, so that right recursion leaves
  // the stack as it was.
  void add_return(std::uint32_t number, OpenPoint point) {
    spend();
    if (!known_returns_.insert({number, address_of(point.state), point.stack.id()})) return;
    if (point.stack.is_finished() && point.state != nullptr && point.state->is_final()) {
      for (const Point& outer : point.stack.finished()->returns) returns_.emplace_back(outer);
      return;
    }
    calls_[number].returns.emplace_back(point.state, point.stack);
    if (calls_[number].ended) reach(point);
  }

  const Stack* resolve(StackRef stack, std::span<const Stack> stacks) const {
    return stack.is_finished() ? stack.finished() : &stacks[calls_[stack.call()].rank];
  }

  // Puts the calls and their returns in an order that does not depend on how they were found.
  std::uint64_t order_calls() {
    order_.resize(call_count_);
    std::iota(order_.begin(), order_.end(), 0);
    const auto key = [&](std::uint32_t number) {
      return std::pair(calls_[number].callee, calls_[number].speculative);
    };
    if (call_count_ > 1) std::ranges::sort(order_, {}, key);
    for (std::uint32_t rank = 0; rank < call_count_; ++rank) calls_[order_[rank]].rank = rank;
    const auto ranked = [&](OpenPoint point) {
      if (!point.stack.is_finished()) point.stack = StackRef(calls_[point.stack.call()].rank);
      return point;
    };
    std::uint64_t hash = 0;
    for (const std::uint32_t number : order_) {
      if (calls_[number].returns.size() > 1) std::ranges::sort(calls_[number].returns, {}, ranked);
      for (const OpenPoint& point : calls_[number].returns) {
        hash = hash_of(hash, point.state, ranked(point).stack.id());
      }
    }
    return hash;
  }

  std::span<const Stack> intern_stacks(Closures& owner) {
    if (call_count_ == 0) return {};
    const std::uint64_t hash = order_calls();
    const auto matches = [&](const Frame& frame) {
      const auto same_point = [&](const OpenPoint& open, const Point& point) {
        return open.state == point.state && resolve(open.stack, frame.stacks) == point.stack;
      };
      return std::ranges::equal(order_, frame.stacks, [&](std::uint32_t number, Stack stack) {
        return std::ranges::equal(calls_[number].returns, stack.returns, same_point);
      });
    };
    const auto make = [&] {
      const std::span<Stack> stacks = owner.arena_.array<Stack>(call_count_);
      for (const Call& call : std::span(calls_).first(call_count_)) {
        const std::span<Point> returns = owner.arena_.array<Point>(call.returns.size());
        std::ranges::transform(call.returns, returns.begin(), [&](const OpenPoint& open) {
          return Point{open.state, resolve(open.stack, stacks)};
        });
        stacks[call.rank].returns = returns;
      }
      return owner.arena_.make<Frame>(stacks);
    };
    return owner.frames_.intern(hash, matches, make)->stacks;
  }

  bool complete_ = false;
  bool reads_tokens_ = false;
  std::vector<OpenPoint> pending_;
  std::vector<OpenPoint> returns_;
  MeteredVector<OpenThread> threads_;
  std::vector<Call> calls_;  // The first call_count_ are in use; the rest keep their memory.
  std::uint32_t call_count_ = 0;
  std::vector<std::uint32_t> order_;
  FlatSet<Ids<2>> reached_;
  FlatSet<Ids<1>> call_numbers_;
  FlatSet<Ids<3>> known_returns_;
};

Closures::Closures(Arena& arena) : arena_(arena), closures_(arena), frames_(arena) {
  auto* outermost = arena.make<Stack>();
  outermost->returns = arena.copy(std::array{Point{nullptr, outermost}});
  outermost_ = outermost;
}

const Closure* Closures::find(std::span<const Point> points) const {
  return closures_.find(hash_points(points), [&](const Closure& closure) {
    return std::ranges::equal(closure.points, points);
  });
}

const Closure* Closures::make(std::span<const Point> points) {
  if (const Closure* known = find(points)) return known;
  return closures_.insert(hash_points(points), ThreadScratch::of<Search>().run(*this, points));
}

}  // namespace guideway::matcher
