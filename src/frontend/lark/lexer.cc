#include "frontend/lark/lexer.h"

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "frontend/lark/passages.h"
#include "frontend/rule_limits.h"
#include "grammar/builder.h"
#include "regular/product.h"
#include "support/work.h"

namespace guideway::lark {
namespace {

using grammar::Node;
using regular::Expr;

// A node is made at once unless so many are under way, and otherwise later, behind a rule.
constexpr int kDeepestNode = 32;
constexpr std::uint32_t kLongestChar = 4;  // In bytes, and so in tokens.

constexpr std::string_view kTakesFollower =
    "a terminal takes its longest match, and here that always takes what must follow it; end such "
    "a terminal with [lazy] or [suffix=\"...\"]";

// Makes the builder's nodes for passages.
class ProductWriter {
 public:
  ProductWriter(Lexicon& lexicon, IdSets& sets, grammar::Workspace& workspace)
      : workspace_(workspace),
        lexicon_(lexicon),
        sets_(sets),
        store_(workspace.expressions),
        joints_(workspace, lexicon, sets),
        passages_(joints_, sets, scratch_),
        builder_(workspace),
        written_(lexicon.size()) {}

  grammar::RuleState* write(const Part& root) {
    const Passage& start = passages_.start(root);
    if (start.exits == IdSet::none && !root.nullable) {
      throw Error(ErrorCode::unsatisfiable,
                  "the grammar allows no output: " + std::string(kTakesFollower));
    }
    Node* result = node(request(start, start.exits, root.nullable));
    while (!postponed_.empty()) {
      const std::uint32_t number = postponed_.back();
      postponed_.pop_back();
      Node* body = make(Request(requests_[number]));
      builder_.define(nodes_[number], body);
    }
    note_unwritten();
    return builder_.finish(result);
  }

 private:
  // The strings of a passage that end at some of its exits, and perhaps "" too.
  struct Request {
    bool operator==(const Request&) const = default;
    std::uint64_t hash() const {
      return hash_of(part, passage, exits, with_empty, round, min, max);
    }
    bool is_void() const { return exits == IdSet::none && !with_empty; }

    const Part* part;
    const Passage* passage;  // Null if only "" is wanted.
    IdSet exits;
    bool with_empty;
    // If not null, only so many rounds of a repeat are wanted, and this is the first of them.
    const Passage* round = nullptr;
    std::uint32_t min = 0;
    std::uint32_t max = 0;
  };

  // The exits of a first part or a round after which the same may follow.
  struct Way {
    const Passage* next;
    bool may_end;
    std::vector<JointId> exits = {};
    bool with_empty = false;
  };

  // In /.*/ "END", the lexer leaves only "END", which its author will not have meant.
  void note_unwritten() {
    for (LexemeId id = 0; id < lexicon_.size(); ++id) {
      const Lexeme& lexeme = lexicon_[id];
      const bool is_greedy =
          lexeme.is_text() && lexeme.words.empty() && lexeme.end == Lexeme::End::longest;
      if (!is_greedy || written_[id] || lexeme.is_ignored || lexeme.followers.none()) continue;
      if (!joints_.may_take_follower(lexeme)) continue;
      lexeme.place.note(workspace_,
                        "this terminal is never written: " + std::string(kTakesFollower));
    }
  }

  Request request(const Passage& passage, IdSet exits, bool with_empty) {
    exits = sets_.both(exits, passage.exits);
    return {&passage.part, exits != IdSet::none ? &passage : nullptr, exits, with_empty};
  }

  Node* node(const Request& wanted) {
    spend(4);
    if (wanted.passage == nullptr && !wanted.part->has_capture) return builder_.literal("");
    const auto [number, is_new] = requests_.number(wanted);
    if (is_new) nodes_.push_back(nullptr);
    if (!is_new || depth_ == kDeepestNode) {
      if (is_new) postponed_.push_back(number);
      if (nodes_[number] == nullptr) nodes_[number] = builder_.rule();
      return nodes_[number];
    }
    ++depth_;
    Node* body = make(wanted);
    --depth_;
    if (nodes_[number] == nullptr) return nodes_[number] = body;
    builder_.define(nodes_[number], body);
    return nodes_[number];
  }

  Node* make(const Request& wanted) {
    const Part& part = *wanted.part;
    if (wanted.passage == nullptr) return make_empty(part);
    if (wanted.round != nullptr) return make_rounds(wanted);
    if (part.kind == Part::Kind::lexeme) return make_lexeme(wanted);
    if (part.kind == Part::Kind::pair) return make_sequence(wanted);
    if (part.is_gap) return builder_.text(gap_language(wanted));
    if (part.kind == Part::Kind::repeat) return make_repeat(wanted);
    std::vector<Node*> options;
    for (std::size_t i = 0; i < part.parts.size(); ++i) {
      const Request option = request(passages_.inner(*wanted.passage, i), wanted.exits,
                                     wanted.with_empty && part.parts[i]->nullable);
      if (!option.is_void()) options.push_back(node(option));
    }
    Node* any = builder_.choice(options);
    return part.kind == Part::Kind::capture ? builder_.capture(*part.clip, any) : any;
  }

