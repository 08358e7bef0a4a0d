/* Guideway's C99 interface. Each call does what the C++ call of the same name does, and the other
 * headers give those contracts. These conventions hold throughout:
 *
 * Errors.   A call returns GUIDEWAY_OK, or a code that guideway_last_error() explains. Nothing
 *           throws. A call that fails sets the handle that it would have made to NULL. A token that
 *           is not allowed is an answer, and not an error.
 * Handles.  Free each with its own call, which takes NULL. They may be freed in any order. Any
 *           number of threads may share one, but a matcher or a reader serves one at a time.
 * Pointers. NULL is an error, except for options, where it means the defaults, for an array of no
 *           elements, and where a comment gives it a meaning. No call keeps a pointer it is given.
 * Options.  Start each struct with its init call and its sizeof, then change what you need. Later
 *           versions add members only at the end.
 * Text.     It has a size, may hold NUL, and need not end with one. Text that a call returns lasts
 *           as long as the handle that it came from.
 */
#ifndef GUIDEWAY_GUIDEWAY_C_H
#define GUIDEWAY_GUIDEWAY_C_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
/* NOLINTBEGIN(modernize-use-using, readability-identifier-naming) */

typedef struct guideway_vocabulary guideway_vocabulary;
typedef struct guideway_compiler guideway_compiler;
typedef struct guideway_cancellation guideway_cancellation;
typedef struct guideway_constraint guideway_constraint;
typedef struct guideway_matcher guideway_matcher;
typedef struct guideway_reply_reader guideway_reply_reader;

typedef int32_t guideway_token;

/* A count that is not set, such as no limit on tokens. */
#define GUIDEWAY_UNSET SIZE_MAX

typedef struct guideway_text {
  const char* data;
  size_t size;
} guideway_text;

typedef struct guideway_texts {
  const guideway_text* data;
  size_t size;
} guideway_texts;

typedef struct guideway_tokens {
  const guideway_token* data;
  size_t size;
} guideway_tokens;

/* The text of a C string. Every call refuses the text of NULL. */
guideway_text guideway_text_of(const char* string);

/* Errors ------------------------------------------------------------------------------------- */

typedef enum guideway_status {
  GUIDEWAY_OK,
  GUIDEWAY_SYNTAX,
  GUIDEWAY_UNSUPPORTED,
  GUIDEWAY_UNSATISFIABLE,
  GUIDEWAY_LIMIT_EXCEEDED,
  GUIDEWAY_INVALID_ARGUMENT,
  GUIDEWAY_OUT_OF_MEMORY,
  GUIDEWAY_INTERNAL, /* Any other exception, such as one from a callback. */
  GUIDEWAY_CANCELLED
} guideway_status;

typedef struct guideway_error {
  guideway_status code;
  const char* message;     /* Without the location. */
  const char* description; /* With it. */
  guideway_text pointer;   /* A JSON Pointer. Its data is NULL if there is none. */
  size_t line;             /* From 1; 0 if there is none. */
  size_t column;           /* From 1, in code points. */
} guideway_error;

/* This thread's latest failure, which lasts until its next one. Never NULL. */
const guideway_error* guideway_last_error(void);

/* Vocabularies ------------------------------------------------------------------------------- */

typedef struct guideway_vocabulary_options {
  size_t struct_size;
  guideway_tokens eos_token_ids; /* Not set if its data is NULL. */
  guideway_tokens control_token_ids;
  size_t size;              /* Or GUIDEWAY_UNSET. */
  int strips_leading_space; /* 0, 1, or -1 for what the tokenizer does. */
  guideway_tokens added_token_ids;
} guideway_vocabulary_options;
guideway_status guideway_vocabulary_options_init(guideway_vocabulary_options* options, size_t size);

guideway_status guideway_vocabulary_from_tokens(guideway_texts tokens,
                                                const guideway_vocabulary_options* options,
                                                guideway_vocabulary** vocabulary);
guideway_status guideway_vocabulary_from_file(const char* path,
                                              const guideway_vocabulary_options* options,
                                              guideway_vocabulary** vocabulary);
