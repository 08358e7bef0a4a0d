/* The C interface, from C99. Token n is byte n, then come "ab", a stop token and a control token.
 */

#include <guideway/guideway_c.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { AB = 256, EOS, END, SIZE, WORDS = (SIZE + 31) / 32 };

static int failures;

static void check(bool holds, const char* condition, int line) {
  if (holds) return;
  fprintf(stderr, "line %d: %s\n  last error: %s\n", line, condition,
          guideway_last_error()->description);
  ++failures;
}

#define CHECK(condition) check(condition, #condition, __LINE__)
#define OK(call) CHECK((call) == GUIDEWAY_OK)
#define REFUSED(call) CHECK((call) == GUIDEWAY_INVALID_ARGUMENT)
#define T guideway_text_of
#define TEXTS(array) ((guideway_texts){array, sizeof(array) / sizeof *(array)})

static bool equals(guideway_text text, const char* string) {
  return text.size == strlen(string) && memcmp(text.data, string, text.size) == 0;
}

static bool has(const uint32_t* mask, int token) {
  return (mask[token / 32] >> (token % 32) & 1) != 0;
}

static bool matches(const guideway_constraint* constraint, const char* text) {
  guideway_matcher* matcher;
  bool accepted = false;
  bool complete = false;
  OK(guideway_matcher_new(constraint, NULL, &matcher));
  OK(guideway_matcher_accept_text(matcher, T(text), &accepted));
  OK(guideway_matcher_is_complete(matcher, &complete));
  guideway_matcher_free(matcher);
  return accepted && complete;
}

/* Checks and frees the constraint that the call leaves in `made`. */
static guideway_constraint* made;
#define SEPARATES(call, good, bad) \
  (OK(call), CHECK(matches(made, good)), CHECK(!matches(made, bad)), guideway_constraint_free(made))

static guideway_vocabulary* new_vocabulary(void) {
  char bytes[256];
  guideway_text tokens[SIZE];
  const guideway_token stop = EOS;
  const guideway_token control = END;
  guideway_vocabulary_options options;
  guideway_vocabulary* vocabulary;
  for (int i = 0; i < 256; ++i) {
    bytes[i] = (char)i;
    tokens[i] = (guideway_text){&bytes[i], 1};
  }
  tokens[AB] = T("ab");
  tokens[EOS] = T("<eos>");
  tokens[END] = T("<end>");
  OK(guideway_vocabulary_options_init(&options, sizeof options));
  options.eos_token_ids = (guideway_tokens){&stop, 1};
  options.control_token_ids = (guideway_tokens){&control, 1};
  OK(guideway_vocabulary_from_tokens(TEXTS(tokens), &options, &vocabulary));
  return vocabulary;
}

static guideway_matcher* new_matcher(const guideway_compiler* compiler, const char* pattern) {
  guideway_matcher* matcher;
  OK(guideway_compile_regex(compiler, T(pattern), &made));
  OK(guideway_matcher_new(made, NULL, &matcher));
  guideway_constraint_free(made);
  return matcher;
}

static void test_vocabularies(const guideway_compiler* compiler) {
  guideway_vocabulary* vocabulary;
  guideway_vocabulary_options options;
  guideway_vocabulary_info info;
  guideway_token_info token;
  guideway_token id = 0;
  OK(guideway_compiler_vocabulary(compiler, &vocabulary));
  OK(guideway_vocabulary_describe(vocabulary, &info));
  CHECK(info.size == SIZE && info.mask_words == WORDS && !info.strips_leading_space);
  CHECK(info.eos_token_ids.size == 1 && info.eos_token_ids.data[0] == EOS);
  OK(guideway_vocabulary_describe_token(vocabulary, END, &token));
  CHECK(token.is_control && equals(token.name, "<end>") && equals(token.bytes, ""));
  REFUSED(guideway_vocabulary_describe_token(vocabulary, SIZE, &token));
  CHECK(guideway_vocabulary_find_token(vocabulary, T("<end>"), &id) == GUIDEWAY_OK && id == END);
  CHECK(guideway_vocabulary_find_token(vocabulary, T("<no>"), &id) == GUIDEWAY_OK && id == -1);
  guideway_vocabulary_free(vocabulary);

  OK(guideway_vocabulary_options_init(&options, sizeof options));
  id = 1;
  options.eos_token_ids = (guideway_tokens){&id, 1};
  options.size = 40;
  options.strips_leading_space = 1;
  OK(guideway_vocabulary_from_json(
      T("{\"model\": {\"type\": \"BPE\", \"vocab\": {\"a\": 0, \"z\": 1}},"
        " \"decoder\": {\"type\": \"ByteLevel\"}}"),
      &options, &vocabulary));
  OK(guideway_vocabulary_describe(vocabulary, &info));
  CHECK(info.size == 40 && info.strips_leading_space);
  guideway_vocabulary_free(vocabulary);
  CHECK(guideway_vocabulary_from_file("no/such/file", NULL, &vocabulary) != GUIDEWAY_OK);
  CHECK(vocabulary == NULL && strstr(guideway_last_error()->message, "no/such/file") != NULL);
}

