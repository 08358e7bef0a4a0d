#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <mutex>
#include <span>

#include "regular/store.h"
#include "support/arena.h"
#include "support/intern_table.h"
#include "terminal/decoder.h"

namespace guideway::terminal {

// Which bytes a state need not tell apart. Many states share one layout.
struct Layout {
  enum class Kind : std::uint8_t { text, number, avoiding };

  // What the bytes of one class do to a state of text.
  struct Move {
    static constexpr std::uint32_t kStay = std::numeric_limits<std::uint32_t>::max();
    DecoderState position;
    std::uint32_t transition = kStay;  // Which of the expression's it takes.
    bool operator==(const Move&) const = default;
  };

  // Class 0 leads nowhere. Any other may.
  std::array<std::uint8_t, 256> class_of{};
  std::uint16_t classes = 1;
  Kind kind = Kind::text;

  // Text only.
  Encoding encoding = Encoding::utf8;
  DecoderState position;
  std::span<const regular::CharSet* const> char_sets;  // Of each transition.
  std::span<const Move> moves;                         // Of each class.
};

// Interns layouts. Any number of threads may use it at once.
class Layouts {
 public:
  explicit Layouts(MemoryGauge* gauge);

  // `transitions` is empty where the position does not depend on them.
  const Layout* text(Encoding encoding, const DecoderState& position,
                     std::span<const regular::Transition> transitions);
  const Layout* number() const { return &number_; }
  // The classes of `base`, with each of these bytes in a class of its own.
  const Layout* avoiding(const Layout& base, std::span<const std::uint8_t> bytes);

 private:
  Layout number_;
  std::mutex mutex_;  // Guards the arena and inserts. Nothing else is locked under it.
  Arena arena_;
  InternTable<const Layout> table_{arena_};
};

std::uint64_t hash_position(Encoding encoding, const DecoderState& position);

}  // namespace guideway::terminal
