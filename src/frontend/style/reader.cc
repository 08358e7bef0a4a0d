#include "frontend/style/reader.h"

#include <algorithm>
#include <utility>

#include "frontend/style/python.h"
#include "json/spelling.h"
#include "support/work.h"

namespace guideway::style {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;

// What numbers and constants are made of.
constexpr std::string_view kWordCharacters = "0123456789+-.EeTtrueFfalsNnol";

// The offset from which the text may be the start of a marker.
std::size_t start_of_unfinished(std::string_view text, std::size_t from, std::string_view marker) {
  from = std::max(from, text.size() - std::min(text.size(), marker.size()));
  while (!marker.starts_with(text.substr(from))) ++from;
  return from;
}

}  // namespace

ParameterReader::ParameterReader(const Style& style, Expected expected, std::size_t at)
    : style_(&style), at_(at) {
  open(nullptr, std::move(expected));
}

Progress ParameterReader::read(Input input) {
  input_ = input;
  Progress progress = Progress::going;
  while (progress == Progress::going) {
    spend();
    progress = (this->*step_)();
  }
  return progress;
}

std::string_view ParameterReader::settled() const {
  return std::string_view(json_).substr(0, held_from_);
}

Progress ParameterReader::go_to(Step step) {
  step_ = step;
  return Progress::going;
}

Progress ParameterReader::wait() {
  if (!input_.is_final) return Progress::waiting;
  at_ = input_.text.size();
  return Progress::failed;
}

Progress ParameterReader::fail(const LongestMatch& match) {
  at_ = match.furthest();
  return Progress::failed;
}

void ParameterReader::open(const ValueForm* form, Expected expected) {
  spend_bytes(sizeof(Container));
  Container& container = containers_.emplace_back(Container{form, std::move(expected)});
  container.joins_members = !container.is_array() && container.expected.joins_members();
  json_ += container.is_array() ? '[' : '{';
  step_ = &ParameterReader::read_gap;
}

Progress ParameterReader::close() {
  Container& container = containers_.back();
  const auto is_open = [](const Expected::Member& member) { return member.readings.size() > 1; };
  if (std::ranges::any_of(container.members, is_open)) {
    container.expected.settle(container.members);
    for (std::size_t i = container.members.size(); i-- > 0;) {
      const auto [start, end] = container.ranges[i];
      json_.replace(start, end - start, container.members[i].readings.front());
    }
    if (held_depth_ == containers_.size()) held_from_ = kNowhere;
  }
  json_ += container.is_array() ? ']' : '}';
  containers_.pop_back();
  value_.reset();
  return containers_.empty() ? Progress::done : go_to(&ParameterReader::read_end_of_value);
}

const MemberForm* ParameterReader::offer_members(LongestMatch& match, bool is_first,
                                                 bool is_parameter) const {
  const MemberForm* best = nullptr;
  for (const MemberForm& form : is_parameter ? std::span(&style_->parameter, 1) : style_->members) {
    const Meanings meanings{.key_size = [&](std::string_view text) { return form.key_size(text); }};
    if (match.is_best(match.offer(
            {is_first ? Segments() : style_->separator.segments(), form.head()}, meanings))) {
      best = &form;
    }
  }
  return best;
}

// Before a member or an item, or at the container's end.
Progress ParameterReader::read_gap() {
  Container& container = containers_.back();
  const Segments closing = container.form != nullptr ? container.form->after() : Segments();
  LongestMatch end(input_, at_);
  end.offer({closing});
  LongestMatch next(input_, at_);
  const MemberForm* form = nullptr;
  if (container.is_array()) {
    next.offer({container.count == 0 ? Segments() : style_->separator.segments(),
                style_->item.between(0)});
  } else {
    form = offer_members(next, container.count == 0, container.form == nullptr);
  }
  const bool is_closed = end.best() && !fixed_prefix(after_space(closing)).empty();
  if (end.is_undecided() || (!is_closed && next.is_undecided())) return Progress::waiting;
  if (is_closed || !next.best()) {
    if (!end.best()) return fail(next);
    at_ = end.best()->end;
    return close();
  }
  at_ = next.best()->end;
  if (container.count++ > 0) json_ += ", ";
  if (form == nullptr) {
    container.tail = style_->item.between(1);
    value_ = Value{container.expected.item(container.count - 1)};
    return go_to(&ParameterReader::read_value);
  }
  std::string key = form->read_key(next.best()->key);
  if (form->is_bare()) key.erase(key.find_last_not_of(' ') + 1);
  json_ += json::spell(key) + ": ";
  container.tail = form->tail();
  value_ = Value{container.expected.member(key)};
  if (container.joins_members) {
    container.members.push_back({std::move(key), {}});
    container.ranges.emplace_back(json_.size(), 0);
  }
  return go_to(&ParameterReader::read_value);
}