guideway_status guideway_vocabulary_from_json(guideway_text text,
                                              const guideway_vocabulary_options* options,
                                              guideway_vocabulary** vocabulary);
void guideway_vocabulary_free(guideway_vocabulary* vocabulary);

typedef struct guideway_vocabulary_info {
  size_t size;
  size_t mask_words;
  guideway_tokens eos_token_ids;
  bool strips_leading_space;
} guideway_vocabulary_info;
guideway_status guideway_vocabulary_describe(const guideway_vocabulary* vocabulary,
                                             guideway_vocabulary_info* info);

typedef struct guideway_token_info {
  guideway_text bytes;
  guideway_text name;
  bool is_control;
} guideway_token_info;
guideway_status guideway_vocabulary_describe_token(const guideway_vocabulary* vocabulary,
                                                   guideway_token token, guideway_token_info* info);

/* Gives -1 if no token has the name. */
guideway_status guideway_vocabulary_find_token(const guideway_vocabulary* vocabulary,
                                               guideway_text name, guideway_token* token);

/* Compilers ---------------------------------------------------------------------------------- */

typedef struct guideway_limits {
  size_t struct_size;
  size_t source_bytes;
  size_t nesting;
  size_t compile_work;
  size_t step_work;
  size_t cache_bytes;
  size_t cached_constraints;
  size_t cached_constraint_bytes;
  size_t constraint_bytes;
} guideway_limits;
guideway_status guideway_limits_init(guideway_limits* limits, size_t size);

guideway_status guideway_compiler_new(const guideway_vocabulary* vocabulary,
                                      const guideway_limits* limits, guideway_compiler** compiler);
void guideway_compiler_free(guideway_compiler* compiler);

/* Makes a new handle. */
guideway_status guideway_compiler_vocabulary(const guideway_compiler* compiler,
                                             guideway_vocabulary** vocabulary);

guideway_status guideway_cancellation_new(guideway_cancellation** cancellation);
guideway_status guideway_cancellation_cancel(const guideway_cancellation* cancellation);
guideway_status guideway_cancellation_is_cancelled(const guideway_cancellation* cancellation,
                                                   bool* cancelled);
void guideway_cancellation_free(guideway_cancellation* cancellation);

/* Makes a new handle. */
guideway_status guideway_compiler_with_cancellation(const guideway_compiler* compiler,
                                                    const guideway_cancellation* cancellation,
                                                    guideway_compiler** copy);

enum { GUIDEWAY_KEYS_DECLARED, GUIDEWAY_KEYS_ANY, GUIDEWAY_KEYS_REQUIRED };
enum {
  GUIDEWAY_WHITESPACE_FLEXIBLE,
  GUIDEWAY_WHITESPACE_COMPACT,
  GUIDEWAY_WHITESPACE_SPACED,
  GUIDEWAY_WHITESPACE_INDENTED
};

typedef struct guideway_document {
  guideway_text uri;
  guideway_text text;
} guideway_document;

typedef struct guideway_json_options {
  size_t struct_size;
  int whitespace;
  size_t max_whitespace;
  size_t indent;
  /* The rest are for schemas. */
  int key_order;
  bool assert_formats;
  bool close_objects;
  bool lenient;
  const guideway_document* documents;
  size_t document_count;
} guideway_json_options;
guideway_status guideway_json_options_init(guideway_json_options* options, size_t size);

guideway_status guideway_compile_json_schema(const guideway_compiler* compiler,
                                             guideway_text schema,
                                             const guideway_json_options* options,
                                             guideway_constraint** constraint);
guideway_status guideway_compile_json(const guideway_compiler* compiler, bool object_only,
                                      const guideway_json_options* options,
                                      guideway_constraint** constraint);
guideway_status guideway_compile_regex(const guideway_compiler* compiler, guideway_text pattern,
                                       guideway_constraint** constraint);
guideway_status guideway_compile_ebnf(const guideway_compiler* compiler, guideway_text grammar,
                                      guideway_constraint** constraint);
