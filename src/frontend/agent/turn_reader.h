#pragma once

// Takes a turn apart as it arrives, by following the same templates from which tool_turn() makes
// its grammar. It does not check arguments against their schemas.
//
// The reader is at one place in the output, and in one *step*. A step offers the templates that may
// come there to a LongestMatch, waits until that is decided, and goes on from the best. So what it
// gives does not depend on how the output was cut into pieces.

#include <bitset>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "frontend/agent/tool_list.h"
#include "frontend/style/reader.h"
#include "grammar/workspace.h"
#include "guideway/agents.h"

namespace guideway::agent {

class TurnReader {
 public:
  // All that it is given must outlive it. The workspace holds the schemas that it reads.
  TurnReader(const Format& format, const ToolList& list, const ToolOptions& options,
             grammar::Workspace& workspace);

  // Reads on, and returns what that adds to the reply. The input has control tokens spelled out and
  // no stop token at its end, and starts with that of the last call. Throws a syntax error if it
  // leaves the format, after which the reader is of no more use.
  std::vector<ReplyDelta> read(style::Input input);

 private:
  using Progress = style::Progress;
  using Kind = ReplyDelta::Kind;
  using Step = Progress (TurnReader::*)();

  // Each call template, and how much of the input it matches up to its arguments.
  using Heads = std::vector<std::pair<const style::Template*, std::optional<std::size_t>>>;

  Progress read_start();
  Progress read_reasoning();
  Progress read_text();
  Progress read_after_text();
  Progress read_arguments();
  Progress read_parameters();
  Progress read_tail();
  Progress read_after_call();
  Progress read_end();

  Progress go_to(Step step, std::size_t at);
  Progress fail(std::size_t at);
  void start_text(bool may_be_answer, bool may_be_preamble);
  // What ends the text here. Nothing if it goes on.
  std::optional<Progress> end_text(std::size_t start);
  bool is_triggered(style::LongestMatch& match) const;
  Heads offer_calls(style::LongestMatch& match, style::Segments before) const;
  // Nothing unless one of the heads is the best of the match.
  std::optional<Progress> start_call(const style::LongestMatch& match, const Heads& heads);
  void add(Kind kind, std::string_view text);

  const Format& format_;
  const ToolList& list_;
  const ToolOptions& options_;
  grammar::Workspace& workspace_;
  std::bitset<256> ends_text_;  // The bytes with which anything but content may start.
  std::map<std::size_t, style::Expected> schemas_;  // By tool.

  style::Input input_;
  std::vector<ReplyDelta> deltas_;
  std::size_t at_ = 0;
  Step step_ = &TurnReader::read_start;
  bool has_thought_ = false;
  // In text: the templates that it may belong to, and whether it has been white space alone.
  bool may_be_answer_ = false;
  bool may_be_preamble_ = false;
  bool is_blank_ = true;
  // In a call: the templates that it may follow, and how far its arguments have been given.
  std::vector<const style::Template*> forms_;
  std::size_t calls_ = 0;
  std::size_t given_ = 0;
  json::EndFinder end_of_arguments_;
  std::optional<style::ParameterReader> parameters_;
};

}  // namespace guideway::agent
