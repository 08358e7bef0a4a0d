#include "index/trie.h"

#include <algorithm>
#include <string_view>
#include <utility>

#include "index/token_order.h"
#include "support/pages.h"
#include "terminal/decoder.h"

namespace guideway::index {
namespace {

// Reads UTF-8 into classes, a byte at a time. Each transition is worked out when it is first taken.
class ClassReader {
 public:
  struct Transition {
    std::uint16_t state = 0;         // Between characters, at first.
    CharClass char_class = kExempt;  // Of the character so far.
    std::uint8_t pending = 0;        // The bytes that it still lacks.
  };

  ClassReader() : decoders_(kBroken.state + 1), transitions_(kBroken.state * kColumns) {
    transitions_.insert(transitions_.end(), kColumns, kBroken);
  }

  Transition next(std::uint16_t state, std::uint8_t byte) {
    const std::size_t column = state == 0 ? byte : std::min<std::size_t>(byte ^ 0x80, kColumns - 1);
    const std::size_t index = state * kColumns + column;
    if (transitions_[index].char_class == kExempt) {
      const Transition transition = work_out(state, byte);
      transitions_[index] = transition;
    }
    return transitions_[index];
  }

 private:
  // A state's row has a column for each continuation byte, and one for all the other bytes.
  // State 0 needs a column for every byte, so it takes four rows.
  static constexpr std::size_t kColumns = 65;
  static constexpr Transition kBroken = {4, kMalformed, 0};

  // UTF-8 has under 18,000 unfinished characters, so the states cannot overflow.
  std::uint16_t add_state(const terminal::DecoderState& decoder) {
    decoders_.push_back(decoder);
    transitions_.resize(decoders_.size() * kColumns);
    return decoders_.size() - 1;
  }

  Transition work_out(std::uint16_t state, std::uint8_t byte) {
    const auto after = terminal::advance(terminal::Encoding::utf8, decoders_[state], byte);
    if (!after) return kBroken;
    if (byte < kAsciiClasses.size()) return {0, kAsciiClasses[byte], 0};
    return {after->digits == 0 ? std::uint16_t{0} : add_state(*after),
            wide_class(after->first, after->last), after->digits};
  }

  std::vector<terminal::DecoderState> decoders_;  // By state.
  std::vector<Transition> transitions_;           // By state, then column.
};

}  // namespace

// Takes the tokens in order. The nodes along the latest one are open. When a node closes, its
// children have all closed, and are written to the trie side by side. Ids are given out from the
// back, so children lie after their parents.
class Trie::Builder {
 public:
  Builder(Trie& trie, const Vocabulary& vocabulary) : trie_(trie), vocabulary_(vocabulary) {}

  void build() {
    TokenOrder order(vocabulary_);
    allocate(order);
    for_each_text(vocabulary_, order.tokens, [&](std::uint32_t rank, std::string_view text) {
      close_down_to(order.shared[rank], rank);
      add_token(text, rank);
    });
    trie_.tokens_ = std::move(order.tokens);
    close_down_to(0, trie_.token_count());
    close(open_[0], trie_.token_count());
    emit(closed_[0]);
    GUIDEWAY_DCHECK(unused_ == kRoot);
  }

 private:
  // What is known of a node from the bytes that lead to it.
  struct Open {
    Classes tail = 0;  // Of its complete characters.
    std::uint32_t first_rank = 0;
    std::uint32_t first_child = 0;  // Among the closed nodes.
    ClassReader::Transition transition;
    std::uint8_t depth = 0;
    std::uint8_t label = 0;
    bool has_tokens = false;
  };

  // A Node without its bit fields, which are slow to read just after they were written.
  struct Closed {
    Classes below;
    Run run;
    NodeId first_child;
    std::uint16_t children;
    CharClass char_class;
    std::uint8_t pending;
    std::uint8_t depth;
    std::uint8_t deepest;
    std::uint8_t label;
  };

