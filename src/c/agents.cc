#include <deque>
#include <utility>

#include "c/boundary.h"
#include "frontend/agent/known_formats.h"

using namespace guideway;
using namespace guideway::c;

// A reader, and the deltas of its latest call.
struct guideway_reply_reader {  // NOLINT(readability-identifier-naming)
  guideway_reply_deltas keep(std::vector<ReplyDelta> latest) {
    deltas = std::move(latest);
    views.clear();
    for (const ReplyDelta& delta : deltas)
      views.push_back({static_cast<int>(delta.kind), text_of(delta.text), delta.call});
    return {views.data(), views.size()};
  }

  ReplyReader reader;
  std::vector<ReplyDelta> deltas = {};
  std::vector<guideway_reply_delta> views = {};
};

namespace {

std::vector<guideway_text> texts_of(const std::vector<std::string>& strings) {
  std::vector<guideway_text> texts(strings.size());
  for (size_t i = 0; i < strings.size(); ++i) texts[i] = text_of(strings[i]);
  return texts;
}

// A format, and the arrays that its C struct points to.
class StoredFormat {
 public:
  explicit StoredFormat(ToolFormat format) : format_(std::move(format)) {
    for (const auto& [name, token] : format_.token_ids)
      token_ids_.push_back({text_of(name), token});
    for (const auto& [name, templates] : format_.values) {
      const std::vector<guideway_text>& texts = templates_.emplace_back(texts_of(templates));
      values_.push_back({text_of(name), {texts.data(), texts.size()}});
    }
  }
  StoredFormat(const StoredFormat&) = delete;
  StoredFormat& operator=(const StoredFormat&) = delete;

  void describe(guideway_tool_format& format) const {
    format.triggers = {triggers_.data(), triggers_.size()};
    format.begin = text_of(format_.begin);
    format.calls = {calls_.data(), calls_.size()};
    format.separator = text_of(format_.separator);
    format.end = text_of(format_.end);
    format.parallel = format_.parallel;
    format.parameter = text_of(format_.parameter);
    format.answer = text_of(format_.answer);
    format.preamble = text_of(format_.preamble);
    format.reasoning = text_of(format_.reasoning);
    format.stops = {stops_.data(), stops_.size()};
    format.token_ids = token_ids_.data();
    format.token_id_count = token_ids_.size();
    format.values = values_.data();
    format.value_count = values_.size();
    format.function_prefix = text_of(format_.function_prefix);
    format.text_after_calls = format_.text_after_calls;
    format.repeats_reasoning = format_.repeats_reasoning;
  }

 private:
  ToolFormat format_;
  std::vector<guideway_text> triggers_ = texts_of(format_.triggers);
  std::vector<guideway_text> calls_ = texts_of(format_.calls);
  std::vector<guideway_text> stops_ = texts_of(format_.stops);
  std::vector<guideway_named_token> token_ids_;
  std::deque<std::vector<guideway_text>> templates_;
  std::vector<guideway_named_texts> values_;
};

// What C callers may point to for as long as the process lasts.
struct BuiltIns {
  BuiltIns() {
    for (const std::string& name : names) formats.emplace_back(ToolFormat::named(name));
  }

  static const BuiltIns& get() {
    static const BuiltIns built_ins;
    return built_ins;
  }

  std::vector<std::string> names = ToolFormat::names();
  std::vector<guideway_text> name_texts = texts_of(names);
  std::deque<StoredFormat> formats;
  StoredFormat blank{ToolFormat()};
  ReasoningOptions reasoning;
};

class StoredReply : public guideway_reply {
 public:
  explicit StoredReply(Reply reply) : guideway_reply(), reply_(std::move(reply)) {
    for (const ToolCall& call : reply_.calls) {
      calls_.push_back({text_of(call.name), text_of(call.arguments), text_of(call.id)});
    }
    reasoning = text_of(reply_.reasoning);
    content = text_of(reply_.content);
    calls = calls_.data();
    call_count = calls_.size();
  }

