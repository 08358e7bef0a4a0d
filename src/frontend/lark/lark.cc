#include "frontend/lark/lark.h"

#include <algorithm>
#include <array>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "frontend/lark/grammar_list.h"
#include "frontend/lark/json_items.h"
#include "frontend/lark/machine.h"
#include "frontend/lark/outline.h"
#include "frontend/lark/syntax.h"
#include "frontend/lark/terminals.h"
#include "frontend/regex/regex.h"
#include "frontend/rule_limits.h"
#include "support/memo.h"
#include "support/text.h"
#include "support/work.h"

namespace guideway::lark {
namespace {

using grammar::Node;
using regex::Pattern;
using regular::Expr;

// Parametric rules are written out for each parameter if they have no more states than the first
// of these, or cannot be a Machine. Past the second, a template or such a rule is taken not to end.
constexpr std::size_t kFewMachineStates = 128;
constexpr std::size_t kMostInstances = 100'000;

// What all the outlines of one source share.
struct Compilation {
  Compilation(std::string_view source, grammar::Workspace& space)
      : workspace(space),
        patterns(space.expressions, space.vocabulary, scratch),
        grammars(source, space, patterns, scratch),
        terminals(patterns) {}

  grammar::Workspace& workspace;
  Arena scratch;
  regex::Patterns patterns;
  GrammarList grammars;
  Terminals terminals;
  FlatSet<const Syntax*> checked;
  std::unordered_map<const json::Value*, grammar::RuleState*> schemas;
  // Nothing while a rule's machine is being made. If it is used inside itself, it is written out.
  std::unordered_map<const Definition*, std::optional<Machine>> machines;
};

// Makes one outline, of the rules that its start reaches.
class Translator {
 public:
  explicit Translator(Compilation& shared)
      : shared_(shared),
        workspace_(shared.workspace),
        store_(workspace_.expressions),
        outline_(workspace_, shared.patterns),
        builder_(outline_.builder()) {}

  grammar::RuleState* compile(const Syntax& syntax) { return finish(start_of(syntax)); }

  // For items of a rule that has no template's parameters.
  grammar::RuleState* compile(const Syntax& syntax, const Definition& rule,
                              std::span<const Item> items) {
    return finish(sequence({&syntax, &rule}, items, gap_of(syntax)));
  }

 private:
  // A rule with its arguments.
  struct Instance {
    bool operator==(const Instance&) const = default;
    std::uint64_t hash() const { return hash_of(rule, arguments, parameter); }

    const Syntax* syntax;
    const Definition* rule;
    SpanKey<Node*> arguments = {};
    std::uint64_t parameter = 0;
    bool shows_stop = false;  // Its stop is in the captures around it.
  };

  grammar::RuleState* finish(Node* root) {
    define_rules();
    return outline_.finish(root);
  }

  bool runs_together(const Instance& used, const Machine& machine) {
    std::vector<Node*> options;
    for (const std::vector<Machine::Move>& moves : machine.rules) {
      for (const Machine::Move& move : moves)
        options.push_back(sequence(used, move.items, gap_of(*used.syntax)));
    }
    define_rules();
    return outline_.runs_together(builder_.choice(options));
  }

  void define_rules() {
    for (std::uint32_t i = 0; i < instances_.size(); ++i) {
      Node* body = rule_body(Instance(instances_[i]));
      builder_.define(rules_[i], body);
    }
  }

  Node* rule_of(const Instance& instance) {
    spend(4);
    const auto [number, is_new] = instances_.number(instance);
    if (!is_new) return rules_[number];
    const Definition& rule = *instance.rule;
    if ((rule.is_parametric || !rule.parameters.empty()) && ++with_arguments_ > kMostInstances) {
      instance.syntax->source->in.fail(
          rule.offset,
          quote(rule.name) + " is used with more than " + std::to_string(kMostInstances) +
              " arguments; a parametric rule can have more only if it passes its parameter on in "
              "the last item of an option",
          ErrorCode::limit_exceeded);
    }
    return rules_.emplace_back(builder_.rule());
  }

  Node* start_of(const Syntax& syntax) {
    Node* gap = gap_of(syntax);
    Node* start = rule_of({&syntax, syntax.find("start")});
    return gap != nullptr && syntax.ignore_at_start ? builder_.sequence(gap, start) : start;
  }

