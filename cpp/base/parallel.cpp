#include "base/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>

#ifndef _WIN32
#include <pthread.h>
#endif

namespace lassotrack {
namespace {

constexpr int kMaxWorkers = 63;
std::atomic<void (*)()> interrupt_check{nullptr};
thread_local bool is_worker = false;

struct Job {
  const std::function<void(Index, Index)>& body;
  const Index count, block;
  int vacancies = 0;  // workers that may still join; guarded by the pool's mutex
  std::atomic<int> helpers{0};
  std::atomic<Index> next{0};
  std::atomic<bool> failed{false};
  std::exception_ptr error = nullptr;

  void work() {
    try {
      for (Index begin; !failed && (begin = next.fetch_add(block)) < count;) {
        body(begin, std::min(count, begin + block));
        poll_interrupt();
      }
    } catch (...) {
      if (!failed.exchange(true)) error = std::current_exception();
    }
  }
};

class Pool {
 public:
  void run(Job& job) {
    {
      const std::lock_guard lock(mutex_);
      for (; workers_ < job.vacancies; ++workers_) std::thread([this] { serve(); }).detach();
      jobs_.push_back(&job);
    }
    posted_.notify_all();
    job.work();
    std::unique_lock lock(mutex_);
    jobs_.erase(std::find(jobs_.begin(), jobs_.end(), &job));
    lock.unlock();
    // The last block is usually microseconds from done, far less than it takes to sleep and wake.
    for (int spin = 0; spin < 400 && job.helpers > 0; ++spin) std::this_thread::yield();
    lock.lock();
    finished_.wait(lock, [&] { return job.helpers == 0; });
  }

 private:
  void serve() {
    is_worker = true;
    std::unique_lock lock(mutex_);
    for (;;) {
      const auto open =
          std::find_if(jobs_.begin(), jobs_.end(), [](Job* job) { return job->vacancies > 0; });
      if (open == jobs_.end()) {
        posted_.wait(lock);
        continue;
      }
      Job& job = **open;
      --job.vacancies;
      ++job.helpers;
      lock.unlock();
      job.work();
      lock.lock();
      --job.helpers;
      finished_.notify_all();
    }
  }

  std::mutex mutex_;
  std::condition_variable posted_, finished_;
  std::vector<Job*> jobs_;
  int workers_ = 0;
};

// Never destroyed, so that no worker is joined while the interpreter exits. A forked child has none
// of the parent's threads, and starts a pool of its own. Workers start on first use.
Pool* pool = [] {
#ifndef _WIN32
  pthread_atfork(nullptr, nullptr, [] { pool = new Pool; });
#endif
  return new Pool;
}();

}  // namespace

void parallel_for(Index count, Index block, int threads,
                  const std::function<void(Index, Index)>& body) {
  const Index blocks = (count + block - 1) / block;
  Job job{body, count, block, int(std::min<Index>({threads, blocks, kMaxWorkers + 1})) - 1};
  if (job.vacancies > 0) {
    pool->run(job);
  } else {
    job.work();
  }
  if (job.error) std::rethrow_exception(job.error);
}

void set_interrupt_check(void (*check)()) { interrupt_check = check; }

void poll_interrupt() {
  using Clock = std::chrono::steady_clock;
  thread_local Clock::time_point last = Clock::now();
  const auto check = interrupt_check.load();
  if (is_worker || !check || Clock::now() - last < std::chrono::milliseconds(100)) return;
  last = Clock::now();
  check();
}

}  // namespace lassotrack
