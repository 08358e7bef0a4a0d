#include "frontend/agent/turn_reader.h"

#include <algorithm>
#include <utility>

#include "frontend/schema/states/context.h"
#include "support/text.h"
#include "support/work.h"

namespace guideway::agent {

using style::LongestMatch;
using style::Placeholder;
using style::Segments;

namespace {

void add_first_bytes(Segments segments, std::bitset<256>& bytes) {
  for (const std::string& opening : openings(segments)) {
    opening.empty() ? bytes.set() : bytes.set(static_cast<std::uint8_t>(opening.front()));
  }
}

}  // namespace

TurnReader::TurnReader(const Format& format, const ToolList& list, const ToolOptions& options,
                       grammar::Workspace& workspace)
    : format_(format), list_(list), options_(options), workspace_(workspace) {
  // Calls that follow free text start as a trigger does.
  for (const Trigger& trigger : format.triggers) add_first_bytes(trigger.segments(), ends_text_);
  for (const style::Template* form : {&format.answer, &format.preamble}) {
    if (!form->between(1).empty()) add_first_bytes(form->between(1), ends_text_);
  }
  if (format.reasoning) add_first_bytes(format.reasoning->between(1), ends_text_);
  if (format.reasoning && options.thinking == Thinking::started)
    step_ = &TurnReader::read_reasoning;
}

std::vector<ReplyDelta> TurnReader::read(style::Input input) {
  input_ = input;
  Progress progress = Progress::going;
  while (progress == Progress::going) {
    spend();
    progress = (this->*step_)();
  }
  if (progress != Progress::failed) return std::exchange(deltas_, {});
  throw Error(ErrorCode::syntax,
              at_ == input.text.size()
                  ? "the output ends too soon for its format"
                  : "the output leaves its format, or names an unknown tool, at " +
                        quote(input.text.substr(at_)),
              locate(input.text, at_));
}

TurnReader::Progress TurnReader::go_to(Step step, std::size_t at) {
  step_ = step;
  at_ = at;
  return Progress::going;
}

TurnReader::Progress TurnReader::fail(std::size_t at) {
  at_ = at;
  return Progress::failed;
}

void TurnReader::add(Kind kind, std::string_view text) {
  if (text.empty()) return;
  if (deltas_.empty() || deltas_.back().kind != kind || kind == Kind::name) {
    deltas_.push_back(
        {kind, "", kind == Kind::reasoning || kind == Kind::content ? 0 : calls_ - 1});
  }
  deltas_.back().text += text;
}

// At the start of the turn, or after a thinking block.
TurnReader::Progress TurnReader::read_start() {
  const bool must_think =
      format_.reasoning && options_.thinking == Thinking::required && !has_thought_;
  const bool may_think = format_.reasoning && options_.thinking != Thinking::off &&
                         (!has_thought_ || format_.data.repeats_reasoning);
  LongestMatch match(input_, at_);
  const Heads heads = must_think ? Heads() : offer_calls(match, format_.begin.segments());
  const auto offer = [&](bool may, const style::Template& form) {
    return may ? match.offer({form.between(0)}) : std::nullopt;
  };
  const std::optional<std::size_t> thought =
      may_think ? offer(true, *format_.reasoning) : std::nullopt;
  const std::optional<std::size_t> answer = offer(!must_think, format_.answer);
  const std::optional<std::size_t> preamble = offer(!must_think, format_.preamble);
  if (match.is_undecided()) return Progress::waiting;
  if (!match.best()) return fail(match.furthest());
  if (const std::optional<Progress> progress = start_call(match, heads)) return *progress;
  // A block whose opening is only a token that was never written is no block.
  if (match.is_best(thought) && (must_think || *thought > 0))
    return go_to(&TurnReader::read_reasoning, match.best()->end);
  start_text(match.is_best(answer), match.is_best(preamble));
  return go_to(&TurnReader::read_text, match.best()->end);
}

TurnReader::Progress TurnReader::read_reasoning() {
  has_thought_ = true;
  const std::size_t start = at_;
  for (;; ++at_) {
    if (at_ < input_.text.size() && !ends_text_[static_cast<std::uint8_t>(input_.text[at_])])
      continue;
    LongestMatch match(input_, at_);
    match.offer({format_.reasoning->between(1)});
    if (!match.best() && !match.is_undecided() && at_ < input_.text.size()) continue;
    add(Kind::reasoning, input_.text.substr(start, at_ - start));
    if (match.is_undecided()) return Progress::waiting;
    return match.best() ? go_to(&TurnReader::read_start, match.best()->end) : Progress::failed;
  }
}

void TurnReader::start_text(bool may_be_answer, bool may_be_preamble) {
  may_be_answer_ = may_be_answer;
  may_be_preamble_ = may_be_preamble;
  is_blank_ = true;
}

TurnReader::Progress TurnReader::read_text() {
  for (const std::size_t start = at_;; ++at_) {
    const bool is_last = at_ == input_.text.size();
    if (is_last || ends_text_[static_cast<std::uint8_t>(input_.text[at_])]) {
      if (const std::optional<Progress> progress = end_text(start)) return *progress;
    }
    is_blank_ = is_blank_ && style::kSpaces.find(input_.text[at_]) != std::string_view::npos;
  }
}

std::optional<TurnReader::Progress> TurnReader::end_text(std::size_t start) {
  const Segments after_answer = format_.answer.between(1);
  const Segments after_preamble = format_.preamble.between(1);
  LongestMatch match(input_, at_);
  Heads heads;
  std::optional<std::size_t> answer;
  if (may_be_answer_ && !after_answer.empty()) answer = match.offer({after_answer});
  std::optional<std::size_t> preamble;
  if (may_be_preamble_ && !after_preamble.empty()) preamble = match.offer({after_preamble});
  if (may_be_preamble_ && after_preamble.empty())
    heads = offer_calls(match, after_space(format_.begin.segments()));
  const bool is_last = at_ == input_.text.size();
  LongestMatch trigger(input_, at_);
  const bool is_triggered_here = !match.best() && !is_last && is_triggered(trigger);
  const bool must_wait =
      match.is_undecided() || trigger.is_undecided() || (is_last && !input_.is_final);
  if (!match.best() && !must_wait && !is_triggered_here && !is_last) return std::nullopt;
  add(Kind::content, input_.text.substr(start, at_ - start));
  if (must_wait) return Progress::waiting;
  if (!match.best())
    return is_last && may_be_answer_ && after_answer.empty() ? Progress::done
                                                             : fail(match.furthest());
  if (const std::optional<Progress> progress = start_call(match, heads)) return progress;
  start_text(match.is_best(answer), match.is_best(preamble));
  return go_to(&TurnReader::read_after_text, match.best()->end);
}

bool TurnReader::is_triggered(LongestMatch& match) const {
  for (const Trigger& trigger : format_.triggers) {
    if (is_blank_ || !trigger.is_anchored())
      match.offer({trigger.segments()}, {.names = &list_.names, .any_json_name = true});
  }
  return match.best().has_value();
}

TurnReader::Progress TurnReader::read_after_text() {
  if (!may_be_preamble_ || (may_be_answer_ && at_ == input_.text.size())) return read_end();
  LongestMatch match(input_, at_);
  const Heads heads = offer_calls(match, format_.begin.segments());
  if (match.is_undecided()) return Progress::waiting;
  const std::optional<Progress> progress = start_call(match, heads);
  return progress ? *progress : fail(match.furthest());
}

TurnReader::Heads TurnReader::offer_calls(LongestMatch& match, Segments before) const {
  Heads heads;
  for (const style::Template& form : format_.calls) {
    heads.emplace_back(&form, match.offer({before, form.before(1)}, {.names = &list_.names}));
  }
  return heads;
}

std::optional<TurnReader::Progress> TurnReader::start_call(const LongestMatch& match,
                                                           const Heads& heads) {
  forms_.clear();
  for (const auto& [form, size] : heads) {
    if (match.is_best(size) &&
        (forms_.empty() || form->placeholder(1) == forms_.front()->placeholder(1)))
      forms_.push_back(form);
  }
  if (forms_.empty()) return std::nullopt;
  const style::Match& head = *match.best();
  const auto& [written, index] = *head.name;
  const std::string& prefix = format_.data.function_prefix;
  ++calls_;
  add(Kind::name,
      std::string_view(written).substr(written.starts_with(prefix) ? prefix.size() : 0));
  add(Kind::id, head.id);
  given_ = 0;
  if (forms_.front()->placeholder(1) == Placeholder::arguments) {
    end_of_arguments_ = {};
    return go_to(&TurnReader::read_arguments, head.end);
  }
  if (!schemas_.contains(index)) {
    const Tool& tool = list_.tools[index];
    try {
      const schema::Root root = read_values(
          tool.parameters.value(),
          notation_of(format_, Placeholder::parameters, tool.is_strict, options_.arguments),
          workspace_);
      schemas_.try_emplace(index, root.context.normal, std::vector{root.shape});
    } catch (const Error& error) {
      tool.parameters.fail_within(error);
    }
  }
  parameters_.emplace(*format_.parameters, schemas_.at(index), head.end);
  return go_to(&TurnReader::read_parameters, head.end);
}

TurnReader::Progress TurnReader::read_arguments() {
  const std::string_view rest = input_.text.substr(at_);
  if (!rest.empty() && rest.front() != '{') return Progress::failed;
  const std::size_t size = end_of_arguments_.find(rest);
  const std::string_view text = rest.substr(0, size);
  add(Kind::arguments, text.substr(std::exchange(given_, text.size())));
  if (size == std::string_view::npos)
    return input_.is_final ? fail(input_.text.size()) : Progress::waiting;
  Arena arena;
  return json::try_parse(text, arena) != nullptr ? go_to(&TurnReader::read_tail, at_ + size)
                                                 : Progress::failed;
}

TurnReader::Progress TurnReader::read_parameters() {
  const Progress progress = parameters_->read(input_);
  const std::string_view text = parameters_->settled();
  add(Kind::arguments, text.substr(std::exchange(given_, text.size())));
  at_ = parameters_->at();
  return progress == Progress::done ? go_to(&TurnReader::read_tail, at_) : progress;
}

TurnReader::Progress TurnReader::read_tail() {
  LongestMatch match(input_, at_);
  for (const style::Template* form : forms_) match.offer({form->between(2)});
  if (match.is_undecided()) return Progress::waiting;
  if (!match.best()) return fail(match.furthest());
  add(Kind::id, match.best()->id);
  return go_to(&TurnReader::read_after_call, match.best()->end);
}

TurnReader::Progress TurnReader::read_after_call() {
  LongestMatch match(input_, at_);
  const Heads heads = offer_calls(match, format_.separator.segments());
  match.offer({format_.end.segments()});
  if (match.is_undecided()) return Progress::waiting;
  if (const std::optional<Progress> progress = start_call(match, heads)) return *progress;
  const bool goes_on = format_.data.text_after_calls;
  if (!match.best() || (!goes_on && match.best()->end < match.furthest()))
    return fail(match.furthest());
  start_text(true, true);
  return go_to(goes_on ? &TurnReader::read_text : &TurnReader::read_end, match.best()->end);
}

TurnReader::Progress TurnReader::read_end() {
  return at_ == input_.text.size() ? Progress::done : Progress::failed;
}

}  // namespace guideway::agent
