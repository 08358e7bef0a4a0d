#include "c/boundary.h"

using namespace guideway;
using namespace guideway::c;

namespace {

// The two structs name their members alike.
template <typename From, typename To>
void copy_limits(const From& from, To& to) {
  to.source_bytes = from.source_bytes;
  to.nesting = from.nesting;
  to.compile_work = from.compile_work;
  to.step_work = from.step_work;
  to.cache_bytes = from.cache_bytes;
  to.cached_constraints = from.cached_constraints;
  to.cached_constraint_bytes = from.cached_constraint_bytes;
  to.constraint_bytes = from.constraint_bytes;
}

std::vector<Constraint> parts_of(guideway_constraint* const* parts, size_t count) {
  std::vector<Constraint> result;
  for (const guideway_constraint* part : span_of(parts, count, "the list of parts")) {
    result.push_back(need(part, "a part"));
  }
  return result;
}

}  // namespace

JsonSchemaOptions guideway::c::schema_options_of(const guideway_json_options* options) {
  JsonSchemaOptions result;
  if (options == nullptr) return result;
  result.whitespace = enum_of(checked(options).whitespace, Whitespace::indented, "whitespace");
  result.max_whitespace = options->max_whitespace;
  result.indent = options->indent;
  result.key_order = enum_of(options->key_order, KeyOrder::required, "key_order");
  result.assert_formats = options->assert_formats;
  result.close_objects = options->close_objects;
  result.lenient = options->lenient;
  for (const auto& [uri, text] :
       span_of(options->documents, options->document_count, "documents")) {
    result.documents[std::string(view_of(uri, "a URI"))] = view_of(text, "a document");
  }
  return result;
}

guideway_status guideway_limits_init(guideway_limits* limits, size_t size) {
  return initialize(limits, size,
                    [](guideway_limits& defaults) { copy_limits(Limits(), defaults); });
}

guideway_status guideway_json_options_init(guideway_json_options* options, size_t size) {
  return initialize(options, size, [](guideway_json_options& defaults) {
    const JsonSchemaOptions model;
    defaults.whitespace = static_cast<int>(model.whitespace);
    defaults.max_whitespace = model.max_whitespace;
    defaults.indent = model.indent;
    defaults.key_order = static_cast<int>(model.key_order);
    defaults.assert_formats = model.assert_formats;
    defaults.close_objects = model.close_objects;
    defaults.lenient = model.lenient;
  });
}

guideway_status guideway_substring_options_init(guideway_substring_options* options, size_t size) {
  return initialize(options, size, [](guideway_substring_options& defaults) {
    defaults.unit = static_cast<int>(SubstringOptions().unit);
  });
}

guideway_status guideway_ban_options_init(guideway_ban_options* options, size_t size) {
  return initialize(options, size, [](guideway_ban_options& defaults) {
    defaults.ignore_case = BanOptions().ignore_case;
    defaults.whole_words = BanOptions().whole_words;
  });
}

guideway_status guideway_compiler_new(const guideway_vocabulary* vocabulary,
                                      const guideway_limits* limits, guideway_compiler** compiler) {
  return create(compiler, [&] {
    Limits chosen;
    if (limits != nullptr) copy_limits(checked(limits), chosen);
    return Compiler(need(vocabulary, "the vocabulary"), chosen);
  });
}

void guideway_compiler_free(guideway_compiler* compiler) { delete compiler; }

guideway_status guideway_compiler_vocabulary(const guideway_compiler* compiler,
                                             guideway_vocabulary** vocabulary) {
  return create(vocabulary, [&] { return need(compiler, "the compiler").vocabulary(); });
}

guideway_status guideway_cancellation_new(guideway_cancellation** cancellation) {
  return create(cancellation, [] { return Cancellation(); });
}

guideway_status guideway_cancellation_cancel(const guideway_cancellation* cancellation) {
  return guard([&] { need(cancellation, "the cancellation").cancel(); });
}

