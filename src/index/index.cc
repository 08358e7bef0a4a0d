#include "index/index.h"

#include <utility>
#include <vector>

#include "index/trie_walk.h"
#include "support/check.h"
#include "support/flat_set.h"
#include "support/work.h"

namespace guideway::index {
namespace {

using terminal::DfaState;

// Groups the tokens that end inside a terminal by the state in which they leave it.
class OutcomeWalk {
 public:
  // The terminal's state, and the divider's or null.
  using States = std::pair<const DfaState*, const DfaState*>;

  struct Group {
    States states;
    std::vector<TokenId> tokens = {};
  };

  OutcomeWalk(TrieCursors& cursors, terminal::Store& terminals)
      : cursors_(cursors), terminals_(terminals) {}

  std::vector<Group> run(TrieCursor cursor, States states) && {
    for (pending_ = {{cursor, states}}; !pending_.empty();) {
      const auto [parent, before] = pending_.back();
      pending_.pop_back();
      visit_children(parent, before);
    }
    return std::move(groups_);
  }

 private:
  void visit_children(TrieCursor parent, States before) {
    const std::span<const std::uint8_t> bytes = cursors_.child_bytes(parent);
    spend(1 + bytes.size() / 4);
    for (std::size_t i = 0; i < bytes.size(); ++i) {
      States after = {terminals_.next(before.first, bytes[i]), nullptr};
      if (after.first == nullptr) continue;
      if (before.second != nullptr) after.second = terminals_.next(before.second, bytes[i]);
      const TrieCursor child = cursors_.child_at(parent, i);
      for (const TokenId token : cursors_.tokens_at(child)) group_of(after).tokens.push_back(token);
      if (after.first->continues() && !cursors_.child_bytes(child).empty()) {
        pending_.emplace_back(child, after);
      }
    }
  }

  // Neighbours in the trie mostly end in the same state, so the latest group is tried first.
  Group& group_of(States states) {
    if (groups_.empty() || groups_[latest_].states != states) {
      latest_ = states_.number(states).first;
      if (latest_ == groups_.size()) groups_.push_back({states});
    }
    return groups_[latest_];
  }

  TrieCursors& cursors_;
  terminal::Store& terminals_;
  std::vector<std::pair<TrieCursor, States>> pending_;
  std::vector<Group> groups_;
  FlatSet<States> states_;  // Of the groups, in the same order.
  std::uint32_t latest_ = 0;
};

}  // namespace

Index::Index(const Vocabulary& vocabulary, terminal::Store& terminals, MemoryGauge* gauge)
    : Index(std::make_shared<const VocabularyTables>(vocabulary), terminals, gauge) {}

Index::Index(std::shared_ptr<const VocabularyTables> tables, terminal::Store& terminals,
             MemoryGauge* gauge)
    : tables_(std::move(tables)),
      mask_words_(tables_->mask_words()),
      terminals_(terminals),
      owns_root_entries_(terminals.claim_root_entries()),
      cursors_(tables_->trie(), gauge),
      summaries_(*tables_, terminals.expressions(), gauge),
      token_sets_(*tables_, gauge),
      unions_(token_sets_, mask_words_, gauge),
      arena_(gauge) {}

const std::uint32_t* Index::tokens_going_on_with(const std::bitset<256>& bytes) {
  Classes classes = bit(kMalformed);
  for (std::size_t byte = 0; byte < bytes.size(); ++byte) {
    if (bytes[byte]) classes |= byte < 0x80 ? bit(kAsciiClasses[byte]) : kWide | bit(kUnfinished);
  }
  return token_sets_.outside_classes(~classes);
}

const Entry& Index::learn(TrieCursor cursor, const DfaState* state) {
  spend();
  const DfaState* truncated = terminals_.truncate_counts(state, tables_->trie().max_token_bytes());
  const Entry* known = find(cursor, truncated);
  const Entry& entry = known != nullptr ? *known : walk(cursor, truncated);
  if (truncated == state) return entry;
  if (is_kept_in_state(cursor)) {
    state->root_entry().store(&entry, std::memory_order_release);
    return entry;
  }
  const TrieCursor exit = entry.exit_.load(std::memory_order_acquire);
  return publish({cursor, state, entry.inside_, exit, entry.reaches_end_, &entry});
}

const Entry& Index::walk(TrieCursor cursor, const DfaState* state) {
  const WalkResult found = TrieWalk(tables_->trie(), terminals_, summaries_, TrieWalk::Goal::tokens)
                               .run(cursor, state, cursors_);
  const TrieCursor exit = found.exits_complete ? cursors_.before(found.exits) : Entry::kUnknownExit;
  const TokenSet inside =
      state->is_quote() ? token_sets_.build(found.inside) : token_sets_.make(found.inside);
  return publish({cursor, state, inside, exit, found.reaches_end, nullptr});
}

// Gives the entry that another thread published first, if one did.
const Entry& Index::publish(const Entry& entry) {
  GUIDEWAY_DCHECK(entry.bitmap() == nullptr || entry.list().empty());
  GUIDEWAY_DCHECK(address_of(entry.bitmap()) % (Bitmap::kLineWords * sizeof(std::uint32_t)) == 0);
  const MutexLock lock(mutex_);
  if (const Entry* known = find(entry.cursor_, entry.state_)) return *known;
  const auto* copy = new (arena_.allocate(sizeof(Entry), alignof(Entry))) Entry(
      entry.cursor_, entry.state_, entry.inside_, entry.exit_, entry.reaches_end_, entry.original_);
  if (is_kept_in_state(entry.cursor_)) {
    entry.state_->root_entry().store(copy, std::memory_order_release);
  } else {
    entries_.insert(hash_of(entry.cursor_.id(), entry.state_), copy);
  }
  return *copy;
}

TrieCursor Index::learn_exit(const Entry& entry) {
  TrieCursor found;
  if (entry.original_ != nullptr) {
    found = exit(*entry.original_);
  } else {
    found = cursors_.before(TrieWalk(tables_->trie(), terminals_, summaries_, TrieWalk::Goal::exits)
                                .run(entry.cursor_, entry.state_, cursors_)
                                .exits);
  }
  // Walks may differ in what they leave out, so every thread uses the first result.
  TrieCursor first = Entry::kUnknownExit;
  return entry.exit_.compare_exchange_strong(first, found) ? found : first;
}

std::span<const Outcome> Index::outcomes(TrieCursor cursor, const DfaState* state,
                                         const DfaState* divider) {
  if (const auto* known = outcomes_.find({cursor, state, divider})) return *known;
  std::vector<Outcome> found;
  for (OutcomeWalk::Group& group :
       OutcomeWalk(cursors_, terminals_).run(cursor, {state, divider})) {
    spend(4 + group.tokens.size() / 8);
    found.push_back({group.states.first, keep(std::move(group.tokens))});
  }
  const MutexLock lock(mutex_);
  return outcomes_.insert({cursor, state, divider}, arena_.copy(found));
}

}  // namespace guideway::index
