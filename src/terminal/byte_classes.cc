#include "terminal/byte_classes.h"

#include <algorithm>
#include <optional>
#include <string_view>
#include <vector>

#include "number/store.h"
#include "support/check.h"
#include "support/hash.h"
#include "support/work.h"

namespace guideway::terminal {
namespace {

using regular::CharRange;
using regular::CharSet;
using regular::Transition;
using Move = ByteClasses::Move;

enum class Overlap : std::uint8_t { none, part, whole };

// How much of `range` lies in `set`.
Overlap overlap(const CharSet& set, CharRange range) {
  const auto found = std::partition_point(set.ranges.begin(), set.ranges.end(),
                                          [&](CharRange r) { return r.last < range.first; });
  if (found == set.ranges.end() || found->first > range.last) return Overlap::none;
  return found->first <= range.first && found->last >= range.last ? Overlap::whole : Overlap::part;
}

Overlap overlap(const CharSet& set, const Candidates& candidates) {
  const Overlap first = overlap(set, candidates.ranges().front());
  for (const CharRange range : candidates.ranges().subspan(1)) {
    if (overlap(set, range) != first) return Overlap::part;
  }
  return first;
}

// Works out what each byte does in one state of the decoder, among one expression's transitions.
class MoveFinder {
 public:
  MoveFinder(Encoding encoding, const DecoderState& decoder,
             std::span<const Transition> transitions)
      : encoding_(encoding), decoder_(decoder), transitions_(transitions) {
    ascii_.fill(Move::kStay);
    const Candidates candidates(encoding, decoder);
    for (std::uint32_t i = 0; i < transitions.size(); ++i) {
      const CharSet& chars = *transitions[i].chars;
      if (decoder.phase != Phase::boundary && overlap(chars, candidates) == Overlap::none) continue;
      if (chars.ranges.back().last >= ascii_.size()) beyond_ascii_ = true;
      in_reach_.push_back(i);
      for (const CharRange range : chars.ranges) {
        if (range.first >= ascii_.size()) break;
        const std::size_t end = std::min<std::size_t>(range.last + 1, ascii_.size());
        std::fill(ascii_.begin() + range.first, ascii_.begin() + end, i);
      }
    }
  }

  // No byte outside these has a move.
  int first_byte() const { return decoder_.phase == Phase::utf8 ? 0x80 : 0; }
  int last_byte() const {
    if (decoder_.phase == Phase::utf8) return 0xBF;
    return decoder_.phase == Phase::boundary && beyond_ascii_ ? 0xFF : 0x7F;
  }

  std::optional<Move> find(std::uint8_t byte) const {
    if (decoder_.phase == Phase::boundary && spells_itself(encoding_, byte))
      return find_ascii(byte);
    const std::optional<DecoderState> next = advance(encoding_, decoder_, byte);
    if (!next) return std::nullopt;
    if (decoder_.phase == Phase::opening || next->phase == Phase::closed) return Move{*next};
    if (decoder_.settled) return Move{settle(encoding_, *next)};
    if (next->phase == Phase::boundary && next->first < ascii_.size())
      return find_ascii(next->first);
    const Candidates candidates(encoding_, *next);
    for (const std::uint32_t i : in_reach_) {
      const Overlap found = overlap(*transitions_[i].chars, candidates);
      if (found == Overlap::whole) return Move{settle(encoding_, *next), i};
      if (found == Overlap::part) return Move{*next};
    }
    return std::nullopt;
  }

 private:
  std::optional<Move> find_ascii(char32_t c) const {
    if (ascii_[c] == Move::kStay) return std::nullopt;
    return Move{DecoderState(), ascii_[c]};
  }

