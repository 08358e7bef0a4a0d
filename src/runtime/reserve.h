#pragma once

#include <cstdint>
#include <vector>

#include "completion/completer.h"
#include "mask/partition.h"
#include "runtime/history.h"

namespace guideway::runtime {

// What a budget holds back at one step for the values that are still to come.
//
// The judge keeps just enough for the shortest completion, in which each string is empty and each
// number has one digit. Real values take more, and grammar::Room says how much. So, as tokens run
// short:
//  1. Free text that has had its own share is ended, and a list takes no further item, once the
//     rest would lack its room.
//  2. All else leaves the firm part of that room, as far as there is any to spare. Only a value
//     that would be wrong if it were cut, such as a number, may use it up.
//
// This is a preference, and promises nothing. It only takes tokens out of the judge's mask, and
// gives way where none would be left. It depends on the steps so far and never on the cache.
struct Reserve {
  std::uint64_t tokens = 0;             // For the judge to do without.
  std::vector<mask::Barrier> barriers;  // The ways that tokens must keep out of.
};

// `left` counts the stop token.
Reserve find_reserve(const History& history, completion::Completer& completer, std::uint64_t left);

}  // namespace guideway::runtime
