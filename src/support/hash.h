#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <tuple>
#include <type_traits>

namespace guideway {

// Folds one value into a running hash: an integer, an enumerator, a pointer, a string, anything
// with a hash() of its own, or a tuple, pair or array of those.
template <typename T>
std::uint64_t hash_mix(std::uint64_t hash, const T& value) {
  if constexpr (requires { std::tuple_size<T>::value; }) {
    std::apply([&](const auto&... parts) { ((hash = hash_mix(hash, parts)), ...); }, value);
    return hash;
  } else {
    std::uint64_t bits = 0;
    if constexpr (std::is_pointer_v<T>) {
      bits = reinterpret_cast<std::uintptr_t>(value);
    } else if constexpr (requires { value.hash(); }) {
      bits = value.hash();
    } else if constexpr (std::is_convertible_v<T, std::string_view>) {
      bits = std::hash<std::string_view>{}(value);
    } else {
      bits = static_cast<std::uint64_t>(value);  // NOLINT(bugprone-signed-char-misuse): any bits do
    }
    hash = (hash ^ bits) * 0x9E3779B97F4A7C15U;
    return hash ^ (hash >> 32);
  }
}

template <typename... Values>
std::uint64_t hash_of(const Values&... values) {
  std::uint64_t hash = 0x243F6A8885A308D3U;
  ((hash = hash_mix(hash, values)), ...);
  return hash;
}

}  // namespace guideway