  Encoding encoding_;
  DecoderState decoder_;
  std::span<const Transition> transitions_;
  std::vector<std::uint32_t> in_reach_;   // The transitions that the character may yet take.
  std::array<std::uint32_t, 128> ascii_;  // The transition of each ASCII character.
  bool beyond_ascii_ = false;
};

// Fills in the classes of a text state, and gives the move of each.
std::vector<Move> classify(ByteClasses& classes, std::span<const Transition> transitions) {
  const MoveFinder finder(classes.encoding, classes.decoder, transitions);
  std::vector<Move> moves(1);
  std::size_t latest = 0;
  for (int byte = finder.first_byte(); byte <= finder.last_byte(); ++byte) {
    const std::optional<Move> move = finder.find(byte);
    if (!move) continue;
    if (latest == 0 || moves[latest] != *move) {
      latest = std::find(moves.begin() + 1, moves.end(), *move) - moves.begin();
      if (latest == moves.size()) moves.push_back(*move);
    }
    classes.class_of[byte] = latest;
  }
  GUIDEWAY_DCHECK(moves.size() <= classes.class_of.size());
  classes.count = moves.size();
  return moves;
}

}  // namespace

std::uint64_t hash_decoder(Encoding encoding, const DecoderState& decoder) {
  const auto shifted = [](auto value, int bits) {
    return static_cast<std::uint64_t>(value) << bits;
  };
  return hash_of(decoder.first | shifted(decoder.last, 21) | shifted(decoder.digits, 42) |
                 shifted(decoder.settled, 45) | shifted(decoder.phase, 46) | shifted(encoding, 50));
}

ByteClassTable::ByteClassTable(MemoryGauge* gauge) : arena_(gauge) {
  number_.kind = ByteClasses::Kind::number;
  for (const unsigned char byte : number::kAlphabet) number_.class_of[byte] = number_.count++;
}

const ByteClasses* ByteClassTable::text(Encoding encoding, const DecoderState& decoder,
                                        std::span<const Transition> transitions) {
  spend(transitions.size());
  std::uint64_t hash = hash_decoder(encoding, decoder);
  for (const Transition& transition : transitions) hash = hash_mix(hash, transition.chars);
  const auto matches = [&](const ByteClasses& classes) {
    return !classes.moves.empty() && classes.encoding == encoding && classes.decoder == decoder &&
           std::ranges::equal(classes.char_sets, transitions, {}, {}, &Transition::chars);
  };
  if (const ByteClasses* known = table_.find(hash, matches)) return known;

  ByteClasses classes;
  classes.encoding = encoding;
  classes.decoder = decoder;
  const std::vector<Move> moves = classify(classes, transitions);
  const MutexLock lock(mutex_);
  return table_.intern(hash, matches, [&] {
    mutex_.assume_held();
    const auto char_sets = arena_.array<const CharSet*>(transitions.size());
    std::ranges::transform(transitions, char_sets.begin(), &Transition::chars);
    classes.char_sets = char_sets;
    classes.moves = arena_.copy(moves);
    return arena_.make<ByteClasses>(classes);
  });
}

const ByteClasses* ByteClassTable::quote(Encoding encoding, std::span<const std::uint8_t> bytes) {
  ByteClasses classes;
  classes.encoding = encoding;
  std::uint64_t hash = hash_of(encoding);
  for (const std::uint8_t byte : bytes) {
    classes.class_of[byte] = classes.count++;
    hash = hash_mix(hash, byte);
  }
  const auto matches = [&](const ByteClasses& other) {
    return other.kind == classes.kind && other.moves.empty() && other.encoding == encoding &&
           other.class_of == classes.class_of;
  };
  if (const ByteClasses* known = table_.find(hash, matches)) return known;
  const MutexLock lock(mutex_);
  return table_.intern(hash, matches, [&] {
    mutex_.assume_held();
    return arena_.make<ByteClasses>(classes);
  });
}

const ByteClasses* ByteClassTable::avoiding(const ByteClasses& base,
                                            std::span<const std::uint8_t> bytes) {
  std::array<bool, 256> alone{};
  for (const std::uint8_t byte : bytes) alone[byte] = true;
  ByteClasses classes;
  classes.kind = ByteClasses::Kind::avoiding;
  std::array<std::uint8_t, 256> renamed{};
  for (std::size_t byte = 0; byte < alone.size(); ++byte) {
    if (base.class_of[byte] == 0) continue;
    std::uint8_t& shared = renamed[base.class_of[byte]];
    if (!alone[byte] && shared == 0) shared = classes.count++;
    classes.class_of[byte] = alone[byte] ? classes.count++ : shared;
  }

  const std::string_view key(reinterpret_cast<const char*>(classes.class_of.data()), alone.size());
  const auto matches = [&](const ByteClasses& other) {
    return other.kind == classes.kind && other.class_of == classes.class_of;
  };
  const MutexLock lock(mutex_);
  return table_.intern(hash_of(key), matches, [&] {
    mutex_.assume_held();
    return arena_.make<ByteClasses>(classes);
  });
}

}  // namespace guideway::terminal
