#include "frontend/schema/reader/diagnostics.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "support/text.h"
#include "support/work.h"

namespace guideway::schema::reader {

// Walks documents, and lists each remark when it comes to the remark's value.
class Diagnostics::Locator {
 public:
  Locator(std::vector<Remark> remarks, std::vector<Unenforced>& list)
      : remarks_(std::move(remarks)), list_(list) {
    std::stable_sort(remarks_.begin(), remarks_.end(),
                     [](const Remark& a, const Remark& b) { return precedes(a, b.where); });
  }

  void search(const Document& document) {
    uri_ = document.uri;
    visit(*document.root, nullptr);
  }

 private:
  // The way down to a value, from its end.
  struct Step {
    const Step* previous;
    const json::Member* member;  // Null in an array.
    std::size_t index;
  };

  static bool precedes(const Remark& remark, const json::Value* value) {
    return std::less<>()(remark.where, value);
  }

  static void append_pointer(const Step* step, std::string& pointer) {
    if (step == nullptr) return;
    append_pointer(step->previous, pointer);
    pointer += '/';
    if (step->member == nullptr) {
      pointer += std::to_string(step->index);
      return;
    }
    for (char c : step->member->key) {
      pointer += c == '/' ? '~' : c;
      if (c == '~' || c == '/') pointer += c == '~' ? '0' : '1';
    }
  }

  void visit(const json::Value& value, const Step* path) {
    auto remark = std::lower_bound(remarks_.begin(), remarks_.end(), &value, precedes);
    if (remark != remarks_.end() && remark->where == &value) add(*remark, path);
    if (value.kind != json::Kind::object && value.kind != json::Kind::array) return;
    for (std::size_t i = 0; i < value.size && found_ < remarks_.size(); ++i) {
      Step step{path, value.kind == json::Kind::object ? &value.members()[i] : nullptr, i};
      visit(step.member != nullptr ? step.member->value : value.items()[i], &step);
    }
  }

  void add(Remark& remark, const Step* path) {
    Unenforced entry{.pointer = {}, .reason = std::move(remark.text)};
    append_pointer(path, entry.pointer);
    if (!uri_.empty()) entry.reason += " (in the document " + quote(uri_) + ")";
    spend(entry.pointer.size() / 8);
    list_.push_back(std::move(entry));
    ++found_;
  }

  std::vector<Remark> remarks_;
  std::vector<Unenforced>& list_;
  std::string_view uri_;
  std::size_t found_ = 0;
};

void Diagnostics::add_document(std::string_view uri, const json::Value& root) {
  documents_.push_back({uri, &root});
}

void Diagnostics::add_stand_in(const json::Value& stand_in, const json::Value& written) {
  Nested nested;
  spend(8);
  written_.emplace(&stand_in, &written);
  for (const json::Value& item : stand_in.items()) add_stand_in(item, written);
  for (const json::Member& member : stand_in.members()) add_stand_in(member.value, written);
}

void Diagnostics::fail(ErrorCode code, const json::Value& where, std::string message) const {
  std::vector<Unenforced> located;
  locate({{as_written(&where), std::move(message)}}, located);
  throw Error(code, located.at(0).reason, {.pointer = located.at(0).pointer});
}

void Diagnostics::malformed(const json::Value& where, std::string_view subject,
                            std::string_view expected) const {
  fail(ErrorCode::syntax, where, std::string(subject).append(" must be ").append(expected));
}

void Diagnostics::refuse(const json::Value& where, std::string reason) {
  if (!lenient_) fail(ErrorCode::unsupported, where, std::move(reason));
  note(where, std::move(reason));
}

void Diagnostics::note(const json::Value& where, std::string reason) {
  notes_.push_back({as_written(&where), std::move(reason)});
}

void Diagnostics::report(std::vector<Unenforced>& list) {
  if (!notes_.empty()) locate(std::exchange(notes_, {}), list);
}

// The walk is only as deep as json::parse has allowed.
void Diagnostics::locate(std::vector<Remark> remarks, std::vector<Unenforced>& list) const {
  Locator locator(std::move(remarks), list);
  locator.search({.uri = {}, .root = &root_});
  for (const Document& document : documents_) locator.search(document);
}

}  // namespace guideway::schema::reader
