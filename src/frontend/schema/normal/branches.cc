#include "frontend/schema/normal/branches.h"

#include <algorithm>
#include <utility>

#include "frontend/schema/normal/rivals.h"
#include "support/work.h"

namespace guideway::schema {
namespace {

class Splitter {
 public:
  Splitter(NormalForm& normal, json::Kind kind, bool splits)
      : normal_(normal), shapes_(normal.shapes()), kind_(kind), splits_(splits) {}

  std::vector<Branch> run(const Shape& shape) {
    Draft& first = drafts_.emplace_back();
    for (const Shape* part = &shape; part->before != nullptr; part = part->before) {
      first.pending.push_back(part->last);
    }
    std::vector<Branch> branches;
    while (!drafts_.empty()) {
      Draft draft = std::move(drafts_.back());
      drafts_.pop_back();
      if (finish(draft)) branches.push_back(std::move(draft.branch));
    }
    return branches;
  }

 private:
  struct Draft {
    Branch branch;
    std::vector<Assertion> pending;  // The next one is last.
    std::vector<Assertion> opened;   // A term that is referenced twice counts once.
  };

  // False if the draft is impossible, or has made way for its alternatives.
  bool finish(Draft& draft) {
    while (!draft.pending.empty()) {
      spend();
      Assertion claim = draft.pending.back();
      draft.pending.pop_back();
      claim.term = shapes_.without_values(claim.term, kind_);
      if (!shapes_.may_hold(claim, kind_)) return false;
      if (!shapes_.may_hold(!claim, kind_)) continue;
      if (!claim.term->parts.empty()) {
        if (!open(draft, claim)) return false;
      } else if (claim.holds) {
        draft.branch.leaves.push_back(claim);
      } else {
        draft.branch.others.push_back(claim);
      }
    }
    return true;
  }

  bool open(Draft& draft, Assertion claim) {
    const Predicate& term = *claim.term;
    if (term.kind == Predicate::Kind::negation) {
      draft.pending.push_back((!claim).about(term.parts.front()));
      return true;
    }
    const bool is_new = std::exchange(shapes_.facts(&term).opened_in, number_) != number_;
    if (!is_new) {
      spend(draft.opened.size() / 16);
      if (std::ranges::find(draft.opened, claim) != draft.opened.end()) return true;
    }
    draft.opened.push_back(claim);
    if (term.kind == (claim.holds ? Predicate::Kind::all : Predicate::Kind::any)) {
      for (std::size_t i = term.parts.size(); i-- > 0;) {
        draft.pending.push_back(claim.about(term.parts[i]));
      }
      return true;
    }
    std::vector<std::size_t> options;
    for (std::size_t i = 0; i < term.parts.size(); ++i) {
      if (shapes_.may_hold({term.parts[i], claim.holds}, kind_)) options.push_back(i);
    }
    if (options.size() == 1 && (claim.holds || term.kind == Predicate::Kind::all)) {
      draft.pending.push_back(claim.about(term.parts[options.front()]));
      return true;
    }
    if (!claim.holds || !should_split(term, options.size(), is_new)) {
      draft.branch.others.push_back(claim);
      return true;
    }
    for (std::size_t i = options.size(); i-- > 0;) {
      spend(1 + (draft.opened.size() + draft.pending.size() + draft.branch.leaves.size()) / 4);
      Draft& copy = drafts_.emplace_back(draft);
      copy.pending.push_back(claim.about(term.parts[options[i]]));
      if (term.kind == Predicate::Kind::one) copy.branch.choices.push_back({&term, options[i]});
    }
    return false;
  }

  bool should_split(const Predicate& term, std::size_t options, bool is_new) {
    if (!splits_ || !term.written ||
        (kind_ == json::Kind::object && !shapes_.facts(&term).declares_keys)) {
      return false;
    }
    // Each branch would have to rule out every other.
    if (term.kind == Predicate::Kind::one && options > kMostRivals &&
        (kind_ == json::Kind::array || Rivals::of(normal_, term).untagged.size() > kMostRivals)) {
      return false;
    }
    // Splitting each term once is linear in the schema. Only repeats make a product.
    if (is_new || std::ranges::find(split_, &term) == split_.end()) {
      split_.push_back(&term);
      return true;
    }
    repeats_ += options;
    return repeats_ <= kMostRepeats;
  }

  static constexpr std::size_t kMostRivals = 32;
  static constexpr std::size_t kMostRepeats = 128;

  NormalForm& normal_;
  Shapes& shapes_;
  json::Kind kind_;
  bool splits_;
  std::uint32_t number_ = shapes_.new_split();
  std::vector<Draft> drafts_;
  std::vector<const Predicate*> split_;
  std::size_t repeats_ = 0;
};

}  // namespace

std::vector<Branch> split_into_branches(NormalForm& normal, const Shape& shape, json::Kind kind) {
  if (!shape.may_be(kind)) return {};
  return Splitter(normal, kind, true).run(shape);
}

std::vector<Branch> keep_as_one_branch(NormalForm& normal, const Shape& shape, json::Kind kind) {
  return Splitter(normal, kind, false).run(shape);
}

}  // namespace guideway::schema
