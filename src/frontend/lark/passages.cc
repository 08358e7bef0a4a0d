#include "frontend/lark/passages.h"

#include <algorithm>
#include <utility>

#include "support/work.h"

namespace guideway::lark {
namespace {

// A new passage is worked out at once unless so many are under way, and otherwise from the queue.
constexpr int kDeepestUpdate = 32;

}  // namespace

const Passage& Passages::start(const Part& root) {
  const Passage& passage =
      enter(root, joints_.with_rivals(kFreeJoint, root.rivals_offered), IdSet::none);
  while (!queue_.empty()) {
    for (Passage* next : std::exchange(queue_, {})) {
      next->is_queued = false;
      update(*next);
    }
  }
  return passage;
}

Passage& Passages::enter(const Part& part, JointId joint, IdSet beyond) {
  spend(2);
  joint = joints_.narrowed(joint, part.firsts, part.rivals_at_start);
  beyond = sets_.both(beyond, part.rivals_at_end);
  const auto [number, is_new] = keys_.number(
      {address_of(&part), std::uint64_t{joint} << 32 | static_cast<std::uint64_t>(beyond)});
  if (!is_new) return *passages_[number];
  Passage& passage = *passages_.emplace_back(arena_.make<Passage>(part, joint, beyond));
  if (part.kind == Part::Kind::lexeme) {
    passage.reading = arena_.make<Reading>(joints_.read(part.lexeme, joint));
    passage.exits = passage.reading->exits;
  } else if (depth_ < kDeepestUpdate) {
    update(passage);
  } else {
    enqueue(passage);
  }
  return passage;
}

void Passages::enqueue(Passage& passage) {
  if (!std::exchange(passage.is_queued, true)) queue_.push_back(&passage);
}

void Passages::update(Passage& passage) {
  ++depth_;
  const IdSet exits = find_exits(passage);
  --depth_;
  if (std::exchange(passage.exits, exits) == exits) return;
  // Each signs up again when it is updated.
  for (Passage* user : passage.users) enqueue(*user);
  passage.users.clear();
}

// What could be read wherever the first part, or a round, could end. It must be sure, so of a
// counted repeat it says only what holds for every round.
IdSet Passages::beyond_inner(const Passage& whole) {
  const Part& part = whole.part;
  if (part.kind == Part::Kind::pair) {
    const Part& rest = *part.parts.back();
    return sets_.either(rest.rivals_offered, rest.nullable ? whole.beyond : IdSet::none);
  }
  if (part.kind != Part::Kind::repeat) return whole.beyond;
  return sets_.either(part.may_go_on ? part.rivals_offered : IdSet::none,
                      part.min <= 1 ? whole.beyond : IdSet::none);
}

Passage& Passages::inner(const Passage& whole, std::size_t index) {
  return enter(*whole.part.parts[index], whole.entry, beyond_inner(whole));
}

Passage& Passages::second(const Passage& pair) {
  return enter(*pair.part.parts.back(), pair.entry, pair.beyond);
}

Passages::Sequel Passages::sequel(const Passage& whole, JointId exit) {
  spend();
  return sequels_.get({&whole, exit}, [&] { return find_sequel(whole, exit); });
}

Passages::Sequel Passages::find_sequel(const Passage& whole, JointId exit) {
  const Part& next = *whole.part.parts.back();
  const JointId passed = joints_.with_rivals(exit, next.rivals_offered);
  const JointId entry = joints_.with_rivals(passed, beyond_inner(whole));
  const auto leaving = [&](JointId joint) { return joints_.before(joint, whole.part.followers); };
  if (whole.part.kind == Part::Kind::pair) {
    return {&enter(next, entry, whole.beyond),
            next.nullable ? std::optional(leaving(passed)) : std::nullopt};
  }
  return {whole.part.max > 1 ? &enter(next, entry, beyond_inner(whole)) : nullptr,
          leaving(whole.part.may_go_on ? passed : exit)};
}

IdSet Passages::find_exits(Passage& passage) {
  const Part& part = passage.part;
  const auto exits_of = [&](Passage& used) {
    if (used.reading == nullptr && (used.users.empty() || used.users.back() != &passage)) {
      used.users.push_back(&passage);
    }
    return used.exits;
  };
  std::vector<JointId> exits;
  if (part.kind == Part::Kind::pair) {
    const Passage* last = nullptr;
    for (const JointId exit : sets_[exits_of(inner(passage))]) {
      const Sequel after = sequel(passage, exit);
      if (std::exchange(last, after.next) != after.next) sets_.append(exits_of(*after.next), exits);
      if (after.exit) exits.push_back(*after.exit);
    }
    if (part.parts.front()->nullable) sets_.append(exits_of(second(passage)), exits);
  } else if (part.kind == Part::Kind::repeat) {
    FlatSet<Passage*> rounds;
    rounds.insert(&inner(passage));
    for (std::uint32_t i = 0; i < rounds.size(); ++i) {
      for (const JointId exit : sets_[exits_of(*rounds[i])]) {
        const Sequel after = sequel(passage, exit);
        if (after.next != nullptr) rounds.insert(after.next);
        exits.push_back(*after.exit);
      }
    }
  } else {
    for (std::size_t i = 0; i < part.parts.size(); ++i) {
      sets_.append(exits_of(inner(passage, i)), exits);
    }
  }
  return sets_.of(std::move(exits));
}

}  // namespace guideway::lark
