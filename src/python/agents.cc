#include <array>
#include <type_traits>

#include "bindings.h"
#include "options.h"

namespace guideway::python {
namespace {

nb::object from_agents(const char* name) {
  return nb::module_::import_("guideway._agents").attr(name);
}

Text request_text(nb::handle request) {
  return is_text(request) ? Text(request) : Text(from_agents("to_text")(request));
}

Text tools_text(nb::handle tools) {
  return is_text(tools) ? Text(tools) : Text(from_agents("tools_text")(tools));
}

template <typename Visit>
void for_each_field(ToolFormat& format, const Visit& visit) {
  visit("triggers", format.triggers);
  visit("begin", format.begin);
  visit("calls", format.calls);
  visit("separator", format.separator);
  visit("end", format.end);
  visit("parallel", format.parallel);
  visit("parameter", format.parameter);
  visit("answer", format.answer);
  visit("preamble", format.preamble);
  visit("reasoning", format.reasoning);
  visit("stops", format.stops);
  visit("token_ids", format.token_ids);
  visit("values", format.values);
  visit("function_prefix", format.function_prefix);
  visit("text_after_calls", format.text_after_calls);
  visit("repeats_reasoning", format.repeats_reasoning);
}

nb::dict fields_of_format(nb::handle name) {
  ToolFormat format = ToolFormat::named(Text(name).view());
  nb::dict fields;
  for_each_field(format, [&](const char* field, const auto& value) { fields[field] = value; });
  return fields;
}

ToolFormat tool_format(nb::handle given) {
  if (is_text(given)) return ToolFormat::named(Text(given).view());
  if (!nb::isinstance(given, from_agents("ToolFormat"))) {
    nb::raise_type_error("format must be a name or a ToolFormat, not %s",
                         nb::inst_name(given).c_str());
  }
  ToolFormat format;
  for_each_field(format, [&](const char* field, auto& value) {
    value = argument<std::remove_reference_t<decltype(value)>>(field, given.attr(field));
  });
  return format;
}

Thinking named_thinking(const std::string& name) {
  return named_option<Thinking>("thinking", name,
                                {{"off", Thinking::off},
                                 {"optional", Thinking::optional},
                                 {"required", Thinking::required},
                                 {"started", Thinking::started}});
}

nb::dict with_plain_choice(const nb::dict& keywords) {
  if (!keywords.contains("tool_choice") || is_text(keywords["tool_choice"])) return keywords;
  const nb::object plain = from_agents("with_plain_choice")(keywords);
  if (!plain.is_none()) return nb::cast<nb::dict>(plain);
  throw Error(ErrorCode::invalid_argument, std::string("tool_choice names no function: ") +
                                               nb::repr(keywords["tool_choice"]).c_str());
}

ToolOptions tool_options(const nb::kwargs& keywords) {
  ToolOptions options;
  for (const auto [key, value] : with_plain_choice(keywords)) {
    const std::string name(Text(key).view());
    if (name == "tool_choice" && nb::isinstance<nb::tuple>(value)) {
      options.tool_choice = ToolChoice::function;
      options.function = Text(value[0]).view();
    } else if (name == "tool_choice") {
      options.tool_choice = named_option<ToolChoice>(name, std::string(Text(value).view()),
                                                     {{"auto", ToolChoice::automatic},
                                                      {"required", ToolChoice::required},
                                                      {"none", ToolChoice::none}});
    } else if (name == "allowed_tools") {
      options.allowed_tools = argument<std::optional<std::vector<std::string>>>(name, value);
    } else if (name == "parallel") {
      options.parallel = argument<bool>(name, value);
    } else if (name == "thinking") {
      options.thinking = named_thinking(argument<std::string>(name, value));
    } else if (name == "max_thinking_tokens") {
      options.max_thinking_tokens = argument<std::optional<std::size_t>>(name, value);
    } else {
      set_schema_option(options.arguments, name, value);
    }
  }
  return options;
}

// What a turn's constraint and its reader are both made from.
struct ToolRequest {
  ToolRequest(nb::handle list, nb::handle given, const nb::kwargs& keywords)
      : tools(tools_text(list)), format(tool_format(given)), options(tool_options(keywords)) {}

