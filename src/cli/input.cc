#include "cli/input.h"

#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

#include "cli/display.h"
#include "cli/mismatch.h"
#include "support/format.h"
#include "support/text.h"

namespace guideway::cli {
namespace {

// "-" is standard input.
std::string read_file(const std::string& path) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> opened(
      path == "-" ? nullptr : std::fopen(path.c_str(), "rb"), std::fclose);
  std::FILE* file = path == "-" ? stdin : opened.get();
  std::string bytes;
  std::string block(std::size_t{1} << 16, '\0');
  while (file != nullptr && std::feof(file) == 0 && std::ferror(file) == 0) {
    bytes.append(block, 0, std::fread(block.data(), 1, block.size(), file));
  }
  if (file == nullptr || std::ferror(file) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot read " + path);
  }
  return std::string(without_byte_order_mark(bytes));
}

std::string_view without_last_line_ends(std::string_view text) {
  return text.substr(0, text.find_last_not_of("\r\n") + 1);
}

// The pattern in a file, without the blank lines at its end.
std::string pattern_in(std::string_view file) {
  const std::size_t last = file.find_last_not_of(" \t\r\n");
  if (last == std::string_view::npos) throw std::runtime_error("the regex file is blank");
  const std::string_view pattern = file.substr(0, file.find_first_of("\r\n", last));
  if (pattern.size() > last + 1 || pattern.find_first_of("\r\n") != std::string_view::npos) {
    std::fputs("warning: the regex file's line breaks or last spaces must be matched too\n",
               stderr);
  }
  return std::string(pattern);
}

Vocabulary load_vocabulary(const Arguments& arguments) {
  VocabularyOptions options;
  if (arguments.tokenizer) {
    if (!arguments.eos.empty()) options.eos_token_ids = arguments.eos;
    try {
      return Vocabulary::from_file(*arguments.tokenizer, options);
    } catch (const Error& error) {
      std::string message = error.what();
      constexpr std::string_view kOption = "eos_token_ids";
      const std::size_t place = message.find(kOption);
      if (place != std::string::npos) message.replace(place, kOption.size(), "--eos");
      throw std::runtime_error(message);
    }
  }
  std::vector<std::string> tokens(256);
  for (std::size_t byte = 0; byte < tokens.size(); ++byte) tokens[byte] = static_cast<char>(byte);
  tokens.emplace_back("<eos>");
  options.eos_token_ids = std::vector<TokenId>{256};
  return Vocabulary::from_tokens(tokens, options);
}

Constraint compile_tools(const Compiler& compiler, std::string_view tools,
                         const JsonSchemaOptions& schema, const Arguments& arguments) {
  ToolOptions options;
  const KeyOrder key_order = arguments.key_order.value_or(options.arguments.key_order);
  options.arguments = schema;
  options.arguments.key_order = key_order;
  options.thinking = arguments.thinking.value_or(options.thinking);
  if (arguments.tool_choice == "required") {
    options.tool_choice = ToolChoice::required;
  } else if (arguments.tool_choice == "none") {
    options.tool_choice = ToolChoice::none;
  } else if (arguments.tool_choice != "auto") {
    options.tool_choice = ToolChoice::function;
    options.function = arguments.tool_choice;
  }
  return compiler.tools(tools, ToolFormat::named(arguments.tool_format), options);
}

Constraint compile_source(const Compiler& compiler, std::string_view source,
                          const Arguments& arguments) {
  JsonSchemaOptions schema = arguments.schema;
  schema.key_order = arguments.key_order.value_or(schema.key_order);
  for (const std::string& document : arguments.documents) {
    const std::size_t equals = document.rfind('=');
    if (equals == std::string::npos) throw std::runtime_error("--document takes URI=FILE");
    schema.documents[document.substr(0, equals)] = read_file(document.substr(equals + 1));
  }
  switch (arguments.kind) {
    case Kind::schema:
      return compiler.json_schema(source, schema);
    case Kind::json:
      return compiler.json({static_cast<const JsonLayout&>(schema)});
    case Kind::regex:
      return compiler.regex(source);
    case Kind::ebnf:
      return compiler.ebnf(source);
    case Kind::lark:
      return compiler.lark(source);
    case Kind::choice:
      return compiler.choice(arguments.choices);
    case Kind::substring:
      return compiler.substring(source, arguments.substring);
    case Kind::request:
      return compiler.request(source, schema);
    case Kind::structural_tag:
      return compiler.structural_tag(source, schema);
    case Kind::tools:
      return compile_tools(compiler, source, schema, arguments);
    case Kind::any_text:
      break;
  }
  return compiler.free_text();
}

Constraint compile(const Compiler& compiler, std::string_view source, const Arguments& arguments) {
  Constraint constraint = compile_source(compiler, source, arguments);
  if (arguments.thinking && arguments.kind != Kind::tools) {
    constraint = compiler.reasoning(constraint, {.thinking = *arguments.thinking});
  }
  if (arguments.banned.empty()) return constraint;
  return compiler.ban_words(arguments.banned, constraint, arguments.ban);
}

// Undoes what an editor may have done to an output's line ends, if it does not match as it is.
std::string as_meant(const Constraint& constraint, const std::string& saved) {
  std::string fed;
  for (std::size_t i = 0; i < saved.size(); ++i) {
    if (saved.compare(i, 2, "\r\n") != 0) fed += saved[i];
  }
  std::string trimmed(without_last_line_ends(fed));
  if (trimmed == saved) return trimmed;
  std::vector<std::string> readings = {saved, fed};
  if (trimmed != fed) readings.push_back(trimmed + '\n');
  for (std::size_t i = 0; i < readings.size(); ++i) {
    if ((i == 0 || readings[i] != readings[i - 1]) && !find_mismatch(constraint, readings[i])) {
      return readings[i];
    }
  }
  return trimmed;
}

// The inverse of locate().
std::size_t offset_of(std::string_view text, const Location& location) {
  std::size_t offset = 0;
  for (std::size_t line = 1; line < location.line && offset < text.size(); ++offset) {
    if (text[offset] == '\n') ++line;
  }
  for (std::size_t column = 1; column < location.column && offset < text.size(); ++column) {
    if (!read_utf8(text, offset)) ++offset;
  }
  return offset;
}

void report(const Error& error, std::string_view source, const Arguments& arguments) {
  const Painter paint{arguments.color && is_terminal(stderr)};
  const std::string file = arguments.source_path ? *arguments.source_path + ": " : "";
  fmt::print(stderr, "{}{}: {}\n", visible(file), paint(Color::red, to_string(error.code())),
             visible(error.what()));
  // Beside a pointer or other documents, the line may be one of another text.
  const Location& place = error.location();
  if (place.line == 0 || place.pointer || source.empty() || !arguments.documents.empty()) return;
  fmt::print(stderr, "{}", excerpt(source, offset_of(source, place), paint));
}

}  // namespace

std::optional<Constraint> load_constraint(const Arguments& arguments) {
  const Compiler compiler(load_vocabulary(arguments));
  std::string source = arguments.pattern;
  if (arguments.source_path) {
    source = read_file(*arguments.source_path);
    if (arguments.kind == Kind::regex) source = pattern_in(source);
  }
  try {
    Constraint constraint = compile(compiler, source, arguments);
    for (const Unenforced& note : constraint.unenforced()) {
      fmt::print(stderr, "not enforced: {}{}{}\n", visible(note.pointer),
                 note.pointer.empty() ? "" : ": ", visible(note.reason));
    }
    return constraint;
  } catch (const Error& error) {
    report(error, source, arguments);
    return std::nullopt;
  }
}

std::vector<Text> load_texts(const Constraint& constraint, const Arguments& arguments) {
  std::vector<Text> texts;
  texts.reserve(arguments.texts.size() + arguments.text_paths.size());
  for (const std::string& text : arguments.texts) texts.push_back({"text", text});
  for (const std::string& path : arguments.text_paths) {
    texts.push_back({path == "-" ? "stdin" : path, as_meant(constraint, read_file(path))});
  }
  return texts;
}

}  // namespace guideway::cli
