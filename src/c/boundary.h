#pragma once

// The C interface is a thin shell. A handle is the C++ object itself, allocated by the call that
// creates it and owned by the caller. Every C function runs inside guard(), which turns any
// exception into a status and a record that belongs to the calling thread, so none crosses the
// boundary. The shell has no locks: each handle is as thread-safe as its C++ class.

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "guideway/guideway.h"
#include "guideway/guideway_c.h"

// NOLINTBEGIN(readability-identifier-naming)
struct guideway_vocabulary : guideway::Vocabulary {};
struct guideway_compiler : guideway::Compiler {};
struct guideway_cancellation : guideway::Cancellation {};
struct guideway_constraint : guideway::Constraint {};
struct guideway_matcher : guideway::Matcher {};
struct guideway_batch : guideway::Batch {};
// NOLINTEND(readability-identifier-naming)

// What every C call needs: a guard against exceptions, and checked conversions of its arguments.
// A `name` is that of the argument, for messages.
namespace guideway::c {

guideway_status status_of(ErrorCode code);

// Makes the exception in flight this thread's last error.
guideway_status record_exception() noexcept;

[[noreturn]] void refuse(const char* name, const char* fault);

template <typename Call>
guideway_status guard(const Call& call) noexcept {
  try {
    call();
    return GUIDEWAY_OK;
  } catch (...) {
    return record_exception();
  }
}

template <typename T>
T& need(T* pointer, const char* name) {
  if (pointer == nullptr) refuse(name, "is null");
  return *pointer;
}

// Guards a call that has a result. The call is not made unless the result has somewhere to go.
template <typename T, typename Call>
guideway_status answer(T* result, const Call& call) noexcept {
  return guard([&] {
    T& destination = need(result, "the pointer for the result");
    if constexpr (std::is_pointer_v<T>) destination = nullptr;
    destination = call();
  });
}

template <typename Handle, typename Call>
guideway_status create(Handle** handle, const Call& call) noexcept {
  // NOLINTNEXTLINE(bugprone-unhandled-exception-at-new): answer() catches it.
  return answer(handle, [&] { return new Handle{call()}; });
}

// Guards call(compiler), which returns a Constraint.
template <typename Call>
guideway_status compile(const guideway_compiler* compiler, guideway_constraint** constraint,
                        const Call& call) noexcept {
  return create(constraint, [&] { return call(need(compiler, "the compiler")); });
}

template <typename T>
Span<T> span_of(T* data, std::size_t size, const char* name) {
  if (data == nullptr && size != 0) refuse(name, "is null");
  return {data, size};
}

inline std::string_view view_of(guideway_text text, const char* name) {
  return {span_of(text.data, text.size, name).data(), text.size};
}

inline guideway_text text_of(std::string_view text) {
  return {text.empty() ? "" : text.data(), text.size()};
}

inline std::optional<std::size_t> count_of(std::size_t count) {
  return count == GUIDEWAY_UNSET ? std::nullopt : std::optional(count);
}

std::vector<std::string> strings_of(guideway_texts texts, const char* name);
std::vector<TokenId> ids_of(guideway_tokens tokens, const char* name);
std::optional<std::vector<TokenId>> optional_ids_of(guideway_tokens tokens, const char* name);
JsonSchemaOptions schema_options_of(const guideway_json_options* options);

// The C constants are numbered as the C++ enumerators are.
template <typename Enum>
Enum enum_of(int value, Enum last, const char* name) {
  if (value < 0 || value > static_cast<int>(last)) refuse(name, "is out of range");
  return static_cast<Enum>(value);
}

// Once a struct grows after a release, its earlier sizes must be taken too.
template <typename Options>
void check_struct_size(std::size_t size) {
  if (size != sizeof(Options)) {
    refuse("struct_size", "is wrong: start the struct with its init call and its sizeof");
  }
}

template <typename Options>
const Options& checked(const Options* options) {
  check_struct_size<Options>(need(options, "the struct").struct_size);
  return *options;
}

// An init call. `defaults` sets the members that are not zero.
template <typename Options, typename Defaults>
guideway_status initialize(Options* options, std::size_t size, const Defaults& defaults) noexcept {
  return guard([&] {
    check_struct_size<Options>(size);
    need(options, "the struct") = {};
    defaults(*options);
    options->struct_size = size;
  });
}

}  // namespace guideway::c
