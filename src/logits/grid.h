#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "logits/batch.h"

#ifdef __CUDACC__
#define GUIDEWAY_DEVICE __device__
#define GUIDEWAY_UNROLL _Pragma("unroll")
#else
#define GUIDEWAY_DEVICE
#define GUIDEWAY_UNROLL
#endif

// All of the GPU kernel but its launch, so that a test can play every thread on the CPU.
namespace guideway::logits {

// Threads count in 32 bits. Any logits of a row past these take a slower path.
inline constexpr std::size_t kMostCovered = std::size_t{1} << 31;

template <typename T>
struct GridJob {
  Matrix<const std::uint32_t> masks;
  Matrix<T> logits;
  const std::int32_t* rows = nullptr;  // Null for the first `count` rows.
  std::size_t count = 0;
  std::uint32_t covered = 0;  // The logits of a row that have a bit in its mask.
  T fill = kMinusInfinity<T>;
};

// Checks what can be checked without reading the device's memory.
template <typename T>
GridJob<T> make_grid_job(const Matrix<const std::uint32_t>& masks, const Matrix<T>& logits,
                         const RowIndices& rows) {
  check_stride(logits.rows, logits.columns, logits.stride);
  const auto covered =
      static_cast<std::uint32_t>(std::min({logits.columns, masks.columns * 32, kMostCovered}));
  if (rows) return {masks, logits, rows->data(), rows->size(), covered};
  check_rows(masks.rows, logits.rows, std::nullopt);
  return {masks, logits, nullptr, logits.rows, covered};
}

inline constexpr std::uint32_t kBlockThreads = 256;

// A thread's position among those that share a row.
struct GridThread {
  std::uint32_t blocks;
  std::uint32_t block;
  std::uint32_t thread;
};

// The most logits that a thread can read or write with one instruction.
template <typename T>
struct alignas(16) Packet {
  static constexpr std::uint32_t kSize = 16 / sizeof(T);
  static constexpr std::uint32_t kAll = (1U << kSize) - 1;

  T logits[kSize];
};

// The blocks that a row needs, if each thread takes `Depth` packets.
template <std::uint32_t Depth, typename T>
std::uint32_t blocks_per_row(const GridJob<T>& job) {
  constexpr std::uint32_t kBlockLogits = kBlockThreads * Depth * Packet<T>::kSize;
  const std::size_t width = std::min(job.logits.columns, kMostCovered);
  return static_cast<std::uint32_t>((width + kBlockLogits - 1) / kBlockLogits);
}

GUIDEWAY_DEVICE inline int lowest_bit(std::uint32_t bits) {
#ifdef __CUDACC__
  return __ffs(bits) - 1;
#else
  return std::countr_zero(bits);
#endif
}

// The low bits of `banned` are the packet's, and the rest are those of logits near it. Writing one
// logit saves a read, but is slower than a whole packet if its neighbours are written too.
template <typename T>
GUIDEWAY_DEVICE void mask_packet(Packet<T>& packet, std::uint32_t banned, T fill) {
  if ((banned & (banned - 1)) == 0) {
    packet.logits[lowest_bit(banned)] = fill;
    return;
  }
  Packet<T> values{};
  if ((~banned & Packet<T>::kAll) != 0) values = packet;
  for (std::uint32_t i = 0; i < Packet<T>::kSize; ++i) {
    if ((banned >> i & 1) != 0) values.logits[i] = fill;
  }
  packet = values;
}

// Masks a thread's share of the `count` packets that start at logit `head`. Its packets are whole
// words of the mask apart, and it loads all their bits before it waits for any.
template <std::uint32_t Depth, typename T>
GUIDEWAY_DEVICE void mask_packets(const std::uint32_t* mask, T* logits, std::uint32_t head,
                                  std::uint32_t count, T fill, GridThread at) {
  constexpr std::uint32_t kWordsApart = kBlockThreads * Packet<T>::kSize / 32;
  const std::uint32_t first = at.block * Depth * kBlockThreads + at.thread;
  if (first >= count) return;
  const std::uint32_t token = head + first * Packet<T>::kSize;
  const std::uint32_t* words = mask + token / 32;
  const bool straddles = token % 32 + Packet<T>::kSize > 32;
  std::uint32_t banned[Depth];
  for (std::uint32_t i = 0; i < Depth; ++i) {
    const bool exists = i * kBlockThreads < count - first;
    const std::uint64_t low = exists ? words[i * kWordsApart] : ~0U;
    const std::uint64_t high = exists && straddles ? words[i * kWordsApart + 1] : low;
    banned[i] = ~static_cast<std::uint32_t>((high << 32 | low) >> token % 32);
  }
  auto* packets = reinterpret_cast<Packet<T>*>(logits + token);
  GUIDEWAY_UNROLL
  for (std::uint32_t i = 0; i < Depth; ++i) {
    if ((banned[i] & Packet<T>::kAll) != 0)
      mask_packet(packets[i * kBlockThreads], banned[i], fill);
  }
}

// The aligned logits that the mask covers go in packets, and the rest singly. Threads may share a
// row that is listed twice, since each writes the same values.
template <std::uint32_t Depth, typename T>
GUIDEWAY_DEVICE void run_grid_thread(const GridJob<T>& job, std::size_t item, GridThread at) {
  if (item >= job.count) return;
  const std::size_t row = job.rows == nullptr ? item : static_cast<std::size_t>(job.rows[item]);
  if (row >= job.masks.rows || row >= job.logits.rows) return;
  const std::uint32_t* mask = job.masks.data + row * job.masks.stride;
  T* logits = job.logits.data + row * job.logits.stride;

  const auto address = static_cast<std::uint32_t>(reinterpret_cast<std::uintptr_t>(logits));
  const std::uint32_t head = (0 - address) % sizeof(Packet<T>) / sizeof(T);
  const std::uint32_t packets = job.covered > head ? (job.covered - head) / Packet<T>::kSize : 0;
  mask_packets<Depth>(mask, logits, head, packets, job.fill, at);

  const std::uint32_t packed = packets * Packet<T>::kSize;
  for (std::size_t i = at.block * kBlockThreads + at.thread; i < job.logits.columns - packed;
       i += at.blocks * kBlockThreads) {
    const std::size_t token = i < head ? i : i + packed;
    const std::uint32_t word = token / 32 < job.masks.columns ? mask[token / 32] : 0;
    if ((word >> (token % 32) & 1) == 0) logits[token] = job.fill;
  }
}

}  // namespace guideway::logits
