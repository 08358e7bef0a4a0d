#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "drafting/cutter.h"
#include "drafting/lookup.h"
#include "runtime/history.h"

namespace guideway::drafting {

// What the output and the prompt suggest at one point.
struct Clues {
  Lookup::Match match = {};
  // What came after the same landmark in the grammar the last time, once any open text had ended.
  std::string_view replay = {};
  std::size_t written = 0;  // The bytes so far of the edge under way.
  // Whether that edge has taken as many steps as it did the last time.
  std::optional<bool> is_as_long = std::nullopt;
  std::string_view last_token = {};  // Empty unless the model has ended a token here.
};

// The likeliest way on, as far as the end of an edge or of a word.
struct Forecast {
  std::string text;
  std::vector<float> chances;  // For each byte, that all up to it is right.
  TokenId token = -1;          // In place of text. It has one chance.
  std::size_t gap = 0;  // The first so many bytes are white space that the grammar may refuse.
  bool is_open_text = false;  // It goes on inside a terminal that has many texts.
};

// Weighs the ways on from a parser state. Each scan item makes *offers* of text, and the grammar's
// odds and the clues weigh them. It is the working memory of one thread.
//
// The result must not depend on the order of the items, which goes by their addresses.
class Forecaster {
 public:
  // Null if the output is likelier to end than to go on in any way that can be told.
  const Forecast* forecast(const runtime::History& history, const Cutter& cutter,
                           const Clues& clues);

 private:
  struct Offer {
    std::string text = {};
    TokenId token = -1;
    float weight = 1;
    std::size_t sure = 0;  // So many bytes are right if the item is the right one.
    float certainty = 1;   // Of the others, in that case.
    bool is_open_text = false;
    bool is_placeholder = false;  // Of open text that starts here, and could be anything.
    float replay_odds = 5;        // For its weight, if the replay agrees.
    std::size_t gap = 0;
    float gap_certainty = 1;
  };

  void add_offers(const parser::ScanItem& item, bool is_under_way);
  void offer_token(const grammar::NamedTokens& tokens);
  void offer_literal(const parser::ScanItem& item);
  bool offer_fixed_text(const parser::ScanItem& item, bool is_under_way);
  void offer_open_text(const parser::ScanItem& item, bool is_under_way);
  float chance_of_end(const terminal::DfaState& state, std::size_t written) const;
  bool would_have_merged(char next) const;
  void weigh(Offer& offer) const;
  const Forecast* choose();

  const runtime::History* history_ = nullptr;
  terminal::Store* terminals_ = nullptr;
  const Cutter* cutter_ = nullptr;
  const Clues* clues_ = nullptr;
  std::vector<Offer> offers_;
  bool has_gap_ = false;         // White space may come first.
  float chance_of_leaving_ = 1;  // That open text which may end here does.
  Forecast forecast_;
};

}  // namespace guideway::drafting