static void test_sources(const guideway_compiler* compiler) {
  const guideway_text labels[] = {T("yes"), T("no")};
  const guideway_document document = {T("urn:n"), T("{\"items\": {\"type\": \"integer\"}}")};
  guideway_json_options json;
  guideway_ban_options ban;
  guideway_substring_options quote;
  guideway_unenforced note;
  size_t count = 0;
  OK(guideway_json_options_init(&json, sizeof json));
  json.whitespace = GUIDEWAY_WHITESPACE_SPACED;
  json.documents = &document;
  json.document_count = 1;
  SEPARATES(guideway_compile_json_schema(compiler, T("{\"$ref\": \"urn:n\"}"), &json, &made),
            "[1, 2]", "[1,2]");
  json.whitespace = GUIDEWAY_WHITESPACE_COMPACT;
  SEPARATES(guideway_compile_json(compiler, false, &json, &made), "[1,2]", "[1, 2]");
  SEPARATES(guideway_compile_json(compiler, true, NULL, &made), "{ }", "[]");
  SEPARATES(guideway_compile_regex(compiler, T("a+"), &made), "aa", "b");
  SEPARATES(guideway_compile_ebnf(compiler, T("root ::= \"a\"+"), &made), "aa", "b");
  SEPARATES(guideway_compile_lark(compiler, T("start: \"a\"+"), &made), "aa", "b");
  SEPARATES(guideway_compile_choice(compiler, TEXTS(labels), &made), "no", "n");
  SEPARATES(guideway_compile_substring(compiler, T("by Ada"), NULL, &made), "Ad", "bA");
  OK(guideway_substring_options_init(&quote, sizeof quote));
  quote.unit = GUIDEWAY_SUBSTRING_WORD;
  SEPARATES(guideway_compile_substring(compiler, T("by Ada"), &quote, &made), "Ada", "Ad");
  SEPARATES(guideway_compile_request(compiler, T("{\"regex\": \"a+\"}"), NULL, &made), "a", "b");
  SEPARATES(guideway_compile_structural_tag(compiler,
                                            T("{\"type\": \"structural_tag\", \"format\":"
                                              " {\"type\": \"const_string\", \"value\": \"a\"}}"),
                                            NULL, &made),
            "a", "b");
  OK(guideway_ban_options_init(&ban, sizeof ban));
  ban.ignore_case = ban.whole_words = true;
  SEPARATES(guideway_compile_ban_words(compiler, TEXTS(labels), NULL, &ban, &made), "not",
            "oh NO.");

  OK(guideway_compile_json_schema(compiler, T("{\"format\": \"colour\"}"), NULL, &made));
  CHECK(guideway_constraint_unenforced(made, NULL, 0, &count) == GUIDEWAY_OK && count == 1);
  OK(guideway_constraint_unenforced(made, &note, 1, &count));
  CHECK(equals(note.pointer, "/format") && note.reason.size > 0);
  CHECK(guideway_constraint_precompute(made, 3, &count) == GUIDEWAY_OK && count == 3);
  guideway_constraint_free(made);
}

