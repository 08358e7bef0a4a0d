#include "frontend/schema/reader/common_steps.h"

#include <algorithm>
#include <map>
#include <set>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "number/step.h"
#include "support/work.h"

namespace guideway::schema::reader {
namespace {

// Makes `common` a multiple of the step's significand, unless that would not fit.
bool admit(std::uint64_t& common, const StepPredicate& step) {
  Arena scratch;
  const number::Step own = number::Step::of(number::parse_decimal(step.step->text(), scratch));
  const std::optional<std::uint64_t> next =
      number::common_multiple_if_small(common, own.significand);
  common = next.value_or(common);
  return next.has_value();
}

// Visits each group of predicates that may speak of one value: the root with all its parts, then
// for each key or index the predicates that those give it, and so on. It takes alternatives
// together, so it may find steps in conflict that no single value meets.
class GroupSearch {
 public:
  explicit GroupSearch(std::span<const StepPredicate> steps) {
    for (const StepPredicate& step : steps) steps_[step.predicate] = &step;
  }

  std::vector<StepPredicate> run(const Predicate& root) {
    // A visit adds to the list.
    for (reach({&root}); visited_ < groups_.size();) visit(groups_[visited_++]);
    return excess_;
  }

 private:
  using Group = std::vector<const Predicate*>;

  void reach(Group predicates) {
    spend(8 + 2 * predicates.size());
    Group key = predicates;
    std::ranges::sort(key);
    key.erase(std::unique(key.begin(), key.end()), key.end());
    if (!key.empty() && known_.insert(std::move(key)).second)
      groups_.push_back(std::move(predicates));
  }

  void visit(Group predicates) {
    std::unordered_set<const Predicate*> seen;
    std::uint64_t common = 1;
    std::map<std::string_view, Group> by_name;
    std::map<std::uint64_t, Group> by_index;
    Group any_member;
    Group any_item;
    for (std::size_t i = 0; i < predicates.size(); ++i) {
      const Predicate& predicate = *predicates[i];
      if (!seen.insert(&predicate).second) continue;
      spend(4 * (1 + predicate.properties.size()) + predicate.parts.size());
      predicates.insert(predicates.end(), predicate.parts.begin(), predicate.parts.end());
      for (const Property& property : predicate.properties)
        by_name[property.name].push_back(property.value);
      if (predicate.kind == Predicate::Kind::members) {
        any_member.push_back(predicate.value);
      } else if (predicate.value != nullptr) {
        const bool is_single =
            predicate.kind == Predicate::Kind::items && predicate.min == predicate.max;
        (is_single ? by_index[predicate.min] : any_item).push_back(predicate.value);
      }
      if (const auto step = steps_.find(&predicate);
          step != steps_.end() && !admit(common, *step->second)) {
        excess_.push_back(*step->second);
        steps_.erase(step);
      }
    }
    reach_each(by_name, any_member);
    reach_each(by_index, any_item);
  }

  template <typename Key>
  void reach_each(std::map<Key, Group>& by_key, const Group& at_any_key) {
    reach(at_any_key);
    for (auto& [key, predicates] : by_key) {
      predicates.insert(predicates.end(), at_any_key.begin(), at_any_key.end());
      reach(std::move(predicates));
    }
  }

  std::unordered_map<const Predicate*, const StepPredicate*> steps_;  // Those not yet left out.
  std::set<Group> known_;
  std::vector<Group> groups_;
  std::size_t visited_ = 0;
  std::vector<StepPredicate> excess_;
};

}  // namespace

std::vector<StepPredicate> find_excess_steps(const Predicate& root,
                                             std::span<const StepPredicate> steps) {
  std::uint64_t common = 1;
  const auto fits = [&](const StepPredicate& step) { return admit(common, step); };
  if (steps.size() < 2 || std::ranges::all_of(steps, fits)) return {};
  return GroupSearch(steps).run(root);
}

}  // namespace guideway::schema::reader
