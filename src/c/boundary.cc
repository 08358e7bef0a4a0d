#include "c/boundary.h"

#include <exception>
#include <new>

namespace guideway::c {
namespace {

// The error points into these copies.
struct LastError {
  guideway_error error = {GUIDEWAY_OK, "", "", {}, 0, 0};
  std::string message;
  std::string description;
  std::optional<std::string> pointer;
};

LastError& last_error() {
  thread_local LastError last;
  return last;
}

void record(guideway_status code, std::string_view message, std::string_view description,
            const Location& place = {}) {
  LastError& last = last_error();
  last.message = message;
  last.description = description;
  last.pointer = place.pointer;
  last.error = {code,
                last.message.c_str(),
                last.description.c_str(),
                last.pointer ? text_of(*last.pointer) : guideway_text{},
                place.line,
                place.column};
}

// Throws std::bad_alloc if that is the exception, or if there is no memory to record another.
void record_unless_out_of_memory() {
  try {
    throw;
  } catch (const Error& error) {
    record(status_of(error.code()), error.message(), error.what(), error.location());
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    record(GUIDEWAY_INTERNAL, error.what(), error.what());
  } catch (...) {
    record(GUIDEWAY_INTERNAL, "an unknown exception", "an unknown exception");
  }
}

}  // namespace

guideway_status status_of(ErrorCode code) {
  switch (code) {
    case ErrorCode::syntax:
      return GUIDEWAY_SYNTAX;
    case ErrorCode::unsupported:
      return GUIDEWAY_UNSUPPORTED;
    case ErrorCode::unsatisfiable:
      return GUIDEWAY_UNSATISFIABLE;
    case ErrorCode::limit_exceeded:
      return GUIDEWAY_LIMIT_EXCEEDED;
    case ErrorCode::cancelled:
      return GUIDEWAY_CANCELLED;
    case ErrorCode::invalid_argument:
      break;
  }
  return GUIDEWAY_INVALID_ARGUMENT;
}

guideway_status record_exception() noexcept {
  try {
    record_unless_out_of_memory();
  } catch (...) {
    last_error().error = {GUIDEWAY_OUT_OF_MEMORY, "out of memory", "out of memory", {}, 0, 0};
  }
  return last_error().error.code;
}

void refuse(const char* name, const char* fault) {
  throw Error(ErrorCode::invalid_argument, std::string(name) + " " + fault);
}

std::vector<std::string> strings_of(guideway_texts texts, const char* name) {
  std::vector<std::string> strings;
  for (const guideway_text text : span_of(texts.data, texts.size, name)) {
    strings.emplace_back(view_of(text, name));
  }
  return strings;
}

std::vector<TokenId> ids_of(guideway_tokens tokens, const char* name) {
  const Span<const TokenId> ids = span_of(tokens.data, tokens.size, name);
  return {ids.begin(), ids.end()};
}

std::optional<std::vector<TokenId>> optional_ids_of(guideway_tokens tokens, const char* name) {
  if (tokens.data == nullptr && tokens.size == 0) return std::nullopt;
  return ids_of(tokens, name);
}

}  // namespace guideway::c

const guideway_error* guideway_last_error() { return &guideway::c::last_error().error; }

guideway_text guideway_text_of(const char* string) {
  return string == nullptr ? guideway_text{nullptr, 1} : guideway::c::text_of(string);
}