 private:
  Reply reply_;
  std::vector<guideway_tool_call> calls_;
};

ToolFormat tool_format_of(const guideway_tool_format* given) {
  const guideway_tool_format& format = checked(&need(given, "the format"));
  ToolFormat result;
  result.triggers = strings_of(format.triggers, "a trigger");
  result.begin = view_of(format.begin, "begin");
  result.calls = strings_of(format.calls, "a call");
  result.separator = view_of(format.separator, "separator");
  result.end = view_of(format.end, "end");
  result.parallel = format.parallel;
  result.parameter = view_of(format.parameter, "parameter");
  result.answer = view_of(format.answer, "answer");
  result.preamble = view_of(format.preamble, "preamble");
  result.reasoning = view_of(format.reasoning, "reasoning");
  result.stops = strings_of(format.stops, "a stop");
  for (const auto& [name, token] : span_of(format.token_ids, format.token_id_count, "token_ids")) {
    result.token_ids[std::string(view_of(name, "a token's name"))] = token;
  }
  for (const auto& [name, texts] : span_of(format.values, format.value_count, "values")) {
    result.values[std::string(view_of(name, "a value's name"))] = strings_of(texts, "a value");
  }
  result.function_prefix = view_of(format.function_prefix, "function_prefix");
  result.text_after_calls = format.text_after_calls;
  result.repeats_reasoning = format.repeats_reasoning;
  return result;
}

ToolOptions tool_options_of(const guideway_tool_options* options) {
  ToolOptions result;
  if (options == nullptr) return result;
  result.tool_choice = enum_of(checked(options).tool_choice, ToolChoice::function, "tool_choice");
  result.function = view_of(options->function, "function");
  result.parallel = options->parallel;
  result.thinking = enum_of(options->thinking, Thinking::started, "thinking");
  result.max_thinking_tokens = count_of(options->max_thinking_tokens);
  if (options->arguments != nullptr) result.arguments = schema_options_of(options->arguments);
  if (options->allowed_tools.data != nullptr)
    result.allowed_tools = strings_of(options->allowed_tools, "an allowed tool");
  return result;
}

ReasoningOptions reasoning_options_of(const guideway_reasoning_options* options) {
  if (options == nullptr) return {};
  return {std::string(view_of(checked(options).format, "format")),
          enum_of(options->thinking, Thinking::started, "thinking"), count_of(options->max_tokens)};
}

template <typename Output>
guideway_reply* new_reply(const guideway_compiler* compiler, const Output& output,
                          guideway_text tools, const guideway_tool_format* format,
                          const guideway_tool_options* options) {
  return new StoredReply(need(compiler, "the compiler")
                             .read_reply(output, view_of(tools, "the list of tools"),
                                         tool_format_of(format), tool_options_of(options)));
}

}  // namespace

guideway_status guideway_reasoning_options_init(guideway_reasoning_options* options, size_t size) {
  return initialize(options, size, [](guideway_reasoning_options& defaults) {
    const ReasoningOptions& model = BuiltIns::get().reasoning;
    defaults.format = text_of(model.format);
    defaults.thinking = static_cast<int>(model.thinking);
    defaults.max_tokens = GUIDEWAY_UNSET;
  });
}

guideway_status guideway_compile_reasoning(const guideway_compiler* compiler,
                                           const guideway_constraint* answer,
                                           const guideway_reasoning_options* options,
                                           guideway_constraint** constraint) {
  return compile(compiler, constraint, [&](const Compiler& self) {
    return self.reasoning(need(answer, "the answer"), reasoning_options_of(options));
  });
}

guideway_status guideway_tool_format_init(guideway_tool_format* format, size_t size) {
  return initialize(format, size, [](guideway_tool_format& defaults) {
    BuiltIns::get().blank.describe(defaults);
  });
}