static void test_composition(const guideway_compiler* compiler) {
  const guideway_text dot[] = {T(".")};
  guideway_constraint* parts[2];
  guideway_reasoning_options options;
  guideway_matcher* matcher;
  bool allowed = false;
  OK(guideway_compile_literal(compiler, T("a"), &parts[0]));
  OK(guideway_compile_marker(compiler, T("<end>"), &parts[1]));
  SEPARATES(guideway_compile_sequence(compiler, parts, 2, &made), "a<end>", "a");
  SEPARATES(guideway_compile_alternative(compiler, parts, 2, &made), "a", "a<end>");
  SEPARATES(guideway_compile_repeat(compiler, parts[0], 2, GUIDEWAY_UNSET, &made), "aaa", "a");
  SEPARATES(guideway_compile_free_text(compiler, TEXTS(dot), GUIDEWAY_UNSET, &made), "a.", "a.b.");
  SEPARATES(guideway_compile_ban_words(compiler, TEXTS(dot), parts[0], NULL, &made), "a", "b");
  OK(guideway_reasoning_options_init(&options, sizeof options));
  options.thinking = GUIDEWAY_THINKING_REQUIRED;
  SEPARATES(guideway_compile_reasoning(compiler, parts[0], &options, &made), "<think>hm</think>a",
            "a");
  guideway_constraint_free(parts[0]);
  guideway_constraint_free(parts[1]);

  OK(guideway_compile_special_token(compiler, END, &made));
  OK(guideway_matcher_new(made, NULL, &matcher));
  CHECK(guideway_matcher_allows(matcher, END, &allowed) == GUIDEWAY_OK && allowed);
  guideway_matcher_free(matcher);
  guideway_constraint_free(made);
}

static void test_tools(const guideway_compiler* compiler) {
  const guideway_text tools = T("[{\"name\": \"f\"}, {\"name\": \"g\"}]");
  const char* turn = "Hi<tool_call>\n{\"name\": \"f\", \"arguments\": {}}\n</tool_call>";
  const guideway_text triggers[] = {T("@")};
  const guideway_text calls[] = {T("@${name}:${arguments};")};
  const guideway_token ids[] = {'@', 'g', ':', '{', '}', ';', EOS};
  guideway_tool_format format;
  guideway_tool_options options;
  guideway_texts names;
  guideway_reply* reply;
  CHECK(guideway_tool_format_names(&names) == GUIDEWAY_OK && names.size > 1);
  for (size_t i = 0; i < names.size; ++i)
    OK(guideway_tool_format_named(&format, sizeof format, names.data[i]));
  REFUSED(guideway_tool_format_named(&format, sizeof format, T("none")));
  OK(guideway_tool_format_named(&format, sizeof format, T("gpt-oss")));
  CHECK(equals(format.function_prefix, "functions."));
  OK(guideway_tool_format_named(&format, sizeof format, T("hermes")));
  SEPARATES(guideway_compile_tools(compiler, tools, &format, NULL, &made), turn, "<tool_call>");
  OK(guideway_read_reply(compiler, T(turn), tools, &format, NULL, &reply));
  CHECK(equals(reply->content, "Hi") && reply->call_count == 1);
  CHECK(equals(reply->calls[0].name, "f") && equals(reply->calls[0].arguments, "{}"));
  guideway_reply_free(reply);

  OK(guideway_tool_format_init(&format, sizeof format));
  format.triggers = TEXTS(triggers);
  format.calls = TEXTS(calls);
  OK(guideway_tool_options_init(&options, sizeof options));
  options.tool_choice = GUIDEWAY_TOOL_CHOICE_FUNCTION;
  options.function = T("g");
  SEPARATES(guideway_compile_tools(compiler, tools, &format, &options, &made), "@g:{};", "@f:{};");
  OK(guideway_read_reply_tokens(compiler, (guideway_tokens){ids, 7}, tools, &format, &options,
                                &reply));
  CHECK(reply->call_count == 1 && equals(reply->calls[0].name, "g"));
  guideway_reply_free(reply);
  REFUSED(guideway_compile_tools(compiler, tools, NULL, NULL, &made));
}

