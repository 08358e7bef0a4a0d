#include "frontend/agent/free_text.h"

#include <algorithm>
#include <utility>

#include "frontend/agent/prefixes.h"
#include "support/sorted.h"
#include "support/text.h"
#include "support/work.h"

namespace guideway::agent {
namespace {

const regular::Expr* ending_with(regular::Store& store, std::span<const std::string_view> texts) {
  std::vector<const regular::Expr*> options;
  options.reserve(texts.size());
  for (const std::string_view text : texts) {
    spend(text.size());
    options.push_back(store.literal(text));
  }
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
  std::vector<std::string_view> starts = overlaps(markers_, leads);
  if (starts.empty()) return alone_;
  sort_distinct(starts);
  return store_.both(alone_, store_.complement(ending_with(store_, starts)));
}

bool Unmarked::overlaps_only_leads(std::span<const std::string_view> leads) const {
  const Prefixes all({leads.begin(), leads.end()});
  std::vector<std::string_view> others = markers_;
  std::erase_if(others, [&](std::string_view marker) { return all.one_starts_with(marker); });
  return overlaps(others, leads).empty();
}

std::vector<std::string_view> Unmarked::overlaps(std::span<const std::string_view> markers,
                                                 std::span<const std::string_view> leads) const {
  spend(markers.size() + 4 * leads.size());
  if (leads.empty()) return {};
  std::vector<std::string_view> texts(leads.begin(), leads.end());
  const Prefixes all(texts);
  // A lead that is itself a marker, and ends sooner, is the one that counts.
  std::erase_if(texts, [&](auto lead) { return std::ranges::binary_search(markers_, lead); });
  const Prefixes unmarked(std::move(texts));
  const std::size_t longest =
      std::ranges::max(leads, {}, [](auto lead) { return lead.size(); }).size();
  std::vector<std::string_view> starts;
  for (const std::string_view marker : markers) {
    for (std::size_t cut = 1; cut < marker.size(); ++cut) {
      if (is_continuation_byte(marker[cut])) continue;
      const std::string_view rest = marker.substr(cut);
      spend(1 + std::min(rest.size(), longest) / 256);
      if (!all.one_starts_with(rest) && !unmarked.one_starts(rest)) continue;
      spend(cut / 8);  // For sorting it.
      starts.push_back(marker.substr(0, cut));
    }
  }
  return starts;
}

}  // namespace guideway::agent