guideway_status guideway_compile_lark(const guideway_compiler* compiler, guideway_text grammar,
                                      guideway_constraint** constraint);
guideway_status guideway_compile_choice(const guideway_compiler* compiler, guideway_texts texts,
                                        guideway_constraint** constraint);
guideway_status guideway_compile_request(const guideway_compiler* compiler, guideway_text request,
                                         const guideway_json_options* options,
                                         guideway_constraint** constraint);
guideway_status guideway_compile_structural_tag(const guideway_compiler* compiler,
                                                guideway_text tag,
                                                const guideway_json_options* options,
                                                guideway_constraint** constraint);

/* Composition -------------------------------------------------------------------------------- */

guideway_status guideway_compile_sequence(const guideway_compiler* compiler,
                                          guideway_constraint* const* parts, size_t count,
                                          guideway_constraint** constraint);
guideway_status guideway_compile_alternative(const guideway_compiler* compiler,
                                             guideway_constraint* const* parts, size_t count,
                                             guideway_constraint** constraint);
/* `max` may be GUIDEWAY_UNSET. */
guideway_status guideway_compile_repeat(const guideway_compiler* compiler,
                                        const guideway_constraint* body, size_t min, size_t max,
                                        guideway_constraint** constraint);
guideway_status guideway_compile_literal(const guideway_compiler* compiler, guideway_text text,
                                         guideway_constraint** constraint);
guideway_status guideway_compile_marker(const guideway_compiler* compiler, guideway_text text,
                                        guideway_constraint** constraint);
guideway_status guideway_compile_special_token(const guideway_compiler* compiler,
                                               guideway_token token,
                                               guideway_constraint** constraint);
/* `max_tokens` may be GUIDEWAY_UNSET. */
guideway_status guideway_compile_free_text(const guideway_compiler* compiler, guideway_texts until,
                                           size_t max_tokens, guideway_constraint** constraint);

enum { GUIDEWAY_SUBSTRING_CHARACTER, GUIDEWAY_SUBSTRING_WORD };

typedef struct guideway_substring_options {
  size_t struct_size;
  int unit; /* A GUIDEWAY_SUBSTRING_ value. */
} guideway_substring_options;
guideway_status guideway_substring_options_init(guideway_substring_options* options, size_t size);

guideway_status guideway_compile_substring(const guideway_compiler* compiler, guideway_text source,
                                           const guideway_substring_options* options,
                                           guideway_constraint** constraint);

typedef struct guideway_ban_options {
  size_t struct_size;
  bool ignore_case;
  bool whole_words;
} guideway_ban_options;
guideway_status guideway_ban_options_init(guideway_ban_options* options, size_t size);

/* `within` is NULL for any text. */
guideway_status guideway_compile_ban_words(const guideway_compiler* compiler, guideway_texts words,
                                           const guideway_constraint* within,
                                           const guideway_ban_options* options,
                                           guideway_constraint** constraint);

/* Reasoning and tool calls ------------------------------------------------------------------- */

enum {
  GUIDEWAY_THINKING_OFF,
  GUIDEWAY_THINKING_OPTIONAL,
  GUIDEWAY_THINKING_REQUIRED,
  GUIDEWAY_THINKING_STARTED
};

typedef struct guideway_reasoning_options {
  size_t struct_size;
  guideway_text format;
  int thinking;
  size_t max_tokens; /* Or GUIDEWAY_UNSET. */
} guideway_reasoning_options;
guideway_status guideway_reasoning_options_init(guideway_reasoning_options* options, size_t size);

guideway_status guideway_compile_reasoning(const guideway_compiler* compiler,
                                           const guideway_constraint* answer,
                                           const guideway_reasoning_options* options,
                                           guideway_constraint** constraint);

typedef struct guideway_named_token {
  guideway_text name;
  guideway_token token;
} guideway_named_token;

typedef struct guideway_named_texts {
  guideway_text name;
  guideway_texts texts;
} guideway_named_texts;

