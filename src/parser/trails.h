#pragma once

#include <cstddef>

#include "grammar/clip.h"
#include "support/arena.h"
#include "support/flat_set.h"
#include "support/metered.h"

namespace guideway::parser {

// A clip's mark, and the offset at which an output passes it.
struct Crossing {
  const grammar::ClipMark* mark;
  std::size_t offset;
};

// A list of crossings, as a tree whose parts are shared. Null is the empty list.
struct Trail;

// Makes and compares the trails of one output, from its start to its end.
class Trails {
 public:
  // Goes on to a later offset, which the calls below count as *here*.
  void move_to(std::size_t offset);

  // The trail that passes only this mark, here.
  const Trail* through(const grammar::ClipMark* mark);
  const Trail* join(const Trail* left, const Trail* right);

  // Whether, at the first crossing in which they differ, `trail` opens a clip sooner or closes one
  // later. It takes time in the logarithm of what they share.
  bool is_better(const Trail* trail, const Trail* other) const;

  static MeteredVector<Crossing> list(const Trail* trail);

 private:
  const Trail* intern(const Ids<2>& key, const Trail& trail);

  Arena arena_;
  std::size_t offset_ = 0;
  // Those that were made here, so that ways which pass the same marks have one pointer.
  FlatSet<Ids<2>> numbers_;
  MeteredVector<const Trail*> made_;
};

}  // namespace guideway::parser
