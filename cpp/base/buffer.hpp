// Working memory for one frame. The allocator returns blocks of this size to the system, and
// faulting them in again would take longer than the work done in them, so each thread recycles its
// own. A buffer's contents start undefined.
#pragma once

#include <algorithm>

#include "base/types.hpp"

namespace lassotrack {

class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(Index size) {
    auto& spare = spares();
    const auto fit = std::find_if(spare.begin(), spare.end(), [&](const Row<float>& block) {
      return block.size() >= size && block.size() <= 2 * size;
    });
    if (fit == spare.end()) {
      storage_.resize(size + size / 4);  // sizes vary a little from frame to frame
    } else {
      storage_ = std::move(*fit);
      spare.erase(fit);
    }
  }
  Buffer(Buffer&& other) noexcept { storage_.swap(other.storage_); }
  Buffer& operator=(Buffer&& other) noexcept { return storage_.swap(other.storage_), *this; }
  ~Buffer() {
    if (storage_.size() == 0 || storage_.size() > kLargestKept) return;
    auto& spare = spares();
    if (spare.size() == kMostKept) spare.pop_back();
    spare.insert(spare.begin(), std::move(storage_));  // the warmest is found first
  }

  float* data() { return storage_.data(); }
  const float* data() const { return storage_.data(); }

 private:
  static constexpr Index kLargestKept = 1 << 20;
  static constexpr size_t kMostKept = 24;

  static std::vector<Row<float>>& spares() {
    thread_local std::vector<Row<float>> blocks;
    return blocks;
  }

  Row<float> storage_;
};

}  // namespace lassotrack
