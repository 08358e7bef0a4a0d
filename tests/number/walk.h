#pragma once

#include <string_view>

#include "number/store.h"

namespace guideway::number {

// The prefix after `text`, or null if no member starts so.
inline const Prefix* walk(Store& store, const Set* set, std::string_view text) {
  const Prefix* prefix = store.start(set);
  for (const char byte : text) {
    if (prefix != nullptr) prefix = store.next(prefix, byte);
  }
  return prefix;
}

inline bool accepts(Store& store, const Set* set, std::string_view text) {
  const Prefix* prefix = walk(store, set, text);
  return prefix != nullptr && is_complete(prefix);
}

}  // namespace guideway::number
