#pragma once

#include <string>
#include <string_view>

namespace guideway::schema::reader {

inline std::string_view without_fragment(std::string_view uri) {
  return uri.substr(0, uri.find('#'));
}

// Empty if there is none.
inline std::string_view fragment_of(std::string_view uri) {
  std::size_t mark = uri.find('#');
  return mark == std::string_view::npos ? std::string_view() : uri.substr(mark + 1);
}

// The target of a reference by RFC 3986 section 5.2, without its fragment, and with its scheme and
// host in lower case. The base may itself be relative, or empty.
std::string resolve_uri(std::string_view base, std::string_view reference);

// A "%" that starts no escape stands for itself.
std::string percent_decode(std::string_view text);

}  // namespace guideway::schema::reader
