#include <algorithm>
#include <functional>
#include <utility>

#include "c/boundary.h"

using namespace guideway;
using namespace guideway::c;

namespace {

template <typename Word>
Matrix<Word> matrix_of(guideway_masks masks) {
  if (masks.rows != 0) span_of(masks.data, masks.words, "the data of the masks");
  return {masks.data, masks.rows, masks.words, masks.stride};
}

RowIndices indices_of(const int32_t* indices, size_t count) {
  return indices == nullptr ? std::nullopt : RowIndices({indices, count});
}

template <typename Logit>
void apply_as(guideway_masks masks, guideway_logits logits, RowIndices rows) {
  auto* data = static_cast<Logit*>(logits.data);
  if (logits.rows != 0) span_of(data, logits.columns, "the data of the logits");
  apply_mask(matrix_of<const uint32_t>(masks),
             Matrix<Logit>{data, logits.rows, logits.columns, logits.stride}, rows);
}

Encoder encoder_of(guideway_encoder encode, void* context) {
  if (encode == nullptr) refuse("the encoder", "is null");
  return [=](std::string_view text) {
    // A tokenizer may add a space, and may spell each as the three bytes of U+2581.
    std::vector<TokenId> tokens(3 * (text.size() + 1));
    const ptrdiff_t count = encode(context, text_of(text), tokens.data(), tokens.size());
    if (count < 0 || std::cmp_greater(count, tokens.size())) refuse("the encoder", "failed");
    tokens.resize(static_cast<size_t>(count));
    return tokens;
  };
}

Executor executor_of(guideway_executor execute, void* context) {
  if (execute == nullptr) return nullptr;
  using Task = std::function<void(size_t)>;
  return [=](size_t count, const Task& task) {
    const auto run = [](const void* batch, size_t i) { (*static_cast<const Task*>(batch))(i); };
    execute(context, count, run, &task);
  };
}

class StoredCaptures : public guideway_captures {
 public:
  explicit StoredCaptures(std::vector<CapturedText> captures)
      : guideway_captures(), captures_(std::move(captures)) {
    for (const auto& [name, text] : captures_) views_.push_back({text_of(name), text_of(text)});
    data = views_.data();
    size = views_.size();
  }

 private:
  std::vector<CapturedText> captures_;
  std::vector<guideway_captured_text> views_;
};

guideway_captures* new_captures(Matcher& matcher) { return new StoredCaptures(matcher.captures()); }

}  // namespace

guideway_status guideway_matcher_options_init(guideway_matcher_options* options, size_t size) {
  return initialize(options, size, [](guideway_matcher_options& defaults) {
    const MatcherOptions model;
    defaults.max_tokens = GUIDEWAY_UNSET;
    defaults.token_healing = model.token_healing;
    defaults.leave_room = model.leave_room;
  });
}

guideway_status guideway_matcher_new(const guideway_constraint* constraint,
                                     const guideway_matcher_options* options,
                                     guideway_matcher** matcher) {
  return create(matcher, [&] {
    MatcherOptions chosen;
    if (options != nullptr) {
      chosen.stop_token_ids = optional_ids_of(checked(options).stop_token_ids, "stop_token_ids");
      chosen.max_tokens = count_of(options->max_tokens);
      chosen.prefix = view_of(options->prefix, "the prefix");
      chosen.prompt = optional_ids_of(options->prompt, "the prompt");
      chosen.token_healing = options->token_healing;
      chosen.leave_room = options->leave_room;
    }
    return Matcher(need(constraint, "the constraint"), chosen);
  });
}

guideway_status guideway_matcher_fork(const guideway_matcher* matcher, guideway_matcher** fork) {
  return create(fork, [&] { return need(matcher, "the matcher").fork(); });
}

void guideway_matcher_free(guideway_matcher* matcher) { delete matcher; }

guideway_status guideway_matcher_fill_mask(guideway_matcher* matcher, uint32_t* mask,
                                           size_t words) {
  return guard([&] { need(matcher, "the matcher").fill_mask(span_of(mask, words, "the mask")); });
}

guideway_status guideway_matcher_accept(guideway_matcher* matcher, guideway_token token,
                                        bool* accepted) {
  return answer(accepted, [&] { return need(matcher, "the matcher").accept(token); });
}

guideway_status guideway_matcher_accept_text(guideway_matcher* matcher, guideway_text text,
                                             bool* accepted) {
  return answer(accepted, [&] {
    return need(matcher, "the matcher").accept_text(view_of(text, "the text"));
  });
}

guideway_status guideway_matcher_rollback(guideway_matcher* matcher, size_t count) {
  return guard([&] { need(matcher, "the matcher").rollback(count); });
}

guideway_status guideway_matcher_reset(guideway_matcher* matcher) {
  return guard([&] { need(matcher, "the matcher").reset(); });
}

guideway_status guideway_matcher_is_complete(const guideway_matcher* matcher, bool* complete) {
  return answer(complete, [&] { return need(matcher, "the matcher").is_complete(); });
}

guideway_status guideway_matcher_is_finished(const guideway_matcher* matcher, bool* finished) {
  return answer(finished, [&] { return need(matcher, "the matcher").is_finished(); });
}

guideway_status guideway_matcher_shortened_at(const guideway_matcher* matcher, size_t* offset) {
  return answer(
      offset, [&] { return need(matcher, "the matcher").shortened_at().value_or(GUIDEWAY_UNSET); });
}

guideway_status guideway_matcher_backed_off(const guideway_matcher* matcher, size_t* count) {
  return answer(count, [&] { return need(matcher, "the matcher").backed_off(); });
}