guideway_status guideway_tool_format_named(guideway_tool_format* format, size_t size,
                                           guideway_text name) {
  return initialize(format, size, [&](guideway_tool_format& defaults) {
    BuiltIns::get().formats[agent::known_format_index(view_of(name, "the name"))].describe(
        defaults);
  });
}

guideway_status guideway_tool_format_names(guideway_texts* names) {
  return answer(names, [] {
    const std::vector<guideway_text>& texts = BuiltIns::get().name_texts;
    return guideway_texts{texts.data(), texts.size()};
  });
}

guideway_status guideway_tool_options_init(guideway_tool_options* options, size_t size) {
  return initialize(options, size, [](guideway_tool_options& defaults) {
    const ToolOptions model;
    defaults.tool_choice = static_cast<int>(model.tool_choice);
    defaults.parallel = model.parallel;
    defaults.thinking = static_cast<int>(model.thinking);
    defaults.max_thinking_tokens = GUIDEWAY_UNSET;
  });
}

guideway_status guideway_compile_tools(const guideway_compiler* compiler, guideway_text tools,
                                       const guideway_tool_format* format,
                                       const guideway_tool_options* options,
                                       guideway_constraint** constraint) {
  return compile(compiler, constraint, [&](const Compiler& self) {
    return self.tools(view_of(tools, "the list of tools"), tool_format_of(format),
                      tool_options_of(options));
  });
}

guideway_status guideway_read_reply(const guideway_compiler* compiler, guideway_text output,
                                    guideway_text tools, const guideway_tool_format* format,
                                    const guideway_tool_options* options, guideway_reply** reply) {
  return answer(reply, [&] {
    return new_reply(compiler, view_of(output, "the output"), tools, format, options);
  });
}

guideway_status guideway_read_reply_tokens(const guideway_compiler* compiler,
                                           guideway_tokens output, guideway_text tools,
                                           const guideway_tool_format* format,
                                           const guideway_tool_options* options,
                                           guideway_reply** reply) {
  return answer(reply, [&] {
    return new_reply(compiler, ids_of(output, "the output"), tools, format, options);
  });
}

void guideway_reply_free(guideway_reply* reply) { delete static_cast<StoredReply*>(reply); }

guideway_status guideway_reply_reader_new(const guideway_compiler* compiler, guideway_text tools,
                                          const guideway_tool_format* format,
                                          const guideway_tool_options* options,
                                          guideway_reply_reader** reader) {
  return create(reader, [&] {
    return need(compiler, "the compiler")
        .reply_reader(view_of(tools, "the list of tools"), tool_format_of(format),
                      tool_options_of(options));
  });
}

guideway_status guideway_reply_reader_read(guideway_reply_reader* reader, guideway_tokens tokens,
                                           guideway_reply_deltas* deltas) {
  return answer(deltas, [&] {
    guideway_reply_reader& self = need(reader, "the reader");
    return self.keep(self.reader.read(span_of(tokens.data, tokens.size, "the tokens")));
  });
}

guideway_status guideway_reply_reader_read_text(guideway_reply_reader* reader, guideway_text text,
                                                guideway_reply_deltas* deltas) {
  return answer(deltas, [&] {
    guideway_reply_reader& self = need(reader, "the reader");
    return self.keep(self.reader.read_text(view_of(text, "the text")));
  });
}

guideway_status guideway_reply_reader_finish(guideway_reply_reader* reader,
                                             guideway_reply_deltas* deltas) {
  return answer(deltas, [&] {
    guideway_reply_reader& self = need(reader, "the reader");
    return self.keep(self.reader.finish());
  });
}

guideway_status guideway_reply_reader_reply(const guideway_reply_reader* reader,
                                            guideway_reply** reply) {
  return answer(reply, [&]() -> guideway_reply* {
    return new StoredReply(need(reader, "the reader").reader.reply());
  });
}

void guideway_reply_reader_free(guideway_reply_reader* reader) { delete reader; }
