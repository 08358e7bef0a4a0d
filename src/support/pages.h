#pragma once

#include <cstddef>
#include <vector>

namespace guideway {

// Tells the system that all this memory is about to be written. Finding its pages one fault at a
// time can take longer than the work that fills them. It is only advice, and cannot fail.
void prepare_pages(void* memory, std::size_t bytes) noexcept;

// Tells the system that nothing in this memory will be read again. It too is only advice.
void release_pages(void* memory, std::size_t bytes) noexcept;

// Makes room in an empty vector or string for exactly what it is about to hold.
template <typename Container>
void reserve_pages(Container& container, std::size_t count) {
  container.reserve(count);
  prepare_pages(container.data(), count * sizeof(*container.data()));
}

template <typename T>
std::vector<T> large_vector(std::size_t count) {
  std::vector<T> elements;
  reserve_pages(elements, count);
  elements.resize(count);
  return elements;
}

}  // namespace guideway