guideway_status guideway_matcher_captures(guideway_matcher* matcher, guideway_captures** captures) {
  return answer(captures, [&] { return new_captures(need(matcher, "the matcher")); });
}

void guideway_captures_free(guideway_captures* captures) {
  delete static_cast<StoredCaptures*>(captures);
}

guideway_status guideway_matcher_allows(guideway_matcher* matcher, guideway_token token,
                                        bool* allowed) {
  return answer(allowed, [&] { return need(matcher, "the matcher").allows(token); });
}

guideway_status guideway_matcher_count_valid(guideway_matcher* matcher, guideway_tokens draft,
                                             size_t* valid) {
  return answer(valid, [&] {
    return need(matcher, "the matcher").count_valid(span_of(draft.data, draft.size, "the draft"));
  });
}

guideway_status guideway_matcher_fill_draft_masks(guideway_matcher* matcher, guideway_tokens draft,
                                                  const int32_t* parents, guideway_masks masks,
                                                  size_t* valid) {
  return answer(valid, [&] {
    return need(matcher, "the matcher")
        .fill_draft_masks(span_of(draft.data, draft.size, "the draft"), matrix_of<uint32_t>(masks),
                          indices_of(parents, draft.size));
  });
}

guideway_status guideway_matcher_forced_text(guideway_matcher* matcher, char* text, size_t capacity,
                                             size_t* size) {
  return answer(size, [&] {
    const Span<char> room = span_of(text, capacity, "the buffer");
    return need(matcher, "the matcher").forced_text(capacity).copy(room.data(), room.size());
  });
}

guideway_status guideway_matcher_forced_tokens(guideway_matcher* matcher, guideway_encoder encode,
                                               void* context, size_t max_bytes,
                                               guideway_token* tokens, size_t capacity,
                                               size_t* count) {
  return answer(count, [&] {
    const Span<TokenId> room = span_of(tokens, capacity, "the buffer");
    const size_t bytes = count_of(max_bytes).value_or(Matcher::kMaxForcedBytes);
    const std::vector<TokenId> forced =
        need(matcher, "the matcher").forced_tokens(encoder_of(encode, context), bytes);
    const size_t written = std::min(forced.size(), room.size());
    std::copy_n(forced.begin(), written, room.begin());
    return written;
  });
}

static_assert(GUIDEWAY_MIN_CHANCE == Matcher::kMinChance);

guideway_status guideway_matcher_propose(guideway_matcher* matcher, float min_chance,
                                         guideway_token* tokens, size_t capacity, size_t* count) {
  return answer(count, [&] {
    const Span<TokenId> room = span_of(tokens, capacity, "the buffer");
    const std::vector<TokenId> draft = need(matcher, "the matcher").propose(capacity, min_chance);
    std::ranges::copy(draft, room.begin());
    return draft.size();
  });
}

guideway_status guideway_fill_masks(guideway_matcher* const* matchers, size_t count,
                                    guideway_masks masks, const int32_t* rows,
                                    guideway_executor executor, void* context) {
  return guard([&] {
    const Span<guideway_matcher* const> handles = span_of(matchers, count, "the list of matchers");
    const std::vector<Matcher*> batch(handles.begin(), handles.end());
    fill_masks(batch, matrix_of<uint32_t>(masks), indices_of(rows, count),
               executor_of(executor, context));
  });
}

guideway_status guideway_batch_new(guideway_masks masks, float min_chance, guideway_batch** batch) {
  return create(batch, [&] { return Batch(matrix_of<uint32_t>(masks), min_chance); });
}

void guideway_batch_free(guideway_batch* batch) { delete batch; }

guideway_status guideway_batch_step(guideway_batch* batch, const guideway_request* requests,
                                    size_t count, guideway_result* results,
                                    guideway_executor executor, void* context) {
  return guard([&] {
    guideway_result* out = span_of(results, count, "the list of results").data();
    std::vector<Batch::Request> all;
    all.reserve(count);
    for (const guideway_request& request : span_of(requests, count, "the list of requests")) {
      all.push_back({request.matcher,
                     span_of(request.tokens.data, request.tokens.size, "the list of tokens"),
                     span_of(request.draft.data, request.draft.size, "the draft"),
                     indices_of(request.parents, request.draft.size), count_of(request.row),
                     request.propose});
    }
    for (const auto& [accepted, valid, error, proposed] :
         need(batch, "the batch").step(all, executor_of(executor, context))) {
      *out++ = {accepted,
                valid,
                error ? status_of(error->code()) : GUIDEWAY_OK,
                text_of(error ? error->what() : ""),
                {proposed.data(), proposed.size()}};
    }
  });
}

guideway_status guideway_batch_forget(guideway_batch* batch) {
  return guard([&] { need(batch, "the batch").forget(); });
}

guideway_status guideway_apply_mask(const uint32_t* mask, size_t words, float* logits,
                                    size_t size) {
  return guard([&] {
    apply_mask(span_of(mask, words, "the mask"), span_of(logits, size, "the row of logits"));
  });
}

guideway_status guideway_apply_masks(guideway_masks masks, guideway_logits logits,
                                     const int32_t* rows, size_t count) {
  return guard([&] {
    switch (logits.type) {
      case GUIDEWAY_FLOAT32:
        return apply_as<float>(masks, logits, indices_of(rows, count));
      case GUIDEWAY_FLOAT16:
        return apply_as<Float16>(masks, logits, indices_of(rows, count));
      case GUIDEWAY_BFLOAT16:
        return apply_as<BFloat16>(masks, logits, indices_of(rows, count));
      default:
        refuse("the type of the logits", "is out of range");
    }
  });
}
