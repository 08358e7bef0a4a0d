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
bool admit(std::uint64_t& common, const StepTerm& step) {
  Arena scratch;
  const number::Step own = number::Step::of(number::parse_decimal(step.step->text(), scratch));
  const std::optional<std::uint64_t> next =
      number::common_multiple_if_small(common, own.significand);
  common = next.value_or(common);
  return next.has_value();
}

// Visits each set of terms that may speak of one value.
class Meetings {
 public:
  explicit Meetings(std::span<const StepTerm> steps) {
    for (const StepTerm& step : steps) steps_[step.term] = &step;
  }

  std::vector<StepTerm> run(const Predicate& root) {
    // Meeting adds to the list.
    for (reach({&root}); met_ < meetings_.size();) meet(meetings_[met_++]);
    return excess_;
  }

 private:
  using Terms = std::vector<const Predicate*>;

  void reach(Terms terms) {
    spend(8 + 2 * terms.size());
    Terms key = terms;
    std::ranges::sort(key);
    key.erase(std::unique(key.begin(), key.end()), key.end());
    if (!key.empty() && known_.insert(std::move(key)).second) meetings_.push_back(std::move(terms));
  }

  void meet(Terms terms) {
    std::unordered_set<const Predicate*> seen;
    std::uint64_t common = 1;
    std::map<std::string_view, Terms> by_name;
    std::map<std::uint64_t, Terms> by_index;
    Terms any_member;
    Terms any_item;
    for (std::size_t i = 0; i < terms.size(); ++i) {
      const Predicate& term = *terms[i];
      if (!seen.insert(&term).second) continue;
      spend(4 * (1 + term.properties.size()) + term.parts.size());
      terms.insert(terms.end(), term.parts.begin(), term.parts.end());
      for (const Property& property : term.properties)
        by_name[property.name].push_back(property.value);
      if (term.kind == Predicate::Kind::members) {
        any_member.push_back(term.value);
      } else if (term.value != nullptr) {
        const bool is_single = term.kind == Predicate::Kind::items && term.min == term.max;
        (is_single ? by_index[term.min] : any_item).push_back(term.value);
      }
      if (const auto step = steps_.find(&term);
          step != steps_.end() && !admit(common, *step->second)) {
        excess_.push_back(*step->second);
        steps_.erase(step);
      }
    }
    reach_each(by_name, any_member);
    reach_each(by_index, any_item);
  }

  template <typename Key>
  void reach_each(std::map<Key, Terms>& by_key, const Terms& at_any_key) {
    reach(at_any_key);
    for (auto& [key, terms] : by_key) {
      terms.insert(terms.end(), at_any_key.begin(), at_any_key.end());
      reach(std::move(terms));
    }
  }

  std::unordered_map<const Predicate*, const StepTerm*> steps_;  // Those not yet left out.
  std::set<Terms> known_;
  std::vector<Terms> meetings_;
  std::size_t met_ = 0;
  std::vector<StepTerm> excess_;
};

}  // namespace

std::vector<StepTerm> find_excess_steps(const Predicate& root, std::span<const StepTerm> steps) {
  std::uint64_t common = 1;
  const auto fits = [&](const StepTerm& step) { return admit(common, step); };
  if (steps.size() < 2 || std::ranges::all_of(steps, fits)) return {};
  return Meetings(steps).run(root);
}

}  // namespace guideway::schema::reader
