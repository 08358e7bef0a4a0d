#include "frontend/agent/free_text.h"

#include <algorithm>
#include <utility>

#include "support/sorted.h"
#include "support/text.h"
#include "support/work.h"

namespace guideway::agent {
namespace {

const regular::Expr* ending_with(regular::Store& store, std::span<const std::string_view> texts) {
  std::vector<const regular::Expr*> options;
  options.reserve(texts.size());
  for (const std::string_view text : texts) options.push_back(store.literal(text));
  return store.sequence(store.anything(), store.either(options));
}

}  // namespace

Unmarked::Unmarked(regular::Store& store, std::vector<std::string_view> markers)
    : store_(store), markers_(std::move(markers)), alone_(store.anything()) {
  if (markers_.empty()) return;
  sort_distinct(markers_);
  alone_ = store.complement(store.sequence(ending_with(store, markers_), store.anything()));
}

const regular::Expr* Unmarked::before(std::span<const std::string_view> leads) const {
  std::vector<std::string_view> starts;
  for (const std::string_view marker : markers_) add_overlaps(marker, leads, starts);
  if (starts.empty()) return alone_;
  sort_distinct(starts);
  return store_.both(alone_, store_.complement(ending_with(store_, starts)));
}

bool Unmarked::overlaps_only_leads(std::span<const std::string_view> leads) const {
  std::vector<std::string_view> starts;
  for (const std::string_view marker : markers_) {
    const auto opens = [&](std::string_view lead) { return lead.starts_with(marker); };
    if (!std::ranges::any_of(leads, opens)) add_overlaps(marker, leads, starts);
  }
  return starts.empty();
}

void Unmarked::add_overlaps(std::string_view marker, std::span<const std::string_view> leads,
                            std::vector<std::string_view>& starts) const {
  for (std::size_t cut = 1; cut < marker.size(); ++cut) {
    if (is_continuation_byte(marker[cut])) continue;
    spend(1 + leads.size() / 8);
    const std::string_view rest = marker.substr(cut);
    // A lead that is itself a marker, and ends sooner, is the one that counts.
    const auto completes = [&](std::string_view lead) {
      return lead.starts_with(rest) ||
             (rest.starts_with(lead) && !std::ranges::binary_search(markers_, lead));
    };
    if (std::ranges::any_of(leads, completes)) starts.push_back(marker.substr(0, cut));
  }
}

}  // namespace guideway::agent
