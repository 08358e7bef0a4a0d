#pragma once

// Checks of the library's own invariants. They run unless NDEBUG is defined, so the sanitizer and
// fuzzer builds have them and a release does not. A failed check throws std::logic_error, since the
// library never aborts its host. Bad input is never a matter for these: it gets a guideway::Error.

namespace guideway {

#ifdef NDEBUG
inline constexpr bool kDebugChecks = false;
#else
inline constexpr bool kDebugChecks = true;
#endif

[[noreturn]] void throw_failed_check(const char* condition, const char* file, int line);

}  // namespace guideway

// The condition is compiled in every build, and must have no effect that a caller could see.
#define GUIDEWAY_DCHECK(...)                    \
  ((!::guideway::kDebugChecks || (__VA_ARGS__)) \
       ? void()                                 \
       : ::guideway::throw_failed_check(#__VA_ARGS__, __FILE__, __LINE__))
