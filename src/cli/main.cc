#include <CLI/CLI.hpp>
#include <charconv>
#include <clocale>
#include <cstdlib>

#include "cli/command.h"
#include "cli/display.h"
#include "cli/input.h"

namespace guideway::cli {
namespace {

// An option with one value, which `take` is given.
CLI::Option* add_value(CLI::App& app, const char* name, const char* type, const char* help,
                       const std::function<void(const std::string&)>& take) {
  return app.add_option_function<std::string>(name, take, help)->type_name(type);
}

// An option that may be repeated. Bound to a vector, CLI11 would split values such as "[1,2]".
CLI::Option* add_list(CLI::App& app, const char* name, const char* type, const char* help,
                      std::vector<std::string>& values) {
  const CLI::callback_t take = [&values](const CLI::results_t& given) {
    values = given;
    return true;
  };
  return app.add_option(name, take, help)->type_name(type)->take_all();
}

// CLI11 would read 010 as octal, and wrap a negative count.
template <typename Number>
Number to_number(const char* name, const std::string& text) {
  Number number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) {
    throw CLI::ValidationError(name, backquoted(text) + " is not a whole number in range");
  }
  return number;
}

template <typename Target>
void add_count(CLI::App& app, const char* name, const char* help, Target& target) {
  add_value(app, name, "N", help, [name, &target](const std::string& text) {
    target = to_number<std::size_t>(name, text);
  });
}

// Takes ids as logs print them: with commas or spaces between, and with or without brackets.
CLI::Option* add_ids(CLI::App& app, const char* name, const char* help, std::vector<TokenId>& ids) {
  return add_value(app, name, "ID,...", help, [name, &ids](const std::string& list) {
    constexpr const char* kSeparators = "[], \t\r\n";
    for (auto start = list.find_first_not_of(kSeparators); start != std::string::npos;) {
      const auto end = list.find_first_of(kSeparators, start);
      ids.push_back(to_number<TokenId>(name, list.substr(start, end - start)));
      start = list.find_first_not_of(kSeparators, end);
    }
    if (ids.empty()) throw CLI::ValidationError(name, "there are no ids");
  });
}

// The words are in the order of the enumerators.
template <typename Enum, typename Target>
void add_word(CLI::App& app, const char* name, const char* help, Target& target,
              const std::vector<std::string>& words) {
  add_value(app, name, "WORD", help, [words, &target](const std::string& word) {
    target = static_cast<Enum>(std::ranges::find(words, word) - words.begin());
  })->check(CLI::IsMember(words));
}

void add_sources(CLI::App& command, Arguments& arguments) {
  const auto choose = [&arguments](Kind kind) {
    if (arguments.kind != Kind::any_text && (arguments.kind != kind || kind != Kind::choice)) {
      throw CLI::ValidationError("give only one constraint");
    }
    arguments.kind = kind;
  };
  const auto add_file = [&](const char* name, const char* help, Kind kind) {
    add_value(command, name, "FILE", help, [&arguments, choose, kind](const std::string& path) {
      choose(kind);
      arguments.source_path = path;
    });
  };
  command.option_defaults()->group("The constraint: one of these, or --ban alone");
  add_file("--schema", "A JSON Schema", Kind::schema);
  command.add_flag_callback(
      "--json", [choose] { choose(Kind::json); }, "Any JSON value");
  add_value(command, "--regex", "PATTERN", "A regex",
            [&arguments, choose](const std::string& pattern) {
              choose(Kind::regex);
              arguments.pattern = pattern;
            });
  add_file("--regex-file", "A regex, in a file", Kind::regex);
  add_file("--ebnf,--gbnf", "A GBNF grammar", Kind::ebnf);
  add_file("--lark", "A Lark grammar", Kind::lark);
  add_list(command, "--choice", "TEXT", "One of the texts allowed; repeat it", arguments.choices)
      ->each([choose](const std::string&) { choose(Kind::choice); });
  add_file("--substring", "A text to quote from", Kind::substring);
  add_file("--tools", "An OpenAI list of tools", Kind::tools);
  add_file("--request", "A response_format or structured_outputs object", Kind::request);
  add_file("--structural-tag", "A structural tag", Kind::structural_tag);
}

void add_constraint_options(CLI::App& command, Arguments& arguments) {
  command.option_defaults()->group("Its options");
  JsonSchemaOptions& schema = arguments.schema;
  add_word<Whitespace>(command, "--whitespace", "The layout of JSON", schema.whitespace,
                       {"flexible", "compact", "spaced", "indented"});
  add_count(command, "--max-whitespace", "The most in one flexible gap", schema.max_whitespace);
  add_count(command, "--indent", "Spaces a level, when indented", schema.indent);
  add_word<KeyOrder>(command, "--key-order", "The order of keys", arguments.key_order,
                     {"declared", "any", "required"});
  command.add_flag("--close-objects,!--open-objects", schema.close_objects,
                   "Allow no undeclared key, which is the default, or any");
  command.add_flag("--lenient", schema.lenient, "Compile what cannot be enforced, and list it");
  command.add_flag_callback(
      "--ignore-formats", [&schema] { schema.assert_formats = false; },
      "Do not enforce \"format\"");
  add_list(command, "--document", "URI=FILE", "A schema that $ref may name", arguments.documents);
  add_word<SubstringUnit>(command, "--unit", "What a quote is made of", arguments.substring.unit,
                          {"character", "word"});
  command.add_option("--tool-format", arguments.tool_format,
                     "A format, or an engine's name for one; hermes by default");
  command.add_option("--tool-choice", arguments.tool_choice,
                     "auto, required, none or a tool's name");
  add_word<Thinking>(command, "--thinking", "A thinking block first", arguments.thinking,
                     {"off", "optional", "required", "started"});
  add_list(command, "--ban", "WORD", "A word that may not occur; repeat it", arguments.banned);
  command.add_flag("--ignore-case", arguments.ban.ignore_case, "Ban the words in any case");
  command.add_flag("--whole-words", arguments.ban.whole_words, "Ban only whole words");
}

CLI::App& add_command(CLI::App& app, const char* name, const char* help, Arguments& arguments) {
  CLI::App& command = *app.add_subcommand(name, help);
  add_sources(command, arguments);
  add_constraint_options(command, arguments);
  command.option_defaults()->group("Options");
  CLI::Option* tokenizer =
      add_value(command, "--tokenizer", "PATH", "A tokenizer.json or its folder; else, bytes",
                [&](const std::string& path) { arguments.tokenizer = path; });
  add_ids(command, "--eos", "Its stop tokens", arguments.eos)->needs(tokenizer);
  command.add_flag("--color,!--no-color", arguments.color, "By default, only in a terminal");
  return command;
}

void add_texts(CLI::App& command, Arguments& arguments) {
  command.add_option("files", arguments.text_paths, "Outputs to match; - is standard input")
      ->type_name("FILE");
  add_list(command, "--text", "TEXT", "An output to match, exactly as given", arguments.texts);
}

void add_sampling(CLI::App& command, Arguments& arguments) {
  add_count(command, "--seed", "For random outputs; 0 by default", arguments.seed);
  add_count(command, "--max-tokens", "Finish within this many; 1000 for random outputs",
            arguments.max_tokens);
}

void add_commands(CLI::App& app, Arguments& arguments) {
  add_texts(add_command(app, "check", "Does it compile, and do these texts match it?", arguments),
            arguments);

  CLI::App& sample = add_command(app, "sample", "Print random valid outputs", arguments);
  add_count(sample, "-n,--count", "How many; 1 by default", arguments.count);
  add_sampling(sample, arguments);
  sample.add_flag("--jsonl", arguments.jsonl, "Print each as a JSON string, on one line");

  CLI::App& trace =
      add_command(app, "trace", "Follow an output, or a random one, token by token", arguments);
  add_texts(trace, arguments);
  add_ids(trace, "--ids", "The output as token ids", arguments.ids);
  add_sampling(trace, arguments);
  trace.add_flag("--html", arguments.html, "Print a self-contained page");
}

bool wants_color() {
  const char* refusal = std::getenv("NO_COLOR");
  return is_terminal(stdout) && (refusal == nullptr || *refusal == '\0');
}

int run(int argc, char** argv) {
  Arguments arguments;
  arguments.color = wants_color();
  CLI::App app("Debugs a constraint for a language model's output.", "guideway");
  app.set_version_flag("--version", "guideway " GUIDEWAY_VERSION);
  app.require_subcommand(0, 1);
  add_commands(app, arguments);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  }
  if (app.get_subcommands().empty()) throw CLI::RequiredError("One of check, sample and trace");
  if (arguments.kind == Kind::any_text && arguments.banned.empty()) {
    throw CLI::RequiredError("A constraint, such as --schema FILE,");
  }
  const std::optional<Constraint> constraint = load_constraint(arguments);
  if (!constraint) return kRefused;
  if (app.got_subcommand("check")) return check(*constraint, arguments);
  return app.got_subcommand("sample") ? sample(*constraint, arguments)
                                      : trace(*constraint, arguments);
}

}  // namespace
}  // namespace guideway::cli

int main(int argc, char** argv) {
  using namespace guideway::cli;
  // All output is UTF-8, whatever the user's locale.
  if (std::setlocale(LC_CTYPE, "C.UTF-8") == nullptr) std::setlocale(LC_CTYPE, "");
  try {
    const int status = run(argc, argv);
    if (std::fflush(stdout) == 0) return status;
    std::perror("guideway: cannot write the output");
  } catch (const std::exception& error) {
    const char* hint = dynamic_cast<const CLI::Error*>(&error) != nullptr ? " (see --help)" : "";
    std::fprintf(stderr, "guideway: %s%s\n", visible(error.what()).c_str(), hint);
  }
  return kMisuse;
}