  // What may follow a lexeme. Null if nothing is ignored.
  Node* gap_of(const Syntax& syntax) {
    const auto [entry, is_new] = gaps_.emplace(&syntax, nullptr);
    if (is_new && shared_.checked.insert(&syntax)) shared_.terminals.check(syntax);
    if (!is_new || syntax.ignored.empty()) return entry->second;
    std::vector<std::pair<const Pattern*, Place>> ignored;
    for (const Item& item : syntax.ignored) {
      ignored.emplace_back(shared_.terminals.pattern(syntax, item), syntax.place(item.offset));
    }
    return entry->second = outline_.gap(ignored, syntax.ignore_once);
  }

  Node* then_gap(Node* lexeme, Node* gap) {
    return gap != nullptr ? builder_.sequence(lexeme, gap) : lexeme;
  }

  Node* rule_body(const Instance& in) {
    const Definition& rule = *in.rule;
    const RuleOptions& options = rule.options;
    Node* gap = gap_of(*in.syntax);
    if (options.max_tokens == 0U) return builder_.literal("");
    const bool has_limit = options.max_tokens || options.max_chars;
    const bool is_terminal =
        options.lazy || ((has_limit || options.is_stop || options.has_temperature) &&
                         Terminals::is_regular(rule.body));
    grammar::Clip clip{.name = options.capture};
    if (has_limit && !is_terminal) {
      in.syntax->place(rule.offset).note(workspace_, "only a terminal's length can be limited");
    }
    // The gap after one lexeme is no part of what is captured.
    const bool is_one = is_terminal || (!clip.name.empty() && is_lexeme(in, rule.body));
    Node* body =
        is_terminal ? terminal_rule(in, clip) : node(in, rule.body, is_one ? nullptr : gap);
    if (!clip.name.empty() || !clip.suffix_name.empty() || clip.hides_suffix) {
      body = outline_.capture(clip, body);
    }
    return is_one ? then_gap(body, gap) : body;
  }

  // A rule whose options make it one terminal. It adds the marker, if any, to the clip.
  Node* terminal_rule(const Instance& in, grammar::Clip& clip) {
    const RuleOptions& options = in.rule->options;
    regex::Patterns& patterns = shared_.patterns;
    const Place place = in.syntax->place(in.rule->offset);
    const Pattern* body = shared_.terminals.pattern(*in.syntax, in.rule->body, true);
    const Pattern* marker = nullptr;
    const Pattern* whole = body;
    if (options.marker != nullptr) {
      marker = shared_.terminals.pattern(*in.syntax, *options.marker, true);
      whole = patterns.sequence(std::array{body, marker});
      clip.suffix = store_.whole(marker->language);
      clip.body = store_.whole(body->language);
      clip.suffix_name = options.stop_capture;
      clip.hides_suffix = options.is_stop && !in.shows_stop;
    }
    if (options.max_tokens) {
      const bool can_be_cut = !body->has_token && (!options.lazy || marker != nullptr) &&
                              frontend::may_end_anywhere(store_, patterns.first_matches(body));
      if (can_be_cut) return within_tokens(options, body, marker, place);
      place.note(workspace_, "max_tokens needs a terminal that may end after any character");
    }
    if (options.max_chars) {
      const Expr* text = patterns.first_matches(whole);
      if (options.lazy) text = frontend::ending_at_first(store_, text, text);
      whole = patterns.text(
          frontend::within_chars(store_, text, *options.max_chars, options.lazy, clip.body));
    }
    const bool is_open = options.is_stop || options.max_chars || options.max_tokens;
    const Lexeme::End greedy = is_open ? Lexeme::End::anywhere : Lexeme::End::longest;
    return outline_.terminal(whole,
                             {.end = options.lazy ? Lexeme::End::first : greedy, .place = place});
  }

  // The limits are on the text before the marker, if there is one.
  Node* within_tokens(const RuleOptions& options, const Pattern* body, const Pattern* marker,
                      Place place) {
    regex::Patterns& patterns = shared_.patterns;
    Lexeme traits{.end = Lexeme::End::anywhere, .max_tokens = *options.max_tokens, .place = place};
    const Expr* text = store_.both(
        patterns.first_matches(body),
        store_.repeat(store_.any_char(), 0, options.max_chars.value_or(regular::kUnbounded)));
    if (marker == nullptr) return outline_.terminal(patterns.text(text), traits);
    traits.wins_with = patterns.first_matches(patterns.sequence(std::array{body, marker}));
    text =
        store_.both(text, store_.complement(store_.sequence(traits.wins_with, store_.anything())));
    return builder_.sequence(
        std::array{outline_.terminal(patterns.text(text), traits),
                   outline_.terminal(marker, {.end = Lexeme::End::first, .place = place})});
  }