typedef struct guideway_tool_format {
  size_t struct_size;
  guideway_texts triggers;
  guideway_text begin;
  guideway_texts calls;
  guideway_text separator;
  guideway_text end;
  bool parallel;
  guideway_text parameter;
  guideway_text answer;
  guideway_text preamble;
  guideway_text reasoning;
  guideway_texts stops;
  const guideway_named_token* token_ids;
  size_t token_id_count;
  const guideway_named_texts* values;
  size_t value_count;
  guideway_text function_prefix;
  bool text_after_calls;
  bool repeats_reasoning;
} guideway_tool_format;
guideway_status guideway_tool_format_init(guideway_tool_format* format, size_t size);

/* Starts the struct as a built-in format. What these two return lasts as long as the process. */
guideway_status guideway_tool_format_named(guideway_tool_format* format, size_t size,
                                           guideway_text name);
guideway_status guideway_tool_format_names(guideway_texts* names);

enum {
  GUIDEWAY_TOOL_CHOICE_AUTO,
  GUIDEWAY_TOOL_CHOICE_REQUIRED,
  GUIDEWAY_TOOL_CHOICE_NONE,
  GUIDEWAY_TOOL_CHOICE_FUNCTION
};

typedef struct guideway_tool_options {
  size_t struct_size;
  int tool_choice;
  guideway_text function;
  bool parallel;
  int thinking;
  size_t max_thinking_tokens;             /* Or GUIDEWAY_UNSET. */
  const guideway_json_options* arguments; /* NULL is the defaults, but with GUIDEWAY_KEYS_ANY. */
  guideway_texts allowed_tools;           /* Not set if its data is NULL. */
} guideway_tool_options;
guideway_status guideway_tool_options_init(guideway_tool_options* options, size_t size);

guideway_status guideway_compile_tools(const guideway_compiler* compiler, guideway_text tools,
                                       const guideway_tool_format* format,
                                       const guideway_tool_options* options,
                                       guideway_constraint** constraint);

typedef struct guideway_tool_call {
  guideway_text name;
  guideway_text arguments;
  guideway_text id;
} guideway_tool_call;

/* A handle whose members can be read. */
typedef struct guideway_reply {
  guideway_text reasoning;
  guideway_text content;
  const guideway_tool_call* calls;
  size_t call_count;
} guideway_reply;

guideway_status guideway_read_reply(const guideway_compiler* compiler, guideway_text output,
                                    guideway_text tools, const guideway_tool_format* format,
                                    const guideway_tool_options* options, guideway_reply** reply);
guideway_status guideway_read_reply_tokens(const guideway_compiler* compiler,
                                           guideway_tokens output, guideway_text tools,
                                           const guideway_tool_format* format,
                                           const guideway_tool_options* options,
                                           guideway_reply** reply);
void guideway_reply_free(guideway_reply* reply);

enum {
  GUIDEWAY_DELTA_REASONING,
  GUIDEWAY_DELTA_CONTENT,
  GUIDEWAY_DELTA_NAME,
  GUIDEWAY_DELTA_ID,
  GUIDEWAY_DELTA_ARGUMENTS
};

typedef struct guideway_reply_delta {
  int kind; /* A GUIDEWAY_DELTA_ value. */
  guideway_text text;
  size_t call;
} guideway_reply_delta;

/* They last until the next call on their reader. */
typedef struct guideway_reply_deltas {
  const guideway_reply_delta* data;
  size_t size;
} guideway_reply_deltas;

guideway_status guideway_reply_reader_new(const guideway_compiler* compiler, guideway_text tools,
                                          const guideway_tool_format* format,
                                          const guideway_tool_options* options,
                                          guideway_reply_reader** reader);
guideway_status guideway_reply_reader_read(guideway_reply_reader* reader, guideway_tokens tokens,
                                           guideway_reply_deltas* deltas);
guideway_status guideway_reply_reader_read_text(guideway_reply_reader* reader, guideway_text text,
                                                guideway_reply_deltas* deltas);
guideway_status guideway_reply_reader_finish(guideway_reply_reader* reader,
                                             guideway_reply_deltas* deltas);