  Text tools;
  ToolFormat format;
  ToolOptions options;
};

Constraint compile_tools(const Compiler& compiler, nb::handle tools, nb::handle given,
                         const nb::kwargs& keywords) {
  const ToolRequest request(tools, given, keywords);
  return without_gil(
      [&] { return compiler.tools(request.tools.view(), request.format, request.options); });
}

nb::object to_python(const Reply& reply) {
  nb::list calls;
  for (const ToolCall& call : reply.calls) {
    calls.append(from_agents("ToolCall")(call.name, call.arguments, to_str(call.id)));
  }
  return from_agents("Reply")(reply.reasoning, reply.content, calls);
}

const char* kind_of(const ReplyDelta& delta) {
  constexpr std::array kNames = {"reasoning", "content", "name", "id", "arguments"};
  return kNames[static_cast<std::size_t>(delta.kind)];
}

nb::object read_reply(const Compiler& compiler, nb::handle output, nb::handle tools,
                      nb::handle given, const nb::kwargs& keywords) {
  const ToolRequest request(tools, given, keywords);
  const auto read = [&](const auto& source) {
    return without_gil([&] {
      return compiler.read_reply(source, request.tools.view(), request.format, request.options);
    });
  };
  return to_python(is_text(output) ? read(Text(output).view())
                                   : read(argument<std::vector<TokenId>>("output", output)));
}

ReplyReader reply_reader(const Compiler& compiler, nb::handle tools, nb::handle given,
                         const nb::kwargs& keywords) {
  const ToolRequest request(tools, given, keywords);
  return without_gil(
      [&] { return compiler.reply_reader(request.tools.view(), request.format, request.options); });
}

// A reader's calls are short, so they keep the GIL, which also keeps them from overlapping.
void bind_reply_reader(nb::module_& module) {
  nb::class_<ReplyDelta>(module, "ReplyDelta")
      .def_prop_ro("kind", kind_of)
      .def_ro("text", &ReplyDelta::text)
      .def_ro("call", &ReplyDelta::call)
      .def("__repr__", [](const ReplyDelta& self) {
        return nb::str("ReplyDelta(kind={!r}, text={!r}, call={})")
            .format(kind_of(self), self.text, self.call);
      });
  const auto read = [](ReplyReader& self, nb::handle tokens) {
    TokenId token = 0;
    return nb::try_cast(tokens, token)
               ? self.read(token)
               : self.read(argument<std::vector<TokenId>>("tokens", tokens));
  };
  nb::class_<ReplyReader>(module, "ReplyReader")
      .def("read", read, nb::arg("tokens"))
      .def(
          "read_text",
          [](ReplyReader& self, nb::handle text) { return self.read_text(Text(text).view()); },
          nb::arg("text"))
      .def("finish", &ReplyReader::finish)
      .def_prop_ro("reply", [](const ReplyReader& self) { return to_python(Reply(self.reply())); });
}

template <Constraint (Compiler::*Method)(std::string_view, const JsonSchemaOptions&) const>
Constraint compile_request(const Compiler& compiler, nb::handle request,
                           const nb::kwargs& keywords) {
  const Text text = request_text(request);
  const JsonSchemaOptions options = schema_options(keywords);
  return without_gil([&] { return (compiler.*Method)(text.view(), options); });
}

Constraint compile_reasoning(const Compiler& compiler, const Constraint& answer,
                             const std::string& format, const std::string& thinking,
                             std::optional<std::size_t> max_tokens) {
  const ReasoningOptions options = {format, named_thinking(thinking), max_tokens};
  return without_gil([&] { return compiler.reasoning(answer, options); });
}

Constraint compile_special_token(const Compiler& compiler, nb::handle token) {
  if (is_text(token)) return compile_text<&Compiler::special_token>(compiler, token);
  const auto id = argument<TokenId>("token", token);
  return without_gil([&] { return compiler.special_token(id); });
}

Constraint compile_free_text(const Compiler& compiler, const nb::object& until,
                             std::optional<std::size_t> max_tokens) {
  const std::vector<std::string> markers = texts_of(
      is_text(until) ? std::vector{until} : argument<std::vector<nb::object>>("until", until));
  return without_gil([&] { return compiler.free_text(markers, max_tokens); });
}

}  // namespace

void bind_agents(nb::module_& module) {
  module.def("_tool_format", fields_of_format).def("_tool_format_names", ToolFormat::names);
  bind_reply_reader(module);
  const auto options = nb::arg("options");
  const auto max_tokens = nb::arg("max_tokens") = nb::none();
  const auto no_gil = nb::call_guard<nb::gil_scoped_release>();
  nb::borrow<nb::class_<Compiler>>(nb::type<Compiler>())
      .def("request", compile_request<&Compiler::request>, nb::arg("request"), options)
      .def("structural_tag", compile_request<&Compiler::structural_tag>, nb::arg("tag"), options)
      .def("tools", compile_tools, nb::arg("tools"), nb::arg("format"), options)
      .def("read_reply", read_reply, nb::arg("output"), nb::arg("tools"), nb::arg("format"),
           options)
      .def("reply_reader", reply_reader, nb::arg("tools"), nb::arg("format"), options)
      .def("reasoning", compile_reasoning, nb::arg("answer"), nb::kw_only(),
           nb::arg("format") = ReasoningOptions().format, nb::arg("thinking") = "optional",
           max_tokens)
      .def("sequence", &Compiler::sequence, nb::arg("parts"), no_gil)
      .def("alternative", &Compiler::alternative, nb::arg("options"), no_gil)
      .def("repeat", &Compiler::repeat, nb::arg("body"), nb::arg("min") = 0,
           nb::arg("max") = nb::none(), no_gil)
      .def("literal", compile_text<&Compiler::literal>, nb::arg("text"))
      .def("marker", compile_text<&Compiler::marker>, nb::arg("text"))
      .def("special_token", compile_special_token, nb::arg("token"))
      .def("free_text", compile_free_text, nb::arg("until") = nb::tuple(), nb::kw_only(),
           max_tokens);
}

}  // namespace guideway::python