static void test_reply_reader(const guideway_compiler* compiler) {
  const guideway_token ids[] = {'H', 'i', '<', 't'};
  guideway_tool_format format;
  guideway_reply_reader* reader;
  guideway_reply_deltas deltas;
  guideway_reply* reply;
  OK(guideway_tool_format_named(&format, sizeof format, T("hermes")));
  OK(guideway_reply_reader_new(compiler, T("[{\"name\": \"f\"}]"), &format, NULL, &reader));
  OK(guideway_reply_reader_read(reader, (guideway_tokens){ids, 4}, &deltas));
  CHECK(deltas.size == 1 && deltas.data[0].kind == GUIDEWAY_DELTA_CONTENT);
  CHECK(equals(deltas.data[0].text, "Hi"));
  CHECK(guideway_reply_reader_finish(reader, NULL) == GUIDEWAY_INVALID_ARGUMENT);
  CHECK(guideway_reply_reader_read_text(reader, T("ool_call>?"), &deltas) == GUIDEWAY_SYNTAX);
  OK(guideway_reply_reader_read_text(reader, T("ool_call>{\"name\":\"f\",\"arguments\":{"),
                                     &deltas));
  CHECK(deltas.size == 2 && deltas.data[0].kind == GUIDEWAY_DELTA_NAME);
  CHECK(deltas.data[1].kind == GUIDEWAY_DELTA_ARGUMENTS && equals(deltas.data[1].text, "{"));
  OK(guideway_reply_reader_read_text(reader, T("}}</tool_call>"), &deltas));
  OK(guideway_reply_reader_finish(reader, &deltas));
  OK(guideway_reply_reader_reply(reader, &reply));
  guideway_reply_reader_free(reader);
  CHECK(reply->call_count == 1 && equals(reply->calls[0].arguments, "{}"));
  guideway_reply_free(reply);
}

/* A model that always prefers the lowest id would never stop, but for the budget. */
static void test_main_loop(const guideway_compiler* compiler) {
  const guideway_token stop = END;
  guideway_matcher_options options;
  guideway_matcher* matcher;
  guideway_token token = 0;
  bool finished = false;
  int steps = 0;
  OK(guideway_compile_regex(compiler, T("a*z"), &made));
  OK(guideway_matcher_options_init(&options, sizeof options));
  options.max_tokens = 5;
  options.stop_token_ids = (guideway_tokens){&stop, 1};
  OK(guideway_matcher_new(made, &options, &matcher));
  for (; !finished && steps < 9; ++steps) {
    uint32_t mask[WORDS];
    float logits[SIZE] = {0};
    bool accepted = false;
    OK(guideway_matcher_fill_mask(matcher, mask, WORDS));
    OK(guideway_apply_mask(mask, WORDS, logits, SIZE));
    for (token = 0; token < END && isinf(logits[token]);) ++token;
    CHECK(guideway_matcher_accept(matcher, token, &accepted) == GUIDEWAY_OK && accepted);
    OK(guideway_matcher_is_finished(matcher, &finished));
  }
  CHECK(steps == 5 && token == END);
  size_t count = 0;
  OK(guideway_matcher_shortened_at(matcher, &count));
  CHECK(count == 3);
  guideway_matcher_free(matcher);

  options.prefix = T("aaaaaa");
  OK(guideway_matcher_new(made, &options, &matcher));
  OK(guideway_matcher_shortened_at(matcher, &count));
  CHECK(count == GUIDEWAY_UNSET);
  OK(guideway_matcher_backed_off(matcher, &count));
  CHECK(count == 0);
  guideway_matcher_free(matcher);
  options.prompt =
      (guideway_tokens){&stop, 1}; /* It lacks the prefix, which is too long to write. */
  CHECK(guideway_matcher_new(made, &options, &matcher) == GUIDEWAY_INVALID_ARGUMENT);
  guideway_constraint_free(made);
}

static ptrdiff_t encode_bytes(void* works, guideway_text text, guideway_token* tokens,
                              size_t capacity) {
  CHECK(capacity > text.size);
  for (size_t i = 0; i < text.size; ++i) tokens[i] = (unsigned char)text.data[i];
  return *(bool*)works ? (ptrdiff_t)text.size : -1;
}

