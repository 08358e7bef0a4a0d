#pragma once

// The product of a grammar's parts with the joints, as far as the start reaches.

#include <cstdint>
#include <optional>
#include <utility>

#include "frontend/lark/joints.h"
#include "frontend/lark/parts.h"
#include "support/arena.h"
#include "support/flat_set.h"
#include "support/memo.h"
#include "support/metered.h"

namespace guideway::lark {

// The strings of a part, other than "", when it is entered at one joint. Whoever enters a part that
// may be empty sees to that case, since the joint then still holds for what follows.
struct Passage {
  const Part& part;
  JointId entry;  // Narrowed to the part's firsts, and with those among its rivals.
  IdSet beyond;   // The rivals that could be read wherever the part could end.
  // The joints that its strings lead to. A count is taken to be endless, so there may be more.
  IdSet exits = IdSet::none;
  const Reading* reading = nullptr;  // For a lexeme.

  MeteredVector<Passage*> users = {};  // Those whose exits depend on its own.
  bool is_queued = false;
};

class Passages {
 public:
  // What comes after a passage that ended at one of its exits.
  struct Sequel {
    Passage* next;                // Null if nothing can.
    std::optional<JointId> exit;  // Of the whole, if that may end there too.
  };

  Passages(Joints& joints, IdSets& sets, Arena& arena)
      : joints_(joints), sets_(sets), arena_(arena) {}

  // Works out all the exits.
  const Passage& start(const Part& root);

  // The passage through an option of a choice, or through the first part of anything else.
  Passage& inner(const Passage& whole, std::size_t index = 0);
  // For a pair whose first part was empty, the passage through the second.
  Passage& second(const Passage& pair);
  // For a pair or a repeat, after its first part or a round.
  Sequel sequel(const Passage& whole, JointId exit);

 private:
  Passage& enter(const Part& part, JointId joint, IdSet beyond);
  IdSet beyond_inner(const Passage& whole);
  Sequel find_sequel(const Passage& whole, JointId exit);
  IdSet find_exits(Passage& passage);
  void update(Passage& passage);
  void enqueue(Passage& passage);

  Joints& joints_;
  IdSets& sets_;
  Arena& arena_;
  FlatSet<Ids<2>> keys_;
  MeteredVector<Passage*> passages_;  // By the numbers of the keys.
  Memo<std::pair<const Passage*, JointId>, Sequel> sequels_{arena_};
  MeteredVector<Passage*> queue_;
  int depth_ = 0;
};

}  // namespace guideway::lark