  // The empty string, with the captures that it has.
  Node* make_empty(const Part& part) {
    std::vector<Node*> parts;
    for (const Part* inner : part.parts) {
      if (inner->nullable) parts.push_back(node({inner, nullptr, IdSet::none, true}));
    }
    if (part.kind == Part::Kind::choice) return builder_.choice(parts);
    Node* all = builder_.sequence(parts);
    return part.kind == Part::Kind::capture ? builder_.capture(*part.clip, all) : all;
  }

  // Of a passage through a lexeme that has a language.
  const Expr* language_of(const Passage& passage, IdSet exits) {
    const Lexeme& lexeme = lexicon_[passage.part.lexeme];
    const Expr* language = joints_.language(*passage.reading, exits);
    if (lexeme.unreserved == nullptr) return language;
    return language == lexeme.language ? lexeme.unreserved
                                       : store_.both(language, lexeme.unreserved);
  }

  [[gnu::noinline]] Node* make_lexeme(const Request& wanted) {
    const Lexeme& lexeme = lexicon_[wanted.part->lexeme];
    const Reading& reading = *wanted.passage->reading;
    written_[wanted.part->lexeme] = true;
    if (lexeme.is_token) return builder_.tokens(lexeme.tokens, lexeme.negated);
    if (lexeme.rule != nullptr) return builder_.embed(lexeme.rule);
    if (lexeme.words.empty()) {
      const Expr* language = language_of(*wanted.passage, wanted.exits);
      if (lexeme.max_tokens == 0) return builder_.text(language);
      if (lexeme.max_tokens >= kLongestChar || frontend::fits_one_token(store_, language)) {
        return builder_.free_text(language, lexeme.max_tokens);
      }
      lexeme.place.note(workspace_, "max_tokens is raised to 4, which one character may take");
      return builder_.free_text(language, kLongestChar);
    }
    std::vector<std::string_view> words;
    spend(reading.words.size());
    for (const auto& [word, exit] : reading.words) {
      if (sets_.has(wanted.exits, exit)) words.push_back(word);
    }
    return builder_.literals(words);
  }

  static Way& way_to(std::vector<Way>& ways, const Passage* next, bool may_end) {
    spend(ways.size() / 4);
    for (Way& way : ways) {
      if (way.next == next && way.may_end == may_end) return way;
    }
    return ways.emplace_back(Way{next, may_end});
  }

  // Sorts the exits of `first`, which is a passage through the first part of `whole` or a round.
  std::vector<Way> ways_after(const Passage& first, const Passage& whole, IdSet exits) {
    std::vector<Way> ways;
    for (const JointId exit : sets_[first.exits]) {
      const Passages::Sequel sequel = passages_.sequel(whole, exit);
      const bool may_end = sequel.exit && sets_.has(exits, *sequel.exit);
      const bool goes_on = sequel.next != nullptr && sequel.next->exits != IdSet::none;
      if (goes_on || may_end)
        way_to(ways, goes_on ? sequel.next : nullptr, may_end).exits.push_back(exit);
    }
    return ways;
  }

  // The pairs of one sequence become one node for as long as there is only one way on.
  Node* make_sequence(Request wanted) {
    std::vector<Node*> parts;
    for (;;) {
      const Passage& pair = *wanted.passage;
      const Passage& first = passages_.inner(pair);
      std::vector<Way> ways = ways_after(first, pair, wanted.exits);
      if (first.part.nullable) {
        const Passage& second = passages_.second(pair);
        way_to(ways, second.exits != IdSet::none ? &second : nullptr, wanted.with_empty)
            .with_empty = true;
      }
      std::vector<std::pair<Request, Request>> halves;
      for (const Way& way : ways) {
        const Request rest = way.next != nullptr ? request(*way.next, wanted.exits, way.may_end)
                                                 : Request{pair.part.parts.back(), nullptr,
                                                           IdSet::none, way.may_end};
        if (rest.is_void()) continue;
        halves.emplace_back(request(first, sets_.of(way.exits), way.with_empty), rest);
      }
      if (halves.size() != 1) {
        std::vector<Node*> options;
        options.reserve(halves.size());
        for (const auto& [head, rest] : halves) {
          options.push_back(builder_.sequence(std::array{node(head), node(rest)}));
        }
        parts.push_back(builder_.choice(options));
        return builder_.sequence(parts);
      }
      parts.push_back(node(halves.front().first));
      wanted = halves.front().second;
      if (wanted.passage != nullptr && wanted.part->is_rest) continue;
      parts.push_back(node(wanted));
      return builder_.sequence(parts);
    }
  }

  // Only rounds that are not empty are counted.
  Node* make_repeat(Request wanted) {
    wanted.round = &passages_.inner(*wanted.passage);
    wanted.min = wanted.round->part.nullable ? 1 : std::max(wanted.part->min, 1U);
    wanted.max = wanted.part->max;
    return make_rounds(wanted);
  }