static void test_looking_ahead(const guideway_compiler* compiler) {
  guideway_matcher* matcher = new_matcher(compiler, "xyz[01]");
  guideway_matcher* fork;
  const guideway_token ids[] = {'x', 'y', 'q'};
  const guideway_tokens draft = {ids, 3};
  const int32_t siblings[] = {-1, -1, -1};
  uint32_t words[4][WORDS + 1];
  const guideway_masks masks = {(uint32_t*)words, 4, WORDS, WORDS + 1};
  guideway_token forced[2];
  char text[8];
  size_t count = 0;
  bool flag = true;
  CHECK(guideway_matcher_count_valid(matcher, draft, &count) == GUIDEWAY_OK && count == 2);
  OK(guideway_matcher_fill_draft_masks(matcher, draft, NULL, masks, &count));
  CHECK(count == 2 && has(words[0], 'x') && has(words[2], 'z') && has(words[3], EOS));
  OK(guideway_matcher_fill_draft_masks(matcher, draft, siblings, masks, &count));
  CHECK(count == 1 && !has(words[2], 'z'));
  OK(guideway_matcher_forced_tokens(matcher, encode_bytes, &flag, GUIDEWAY_UNSET, forced, 2,
                                    &count));
  CHECK(count == 2 && forced[0] == 'x' && forced[1] == 'y');
  flag = false;
  REFUSED(guideway_matcher_forced_tokens(matcher, encode_bytes, &flag, 9, forced, 2, &count));
  REFUSED(guideway_matcher_forced_tokens(matcher, NULL, NULL, 9, forced, 2, &count));

  CHECK(guideway_matcher_accept(matcher, 'q', &flag) == GUIDEWAY_OK && !flag);
  CHECK(guideway_matcher_accept(matcher, 'x', &flag) == GUIDEWAY_OK && flag);
  OK(guideway_matcher_fork(matcher, &fork));
  OK(guideway_matcher_reset(matcher));
  OK(guideway_matcher_forced_text(matcher, text, 2, &count));
  CHECK(equals((guideway_text){text, count}, "xy"));
  OK(guideway_matcher_forced_text(fork, text, sizeof text, &count));
  CHECK(equals((guideway_text){text, count}, "yz"));
  OK(guideway_matcher_rollback(fork, 1));
  REFUSED(guideway_matcher_rollback(fork, 1));
  guideway_matcher_free(fork);
  guideway_matcher_free(matcher);
}

static void test_captures(const guideway_compiler* compiler) {
  guideway_constraint* constraint = NULL;
  guideway_matcher* matcher = NULL;
  guideway_captures* captures = NULL;
  bool accepted = false;
  OK(guideway_compile_ebnf(compiler, T("root ::= n \"+\" n  n[capture] ::= [0-9]+"), &constraint));
  OK(guideway_matcher_new(constraint, NULL, &matcher));
  OK(guideway_matcher_captures(matcher, &captures));
  CHECK(captures->size == 0);
  guideway_captures_free(captures);
  OK(guideway_matcher_accept_text(matcher, T("12+3"), &accepted));
  REFUSED(guideway_matcher_captures(matcher, NULL));
  REFUSED(guideway_matcher_captures(NULL, &captures));
  OK(guideway_matcher_captures(matcher, &captures));
  guideway_matcher_free(matcher);
  guideway_constraint_free(constraint);
  CHECK(captures->size == 2 && equals(captures->data[0].name, "n"));
  CHECK(equals(captures->data[0].text, "12") && equals(captures->data[1].text, "3"));
  guideway_captures_free(captures);
  guideway_captures_free(NULL);
}

static void run_backwards(void* tasks, size_t count, void (*task)(const void*, size_t),
                          const void* batch) {
  *(size_t*)tasks = count;
  while (count > 0) task(batch, --count);
}

static void test_batches(const guideway_compiler* compiler) {
  guideway_matcher* matchers[] = {new_matcher(compiler, "x"), new_matcher(compiler, "y")};
  const int32_t rows[] = {1, 0};
  uint32_t words[2][WORDS];
  guideway_masks masks = {(uint32_t*)words, 2, WORDS, WORDS};
  uint16_t halves[2][SIZE] = {{0}};
  guideway_logits logits = {halves, GUIDEWAY_FLOAT16, 2, SIZE, SIZE};
  size_t tasks = 0;
  OK(guideway_fill_masks(matchers, 2, masks, NULL, NULL, NULL));
  CHECK(has(words[0], 'x') && has(words[1], 'y'));
  OK(guideway_fill_masks(matchers, 2, masks, rows, run_backwards, &tasks));
  CHECK(tasks == 2 && has(words[0], 'y') && has(words[1], 'x'));
  OK(guideway_apply_masks(masks, logits, rows, 1));
  CHECK(halves[0][0] == 0 && halves[1][0] == 0xFC00 && halves[1]['x'] == 0);
  logits.type = GUIDEWAY_BFLOAT16;
  OK(guideway_apply_masks(masks, logits, NULL, 0));
  CHECK(halves[0][0] == 0xFF80 && halves[0]['y'] == 0);
  logits.type = 3;
  REFUSED(guideway_apply_masks(masks, logits, NULL, 0));
  guideway_matcher_free(matchers[1]);
  matchers[1] = NULL;
  REFUSED(guideway_fill_masks(matchers, 2, masks, NULL, NULL, NULL));
  masks.data = NULL;
  REFUSED(guideway_fill_masks(matchers, 1, masks, NULL, NULL, NULL));
  guideway_matcher_free(matchers[0]);
}

