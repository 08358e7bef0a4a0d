// cuda::apply_mask on batches of Llama 3's logits, beside the time that its memory traffic needs.
//
// Each figure is the median time of a launch, in replays of a CUDA graph. The launches take turns
// among more batches than the GPU's cache holds.

#include <cuda_runtime.h>
#include <guideway/cuda.h>

#include <algorithm>
#include <cstdio>
#include <exception>
#include <memory>
#include <random>
#include <stdexcept>
#include <vector>

namespace {

constexpr std::size_t kTokens = 128256;
constexpr std::size_t kWords = kTokens / 32;
constexpr std::size_t kRows = 2048;  // Of all the batches together.

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

template <typename T>
auto allocate(std::size_t count) {
  T* data = nullptr;
  check(cudaMalloc(&data, count * sizeof(T)));
  check(cudaMemset(data, 0x3C, count * sizeof(T)));
  return std::unique_ptr<T, cudaError_t (*)(void*)>(data, cudaFree);
}

// The microseconds for each of queue(0, stream) to queue(count - 1, stream).
template <typename Queue>
double time_each(std::size_t count, Queue queue) {
  cudaStream_t stream = cudaStreamPerThread;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t replay = nullptr;
  cudaEvent_t start = nullptr;
  cudaEvent_t end = nullptr;
  check(cudaDeviceSynchronize());
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  for (std::size_t i = 0; i < count; ++i) queue(i, stream);
  check(cudaStreamEndCapture(stream, &graph));
  check(cudaGraphInstantiateWithFlags(&replay, graph, 0));
  check(cudaEventCreate(&start));
  check(cudaEventCreate(&end));
  std::vector<float> milliseconds(15);
  for (float& time : milliseconds) {
    check(cudaGraphLaunch(replay, stream));  // Keeps the GPU busy while the next one is queued.
    check(cudaEventRecord(start, stream));
    check(cudaGraphLaunch(replay, stream));
    check(cudaEventRecord(end, stream));
    check(cudaEventSynchronize(end));
    check(cudaEventElapsedTime(&time, start, end));
  }
  check(cudaEventDestroy(start));
  check(cudaEventDestroy(end));
  check(cudaGraphExecDestroy(replay));
  check(cudaGraphDestroy(graph));
  std::sort(milliseconds.begin(), milliseconds.end());
  return 1000.0 * milliseconds[milliseconds.size() / 2] / count;
}

__global__ void do_nothing() {}

// Bytes read and written in a microsecond.
double copy_bandwidth() {
  constexpr std::size_t kBytes = std::size_t{1} << 29;
  const auto memory = allocate<char>(2 * kBytes);
  return 2 * kBytes / time_each(2, [&](std::size_t, cudaStream_t stream) {
           check(cudaMemcpyAsync(memory.get(), memory.get() + kBytes, kBytes, cudaMemcpyDefault,
                                 stream));
         });
}

std::vector<std::uint32_t> random_masks(double density) {
  std::mt19937 random(1);
  std::bernoulli_distribution is_allowed(density);
  constexpr std::size_t kPeriod = 100003;  // A prime, so that no two rows are the same.
  std::vector<std::uint32_t> masks(kRows * kWords);
  for (std::size_t bit = 0; bit < 32 * kPeriod; ++bit) {
    if (is_allowed(random)) masks[bit / 32] |= 1U << (bit % 32);
  }
  for (std::size_t i = kPeriod; i < masks.size(); ++i) masks[i] = masks[i - kPeriod];
  return masks;
}

// Memory moves in sectors of 32 bytes. One that changes is written, and read unless it all changes.
template <typename T>
double bytes_moved_per_row(const std::vector<std::uint32_t>& masks) {
  constexpr std::size_t kSectorLogits = 32 / sizeof(T);
  constexpr std::uint32_t kAll = (1U << kSectorLogits) - 1;
  std::size_t bytes = sizeof(std::uint32_t) * masks.size();
  for (const std::uint32_t word : masks) {
    for (std::size_t first = 0; first < 32; first += kSectorLogits) {
      const std::uint32_t allowed = word >> first & kAll;
      if (allowed != kAll) bytes += allowed == 0 ? 32 : 64;
    }
  }
  return static_cast<double>(bytes) / kRows;
}

template <typename T>
void run(const char* type, double bandwidth) {
  const auto logits = allocate<T>(kRows * kTokens);
  const auto masks = allocate<std::uint32_t>(kRows * kWords);
  for (const double density : {0.001, 0.5, 0.98, 0.999}) {
    const std::vector<std::uint32_t> words = random_masks(density);
    check(cudaMemcpy(masks.get(), words.data(), words.size() * 4, cudaMemcpyHostToDevice));
    const double row_floor = bytes_moved_per_row<T>(words) / bandwidth;
    for (const std::size_t batch : {1, 8, 64, 256}) {
      const double time = time_each(kRows / batch, [&](std::size_t i, cudaStream_t stream) {
        const guideway::Matrix<T> rows{logits.get() + i * batch * kTokens, batch, kTokens, kTokens};
        guideway::cuda::apply_mask({masks.get() + i * batch * kWords, batch, kWords, kWords}, rows,
                                   stream);
      });
      std::printf("%-9s %6.1f%% %5zu %9.2f %9.2f\n", type, 100 * density, batch, time,
                  row_floor * batch);
    }
  }
}

void run_all() {
  cudaDeviceProp device{};
  check(cudaGetDeviceProperties(&device, 0));
  const double bandwidth = copy_bandwidth();
  const double launch =
      time_each(kRows, [](std::size_t, cudaStream_t stream) { do_nothing<<<1, 1, 0, stream>>>(); });
  std::printf("%s: a copy moves %.0f GB/s, and an empty kernel takes %.2f us\n", device.name,
              bandwidth / 1000, launch);
  std::printf("type      allowed batch        us  floor us\n");
  run<float>("float32", bandwidth);
  run<guideway::Float16>("float16", bandwidth);
  run<guideway::BFloat16>("bfloat16", bandwidth);
}

}  // namespace

int main() {
  try {
    run_all();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