guideway_status guideway_cancellation_is_cancelled(const guideway_cancellation* cancellation,
                                                   bool* cancelled) {
  return answer(cancelled, [&] { return need(cancellation, "the cancellation").is_cancelled(); });
}

void guideway_cancellation_free(guideway_cancellation* cancellation) { delete cancellation; }

guideway_status guideway_compiler_with_cancellation(const guideway_compiler* compiler,
                                                    const guideway_cancellation* cancellation,
                                                    guideway_compiler** copy) {
  return create(copy, [&] {
    return need(compiler, "the compiler").with_cancellation(need(cancellation, "the cancellation"));
  });
}

guideway_status guideway_compile_json_schema(const guideway_compiler* compiler,
                                             guideway_text schema,
                                             const guideway_json_options* options,
                                             guideway_constraint** constraint) {
  return compile(compiler, constraint, [&](const Compiler& self) {
    return self.json_schema(view_of(schema, "the schema"), schema_options_of(options));
  });
}

guideway_status guideway_compile_json(const guideway_compiler* compiler, bool object_only,
                                      const guideway_json_options* options,
                                      guideway_constraint** constraint) {
  return compile(compiler, constraint, [&](const Compiler& self) {
    const JsonSchemaOptions layout = schema_options_of(options);
    return self.json({static_cast<const JsonLayout&>(layout), object_only});
  });
}

guideway_status guideway_compile_regex(const guideway_compiler* compiler, guideway_text pattern,
                                       guideway_constraint** constraint) {
  return compile(compiler, constraint,
                 [&](const Compiler& self) { return self.regex(view_of(pattern, "the pattern")); });
}

guideway_status guideway_compile_ebnf(const guideway_compiler* compiler, guideway_text grammar,
                                      guideway_constraint** constraint) {
  return compile(compiler, constraint,
                 [&](const Compiler& self) { return self.ebnf(view_of(grammar, "the grammar")); });
}

guideway_status guideway_compile_lark(const guideway_compiler* compiler, guideway_text grammar,
                                      guideway_constraint** constraint) {
  return compile(compiler, constraint,
                 [&](const Compiler& self) { return self.lark(view_of(grammar, "the grammar")); });
}

guideway_status guideway_compile_choice(const guideway_compiler* compiler, guideway_texts texts,
                                        guideway_constraint** constraint) {
  return compile(compiler, constraint,
                 [&](const Compiler& self) { return self.choice(strings_of(texts, "a choice")); });
}

guideway_status guideway_compile_substring(const guideway_compiler* compiler, guideway_text source,
                                           const guideway_substring_options* options,
                                           guideway_constraint** constraint) {
  return compile(compiler, constraint, [&](const Compiler& self) {
    SubstringOptions chosen;
    if (options != nullptr) {
      chosen.unit = enum_of(checked(options).unit, SubstringUnit::word, "unit");
    }
    return self.substring(view_of(source, "the source"), chosen);
  });
}

guideway_status guideway_compile_request(const guideway_compiler* compiler, guideway_text request,
                                         const guideway_json_options* options,
                                         guideway_constraint** constraint) {
  return compile(compiler, constraint, [&](const Compiler& self) {
    return self.request(view_of(request, "the request"), schema_options_of(options));
  });
}

guideway_status guideway_compile_structural_tag(const guideway_compiler* compiler,
                                                guideway_text tag,
                                                const guideway_json_options* options,
                                                guideway_constraint** constraint) {
  return compile(compiler, constraint, [&](const Compiler& self) {
    return self.structural_tag(view_of(tag, "the tag"), schema_options_of(options));
  });
}

guideway_status guideway_compile_sequence(const guideway_compiler* compiler,
                                          guideway_constraint* const* parts, size_t count,
                                          guideway_constraint** constraint) {
  return compile(compiler, constraint,
                 [&](const Compiler& self) { return self.sequence(parts_of(parts, count)); });
}

