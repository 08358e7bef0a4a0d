#include "frontend/schema/normal/key_classes.h"

#include <utility>

#include "support/work.h"

namespace guideway::schema {
namespace {

using Claims = std::span<const Assertion>;
using regular::Expr;

// Many patterns seldom overlap. Those that do not are taken together, and a class looks for its own
// among them by halving.
class ClassSplitter {
 public:
  ClassSplitter(NormalForm& normal, std::vector<KeyClass>& classes, bool apply)
      : shapes_(normal.shapes()),
        store_(normal.workspace().expressions),
        classes_(classes),
        apply_(apply) {}

  void run(Claims members) {
    constexpr std::size_t kFew = 4;
    if (members.size() == 1 || (members.size() > kFew && are_disjoint(members)))
      return split(members);
    run(first_half(members));
    run(second_half(members));
  }

 private:
  static Claims first_half(Claims members) { return members.first(members.size() / 2); }
  static Claims second_half(Claims members) { return members.subspan(members.size() / 2); }

  const Expr* keys_of(Claims members) {
    if (members.size() == 1) return members.front().term->language;
    std::vector<const Expr*> languages;
    for (const Assertion claim : members) languages.push_back(claim.term->language);
    return store_.either(languages);
  }

  bool are_disjoint(Claims members) {
    if (members.size() == 1) return true;
    const Claims first = first_half(members);
    const Claims second = second_half(members);
    return are_disjoint(first) && are_disjoint(second) &&
           store_.is_empty(store_.both(keys_of(first), keys_of(second)));
  }

  void split(Claims members) {
    const Expr* covered = keys_of(members);
    std::vector<KeyClass> coarser;
    coarser.swap(classes_);
    for (KeyClass& whole : coarser) {
      spend(1 + whole.within.size() / 8);
      const Expr* keys = whole.slot.keys;
      const Expr* outside =
          covered == store_.anything() ? nullptr : store_.both(keys, store_.complement(covered));
      if (outside == nullptr || store_.is_empty(outside)) {
        add_parts(whole, keys, members);
      } else if (const Expr* inside = store_.both(keys, covered); store_.is_empty(inside)) {
        classes_.push_back(std::move(whole));
      } else {
        classes_.push_back(whole);
        classes_.back().slot.keys = outside;
        add_parts(whole, inside, members);
      }
    }
  }

  // `inside` is those of the class's keys that the terms cover, of which there are some.
  void add_parts(const KeyClass& whole, const Expr* inside, Claims members) {
    if (members.size() > 1) {
      for (const Claims half : {first_half(members), second_half(members)}) {
        const Expr* keys = store_.both(whole.slot.keys, keys_of(half));
        if (!store_.is_empty(keys)) add_parts(whole, keys, half);
      }
      return;
    }
    const Assertion claim = members.front();
    KeyClass part = whole;
    part.slot.keys = inside;
    part.within.push_back(claim.term->language);
    if (apply_) part.slot.value = shapes_.refine(part.slot.value, claim.about(claim.term->value));
    if (part.slot.value != shapes_.nothing()) classes_.push_back(std::move(part));
  }

  Shapes& shapes_;
  regular::Store& store_;
  std::vector<KeyClass>& classes_;
  bool apply_;
};

}  // namespace

void split_classes(NormalForm& normal, std::vector<KeyClass>& classes, Claims members, bool apply) {
  if (!members.empty()) ClassSplitter(normal, classes, apply).run(members);
}

}  // namespace guideway::schema