/* Makes a new handle. */
guideway_status guideway_reply_reader_reply(const guideway_reply_reader* reader,
                                            guideway_reply** reply);
void guideway_reply_reader_free(guideway_reply_reader* reader);

/* Constraints -------------------------------------------------------------------------------- */

void guideway_constraint_free(guideway_constraint* constraint);

/* Makes a new handle. */
guideway_status guideway_constraint_vocabulary(const guideway_constraint* constraint,
                                               guideway_vocabulary** vocabulary);

typedef struct guideway_unenforced {
  guideway_text pointer;
  guideway_text reason;
} guideway_unenforced;

/* Writes the first `capacity` notes at most, and counts them all. */
guideway_status guideway_constraint_unenforced(const guideway_constraint* constraint,
                                               guideway_unenforced* notes, size_t capacity,
                                               size_t* count);

/* `limit` is GUIDEWAY_UNSET for the default. */
guideway_status guideway_constraint_precompute(const guideway_constraint* constraint, size_t limit,
                                               size_t* prepared);
/* The same, but it gives GUIDEWAY_CANCELLED soon after the cancellation is set. */
guideway_status guideway_constraint_precompute_cancellable(
    const guideway_constraint* constraint, size_t limit, const guideway_cancellation* cancellation,
    size_t* prepared);

/* Matchers ----------------------------------------------------------------------------------- */

typedef struct guideway_matcher_options {
  size_t struct_size;
  guideway_tokens stop_token_ids; /* The vocabulary's, if its data is NULL. */
  size_t max_tokens;              /* Or GUIDEWAY_UNSET. */
  guideway_text prefix;
  guideway_tokens prompt; /* If its data is NULL, the prompt ends with all of the prefix. */
  bool token_healing;
  bool leave_room;
} guideway_matcher_options;
guideway_status guideway_matcher_options_init(guideway_matcher_options* options, size_t size);

guideway_status guideway_matcher_new(const guideway_constraint* constraint,
                                     const guideway_matcher_options* options,
                                     guideway_matcher** matcher);
guideway_status guideway_matcher_fork(const guideway_matcher* matcher, guideway_matcher** fork);
void guideway_matcher_free(guideway_matcher* matcher);

guideway_status guideway_matcher_fill_mask(guideway_matcher* matcher, uint32_t* mask, size_t words);
guideway_status guideway_matcher_accept(guideway_matcher* matcher, guideway_token token,
                                        bool* accepted);
guideway_status guideway_matcher_accept_text(guideway_matcher* matcher, guideway_text text,
                                             bool* accepted);
guideway_status guideway_matcher_rollback(guideway_matcher* matcher, size_t count);
guideway_status guideway_matcher_reset(guideway_matcher* matcher);
guideway_status guideway_matcher_is_complete(const guideway_matcher* matcher, bool* complete);
guideway_status guideway_matcher_is_finished(const guideway_matcher* matcher, bool* finished);
/* `offset` is GUIDEWAY_UNSET if there is none. */
guideway_status guideway_matcher_shortened_at(const guideway_matcher* matcher, size_t* offset);
guideway_status guideway_matcher_backed_off(const guideway_matcher* matcher, size_t* count);

typedef struct guideway_captured_text {
  guideway_text name;
  guideway_text text;
} guideway_captured_text;

/* It owns its texts, and needs no matcher. */
typedef struct guideway_captures {
  const guideway_captured_text* data;
  size_t size;
} guideway_captures;

guideway_status guideway_matcher_captures(guideway_matcher* matcher, guideway_captures** captures);
void guideway_captures_free(guideway_captures* captures);

guideway_status guideway_matcher_allows(guideway_matcher* matcher, guideway_token token,
                                        bool* allowed);
guideway_status guideway_matcher_count_valid(guideway_matcher* matcher, guideway_tokens draft,
                                             size_t* valid);

/* Row r is the `words` words that start at data + r * stride. */
typedef struct guideway_masks {
  uint32_t* data;
  size_t rows;
  size_t words;
  size_t stride;
} guideway_masks;

