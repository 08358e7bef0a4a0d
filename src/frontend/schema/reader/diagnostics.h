#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "guideway/constraint.h"
#include "guideway/error.h"
#include "json/value.h"

namespace guideway::schema::reader {

// Turns remarks about JSON values into errors and notes with JSON Pointers.
class Diagnostics {
 public:
  Diagnostics(const json::Value& root, bool lenient) : root_(root), lenient_(lenient) {}

  // Makes the values of a supplied document known. `uri` must outlive this object.
  void add_document(std::string_view uri, const json::Value& root);

  // Makes a value that lies in no document, and all inside it, count as one that the author wrote.
  void add_stand_in(const json::Value& stand_in, const json::Value& written);
  // The value itself, unless it is a stand-in.
  const json::Value* as_written(const json::Value* value) const {
    if (written_.empty()) return value;
    const auto found = written_.find(value);
    return found != written_.end() ? found->second : value;
  }

  [[noreturn]] void fail(ErrorCode code, const json::Value& where, std::string message) const;

  // Throws a syntax error that says what `subject` must be, unless `holds`.
  void require(bool holds, const json::Value& where, std::string_view subject,
               std::string_view expected) const {
    if (!holds) malformed(where, subject, expected);
  }

  // Throws unsupported. A lenient read gets a note instead, and must relax the schema.
  void refuse(const json::Value& where, std::string reason);

  // Records something that the output may violate. Only a value's first note counts.
  void note(const json::Value& where, std::string reason);

  // Appends the notes in source order, finding all their pointers in one pass.
  void report(std::vector<Unenforced>& list);

 private:
  struct Document {
    std::string_view uri;
    const json::Value* root;
  };
  struct Remark {
    const json::Value* where;
    std::string text;
  };
  class Locator;

  [[noreturn]] void malformed(const json::Value& where, std::string_view subject,
                              std::string_view expected) const;
  void locate(std::vector<Remark> remarks, std::vector<Unenforced>& list) const;

  const json::Value& root_;
  bool lenient_;
  std::vector<Document> documents_;
  std::vector<Remark> notes_;
  std::unordered_map<const json::Value*, const json::Value*> written_;  // By stand-in.
};

}  // namespace guideway::schema::reader
