#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "frontend/style/expected.h"
#include "frontend/style/match.h"
#include "frontend/style/style.h"
#include "json/tail.h"

namespace guideway::style {

enum class Progress : std::uint8_t {
  going,
  waiting,  // For more input. Final input is never waited for.
  done,
  failed,
};

// Turns a call's parameters into a JSON object as they arrive. It reads each byte a bounded number
// of times, keeps its own stack, and does not check the values against the schema.
class ParameterReader {
 public:
  // The parameters start at `at`. The style must outlive the reader.
  ParameterReader(const Style& style, Expected expected, std::size_t at);

  // Reads on as far as it can. The input must start with that of the last call.
  Progress read(Input input);

  // How far it has read: once it is done, the end of the parameters.
  std::size_t at() const { return at_; }

  // The start of the JSON text that no later input can change. It ends with a whole character.
  std::string_view settled() const;

 private:
  // An object or an array that is being read.
  struct Container {
    const ValueForm* form;  // Null for the parameters.
    Expected expected;
    bool joins_members = false;
    std::size_t count = 0;
    Segments tail = {};  // Of the member or item under way.
    // If it joins its members: each with the range of its value in `json_`.
    std::vector<Expected::Member> members = {};
    std::vector<std::pair<std::size_t, std::size_t>> ranges = {};

    bool is_array() const { return form != nullptr && form->body() == Placeholder::items; }
  };

  // The value under way, unless it is such a container.
  struct Value {
    Expected expected;
    std::vector<const ValueForm*> forms = {};  // Those that it may be in.
    std::size_t start = 0;                     // Of its body.
    std::size_t searched = 0;                  // No bare string ends before this.
    bool is_string = false;                    // Its opening quote is in `json_`.
    json::EndFinder end = {};
    bool runs_on = false;  // As JSON, it would go on past the end of a bare string.
  };

  // Each reads one piece, and says which comes next.
  using Step = Progress (ParameterReader::*)();
  Progress read_gap();
  Progress read_value();
  Progress read_bare();
  Progress read_quoted();
  Progress read_json();
  Progress read_word();
  Progress read_end_of_value();

  Progress go_to(Step step);
  Progress wait();
  Progress fail(const LongestMatch& match);
  void open(const ValueForm* form, Expected expected);
  Progress close();
  const MemberForm* offer_members(LongestMatch& match, bool is_first, bool is_parameter) const;
  // Opens the container that starts here, if one does. Nothing if that cannot be told yet.
  std::optional<bool> open_unmarked();
  const ValueForm* form_with(Placeholder body, std::optional<json::Kind> kind = {}) const;
  bool may_be_other_than_string(std::string_view start) const;
  Expected::Readings readings_of(std::string_view text) const;
  void add_text(std::size_t end);
  void add_readings(Expected::Readings readings);

  const Style* style_;
  Input input_;
  std::size_t at_;
  Step step_ = &ParameterReader::read_gap;
  std::vector<Container> containers_;
  std::optional<Value> value_;
  std::string json_;
  // The first value in `json_` that waits for the other members of its object, and that one's
  // depth.
  std::size_t held_from_ = std::string::npos;
  std::size_t held_depth_ = 0;
};

}  // namespace guideway::style