  // The argument of a template that the item names, or null.
  static Node* argument_of(const Instance& in, const Item& item) {
    if (item.kind != Item::Kind::rule && item.kind != Item::Kind::terminal) return nullptr;
    const std::span<const std::string_view> names = in.rule->parameters;
    const auto found = std::ranges::find(names, item.text);
    return found != names.end() ? in.arguments.items[found - names.begin()] : nullptr;
  }

  // Whether an item of a rule is read whole, with none of this grammar's ignored text inside it.
  static bool is_lexeme(const Instance& in, const Item& item) {
    if (item.kind == Item::Kind::string) return !item.text.empty();
    return item.kind != Item::Kind::rule && item.kind != Item::Kind::sequence &&
           item.kind != Item::Kind::choice && item.kind != Item::Kind::repeat &&
           item.kind != Item::Kind::conditional && argument_of(in, item) == nullptr;
  }

  Node* node(const Instance& in, const Item& item, Node* gap) {
    if (is_lexeme(in, item)) return then_gap(lexeme(*in.syntax, item), gap);
    if (Node* argument = argument_of(in, item)) return argument;
    const Nested nested;
    switch (item.kind) {
      case Item::Kind::rule:
        return use(in, item, gap);
      case Item::Kind::sequence:
        return sequence(in, item.parts, gap);
      case Item::Kind::choice:
        return choice(in, item.parts, gap);
      case Item::Kind::repeat:
        return builder_.repeat(node(in, item.parts.front(), gap), item.counts.min, item.counts.max);
      case Item::Kind::conditional:
        return item.condition->holds(in.parameter) ? node(in, item.parts.front(), gap)
                                                   : builder_.choice({});
      default:
        return builder_.literal("");
    }
  }

  Node* sequence(const Instance& in, std::span<const Item> items, Node* gap) {
    std::vector<Node*> parts;
    parts.reserve(items.size());
    for (std::size_t i = 0; i < items.size(); ++i) {
      Node* both = i + 1 < items.size() ? with_stop_once(in, items[i], items[i + 1], gap) : nullptr;
      parts.push_back(both != nullptr ? both : node(in, items[i], gap));
      if (both != nullptr) ++i;
    }
    return builder_.sequence(parts);
  }

  // llguidance takes a stop back out of the output, so a grammar that wants it has it again in the
  // next string. Here it stays, and that string loses it. Null unless the items are such a pair.
  [[gnu::noinline]] Node* with_stop_once(const Instance& in, const Item& use, const Item& next,
                                         Node* gap) {
    if (next.kind != Item::Kind::string || use.kind != Item::Kind::rule || !use.parts.empty() ||
        use.argument != nullptr || argument_of(in, use) != nullptr) {
      return nullptr;
    }
    const Definition* rule = in.syntax->find(use.text);
    const Item* stop =
        rule->options.is_stop && rule->options.max_tokens != 0U ? rule->options.marker : nullptr;
    if (stop == nullptr || stop->kind != Item::Kind::string || !next.text.starts_with(stop->text)) {
      return nullptr;
    }
    Item rest = next;
    rest.text.remove_prefix(stop->text.size());
    return builder_.sequence(std::array{
        rule_of({.syntax = in.syntax, .rule = rule, .shows_stop = true}), node(in, rest, gap)});
  }

  // The options that are lexemes share one gap, and their strings are one list.
  Node* choice(const Instance& in, std::span<const Item> items, Node* gap) {
    std::vector<std::string_view> words;
    std::vector<Node*> lexemes;
    std::vector<Node*> options;
    for (const Item& item : items) {
      if (!is_lexeme(in, item)) {
        options.push_back(node(in, item, gap));
      } else if (!shared_.terminals.add_words(item, words)) {
        lexemes.push_back(lexeme(*in.syntax, item));
      }
    }
    if (!words.empty())
      lexemes.push_back(word_list(std::move(words), *in.syntax, items.front().offset, 0));
    if (!lexemes.empty()) options.push_back(then_gap(builder_.choice(lexemes), gap));
    return builder_.choice(options);
  }

  [[gnu::noinline]] Node* word_list(std::vector<std::string_view> words, const Syntax& syntax,
                                    std::size_t offset, std::int64_t priority) {
    return outline_.words(std::move(words), {.priority = priority, .place = syntax.place(offset)});
  }

