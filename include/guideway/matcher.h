#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "guideway/constraint.h"
#include "guideway/logits.h"
#include "guideway/span.h"
#include "guideway/token.h"

namespace guideway {

struct MatcherOptions {
  // The tokens that end this output, in place of the vocabulary's.
  std::optional<std::vector<TokenId>> stop_token_ids = std::nullopt;
  // Finish within this many tokens, the stop token included. Near the end, masks keep only the
  // tokens after which the output can still be closed in time. If it is too small from the start,
  // the constructor throws Error and names a number that is enough.
  std::optional<std::size_t> max_tokens = std::nullopt;
  // Under max_tokens, end free text and lists while the fields still to come have room for values
  // of a usual length. If false, only the shortest completion is kept room for.
  bool leave_room = true;

  // The output starts with this text, and the matcher starts after as much of it as the prompt has.
  // That part uses none of max_tokens. If no output starts so, the constructor throws Error with
  // the line and column at fault.
  std::string prefix = {};
  // The prompt's tokens, or at least those that hold the prefix. Masks make the model write any of
  // the prefix that they lack. By default the prompt is taken to end with all of the prefix.
  // Matcher::propose() looks in them for text that the output copies.
  std::optional<std::vector<TokenId>> prompt = std::nullopt;
  // Back off the prompt's last tokens if the prefix may end inside a longer one, and let the model
  // write their text again. The caller must take Matcher::backed_off() tokens off the prompt.
  bool token_healing = true;
};

// The model's tokenizer, from valid UTF-8 to tokens.
using Encoder = std::function<std::vector<TokenId>(std::string_view text)>;

// A part of the output that a grammar's `capture` option names.
struct CapturedText {
  std::string name;
  std::string text;

  bool operator==(const CapturedText& other) const {
    return name == other.name && text == other.text;
  }
};

// One sequence's position in a Constraint. Use it from one thread at a time: a call that overlaps
// another throws Error. Matchers that share a Constraint or a Compiler may run concurrently. A call
// that fails leaves the position as it was.
class Matcher {
 public:
  explicit Matcher(const Constraint& constraint, const MatcherOptions& options = {});
  Matcher(Matcher&& other) noexcept;
  Matcher& operator=(Matcher&& other) noexcept;
  ~Matcher();

  // Sets bit t % 32 of mask[t / 32] exactly when token t can lead to a complete output, and clears
  // every other bit. Under max_tokens, a completion must also be known to fit. Once finished, only
  // the stop tokens are set, so that a row which stays in its batch still has something to sample.
  // Throws Error if mask is shorter than mask_words(). A mask is never empty: if the vocabulary and
  // the stop tokens leave no way on, it throws Error with ErrorCode::unsatisfiable.
  void fill_mask(Span<std::uint32_t> mask);

  // Advances by one token. Returns false, and changes nothing, if the token is not allowed or the
  // output is finished. Throws Error if the id is outside the vocabulary.
  [[nodiscard]] bool accept(TokenId token);

  // Advances by some bytes, which count as one token for rollback() and as none for max_tokens.
  // Returns false, and changes nothing, if no output continues that way.
  [[nodiscard]] bool accept_text(std::string_view text);

  // Undoes the last `count` tokens, a stop token included. Throws Error if there are fewer.
  void rollback(std::size_t count);

  // An independent matcher with the same position and history.
  Matcher fork() const;

  // Returns to the start, which is after any prefix.
  void reset();

  // Whether the text so far is a whole output, so that a stop token is allowed.
  bool is_complete() const;

  // Whether a stop token has been accepted.
  bool is_finished() const;

  // The offset in the output, in bytes, at which max_tokens first took a token out of a mask. If
  // there is none, the output is what it would have been with no budget.
  std::optional<std::size_t> shortened_at() const;

  // How many tokens of MatcherOptions::prompt the model must not see.
  std::size_t backed_off() const;

  // The text of each capturing rule that the output so far has completed, in the order in which
  // they end. A control token shows as its name. If the output can be read in several ways, a
  // complete reading wins, and then the one whose captures, from the left, start sooner and end
  // later. So more tokens may change the result. Each call reads the whole output again.
  std::vector<CapturedText> captures();

  // The calls below look ahead, and leave the position as it was.

  // Whether accept() would succeed.
  bool allows(TokenId token);

  // How many of the draft's tokens accept() would take in turn. A negative id is padding, and is
  // never valid. Throws Error if an id is past the vocabulary.
  std::size_t count_valid(Span<const TokenId> draft);

  // Fills row 0 with the mask here, and row i + 1 with the mask after draft[i]. The draft is a
  // chain, or a tree in which draft[i] follows draft[parents[i]], an earlier token, or follows this
  // position if parents[i] is -1. The rows of an invalid token and of all that follow it allow only
  // the stop tokens. Returns how many tokens are valid.
  std::size_t fill_draft_masks(Span<const TokenId> draft, const Matrix<std::uint32_t>& masks,
                               std::optional<Span<const std::int32_t>> parents = std::nullopt);

  // A draft for the model to check in one pass: up to `max_tokens` that are likely to come next,
  // cut as its tokenizer would cut them. accept() takes them all, and none is a stop token. They
  // are guessed from the constraint, the output so far and MatcherOptions::prompt alone. The draft
  // ends where its chance of being right falls below `min_chance`, which is from 0 to 1. Lower that
  // where a wrong token costs little, as on a GPU.
  std::vector<TokenId> propose(std::size_t max_tokens, float min_chance = kMinChance);
  static constexpr float kMinChance = 0.35F;

  // The bytes with which every output goes on from here, a marker's text included. They stop where
  // the output may end or a control token or token symbol may come, and may stop inside a
  // character.
  std::string forced_text(std::size_t max_bytes = kMaxForcedBytes);

  // The forced text as the encoder cuts it, less any tokens that could still merge with what
  // follows. They go on through any token that alone may come by its id, unless it is a stop token.
  // accept() takes them all. The encoder is called at most twice for each run of text.
  std::vector<TokenId> forced_tokens(const Encoder& encode,
                                     std::size_t max_bytes = kMaxForcedBytes);
  static constexpr std::size_t kMaxForcedBytes = 256;

 private:
  class Impl;
  // For batches: says that this thread is about to use the matcher.
  friend void prefetch(const Matcher& matcher) noexcept;
  friend class MatcherStep;

  explicit Matcher(std::unique_ptr<Impl> impl);
  Impl& impl() const;
  std::unique_ptr<Impl> impl_;
};

}  // namespace guideway
