#include "frontend/style/style.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <utility>

#include "frontend/compose/free_text.h"
#include "guideway/error.h"
#include "json/spelling.h"
#include "support/sorted.h"
#include "support/text.h"

namespace guideway::style {

using composition::Markers;
using json::Kind;

namespace {

constexpr std::size_t kNone = std::string_view::npos;

// What shows where a key starts and ends when no tag comes before it.
constexpr std::string_view kAroundBareKeys = "\t\n\r,:=(){}[]<>\"'";

constexpr std::array<std::pair<char, std::string_view>, 4> kEntities = {
    {{'&', "&amp;"}, {'"', "&quot;"}, {'<', "&lt;"}, {'>', "&gt;"}}};

constexpr std::array<std::pair<std::string_view, Kind>, 6> kTypeNames = {
    {{"string", Kind::string},
     {"number", Kind::number},
     {"boolean", Kind::boolean},
     {"null", Kind::null},
     {"array", Kind::array},
     {"object", Kind::object}}};

const std::vector<std::string>& entries(const ValueTemplates& values, std::string_view name) {
  static const std::vector<std::string> none;
  const auto found = values.find(std::string(name));
  return found != values.end() ? found->second : none;
}

std::string only_entry(const ValueTemplates& values, std::string_view name,
                       const std::string& fallback) {
  const std::vector<std::string>& sources = entries(values, name);
  if (sources.size() > 1) {
    throw Error(ErrorCode::invalid_argument,
                "the format's values have more than one " + quote(name));
  }
  return sources.empty() ? fallback : sources.front();
}

void check_names(const ValueTemplates& values) {
  constexpr std::array<std::string_view, 6> kOthers = {"other", "set",       "member",
                                                       "item",  "separator", "escaped"};
  for (const auto& entry : values) {
    const auto is_it = [&](const auto& type) { return type.first == entry.first; };
    if (std::ranges::none_of(kTypeNames, is_it) && std::ranges::count(kOthers, entry.first) == 0) {
      throw Error(ErrorCode::invalid_argument,
                  "the format's values cannot have " + quote(entry.first));
    }
  }
}

void add_form(std::vector<ValueForm>& forms, const std::string& source, Kind kind, bool is_for_sets,
              const Markers& markers) {
  auto form = std::ranges::find_if(forms, [&](const ValueForm& known) {
    return known.source == source && known.is_for_sets == is_for_sets;
  });
  if (form == forms.end()) {
    const Template text(source, "value", markers,
                        {{Placeholder::json, Placeholder::text, Placeholder::python,
                          Placeholder::parameters, Placeholder::items}});
    form = forms.insert(form, {source, text, 0, is_for_sets});
  }
  const Placeholder own = kind == Kind::object  ? Placeholder::parameters
                          : kind == Kind::array ? Placeholder::items
                                                : Placeholder::python;
  const bool fits = form->body() == Placeholder::json || (form->body() == own && !is_for_sets) ||
                    (form->body() == Placeholder::text && kind == Kind::string);
  if (!fits) form->text.fail("cannot write a value of its type");
  form->types |= schema::type_bit(kind);
}

std::vector<ValueForm> value_forms(const ValueTemplates& values, const Markers& markers) {
  std::vector<ValueForm> forms;
  for (const auto& [name, kind] : kTypeNames) {
    std::vector<std::string> sources = entries(values, name);
    if (sources.empty() && kind != Kind::string) sources = entries(values, "other");
    if (sources.empty()) sources = {kind == Kind::string ? "${text}" : "${json}"};
    for (const std::string& source : sources) add_form(forms, source, kind, false, markers);
  }
  for (const std::string& source : entries(values, "set")) {
    add_form(forms, source, Kind::array, true, markers);
  }
  return forms;
}

std::string trimmed(const std::string& text) {
  const std::size_t first = text.find_first_not_of(kSpaces);
  return first == kNone ? text : text.substr(first, text.find_last_not_of(kSpaces) + 1 - first);
}

}  // namespace

MemberForm::MemberForm(std::string_view source, std::string_view role, const Markers& markers,
                       std::string escaped)
    : text_(source, role, markers, {{Placeholder::key}, {Placeholder::value}}, {Placeholder::key}),
      escaped_(std::move(escaped)) {
  const std::string end = fixed_prefix(after_key());
  if (end.empty() || static_cast<unsigned char>(end.front()) >= 0x80 || end.find('\\') != kNone) {
    text_.fail("needs fixed text after ${key} that starts in ASCII and has no backslash");
  }
  stops_ = is_bare() ? std::string(kAroundBareKeys) + end.front() : end.substr(0, 1);
  // Between quotes these would need escapes.
  if (end.front() == '"' || end.front() == '\'') stops_ += "\\\t\n\r";
  const auto keys = [](Segments segments) {
    return std::ranges::count(segments, Placeholder::key, &Segment::placeholder);
  };
  if (keys(head()) > 1) text_.fail("has ${key} twice before ${value}");
  repeats_key_ = keys(tail()) > 0;
  for (const unsigned char byte : stops_ + escaped_ + "/ ") needs_care_.set(byte);
}

std::size_t MemberForm::key_size(std::string_view text) const {
  // A closing tag is no member, and nor is the white space before a bare key.
  if ((repeats_key_ && text.starts_with('/')) || (is_bare() && text.starts_with(' '))) return 0;
  return std::min(text.find_first_of(stops_), text.size());
}

std::size_t MemberForm::start_of_last_key(std::string_view text) const {
  if (is_bare()) return text.find_first_not_of(' ', text.find_last_of(stops_) + 1);
  const std::string& opener = before_key().back().text;
  return text.rfind(opener) + opener.size();
}

std::string MemberForm::write_key(std::string_view key) const {
  std::string written;
  for (const char c : key) {
    const auto* entity = std::ranges::find(kEntities, c, &decltype(kEntities)::value_type::first);
    const bool is_escaped = entity != kEntities.end() && escaped_.find(c) != kNone;
    written += is_escaped ? entity->second : std::string_view(&c, 1);
  }
  return written;
}

std::string MemberForm::read_key(std::string_view written) const {
  std::string key;
  while (!written.empty()) {
    const auto* entity = std::ranges::find_if(kEntities, [&](const auto& known) {
      return written.starts_with(known.second) && escaped_.find(known.first) != kNone;
    });
    key += entity != kEntities.end() ? entity->first : written.front();
    written.remove_prefix(entity != kEntities.end() ? entity->second.size() : 1);
  }
  return key;
}

bool MemberForm::can_write(std::string_view key) const {
  const auto needs_care = [&](unsigned char byte) { return needs_care_[byte]; };
  if (std::ranges::none_of(key, needs_care)) return !key.empty();
  const std::string written = write_key(key);
  return !written.empty() && key_size(written) == written.size();
}

// They are found again in the output's text, which has nothing for a control token.
bool MemberForm::has_other_keys() const {
  const bool shows_start =
      is_bare() || (!before_key().back().text.empty() && !before_key().back().is_control);
  return shows_start && !after_key().front().is_control;
}

// They have no backslash, which excluded literals would read as an escape, and nothing that could
// start the text before them.
const regular::Expr* MemberForm::other_keys(regular::Store& store) const {
  if (!has_other_keys()) return store.nothing();
  std::string barred = stops_ + escaped_ + '\\';
  if (!is_bare()) barred += before_key().back().text.substr(0, 1);
  std::vector<regular::CharRange> ranges = {{0, 0x1F}};
  for (const char c : barred) {
    const char32_t code = static_cast<unsigned char>(c);
    if (code < 0x80 && std::isalnum(static_cast<int>(code)) == 0) ranges.push_back({code, code});
  }
  const regular::Expr* inner = store.chars(ranges, true);
  ranges.push_back({' ', ' '});
  const regular::Expr* last = store.chars(ranges, true);
  if (repeats_key_) ranges.push_back({'/', '/'});
  const regular::Expr* rest = store.sequence(store.repeat(inner, 0, regular::kUnbounded), last);
  const regular::Expr* keys = store.sequence(store.chars(ranges, true), store.repeat(rest, 0, 1));
  return reserved_key_.empty() ? keys
                               : store.both(keys, store.complement(store.literal(reserved_key_)));
}

void MemberForm::tell_from(Segments item) {
  const std::string opener = fixed_prefix(before_key());
  const std::string head = fixed_prefix(item);
  if (opener.empty() || !head.starts_with(opener)) return;
  reserved_key_ = head.substr(opener.size(), key_size(head.substr(opener.size())));
}

bool ValueForm::has_newline_before() const {
  return !before().empty() && before().back().placeholder == Placeholder::newline;
}

bool ValueForm::has_newline_after() const {
  return !after().empty() && after().front().placeholder == Placeholder::newline;
}

std::string ValueForm::closer(Segments tail) const {
  const Segments own = after().subspan(has_newline_after() ? 1 : 0);
  return fixed_prefix(own.empty() ? tail : own);
}

Style::Style(std::string_view parameter_source, const ValueTemplates& sources, const Markers& names,
             std::vector<std::string> ends)
    : parameter(parameter_source, "parameter", names, only_entry(sources, "escaped", "")),
      item(only_entry(sources, "item", "${value}"), "item", names, {{Placeholder::value}}),
      separator(only_entry(sources, "separator", ""), "separator of values", names),
      values(value_forms(sources, names)),
      closers(std::move(ends)) {
  check_names(sources);
  for (const std::string& source : entries(sources, "member")) {
    members.emplace_back(source, "member", names, only_entry(sources, "escaped", ""));
  }
  if (members.empty()) members.push_back(parameter);
  std::vector<std::pair<Segments, Segments>> frames = {{parameter.before_key(), parameter.tail()}};
  for (MemberForm& member : members) {
    if (has(Placeholder::items)) member.tell_from(item.between(0));
    if (has(Placeholder::parameters)) frames.emplace_back(member.before_key(), member.tail());
  }
  if (has(Placeholder::items)) frames.emplace_back(item.between(0), item.between(1));
  for (const ValueForm& form : values) {
    if (form.body() != Placeholder::text) continue;
    for (const auto& [head, tail] : frames) {
      if (closers.emplace_back(form.closer(tail)).empty())
        form.text.fail("needs fixed text after it");
      // With nothing to show its type, a string could pass for the members of a container.
      if (frames.size() > 1 && form.before().empty() && !fixed_prefix(head).empty()) {
        markers.push_back(fixed_prefix(head));
      }
    }
  }
  for (const std::string& closer : closers) markers.push_back(trimmed(closer));
  sort_distinct(markers);
}

// A value that starts as a bare string does is read as far as one would be.
void Style::check_readable() const {
  const auto frame = [](const ValueForm& form) {
    std::string text;
    for (const Segment& segment : form.text.segments()) {
      text.append(segment.placeholder == Placeholder::newline ? "\n" : segment.text)
          .push_back('\0');
    }
    return text;
  };
  for (const ValueForm& bare : values) {
    for (const ValueForm& other : values) {
      if (bare.body() == Placeholder::text &&
          fixed_prefix(bare.before()) == fixed_prefix(other.before()) &&
          frame(bare) != frame(other)) {
        other.text.fail("starts as a bare string does, so it needs the same text around it");
      }
    }
  }
}

bool Style::has(Placeholder body) const {
  return std::ranges::count(values, body, &ValueForm::body) != 0;
}

bool Style::has_form_for_sets() const { return values.back().is_for_sets; }

bool Style::may_clash(std::string_view text) const {
  return std::ranges::any_of(
      markers, [&](const std::string& marker) { return text.find(marker.front()) != kNone; });
}

const regular::Expr* Style::bare_strings(regular::Store& store) const {
  if (!has(Placeholder::text)) return store.anything();
  std::string key;
  for (const auto* texts : {&markers, &closers}) {
    for (const std::string& text : *texts) key += std::to_string(text.size()) + ' ' + text;
    key += ';';
  }
  return store.cached("bare strings", key, [&] {
    const std::vector<std::string_view> after(closers.begin(), closers.end());
    return composition::FreeTextLanguage(store, {markers.begin(), markers.end()}).before(after);
  });
}

const std::vector<regular::Escape>& json_escapes() {
  static const std::vector<regular::Escape> escapes = [] {
    std::vector<regular::Escape> all;
    for (char c = 0; c <= '\\'; ++c) {
      if (!json::needs_escape(c)) continue;
      json::append_escaped(all.emplace_back(regular::Escape{static_cast<char32_t>(c), ""}).spelling,
                           {&c, 1});
    }
    return all;
  }();
  return escapes;
}

}  // namespace guideway::style
