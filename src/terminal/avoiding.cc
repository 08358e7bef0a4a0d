// The part of Store that takes strings with given prefixes out of a state's language.

#include <algorithm>
#include <vector>

#include "support/hash.h"
#include "support/work.h"
#include "terminal/store.h"

namespace guideway::terminal {
namespace {

using Prefixes = std::span<const std::string_view>;

// Of sorted prefixes that agree before `depth` and go on past it, those with this byte there.
Prefixes with_byte_at(Prefixes prefixes, std::size_t depth, std::uint8_t byte) {
  const auto byte_at = [depth](std::string_view text) -> std::uint8_t { return text[depth]; };
  return {std::ranges::lower_bound(prefixes, byte, {}, byte_at),
          std::ranges::upper_bound(prefixes, byte, {}, byte_at)};
}

std::vector<std::uint8_t> first_bytes(Prefixes prefixes) {
  std::vector<std::uint8_t> bytes;
  for (const std::string_view prefix : prefixes) bytes.push_back(prefix.front());
  return bytes;
}

}  // namespace

const DfaState* Store::avoiding(const DfaState* state, Prefixes prefixes) {
  if (state == nullptr) return nullptr;
  const bool avoids_already = state->layout_->kind == Layout::Kind::avoiding;
  if (!avoids_already && std::ranges::is_sorted(prefixes)) return avoiding_sorted(state, prefixes);

  std::vector<std::string_view> all(prefixes.begin(), prefixes.end());
  if (avoids_already) {
    const auto& earlier = *static_cast<const Avoidance*>(state->subject_);
    all.insert(all.end(), earlier.prefixes.begin(), earlier.prefixes.end());
    state = earlier.base;
  }
  std::ranges::sort(all);
  all.erase(std::unique(all.begin(), all.end()), all.end());
  return avoiding_sorted(state, all);
}

const DfaState* Store::avoiding_sorted(const DfaState* base, Prefixes prefixes) {
  if (prefixes.empty()) return base;
  if (prefixes.front().empty()) return nullptr;
  std::uint64_t hash = hash_of(base);
  for (const std::string_view prefix : prefixes) {
    hash = prefix.size() == 1 ? hash_mix(hash, prefix.front()) : hash_mix(hash, prefix);
  }
  const auto matches = [&](const Avoidance& avoidance) {
    return avoidance.base == base && std::ranges::equal(avoidance.prefixes, prefixes);
  };
  if (const Avoidance* known = avoidances_.find(hash, matches)) return known->result;

  for (const std::string_view prefix : prefixes) spend(1 + prefix.size() / 16);
  const std::vector<std::uint8_t> bytes = first_bytes(prefixes);
  const bool matters = std::ranges::any_of(bytes, [&](auto b) { return next(base, b) != nullptr; });
  const bool continues = continues_avoiding(base, prefixes);
  const Layout* layout = layouts_.avoiding(*base->layout_, bytes);
  const auto make = [&] {
    const std::span<std::string_view> copies = arena_.copy(prefixes);
    for (std::string_view& copy : copies) copy = arena_.copy_text(copy);
    auto* avoidance = arena_.make<Avoidance>(base, copies, matters ? nullptr : base);
    if (matters && (continues || base->accepting())) {
      avoidance->result = make_state(layout, avoidance, base->accepting(), continues);
    }
    return avoidance;
  };
  const std::lock_guard lock(mutex_);
  return avoidances_.intern(hash, matches, make)->result;
}

// Searches the trie of the prefixes for a way off it, or for an end short of a whole prefix.
bool Store::continues_avoiding(const DfaState* base, Prefixes prefixes) {
  struct Visit {
    const DfaState* state;
    Prefixes prefixes;
    std::size_t depth;
  };
  std::vector<Visit> pending{{base, prefixes, 0}};
  while (!pending.empty()) {
    const Visit visit = pending.back();
    pending.pop_back();
    spend();
    for (int byte = 0; byte < 256; ++byte) {
      const DfaState* target = next(visit.state, byte);
      if (target == nullptr) continue;
      const Prefixes ahead = with_byte_at(visit.prefixes, visit.depth, byte);
      if (!ahead.empty() && ahead.front().size() == visit.depth + 1) continue;
      if (ahead.empty() || target->accepting()) return true;
      pending.push_back({target, ahead, visit.depth + 1});
    }
  }
  return false;
}

const DfaState* Store::next_avoiding(const Avoidance& avoidance, std::uint8_t byte) {
  const DfaState* base = next(avoidance.base, byte);
  if (base == nullptr) return nullptr;
  std::vector<std::string_view> rests;
  for (const std::string_view prefix : with_byte_at(avoidance.prefixes, 0, byte)) {
    rests.push_back(prefix.substr(1));
  }
  return avoiding_sorted(base, rests);
}

}  // namespace guideway::terminal