guideway_status guideway_compile_alternative(const guideway_compiler* compiler,
                                             guideway_constraint* const* parts, size_t count,
                                             guideway_constraint** constraint) {
  return compile(compiler, constraint,
                 [&](const Compiler& self) { return self.alternative(parts_of(parts, count)); });
}

guideway_status guideway_compile_repeat(const guideway_compiler* compiler,
                                        const guideway_constraint* body, size_t min, size_t max,
                                        guideway_constraint** constraint) {
  return compile(compiler, constraint, [&](const Compiler& self) {
    return self.repeat(need(body, "the body"), min, count_of(max));
  });
}

guideway_status guideway_compile_literal(const guideway_compiler* compiler, guideway_text text,
                                         guideway_constraint** constraint) {
  return compile(compiler, constraint,
                 [&](const Compiler& self) { return self.literal(view_of(text, "the text")); });
}

guideway_status guideway_compile_marker(const guideway_compiler* compiler, guideway_text text,
                                        guideway_constraint** constraint) {
  return compile(compiler, constraint,
                 [&](const Compiler& self) { return self.marker(view_of(text, "the text")); });
}

guideway_status guideway_compile_special_token(const guideway_compiler* compiler,
                                               guideway_token token,
                                               guideway_constraint** constraint) {
  return compile(compiler, constraint,
                 [&](const Compiler& self) { return self.special_token(token); });
}

guideway_status guideway_compile_free_text(const guideway_compiler* compiler, guideway_texts until,
                                           size_t max_tokens, guideway_constraint** constraint) {
  return compile(compiler, constraint, [&](const Compiler& self) {
    return self.free_text(strings_of(until, "a marker"), count_of(max_tokens));
  });
}

guideway_status guideway_compile_ban_words(const guideway_compiler* compiler, guideway_texts words,
                                           const guideway_constraint* within,
                                           const guideway_ban_options* options,
                                           guideway_constraint** constraint) {
  return compile(compiler, constraint, [&](const Compiler& self) {
    BanOptions chosen;
    if (options != nullptr) chosen = {checked(options).ignore_case, options->whole_words};
    const std::vector<std::string> banned = strings_of(words, "a word");
    return within == nullptr ? self.ban_words(banned, chosen)
                             : self.ban_words(banned, *within, chosen);
  });
}

void guideway_constraint_free(guideway_constraint* constraint) { delete constraint; }

guideway_status guideway_constraint_vocabulary(const guideway_constraint* constraint,
                                               guideway_vocabulary** vocabulary) {
  return create(vocabulary, [&] { return need(constraint, "the constraint").vocabulary(); });
}

guideway_status guideway_constraint_unenforced(const guideway_constraint* constraint,
                                               guideway_unenforced* notes, size_t capacity,
                                               size_t* count) {
  return answer(count, [&] {
    const std::vector<Unenforced>& all = need(constraint, "the constraint").unenforced();
    const Span<guideway_unenforced> room = span_of(notes, capacity, "the buffer");
    for (size_t i = 0; i < all.size() && i < room.size(); ++i) {
      room[i] = {text_of(all[i].pointer), text_of(all[i].reason)};
    }
    return all.size();
  });
}

guideway_status guideway_constraint_precompute(const guideway_constraint* constraint, size_t limit,
                                               size_t* prepared) {
  return answer(prepared, [&] {
    return need(constraint, "the constraint")
        .precompute(count_of(limit).value_or(Constraint::kPrecomputeLimit));
  });
}

guideway_status guideway_constraint_precompute_cancellable(
    const guideway_constraint* constraint, size_t limit, const guideway_cancellation* cancellation,
    size_t* prepared) {
  return answer(prepared, [&] {
    return need(constraint, "the constraint")
        .precompute(count_of(limit).value_or(Constraint::kPrecomputeLimit),
                    need(cancellation, "the cancellation"));
  });
}