  void allocate(const TokenOrder& order) {
    unused_ = order.prefixes + 1;
    trie_.nodes_ = large_vector<Node>(unused_);
    trie_.labels_ = large_vector<std::uint8_t>(unused_);
    trie_.skips_ = large_vector<Skips>(unused_);
    trie_.tail_classes_ = large_vector<Classes>(order.tokens.size());
    trie_.lengths_ = large_vector<std::uint8_t>(order.tokens.size());
    trie_.max_token_bytes_ = order.longest;
    open_.resize(order.longest + std::size_t{1});
  }

  void add_token(std::string_view text, std::uint32_t rank) {
    Open node = open_[open_bytes_];
    node.first_rank = rank;
    node.first_child = closed_.size();
    node.has_tokens = false;
    Open* top = &open_[open_bytes_];
    for (const char byte : text.substr(open_bytes_)) {
      extend(node, static_cast<std::uint8_t>(byte));
      *++top = node;
    }
    open_bytes_ = text.size();
    top->has_tokens = true;
    trie_.tail_classes_[rank] = node.tail | bit(node.transition.char_class);
    trie_.lengths_[rank] = node.depth;
  }

  void extend(Open& node, std::uint8_t byte) {
    node.label = byte;
    node.depth += static_cast<int>(node.transition.pending == 0 && node.depth < kAnyLength);
    node.transition = reader_.next(node.transition.state, byte);
    if (node.depth == 1 && node.transition.char_class != kMalformed)
      node.transition.char_class = kExempt;
    node.tail |= static_cast<Classes>(node.transition.pending == 0) << node.transition.char_class;
  }

  void close_down_to(std::size_t bytes, std::uint32_t end_rank) {
    for (; open_bytes_ > bytes; --open_bytes_) close(open_[open_bytes_], end_rank);
  }

  void close(const Open& open, std::uint32_t end_rank) {
    const auto children = static_cast<std::uint16_t>(closed_.size() - open.first_child);
    Classes below = 0;
    std::uint8_t deepest = open.depth;
    for (; closed_.size() > open.first_child; closed_.pop_back()) {
      const Closed& child = closed_.back();
      below |= child.below | bit(child.char_class);
      deepest = std::max(deepest, child.deepest);
      emit(child);
    }
    const bool has_class = open.transition.pending == 0 || open.has_tokens;
    closed_.emplace_back() = {
        .below = below,
        .run = {open.first_rank, end_rank},
        .first_child = unused_,
        .children = children,
        .char_class = has_class ? open.transition.char_class : CharClass{kExempt},
        .pending = open.transition.pending,
        .depth = open.depth,
        .deepest = deepest,
        .label = open.label};
  }

  // Writes the node to the trie, under the highest id that is unused.
  void emit(const Closed& node) {
    const NodeId id = --unused_;
    const std::uint8_t height = node.deepest == kAnyLength ? kAnyLength : node.deepest - node.depth;
    trie_.nodes_[id] = {node.below,    node.char_class, node.run,   node.first_child,
                        node.children, node.pending,    node.depth, height};
    trie_.labels_[id] = node.label;

    const auto count_if = [](bool counts, std::uint8_t so_far) -> std::uint8_t {
      return static_cast<int>(counts) * std::min(so_far + 1, 255);
    };
    const Classes classes = node.below | bit(node.char_class);
    skips_ = {count_if((classes & kQuoting) == 0, skips_.unquoted),
              count_if((classes & ~kWordy) == 0, skips_.wordy)};
    trie_.skips_[id] = skips_;
  }

  Trie& trie_;
  const Vocabulary& vocabulary_;
  ClassReader reader_;
  std::vector<Open> open_;  // By the count of bytes, from the root's 0 up to open_bytes_.
  std::size_t open_bytes_ = 0;
  std::vector<Closed> closed_;  // The children of the open nodes.
  NodeId unused_ = 0;           // The ids below this one are unused.
  Skips skips_{};               // Of the latest node written.
};

Trie::Trie(const Vocabulary& vocabulary) { Builder(*this, vocabulary).build(); }

}  // namespace guideway::index
