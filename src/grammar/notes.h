#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace guideway::grammar {

// What captures have worked out from one output's text, so that states need not hold it and no
// text is read twice. It is only a cache: a note follows from its key and the text before its
// offset, and a capture that misses one reads the text.
class Notes {
 public:
  struct Note {
    std::size_t offset;
    std::uint64_t key;
    std::uint64_t number;
    union {
      const void* pointer;  // Into the program.
      std::int64_t amount;
    };
  };

  // Null if there is none. It lasts until the next change.
  const Note* find(std::size_t offset, std::uint64_t key) const {
    for (auto note = after(offset); note != notes_.begin() && (--note)->offset == offset;) {
      if (note->key == key) return &*note;
    }
    return nullptr;
  }
  void add(const Note& note) { notes_.insert(after(note.offset), note); }
  // For when all the text after so many bytes is about to change.
  void forget_after(std::size_t size) {
    while (!notes_.empty() && notes_.back().offset > size) notes_.pop_back();
  }

 private:
  std::vector<Note>::const_iterator after(std::size_t offset) const {
    return std::ranges::upper_bound(notes_, offset, {}, &Note::offset);
  }

  std::vector<Note> notes_;  // By offset.
};

}  // namespace guideway::grammar
