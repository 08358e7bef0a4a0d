#include "parser/closures.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "support/check.h"
#include "support/flat_set.h"
#include "support/thread_scratch.h"
#include "support/work.h"

namespace guideway::parser {
namespace {

using grammar::Edge;
using grammar::RuleState;

std::uint64_t hash_configs(std::span<const Config> configs) {
  std::uint64_t hash = 0;
  for (const Config& config : configs) hash = hash_mix(hash, config);
  return hash;
}

// A finished node, or the number of a call at the current offset, whose node is still growing.
// It is one word, so that configs stay in registers.
class StackRef {
 public:
  explicit StackRef(const GssNode* finished) : id_(address_of(finished)) {}
  explicit StackRef(std::uint32_t call) : id_(2 * std::uint64_t{call} + 1) {}

  bool is_finished() const { return (id_ & 1) == 0; }
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  const GssNode* finished() const { return reinterpret_cast<const GssNode*>(id_); }
  std::uint32_t call() const { return static_cast<std::uint32_t>(id_ / 2); }
  std::uint64_t id() const { return id_; }
  auto operator<=>(const StackRef&) const = default;

 private:
  std::uint64_t id_;
};

struct OpenConfig {
  OpenConfig(RuleState* at, StackRef below) : state(at), stack(below) {}
  explicit OpenConfig(const Config& config) : OpenConfig(config.state, StackRef(config.stack)) {}

  RuleState* state;
  StackRef stack;

  auto operator<=>(const OpenConfig&) const = default;
};

struct OpenItem {
  OpenItem(const Edge* start, StackRef below, bool guess)
      : edge(start), stack(below), guessed(guess) {}

  const Edge* edge;
  StackRef stack;
  bool guessed;
};

}  // namespace

// The working memory for one closure at a time. It is a worklist search from the configurations.
// Each rule that is called gets one Call, whose returns grow as more callers are found. When the
// search is over, the calls become stack nodes.
class Closures::Search {
 public:
  const Closure* run(Closures& owner, std::span<const Config> configs) {
    reset();
    for (const Config& config : configs)
      reach({after_literal(config.state, config.literal), StackRef(config.stack)});
    while (!pending_.empty()) {
      const OpenConfig config(pending_.back().state, pending_.back().stack);
      pending_.pop_back();
      expand(config);
    }
    const std::span<const GssNode> stacks = intern_stacks(owner);
    const std::span<ScanItem> items = owner.arena_.array<ScanItem>(items_.size());
    std::ranges::transform(items_, items.begin(), [&](const OpenItem& open) {
      return item_at_start(*open.edge, resolve(open.stack, stacks), open.guessed);
    });
    return owner.arena_.make<Closure>(
        owner.arena_.copy(configs), items,
        reads_tokens_ ? owner.spellings_of(items) : std::span<const ScanItem>(), complete_,
        reads_tokens_);
  }

 private:
  struct Call {
    RuleState* callee = nullptr;
    bool guessed = false;  // Its callers rest on a guess. It is kept apart from other calls.
    MeteredVector<OpenConfig> returns;
    bool ended = false;  // The callee may be empty.
    std::uint32_t rank = 0;
  };

  void reset() {
    complete_ = false;
    reads_tokens_ = false;
    call_count_ = 0;
    pending_.clear();
    items_.clear();
    reached_.clear();
    call_numbers_.clear();
    known_returns_.clear();
  }

  void reach(OpenConfig config) {
    spend();
    if (config.state == nullptr) {
      complete_ = true;
    } else if (reached_.insert({address_of(config.state), config.stack.id()})) {
      pending_.emplace_back(config.state, config.stack);
    }
  }

  void expand(OpenConfig config) {
    const RuleState::Body& body = config.state->body();
    const bool in_guess = !config.stack.is_finished() && calls_[config.stack.call()].guessed;
    if (body.edges.size() > 1) spend(body.edges.size());
    if (body.accepting) end_rule(config.stack);
    for (const Edge& edge : body.edges) {
      const bool guessed = in_guess || edge.guesses(grammar::Guess::Extent::whole);
      if (edge.kind == Edge::Kind::call) call(edge, config.stack, guessed);
      reads_tokens_ |= edge.kind == Edge::Kind::tokens;
      if (edge.kind == Edge::Kind::tokens || reads_text(edge)) {
        items_.emplace_back(&edge, config.stack, guessed);
      }
      if (RuleState* next = after_nothing(edge)) reach({next, config.stack});
    }
  }

  void end_rule(StackRef stack) {
    if (!reached_.insert({0, stack.id()})) return;
    if (stack.is_finished()) {
      for (const Config& config : stack.finished()->returns) reach(OpenConfig(config));
      return;
    }
    calls_[stack.call()].ended = true;
    for (const OpenConfig& config : calls_[stack.call()].returns) reach(config);
  }

  void call(const Edge& edge, StackRef caller, bool guessed) {
    const auto [number, is_new] =
        call_numbers_.number({address_of(edge.callee) + (guessed ? 1 : 0)});
    if (is_new) {
      if (calls_.size() == call_count_) calls_.emplace_back();
      Call& call = calls_[call_count_++];
      call.callee = edge.callee;
      call.guessed = guessed;
      call.returns.clear();
      call.ended = false;
      reach({edge.callee, StackRef(number)});
    }
    add_return(number, {edge.next, caller});
    while (!returns_.empty()) {
      const OpenConfig config = returns_.back();
      returns_.pop_back();
      add_return(number, config);
    }
  }

