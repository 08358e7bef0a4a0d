#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <span>

#include "regular/store.h"
#include "support/arena.h"
#include "support/intern_table.h"
#include "support/mutex.h"
#include "terminal/decoder.h"

namespace guideway::terminal {

// A division of the 256 bytes into classes, each of which leads from a state to one target. A state
// then needs a slot for each class and not for each byte. The classes of a text state depend only
// on its decoder and on the character sets of its transitions, so many states share them.
struct ByteClasses {
  enum class Kind : std::uint8_t { text, number, avoiding };

  // What the bytes of one class do to a state of text.
  struct Move {
    static constexpr std::uint32_t kStay = std::numeric_limits<std::uint32_t>::max();
    DecoderState decoder;  // After the byte.
    // Which of the expression's transitions to take. That happens as soon as the bytes of a
    // character decide it, so the character's other bytes have kStay.
    std::uint32_t transition = kStay;
    bool operator==(const Move&) const = default;
  };

  // The bytes of class 0 cannot follow. Those of any other class may or may not.
  std::array<std::uint8_t, 256> class_of{};
  std::uint16_t count = 1;
  Kind kind = Kind::text;

  // Text only. Those of a quote have no sets or moves.
  Encoding encoding = Encoding::utf8;
  DecoderState decoder;
  std::span<const regular::CharSet* const> char_sets;  // Of each transition.
  std::span<const Move> moves;                         // Of each class.
};

// Interns ByteClasses. Any number of threads may use it at once.
class ByteClassTable {
 public:
  explicit ByteClassTable(MemoryGauge* gauge);

  // `transitions` is empty where they cannot matter: before an opening quote, and once settled.
  const ByteClasses* text(Encoding encoding, const DecoderState& decoder,
                          std::span<const regular::Transition> transitions);
  // For a quote between characters: each of these bytes, which are distinct, in a class of its own.
  const ByteClasses* quote(Encoding encoding, std::span<const std::uint8_t> bytes);
  const ByteClasses* number() const { return &number_; }
  // The classes of `base`, with each of these bytes in a class of its own.
  const ByteClasses* avoiding(const ByteClasses& base, std::span<const std::uint8_t> bytes);

 private:
  ByteClasses number_;
  Mutex mutex_;  // Nothing else is locked under it.
  Arena arena_ GUIDEWAY_GUARDED_BY(mutex_);
  InternTable<const ByteClasses> table_{arena_};
};

std::uint64_t hash_decoder(Encoding encoding, const DecoderState& decoder);

}  // namespace guideway::terminal
