#include "frontend/compose/free_text.h"

#include <algorithm>
#include <utility>

#include "frontend/compose/prefix_set.h"
#include "support/check.h"
#include "support/sorted.h"
#include "support/text.h"
#include "support/work.h"

namespace guideway::composition {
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

FreeTextLanguage::FreeTextLanguage(regular::Store& store, std::vector<std::string_view> markers)
    : store_(store), markers_(std::move(markers)), alone_(store.anything()) {
  if (markers_.empty()) return;
  sort_distinct(markers_);
  GUIDEWAY_DCHECK(!markers_.front().empty());
  alone_ = store.complement(store.sequence(ending_with(store, markers_), store.anything()));
}

const regular::Expr* FreeTextLanguage::before(std::span<const std::string_view> prefixes) const {
  std::vector<std::string_view> starts = overlaps(markers_, prefixes);
  if (starts.empty()) return alone_;
  sort_distinct(starts);
  return store_.both(alone_, store_.complement(ending_with(store_, starts)));
}

bool FreeTextLanguage::overlaps_only_prefixes(std::span<const std::string_view> prefixes) const {
  const PrefixSet all({prefixes.begin(), prefixes.end()});
  std::vector<std::string_view> others = markers_;
  std::erase_if(others, [&](std::string_view marker) { return all.has_extension_of(marker); });
  return overlaps(others, prefixes).empty();
}

std::vector<std::string_view> FreeTextLanguage::overlaps(
    std::span<const std::string_view> markers, std::span<const std::string_view> prefixes) const {
  spend(markers.size() + 4 * prefixes.size());
  if (prefixes.empty()) return {};
  std::vector<std::string_view> texts(prefixes.begin(), prefixes.end());
  const PrefixSet all(texts);
  // The rest of a marker can be completed if a prefix starts with it, or if it starts with a
  // prefix, since anything may follow that. A prefix that is itself a marker is exempt from the
  // second case: it ends sooner, so it is the marker that counts.
  std::erase_if(texts, [&](auto prefix) { return std::ranges::binary_search(markers_, prefix); });
  const PrefixSet unmarked(std::move(texts));
  const std::size_t longest =
      std::ranges::max(prefixes, {}, [](auto prefix) { return prefix.size(); }).size();
  std::vector<std::string_view> starts;
  for (const std::string_view marker : markers) {
    for (std::size_t cut = 1; cut < marker.size(); ++cut) {
      if (is_continuation_byte(marker[cut])) continue;
      const std::string_view rest = marker.substr(cut);
      spend(1 + std::min(rest.size(), longest) / 256);
      if (!all.has_extension_of(rest) && !unmarked.has_prefix_of(rest)) continue;
      spend(cut / 8);  // For sorting it.
      starts.push_back(marker.substr(0, cut));
    }
  }
  return starts;
}

}  // namespace guideway::composition
