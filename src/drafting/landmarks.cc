#include "drafting/landmarks.h"

#include <algorithm>

namespace guideway::drafting {
namespace {

// A sum, since the order of items goes by their addresses.
std::uint64_t landmark_of(const parser::ParserState& state) {
  std::uint64_t sum = 0;
  for (const parser::ScanItem& item : state.items) {
    for (const parser::Config& outer : item.stack->returns) sum += hash_of(item.edge, outer.state);
  }
  for (const parser::Config& config : state.closure->configs) {
    for (const parser::Config& outer : config.stack->returns)
      sum += hash_of(config.state, outer.state);
  }
  return sum;
}

}  // namespace

void Landmarks::update(const runtime::History& history, std::size_t unchanged) {
  // With no step unchanged, the history may be in another program.
  steps_ = std::min(steps_, unchanged == 0 ? 0 : unchanged + 1);
  while (!stays_.empty() && stays_.back().first_step >= steps_) stays_.pop_back();
  for (; steps_ <= history.length(); ++steps_) {
    const std::uint64_t landmark = landmark_of(*history.step(steps_).state);
    if (stays_.empty() || stays_.back().landmark != landmark) stays_.push_back({landmark, steps_});
  }
}

std::optional<Landmarks::Steps> Landmarks::earlier_stay() const {
  constexpr std::size_t kMostStays = 1024;
  const std::size_t oldest = stays_.size() - std::min(stays_.size(), kMostStays);
  for (std::size_t i = stays_.size() - 1; i-- > oldest;) {
    if (stays_[i].landmark == stays_.back().landmark)
      return Steps{stays_[i].first_step, stays_[i + 1].first_step - 1};
  }
  return std::nullopt;
}

}  // namespace guideway::drafting