/* `parents` has an element for each token of the draft, or is NULL for a chain. */
guideway_status guideway_matcher_fill_draft_masks(guideway_matcher* matcher, guideway_tokens draft,
                                                  const int32_t* parents, guideway_masks masks,
                                                  size_t* valid);

/* Writes the first `capacity` forced bytes at most. */
guideway_status guideway_matcher_forced_text(guideway_matcher* matcher, char* text, size_t capacity,
                                             size_t* size);

/* The model's tokenizer. It returns how many tokens it wrote, or a negative number if it failed.
 * There is room for more tokens than the text has bytes. */
typedef ptrdiff_t (*guideway_encoder)(void* context, guideway_text text, guideway_token* tokens,
                                      size_t capacity);

/* Writes the first `capacity` forced tokens at most. `max_bytes` is GUIDEWAY_UNSET for the default.
 */
guideway_status guideway_matcher_forced_tokens(guideway_matcher* matcher, guideway_encoder encode,
                                               void* context, size_t max_bytes,
                                               guideway_token* tokens, size_t capacity,
                                               size_t* count);

#define GUIDEWAY_MIN_CHANCE 0.35F /* The default. */
/* As Matcher::propose(), for up to `capacity` tokens. */
guideway_status guideway_matcher_propose(guideway_matcher* matcher, float min_chance,
                                         guideway_token* tokens, size_t capacity, size_t* count);

/* Batches and logits ------------------------------------------------------------------------- */

/* Calls task(batch, 0) to task(batch, count - 1), on any threads, and waits for them all. */
typedef void (*guideway_executor)(void* context, size_t count,
                                  void (*task)(const void* batch, size_t index), const void* batch);

/* `rows` has an element for each matcher, or is NULL for rows in order. `executor` may be NULL. */
guideway_status guideway_fill_masks(guideway_matcher* const* matchers, size_t count,
                                    guideway_masks masks, const int32_t* rows,
                                    guideway_executor executor, void* context);

typedef struct guideway_batch guideway_batch;

/* As guideway::Batch::Request. `parents` has an element for each token of the draft, or is NULL for
 * a chain. `row` may be GUIDEWAY_UNSET. */
typedef struct guideway_request {
  guideway_matcher* matcher;
  guideway_tokens tokens;
  guideway_tokens draft;
  const int32_t* parents;
  size_t row;
  size_t propose;
} guideway_request;

typedef struct guideway_result {
  size_t accepted;
  size_t valid;
  guideway_status status;
  /* These two last until the batch's next call. */
  guideway_text message; /* Of a failure. */
  guideway_tokens proposed;
} guideway_result;

/* The masks' memory must outlive the batch. */
guideway_status guideway_batch_new(guideway_masks masks, float min_chance, guideway_batch** batch);
void guideway_batch_free(guideway_batch* batch);
/* Writes a result for each request. One that fails does not fail the call. `executor` may be NULL.
 */
guideway_status guideway_batch_step(guideway_batch* batch, const guideway_request* requests,
                                    size_t count, guideway_result* results,
                                    guideway_executor executor, void* context);
guideway_status guideway_batch_forget(guideway_batch* batch);

enum { GUIDEWAY_FLOAT32, GUIDEWAY_FLOAT16, GUIDEWAY_BFLOAT16 };

/* Row r is the `columns` elements that start r * stride elements after data. */
typedef struct guideway_logits {
  void* data;
  int type;
  size_t rows;
  size_t columns;
  size_t stride;
} guideway_logits;

/* One row of floats. */
guideway_status guideway_apply_mask(const uint32_t* mask, size_t words, float* logits, size_t size);

/* The `count` rows named, or every row of the logits if `rows` is NULL. The masks are only read. */
guideway_status guideway_apply_masks(guideway_masks masks, guideway_logits logits,
                                     const int32_t* rows, size_t count);

/* NOLINTEND(modernize-use-using, readability-identifier-naming) */
#ifdef __cplusplus
}
#endif

#endif