  [[gnu::noinline]] Node* use(const Instance& in, const Item& item, Node* gap) {
    Instance used{in.syntax, in.syntax->find(item.text)};
    std::vector<Node*> arguments;
    for (const Item& argument : item.parts) {
      // A terminal is one argument however often it is given, or a template could not use itself.
      if (!is_lexeme(in, argument)) {
        arguments.push_back(node(in, argument, gap));
        continue;
      }
      Node*& known = arguments_[&argument];
      if (known == nullptr) known = node(in, argument, gap);
      arguments.push_back(known);
    }
    used.arguments = {shared_.scratch.copy(arguments)};
    if (item.argument == nullptr) return rule_of(used);
    used.parameter = item.argument->value(in.parameter);
    Node* machine = item.argument->is_constant() ? machine_of(used) : nullptr;
    return machine != nullptr ? machine : rule_of(used);
  }

  // Null if the rule is to be written out.
  Node* machine_of(const Instance& used) {
    const Syntax& syntax = *used.syntax;
    if (!shared_.machines.contains(used.rule)) {
      Machine machine = Machine::of(syntax, *used.rule);
      if (!machine.is_larger(used.parameter, kFewMachineStates)) return nullptr;
      const std::array<Nested, 9> levels;
      shared_.machines.emplace(used.rule, std::nullopt);
      for (std::vector<Machine::Move>& moves : machine.rules) {
        for (Machine::Move& move : moves) move.text = text_of_move(used, move);
        std::erase_if(moves,
                      [](const auto& move) { return !move.items.empty() && move.text == nullptr; });
      }
      if (std::make_unique<Translator>(shared_)->runs_together(used, machine)) {
        syntax.place(used.rule->offset)
            .note(workspace_,
                  "this rule has too many states for a longest match to run from one of its "
                  "options into the next");
      }
      shared_.machines[used.rule] = std::move(machine);
    }
    const std::optional<Machine>& machine = shared_.machines.at(used.rule);
    if (!machine) return nullptr;
    grammar::RuleState* start = machine->start(used.parameter, workspace_);
    return start != nullptr ? outline_.lexeme({.rule = start}) : builder_.choice({});
  }

  // Null if it has no items, or they have no output.
  grammar::RuleState* text_of_move(const Instance& used, const Machine::Move& move) {
    if (move.items.empty()) return nullptr;
    try {
      return std::make_unique<Translator>(shared_)->compile(*used.syntax, *used.rule, move.items);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::unsatisfiable) throw;
      return nullptr;
    }
  }

  [[gnu::noinline]] Node* lexeme(const Syntax& syntax, const Item& item) {
    const Place place = syntax.place(item.offset);
    switch (item.kind) {
      case Item::Kind::tokens:
        return outline_.lexeme({.is_token = true, .negated = item.negated, .tokens = item.tokens});
      case Item::Kind::json:
        return json_value(*item.schema, place);
      case Item::Kind::nested:
        return start_of(*item.nested);
      case Item::Kind::grammar:
        if (const Syntax* other = shared_.grammars.find(item.text)) return start_of(*other);
        syntax.source->in.fail(item.offset,
                               "no grammar of the list has the name " + quote(item.text));
      case Item::Kind::terminal: {
        const Definition* terminal = syntax.find(item.text);
        Node*& known = terminals_[terminal];
        if (known == nullptr)
          known = text(syntax, terminal->body, terminal->offset, terminal->priority);
        return known;
      }
      default:
        return text(syntax, item, item.offset, 0);
    }
  }

  Node* text(const Syntax& syntax, const Item& item, std::size_t offset, std::int64_t priority) {
    std::vector<std::string_view> words;
    if (shared_.terminals.add_words(item, words))
      return word_list(std::move(words), syntax, offset, priority);
    return outline_.terminal(shared_.terminals.pattern(syntax, item),
                             {.priority = priority, .place = syntax.place(offset)});
  }

  Node* json_value(const json::Value& schema, Place place) {
    grammar::RuleState*& start = shared_.schemas[&schema];
    if (start == nullptr) start = compile_schema(schema, place, workspace_);
    return outline_.lexeme(
        {.language = regex::full_match(store_, R"([-0-9"[{tfn])"), .rule = start});
  }

  Compilation& shared_;
  grammar::Workspace& workspace_;
  regular::Store& store_;
  Outline outline_;
  grammar::Builder& builder_;
  FlatSet<Instance> instances_;
  MeteredVector<Node*> rules_;  // By the numbers of the instances.
  std::size_t with_arguments_ = 0;
  std::unordered_map<const Syntax*, Node*> gaps_;
  std::unordered_map<const Definition*, Node*> terminals_;
  std::unordered_map<const Item*, Node*> arguments_;
};

}  // namespace

grammar::RuleState* compile(std::string_view source, grammar::Workspace& workspace) {
  Compilation shared(source, workspace);
  return Translator(shared).compile(shared.grammars.first());
}

}  // namespace guideway::lark