  Node* make_rounds(const Request& wanted) {
    const Passage& round = *wanted.round;
    const std::vector<Way> ways = ways_after(round, *wanted.passage, wanted.exits);
    std::vector<JointId> going_on;
    std::vector<JointId> ending;
    for (const Way& way : ways) {
      if (way.next != nullptr) going_on.insert(going_on.end(), way.exits.begin(), way.exits.end());
      if (way.may_end) ending.insert(ending.end(), way.exits.begin(), way.exits.end());
    }
    // To take "" out of a part copies it, so it stays wherever it does no harm.
    const auto rounds = [&](const std::vector<JointId>& exits, bool with_empty = false) {
      const Request one = request(round, sets_.of(exits), with_empty && round.part.nullable);
      return one.is_void() ? builder_.choice({}) : node(one);
    };
    const auto or_none = [&](Node* some) {
      return builder_.repeat(some, wanted.with_empty ? 0 : 1, 1);
    };
    if (wanted.max == 1) return or_none(rounds(ending, wanted.with_empty));
    const std::uint32_t most = wanted.max - (wanted.max != regular::kUnbounded ? 1 : 0);
    // If all rounds start alike, counts need not be unrolled.
    const bool is_counted = wanted.min > 1 || wanted.max != regular::kUnbounded;
    const auto starts_alike = [&](const Way& way) {
      return way.next == &round || (is_counted && way.next == nullptr);
    };
    if (std::ranges::all_of(ways, starts_alike)) {
      if (ending == going_on) {
        return builder_.repeat(rounds(going_on, wanted.with_empty),
                               wanted.with_empty ? 0 : wanted.min, wanted.max);
      }
      return or_none(builder_.sequence(
          std::array{builder_.repeat(rounds(going_on), wanted.min - 1, most), rounds(ending)}));
    }
    std::vector<Node*> options;
    for (const Way& way : ways) {
      const bool may_end = way.may_end && wanted.min == 1;
      if (way.next == nullptr && !may_end) continue;
      std::vector<Node*> parts = {rounds(way.exits)};
      if (way.next != nullptr) {
        parts.push_back(node({wanted.part, wanted.passage, wanted.exits, may_end, way.next,
                              std::max(wanted.min - 1, 1U), most}));
      }
      options.push_back(builder_.sequence(parts));
    }
    return or_none(builder_.choice(options));
  }

  // A gap is one terminal, so that the parser takes no steps inside it. Its body is a choice among
  // languages.
  [[gnu::noinline]] const Expr* gap_language(const Request& wanted) {
    FlatSet<std::pair<const Passage*, bool>> states;
    states.insert({&passages_.inner(*wanted.passage), wanted.with_empty});
    std::vector<regular::Step> steps;
    std::vector<bool> accepting;
    for (std::uint32_t from = 0; from < states.size(); ++from) {
      const auto [round, may_end] = states[from];
      accepting.push_back(may_end);
      if (round == nullptr) continue;
      for (const Way& way : ways_after(*round, *wanted.passage, wanted.exits)) {
        const std::uint32_t to = states.number({way.next, way.may_end}).first;
        for (std::size_t i = 0; i < round->part.parts.size(); ++i) {
          const Passage& ignored = passages_.inner(*round, i);
          const IdSet exits = sets_.both(sets_.of(way.exits), ignored.exits);
          if (exits != IdSet::none) steps.push_back({from, to, language_of(ignored, exits)});
        }
      }
    }
    return regular::texts_of_paths(store_, steps, accepting);
  }

  grammar::Workspace& workspace_;
  Lexicon& lexicon_;
  IdSets& sets_;
  regular::Store& store_;
  Arena scratch_;
  Joints joints_;
  Passages passages_;
  grammar::Builder builder_;
  std::vector<bool> written_;  // By the ids of the lexemes.
  FlatSet<Request> requests_;
  MeteredVector<Node*> nodes_;  // By the numbers of the requests. Null while one is being made.
  MeteredVector<std::uint32_t> postponed_;
  int depth_ = 0;
};

}  // namespace

grammar::RuleState* apply_lexer(const Part& root, Lexicon& lexicon, IdSets& sets,
                                grammar::Workspace& workspace) {
  return ProductWriter(lexicon, sets, workspace).write(root);
}

bool rounds_interfere(const Part& repeat, Lexicon& lexicon, IdSets& sets,
                      grammar::Workspace& workspace) {
  Arena scratch;
  Joints joints(workspace, lexicon, sets);
  Passages passages(joints, sets, scratch);
  const Passage& first = passages.inner(passages.start(repeat));
  return std::ranges::any_of(sets[first.exits], [&](JointId exit) {
    return joints.narrowed(exit, repeat.firsts, IdSet::none) != kFreeJoint;
  });
}

}  // namespace guideway::lark
