#include "frontend/schema/normal/branches.h"

#include <algorithm>
#include <utility>

#include "frontend/schema/normal/discriminator_index.h"
#include "support/work.h"

namespace guideway::schema {
namespace {

class Splitter {
 public:
  Splitter(NormalForm& normal, json::Kind kind, bool splits)
      : normal_(normal), shapes_(normal.shapes()), kind_(kind), splits_(splits) {}

  std::vector<Branch> run(const Shape& shape) {
    PartialBranch& first = partials_.emplace_back();
    for (const Shape* part = &shape; part->before != nullptr; part = part->before) {
      first.pending.push_back(part->last);
    }
    std::vector<Branch> branches;
    while (!partials_.empty()) {
      PartialBranch partial = std::move(partials_.back());
      partials_.pop_back();
      if (finish(partial)) branches.push_back(std::move(partial.branch));
    }
    return branches;
  }

 private:
  struct PartialBranch {
    Branch branch;
    std::vector<Assertion> pending;  // The next one is last.
    std::vector<Assertion> opened;   // Those taken apart so far, so that none is taken twice.
  };

  // Sorts the pending assertions into the branch. Returns false if the branch is impossible, or has
  // been replaced by one copy for each option of an alternative.
  bool finish(PartialBranch& partial) {
    while (!partial.pending.empty()) {
      spend();
      Assertion assertion = partial.pending.back();
      partial.pending.pop_back();
      assertion.predicate = shapes_.without_values(assertion.predicate, kind_);
      if (!shapes_.may_hold(assertion, kind_)) return false;
      if (!shapes_.may_hold(!assertion, kind_)) continue;
      if (!assertion.predicate->parts.empty()) {
        if (!open(partial, assertion)) return false;
      } else if (assertion.holds) {
        partial.branch.leaves.push_back(assertion);
      } else {
        partial.branch.others.push_back(assertion);
      }
    }
    return true;
  }

  // Takes apart an assertion that has parts. Its result is as for finish().
  bool open(PartialBranch& partial, Assertion assertion) {
    const Predicate& predicate = *assertion.predicate;
    if (predicate.kind == Predicate::Kind::negation) {
      partial.pending.push_back((!assertion).about(predicate.parts.front()));
      return true;
    }
    const bool is_new = std::exchange(shapes_.facts(&predicate).opened_in, number_) != number_;
    if (!is_new) {
      spend(partial.opened.size() / 16);
      if (std::ranges::find(partial.opened, assertion) != partial.opened.end()) return true;
    }
    partial.opened.push_back(assertion);
    if (predicate.kind == (assertion.holds ? Predicate::Kind::all : Predicate::Kind::any)) {
      for (std::size_t i = predicate.parts.size(); i-- > 0;) {
        partial.pending.push_back(assertion.about(predicate.parts[i]));
      }
      return true;
    }
    std::vector<std::size_t> options;
    for (std::size_t i = 0; i < predicate.parts.size(); ++i) {
      if (shapes_.may_hold({predicate.parts[i], assertion.holds}, kind_)) options.push_back(i);
    }
    if (options.size() == 1 && (assertion.holds || predicate.kind == Predicate::Kind::all)) {
      partial.pending.push_back(assertion.about(predicate.parts[options.front()]));
      return true;
    }
    if (!assertion.holds || !should_split(predicate, options.size(), is_new)) {
      partial.branch.others.push_back(assertion);
      return true;
    }
    for (std::size_t i = options.size(); i-- > 0;) {
      spend(1 +
            (partial.opened.size() + partial.pending.size() + partial.branch.leaves.size()) / 4);
      PartialBranch& copy = partials_.emplace_back(partial);
      copy.pending.push_back(assertion.about(predicate.parts[options[i]]));
      if (predicate.kind == Predicate::Kind::one)
        copy.branch.choices.push_back({&predicate, options[i]});
    }
    return false;
  }

  bool should_split(const Predicate& predicate, std::size_t options, bool is_new) {
    if (!splits_ || !predicate.written ||
        (kind_ == json::Kind::object && !shapes_.facts(&predicate).declares_keys)) {
      return false;
    }
    // Without a tag each branch would have to negate every other option, which is quadratic.
    if (predicate.kind == Predicate::Kind::one && options > kMostNegatedOptions &&
        (kind_ == json::Kind::array ||
         DiscriminatorIndex::of(normal_, predicate).untagged.size() > kMostNegatedOptions)) {
      return false;
    }
    // Splitting each predicate once is linear in the schema. Only repeats make a product.
    if (is_new || std::ranges::find(split_, &predicate) == split_.end()) {
      split_.push_back(&predicate);
      return true;
    }
    repeats_ += options;
    return repeats_ <= kMostRepeats;
  }

  static constexpr std::size_t kMostNegatedOptions = 32;
  static constexpr std::size_t kMostRepeats = 128;

  NormalForm& normal_;
  Shapes& shapes_;
  json::Kind kind_;
  bool splits_;
  std::uint32_t number_ = shapes_.new_split();
  std::vector<PartialBranch> partials_;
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