// The text before a value's body tells which forms it may be in.
Progress ParameterReader::read_value() {
  LongestMatch match(input_, at_);
  std::vector<std::optional<std::size_t>> sizes;
  sizes.reserve(style_->values.size());
  for (const ValueForm& form : style_->values) sizes.push_back(match.offer({form.before()}));
  if (match.is_undecided()) return Progress::waiting;
  if (!match.best()) return fail(match);
  value_->forms.clear();
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    if (match.is_best(sizes[i])) value_->forms.push_back(&style_->values[i]);
  }
  const std::size_t start = value_->start = value_->searched = match.best()->end;
  if (start == input_.text.size()) return wait();
  const std::optional<bool> has_opened = open_unmarked();
  if (!has_opened) return Progress::waiting;
  at_ = start;
  if (*has_opened) return Progress::going;
  const char first = input_.text[at_];
  const bool is_bracket = first == '[' || first == '{';
  const bool is_json = form_with(Placeholder::json) != nullptr;
  if (form_with(Placeholder::text) != nullptr &&
      (!is_bracket || !is_json || value_->expected.may_be(json::Kind::string))) {
    return go_to(&ParameterReader::read_bare);
  }
  if (form_with(Placeholder::python, json::Kind::string) != nullptr &&
      kPythonQuotes.find(first) != kNowhere) {
    json_ += '"';
    ++at_;
    return go_to(&ParameterReader::read_quoted);
  }
  return go_to(is_json && (is_bracket || first == '"') ? &ParameterReader::read_json
                                                       : &ParameterReader::read_word);
}

// Where other forms start alike, only its first member or item shows that a value is a container.
std::optional<bool> ParameterReader::open_unmarked() {
  const ValueForm* array = form_with(Placeholder::items);
  const ValueForm* object = form_with(Placeholder::parameters);
  if (value_->forms.size() > 1) {
    LongestMatch items(input_, value_->start);
    LongestMatch members(input_, value_->start);
    if (array != nullptr && items.offer({style_->item.between(0)}).value_or(0) == 0)
      array = nullptr;
    if (object != nullptr && offer_members(members, true, false) == nullptr) object = nullptr;
    if (items.is_undecided() || members.is_undecided()) return std::nullopt;
    if (object != nullptr && !value_->expected.may_be(json::Kind::array)) array = nullptr;
  }
  if (array == nullptr && object == nullptr) return false;
  open(array != nullptr ? array : object, value_->expected);
  return true;
}

// A string as it is, or any other value that could pass for one.
Progress ParameterReader::read_bare() {
  Value& value = *value_;
  const ValueForm& form = *form_with(Placeholder::text);
  const std::string closer = form.closer(containers_.back().tail);
  const std::string_view text = input_.text;
  const std::size_t found = text.find(closer, value.searched);
  std::size_t end = found != kNowhere ? found : start_of_unfinished(text, value.searched, closer);
  spend((end - value.searched) / 64);
  value.searched = end;
  if (form.has_newline_after() && end > value.start && text[end - 1] == '\n') --end;
  const std::string_view body = text.substr(value.start, end - value.start);
  if (!value.is_string && !may_be_other_than_string(body)) {
    value.is_string = true;
    json_ += '"';
  }
  if (value.is_string) add_text(end);
  if (found == kNowhere) return wait();
  if (value.is_string) {
    json_ += '"';
    return go_to(&ParameterReader::read_end_of_value);
  }
  // A string inside a JSON container may hold the closer.
  value.runs_on = value.runs_on || (value.end.find(body) == kNowhere && value.end.in_string());
  if (value.runs_on) {
    const std::size_t size = value.end.find(text.substr(value.start));
    LongestMatch tail(input_, size == kNowhere ? text.size() : value.start + size);
    tail.offer({form.after(), containers_.back().tail},
               {.key_size = [&](std::string_view key) { return style_->parameter.key_size(key); }});
    if (size == kNowhere ? !input_.is_final : tail.is_undecided()) return Progress::waiting;
    Arena arena;
    if (size != kNowhere && tail.best() &&
        json::try_parse(text.substr(value.start, size), arena) != nullptr) {
      return go_to(&ParameterReader::read_json);
    }
  }
  at_ = end;
  add_readings(value.expected.allowed(readings_of(body)));
  return go_to(&ParameterReader::read_end_of_value);
}

bool ParameterReader::may_be_other_than_string(std::string_view start) const {
  const auto may_be = [&](json::Kind kind) {
    return value_->expected.may_be(kind) &&
           std::ranges::any_of(value_->forms,
                               [&](const ValueForm* form) { return form->writes(kind); });
  };
  if (start.starts_with('[')) return may_be(json::Kind::array);
  if (start.starts_with('{')) return may_be(json::Kind::object);
  const bool may_be_word =
      may_be(json::Kind::number) || may_be(json::Kind::boolean) || may_be(json::Kind::null);
  if (start.empty()) return may_be_word || may_be(json::Kind::array) || may_be(json::Kind::object);
  spend(start.size() / 16);
  return may_be_word && start.find_first_not_of(kWordCharacters) == kNowhere;
}

