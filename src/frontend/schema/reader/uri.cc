#include "frontend/schema/reader/uri.h"

#include <algorithm>
#include <vector>

#include "support/text.h"

namespace guideway::schema::reader {
namespace {

// Each part keeps its delimiter, so that an empty part differs from an absent one.
struct UriParts {
  std::string_view scheme;     // "http:"
  std::string_view authority;  // "//example.com"
  std::string_view path;
  std::string_view query;  // "?a=b"
};

std::string_view take(std::string_view& text, std::size_t length) {
  std::string_view taken = text.substr(0, length);
  text.remove_prefix(taken.size());
  return taken;
}

UriParts split(std::string_view uri) {
  uri = without_fragment(uri);
  UriParts parts;
  std::size_t end = uri.find_first_of(":/?");
  if (end != std::string_view::npos && end > 0 && uri[end] == ':') {
    parts.scheme = take(uri, end + 1);
  }
  if (uri.starts_with("//")) parts.authority = take(uri, uri.find_first_of("/?", 2));
  parts.path = take(uri, uri.find('?'));
  parts.query = uri;
  return parts;
}

std::string without_dot_segments(std::string_view path) {
  std::string result(path.starts_with('/') ? take(path, 1) : "");
  std::vector<std::string_view> kept;  // Each with the slash that follows it.
  while (!path.empty()) {
    std::string_view segment = take(path, std::min(path.find('/'), path.size()) + 1);
    if (segment == ".." || segment == "../") {
      if (!kept.empty()) kept.pop_back();
    } else if (segment != "." && segment != "./") {
      kept.push_back(segment);
    }
  }
  for (std::string_view segment : kept) result += segment;
  return result;
}

std::string merge_paths(const UriParts& base, std::string_view path) {
  if (path.empty()) return std::string(base.path);
  if (path.starts_with('/')) return std::string(path);
  if (!base.authority.empty() && base.path.empty()) return std::string("/").append(path);
  return std::string(base.path.substr(0, base.path.rfind('/') + 1)).append(path);
}

}  // namespace

std::string resolve_uri(std::string_view base, std::string_view reference) {
  UriParts from = split(base);
  UriParts to = split(reference);
  std::string path(to.path);
  if (to.scheme.empty()) {
    to.scheme = from.scheme;
    if (to.authority.empty()) {
      to.authority = from.authority;
      if (to.path.empty() && to.query.empty()) to.query = from.query;
      path = merge_paths(from, to.path);
    }
  }
  std::string uri = std::string(to.scheme).append(to.authority);
  for (char& c : uri) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return uri.append(without_dot_segments(path)).append(to.query);
}

std::string percent_decode(std::string_view text) {
  auto digit = [&](std::size_t i) {
    return i < text.size() ? hex_value(static_cast<unsigned char>(text[i])) : -1;
  };
  std::string decoded;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '%' && digit(i + 1) >= 0 && digit(i + 2) >= 0) {
      decoded += static_cast<char>(digit(i + 1) * 16 + digit(i + 2));
      i += 2;
    } else {
      decoded += text[i];
    }
  }
  return decoded;
}

}  // namespace guideway::schema::reader