static void test_batch_steps(const guideway_compiler* compiler) {
  guideway_matcher* matchers[] = {new_matcher(compiler, "xyz"), new_matcher(compiler, "y")};
  const guideway_token tokens[] = {'x', 'y', SIZE};
  const guideway_request requests[] = {
      {matchers[0], {tokens, 1}, {tokens + 1, 1}, NULL, GUIDEWAY_UNSET, 0},
      {matchers[1], {tokens + 2, 1}, {NULL, 0}, NULL, GUIDEWAY_UNSET, 0}};
  const guideway_request proposing = {matchers[0], {NULL, 0}, {NULL, 0}, NULL, 0, 2};
  guideway_token draft[4];
  size_t count = 0;
  uint32_t words[3][WORDS];
  const guideway_masks masks = {(uint32_t*)words, 3, WORDS, WORDS};
  guideway_result results[2];
  guideway_batch* batch;
  size_t tasks = 0;
  OK(guideway_batch_new(masks, GUIDEWAY_MIN_CHANCE, &batch));
  OK(guideway_batch_step(batch, requests, 2, results, run_backwards, &tasks));
  CHECK(results[0].status == GUIDEWAY_OK && results[0].accepted == 1 && results[0].valid == 1);
  CHECK(has(words[0], 'y') && has(words[1], 'z') && !has(words[2], 'y'));
  CHECK(results[1].status == GUIDEWAY_INVALID_ARGUMENT && results[1].message.size > 0);
  OK(guideway_batch_forget(batch));
  OK(guideway_matcher_propose(matchers[0], GUIDEWAY_MIN_CHANCE, draft, 4, &count));
  OK(guideway_batch_step(batch, &proposing, 1, results, NULL, NULL));
  CHECK(count == 2 && draft[0] == 'y' && draft[1] == 'z');
  CHECK(results[0].proposed.size == 2 && results[0].proposed.data[1] == 'z' && has(words[1], 'z'));
  REFUSED(guideway_matcher_propose(matchers[0], 2, draft, 4, &count));
  REFUSED(guideway_batch_step(batch, requests, 2, NULL, NULL, NULL));
  REFUSED(guideway_batch_step(NULL, requests, 2, results, NULL, NULL));
  guideway_batch_free(batch);
  guideway_matcher_free(matchers[0]);
  guideway_matcher_free(matchers[1]);
}

static void test_errors(const guideway_compiler* compiler) {
  const guideway_error* error = guideway_last_error();
  guideway_vocabulary* vocabulary = new_vocabulary();
  guideway_compiler* small;
  guideway_limits limits;
  CHECK(guideway_compile_ebnf(compiler, T("root ::= \"a\"\n  )"), &made) == GUIDEWAY_SYNTAX);
  CHECK(made == NULL && error->code == GUIDEWAY_SYNTAX && error->line == 2 && error->column == 3);
  CHECK(error->pointer.data == NULL && strstr(error->description, "line 2") != NULL);
  CHECK(guideway_compile_json_schema(compiler, T("{\"type\": 1}"), NULL, &made) == GUIDEWAY_SYNTAX);
  CHECK(equals(error->pointer, "/type"));
  CHECK(guideway_compile_regex(compiler, T("(a)\\1"), &made) == GUIDEWAY_UNSUPPORTED);
  CHECK(guideway_compile_json_schema(compiler, T("false"), NULL, &made) == GUIDEWAY_UNSATISFIABLE);
  OK(guideway_limits_init(&limits, sizeof limits));
  limits.source_bytes = 2;
  OK(guideway_compiler_new(vocabulary, &limits, &small));
  CHECK(guideway_compile_regex(small, T("abc"), &made) == GUIDEWAY_LIMIT_EXCEEDED);
  guideway_compiler_free(small);
  limits.constraint_bytes = 0;
  OK(guideway_compiler_new(vocabulary, &limits, &small));
  CHECK(guideway_compile_regex(small, T("a"), &made) == GUIDEWAY_LIMIT_EXCEEDED);
  CHECK(strstr(error->message, "constraint_bytes") != NULL);
  guideway_compiler_free(small);
  guideway_vocabulary_free(vocabulary);
}