Expected::Readings ParameterReader::readings_of(std::string_view text) const {
  Expected::Readings readings;
  Arena arena;
  const std::string_view constant = python_constant(text);
  const std::string_view spelled = constant.empty() ? text : constant;
  if (const json::Value* value = json::try_parse(spelled, arena)) {
    const bool is_python = form_with(Placeholder::python, value->kind) != nullptr &&
                           (!constant.empty() || value->kind == json::Kind::number);
    const bool is_json = constant.empty() && form_with(Placeholder::json, value->kind) != nullptr;
    if (value->kind != json::Kind::string && (is_python || is_json)) readings.emplace_back(spelled);
  }
  if (form_with(Placeholder::text) != nullptr) readings.push_back(json::spell(text));
  if (text.empty() && form_with(Placeholder::items) != nullptr) readings.emplace_back("[]");
  if (text.empty() && form_with(Placeholder::parameters) != nullptr) readings.emplace_back("{}");
  return readings;
}

// One of Python's strings, after its opening quote.
Progress ParameterReader::read_quoted() {
  const std::string_view text = input_.text;
  const char quote = text[value_->start];
  while (true) {
    spend();
    add_text(std::min(text.find_first_of(std::string{quote, '\\'}, at_), text.size()));
    if (at_ == text.size()) return wait();
    if (text[at_] == quote) break;
    std::string character;
    const std::size_t size = read_python_escape(text.substr(at_), character);
    if (size == 0) return wait();
    json::append_escaped(json_, character);
    at_ += size;
  }
  ++at_;
  json_ += '"';
  return go_to(&ParameterReader::read_end_of_value);
}

// A string, an array or an object, as JSON.
Progress ParameterReader::read_json() {
  const std::string_view text = input_.text.substr(value_->start);
  const std::size_t size = value_->end.find(text);
  Arena arena;
  if (size != kNowhere && json::try_parse(text.substr(0, size), arena) == nullptr) {
    at_ = value_->start;
    return Progress::failed;
  }
  const std::string_view more = text.substr(0, size).substr(at_ - value_->start);
  json_ += more;
  at_ += more.size();
  return size == kNowhere ? wait() : go_to(&ParameterReader::read_end_of_value);
}

// A number or a constant.
Progress ParameterReader::read_word() {
  const std::size_t end = input_.text.find_first_not_of(kWordCharacters, at_);
  if (end == kNowhere) return wait();
  Expected::Readings readings = readings_of(input_.text.substr(at_, end - at_));
  if (readings.empty()) return Progress::failed;
  add_readings(std::move(readings));
  at_ = end;
  return go_to(&ParameterReader::read_end_of_value);
}

Progress ParameterReader::read_end_of_value() {
  Container& container = containers_.back();
  const Meanings meanings{
      .key_size = [&](std::string_view key) { return style_->parameter.key_size(key); }};
  LongestMatch match(input_, at_);
  if (value_) {
    for (const ValueForm* form : value_->forms)
      match.offer({form->after(), container.tail}, meanings);
  } else {
    match.offer({container.tail}, meanings);
  }
  if (match.is_undecided()) return Progress::waiting;
  if (!match.best()) return fail(match);
  at_ = match.best()->end;
  if (container.joins_members) {
    auto& [start, end] = container.ranges.back();
    end = json_.size();
    Expected::Readings& readings = container.members.back().readings;
    if (readings.empty()) readings.push_back(json_.substr(start));
  }
  return go_to(&ParameterReader::read_gap);
}

const ValueForm* ParameterReader::form_with(Placeholder body,
                                            std::optional<json::Kind> kind) const {
  const auto form = std::ranges::find_if(value_->forms, [&](const ValueForm* candidate) {
    return candidate->body() == body && (!kind || candidate->writes(*kind));
  });
  return form != value_->forms.end() ? *form : nullptr;
}

// Takes the input up to `end` as more of a string.
void ParameterReader::add_text(std::size_t end) {
  if (end <= at_) return;
  json::append_escaped(json_, input_.text.substr(at_, end - at_));
  at_ = end;
}

void ParameterReader::add_readings(Expected::Readings readings) {
  Container& container = containers_.back();
  if (readings.size() > 1 && container.joins_members && held_from_ == kNowhere) {
    held_from_ = json_.size();
    held_depth_ = containers_.size();
  }
  json_ += readings.front();
  if (container.joins_members) container.members.back().readings = std::move(readings);
}

}  // namespace guideway::style