  // A call that is last in its rule returns to that rule's callers, so that right recursion leaves
  // the stack as it was.
  void add_return(std::uint32_t number, OpenConfig config) {
    spend();
    if (!known_returns_.insert({number, address_of(config.state), config.stack.id()})) return;
    if (config.stack.is_finished() && config.state != nullptr && config.state->is_final()) {
      for (const Config& outer : config.stack.finished()->returns) returns_.emplace_back(outer);
      return;
    }
    calls_[number].returns.emplace_back(config.state, config.stack);
    if (calls_[number].ended) reach(config);
  }

  const GssNode* resolve(StackRef stack, std::span<const GssNode> stacks) const {
    return stack.is_finished() ? stack.finished() : &stacks[calls_[stack.call()].rank];
  }

  // Puts the calls and their returns in an order that does not depend on how they were found.
  std::uint64_t order_calls() {
    order_.resize(call_count_);
    std::iota(order_.begin(), order_.end(), 0);
    const auto key = [&](std::uint32_t number) {
      return std::pair(calls_[number].callee, calls_[number].guessed);
    };
    if (call_count_ > 1) std::ranges::sort(order_, {}, key);
    for (std::uint32_t rank = 0; rank < call_count_; ++rank) calls_[order_[rank]].rank = rank;
    const auto ranked = [&](OpenConfig config) {
      if (!config.stack.is_finished()) config.stack = StackRef(calls_[config.stack.call()].rank);
      return config;
    };
    std::uint64_t hash = 0;
    for (const std::uint32_t number : order_) {
      if (calls_[number].returns.size() > 1) std::ranges::sort(calls_[number].returns, {}, ranked);
      for (const OpenConfig& config : calls_[number].returns) {
        hash = hash_of(hash, config.state, ranked(config).stack.id());
      }
    }
    return hash;
  }

  std::span<const GssNode> intern_stacks(Closures& owner) {
    if (call_count_ == 0) return {};
    const std::uint64_t hash = order_calls();
    const auto matches = [&](const Frame& frame) {
      const auto same_config = [&](const OpenConfig& open, const Config& config) {
        return open.state == config.state && resolve(open.stack, frame.stacks) == config.stack;
      };
      return std::ranges::equal(order_, frame.stacks, [&](std::uint32_t number, GssNode stack) {
        return std::ranges::equal(calls_[number].returns, stack.returns, same_config);
      });
    };
    const auto make = [&] {
      const std::span<GssNode> stacks = owner.arena_.array<GssNode>(call_count_);
      for (const Call& call : std::span(calls_).first(call_count_)) {
        const std::span<Config> returns = owner.arena_.array<Config>(call.returns.size());
        std::ranges::transform(call.returns, returns.begin(), [&](const OpenConfig& open) {
          return Config{open.state, resolve(open.stack, stacks)};
        });
        stacks[call.rank].returns = returns;
      }
      return owner.arena_.make<Frame>(stacks);
    };
    return owner.frames_.intern(hash, matches, make)->stacks;
  }

  bool complete_ = false;
  bool reads_tokens_ = false;
  std::vector<OpenConfig> pending_;
  std::vector<OpenConfig> returns_;
  MeteredVector<OpenItem> items_;
  std::vector<Call> calls_;  // The first call_count_ are in use; the rest keep their memory.
  std::uint32_t call_count_ = 0;
  std::vector<std::uint32_t> order_;
  FlatSet<Ids<2>> reached_;
  FlatSet<Ids<1>> call_numbers_;
  FlatSet<Ids<3>> known_returns_;
};

Closures::Closures(Arena& arena)
    : arena_(arena), closures_(arena), frames_(arena), spelled_edges_(arena) {
  auto* outermost = arena.make<GssNode>();
  outermost->returns = arena.copy(std::array{Config{nullptr, outermost}});
  outermost_ = outermost;
}

const Edge& Closures::spelled(const Edge& marker) {
  return *spelled_edges_.get(&marker, [&] {
    // The state after the marker must not take its spelling for a literal of its own.
    const RuleState::Body onward{arena_.copy(std::array{Edge::skip(marker.next)})};
    return arena_.make<Edge>(
        Edge::read(marker.tokens->spelling, arena_.make<grammar::FixedState>(onward)));
  });
}

std::span<const ScanItem> Closures::spellings_of(std::span<const ScanItem> items) {
  std::vector<ScanItem> spellings;
  for (const ScanItem& item : items) {
    const Edge& edge = *item.edge;
    if (edge.kind != Edge::Kind::tokens || edge.tokens->spelling == nullptr) continue;
    spellings.push_back(item_at_start(spelled(edge), item.stack, item.guessed));
  }
  return arena_.copy(spellings);
}

const Closure* Closures::find(std::span<const Config> configs) const {
  return closures_.find(hash_configs(configs), [&](const Closure& closure) {
    return std::ranges::equal(closure.configs, configs);
  });
}

const Closure* Closures::make(std::span<const Config> configs) {
  GUIDEWAY_DCHECK(std::ranges::is_sorted(configs));
  if (const Closure* known = find(configs)) return known;
  return closures_.insert(hash_configs(configs), ThreadScratch::of<Search>().run(*this, configs));
}

}  // namespace guideway::parser
