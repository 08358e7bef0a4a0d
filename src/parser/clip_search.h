#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "parser/parser.h"
#include "parser/trails.h"
#include "support/flat_set.h"
#include "support/metered.h"

namespace guideway::parser {

// Reads one output with a grammar that marks its clips (grammar/clip.h), and finds where they lie.
//
// The Parser's states have no offsets, so this is a chart parser beside it, as Earley's is. Each
// way carries the *trail* of the marks that it has passed in its rule. Where two ways meet, the
// better trail goes on. So the choice depends on the language and its clips, and not on how
// the builder has arranged them. Time is linear in the output unless the grammar is ambiguous
// between rules that are called.
//
// It is for one thread, and takes the program's lock for each byte.
class ClipSearch {
 public:
  ClipSearch(Parser& parser, Mutex& program_mutex, grammar::RuleState* start);

  // A step that the parser has taken from the state. `name` is what a token with no text shows.
  void read(const ParserState& from, const Symbol& symbol, std::string_view name);

  // The output, with the names of its control tokens.
  std::string_view text() const { return text_; }

  // The marks of the best reading, with their offsets in text(). If no reading is complete, some
  // clips may be left open.
  MeteredVector<Crossing> finish();

 private:
  // A way, apart from its place in the grammar.
  struct Progress {
    std::uint32_t frame;
    const Trail* trail;
  };
  struct Caller {
    grammar::RuleState* next;
    Progress progress;
    const Caller* others;
  };
  static constexpr std::uint32_t kNone = ~std::uint32_t{0};
  // The calls of one rule at one offset. Frame 0 is the whole output.
  struct Frame {
    const Caller* callers = nullptr;
    std::size_t ended_in = 0;  // The latest round in which the rule ended,
    std::uint32_t end = 0;     // and its best way to do so.
  };
  // A way that is at a rule state.
  struct Way {
    grammar::RuleState* state;
    Progress progress;
    std::uint32_t cause = kNone;  // The way of this round that led to it.
    bool is_queued = false;
  };
  // A way that is inside an edge.
  struct Scan {
    ScanItem item;
    Progress progress;
  };
  struct Arrival {
    Config config;
    Progress progress;
  };

  void write(std::string_view text);
  void read_byte(std::string_view output, bool may_spell_markers);
  void move(const Scan& scan, std::string_view output);
  // A round follows all that reads nothing, from the arrivals at one offset.
  void run_round();
  void reach(grammar::RuleState* state, Progress progress, std::uint32_t cause);
  void expand(std::uint32_t number);
  void call(const grammar::Edge& edge, std::uint32_t number);
  void end_rule(std::uint32_t number);

  MeteredVector<const Trail*> trails_before(const MeteredVector<Progress>& ways);

  Parser& parser_;
  Mutex& program_mutex_;
  Arena arena_;
  Trails trails_;
  std::string text_;
  grammar::Notes notes_;
  MeteredVector<Frame> frames_;
  MeteredVector<Scan> scans_;
  MeteredVector<Arrival> arrivals_;

  // The latest round.
  std::size_t round_ = 0;
  std::uint32_t first_new_frame_ = 0;
  FlatSet<const grammar::RuleState*> callees_;  // Numbered as their frames are, from that one.
  FlatSet<Ids<2>> way_numbers_;
  MeteredVector<Way> ways_;
  MeteredVector<std::uint32_t> queue_;
  MeteredVector<Scan> starts_;  // The edges that may start here.
  MeteredVector<Scan> spellings_;

  MeteredVector<Scan> moved_;
  FlatSet<std::pair<ScanItem, std::uint32_t>> moved_numbers_;
};

}  // namespace guideway::parser