static void test_cancellation(const guideway_compiler* compiler) {
  guideway_cancellation* cancellation;
  guideway_compiler* own;
  bool cancelled = true;
  size_t count;
  OK(guideway_cancellation_new(&cancellation));
  REFUSED(guideway_compiler_with_cancellation(compiler, NULL, &own));
  OK(guideway_compiler_with_cancellation(compiler, cancellation, &own));
  CHECK(guideway_cancellation_is_cancelled(cancellation, &cancelled) == GUIDEWAY_OK && !cancelled);
  SEPARATES(guideway_compile_regex(own, T("a"), &made), "a", "b");
  REFUSED(guideway_cancellation_cancel(NULL));
  OK(guideway_cancellation_cancel(cancellation));
  CHECK(guideway_cancellation_is_cancelled(cancellation, &cancelled) == GUIDEWAY_OK && cancelled);
  OK(guideway_compile_regex(compiler, T("a"), &made));
  CHECK(guideway_constraint_precompute_cancellable(made, 3, cancellation, &count) ==
        GUIDEWAY_CANCELLED);
  guideway_constraint_free(made);
  guideway_cancellation_free(cancellation);
  CHECK(guideway_compile_regex(own, T("a"), &made) == GUIDEWAY_CANCELLED && made == NULL);
  SEPARATES(guideway_compile_regex(compiler, T("a"), &made), "a", "b");
  guideway_compiler_free(own);
}

static void test_wrong_arguments(const guideway_compiler* compiler) {
  guideway_matcher* matcher = new_matcher(compiler, "x");
  guideway_constraint* missing = NULL;
  guideway_json_options json = {0};
  uint32_t mask[WORDS];
  bool flag = false;
  REFUSED(guideway_compile_json(compiler, false, &json, &made));
  REFUSED(guideway_json_options_init(&json, sizeof json - 1));
  REFUSED(guideway_json_options_init(NULL, sizeof json));
  OK(guideway_json_options_init(&json, sizeof json));
  json.whitespace = 4;
  REFUSED(guideway_compile_json(compiler, false, &json, &made));
  REFUSED(guideway_compile_regex(NULL, T("a"), &made));
  REFUSED(guideway_compile_regex(compiler, T(NULL), &made));
  REFUSED(guideway_compile_regex(compiler, T("a"), NULL));
  REFUSED(guideway_compile_choice(compiler, (guideway_texts){NULL, 1}, &made));
  REFUSED(guideway_compile_sequence(compiler, &missing, 1, &made));
  REFUSED(guideway_matcher_fill_mask(matcher, NULL, WORDS));
  REFUSED(guideway_matcher_fill_mask(matcher, mask, WORDS - 1));
  REFUSED(guideway_matcher_fill_mask(NULL, mask, WORDS));
  REFUSED(guideway_matcher_accept(matcher, -1, &flag));
  REFUSED(guideway_matcher_accept(matcher, 'x', NULL));
  CHECK(guideway_matcher_accept(matcher, 'x', &flag) == GUIDEWAY_OK && flag);
  guideway_matcher_free(matcher);
  guideway_matcher_free(NULL);
  guideway_reply_free(NULL);
}

int main(void) {
  guideway_vocabulary* vocabulary = new_vocabulary();
  guideway_compiler* compiler;
  CHECK(guideway_last_error()->code == GUIDEWAY_OK);
  OK(guideway_compiler_new(vocabulary, NULL, &compiler));
  guideway_vocabulary_free(vocabulary);
  test_vocabularies(compiler);
  test_sources(compiler);
  test_composition(compiler);
  test_tools(compiler);
  test_reply_reader(compiler);
  test_main_loop(compiler);
  test_looking_ahead(compiler);
  test_captures(compiler);
  test_batches(compiler);
  test_batch_steps(compiler);
  test_errors(compiler);
  test_cancellation(compiler);
  test_wrong_arguments(compiler);
  guideway_compiler_free(compiler);
  return failures == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
