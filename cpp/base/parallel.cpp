#include "base/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <utility>

#ifndef _WIN32
#include <pthread.h>
#endif

namespace lassotrack {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int kMaxWorkers = 63;
// Longer than the gap between two of a tracker's native calls, and far shorter than a frame.
constexpr std::chrono::microseconds kSpin{500};
constexpr std::chrono::milliseconds kPollInterval{100};

struct Job;
std::atomic<void (*)()> interrupt_check{nullptr};
thread_local bool is_worker = false;
thread_local const Job* current_job = nullptr;

// Unwinds a block whose loop has already failed. The loop rethrows the failure, not this.
struct Abandoned {};

// Waits a little without sleeping: waking a thread costs as much as a small block of work.
template <class Condition>
void spin_until(Condition condition) {
  for (const auto end = Clock::now() + kSpin; !condition() && Clock::now() < end;) {
    std::this_thread::yield();
  }
}

struct Job {
  const std::function<void(Index, Index)>& body;
  const Index count, block;
  int vacancies = 0;  // workers that may still join; guarded by the pool's mutex
  const Job* const outer = current_job;
  std::atomic<int> helpers{0};
  std::atomic<Index> next{0};
  std::atomic<bool> failed{false};
  std::exception_ptr error = nullptr;

  template <class Work>
  void attempt(Work work) {
    try {
      work();
    } catch (...) {
      if (!failed.exchange(true)) error = std::current_exception();
    }
  }

  void work() {
    const Job* const before = std::exchange(current_job, this);
    attempt([&] {
      for (Index begin; (begin = next.fetch_add(block)) < count;) {
        poll_interrupt();
        body(begin, std::min(count, begin + block));
      }
    });
    current_job = before;
  }
};

class Pool {
 public:
  void run(Job& job) {
    const int wanted = job.vacancies;
    std::unique_lock lock(mutex_);
    for (; workers_ < wanted; ++workers_) std::thread([this] { serve(); }).detach();
    jobs_.push_back(&job);
    lock.unlock();
    ++posts_;
    for (int i = 0; i < wanted; ++i) posted_.notify_one();
    job.work();
    lock.lock();
    std::erase(jobs_, &job);
    lock.unlock();
    const auto done = [&] { return job.helpers == 0; };
    for (spin_until(done); !done();) {
      if (!job.failed) job.attempt(poll_interrupt);
      lock.lock();
      finished_.wait_for(lock, kPollInterval, done);
      lock.unlock();
    }
  }

 private:
  Job* open_job() const {
    const auto open = std::ranges::find_if(jobs_, [](Job* job) { return job->vacancies > 0; });
    return open == jobs_.end() ? nullptr : *open;
  }

  void serve() {
    is_worker = true;
    std::unique_lock lock(mutex_);
    for (;;) {
      Job* job = nullptr;
      posted_.wait(lock, [&] { return (job = open_job()) != nullptr; });
      --job->vacancies;
      ++job->helpers;
      lock.unlock();
      job->work();
      lock.lock();
      job->vacancies = 0;  // every block is taken
      const unsigned seen = posts_;
      --job->helpers;  // the job may be gone from here on
      finished_.notify_all();
      if (open_job()) continue;
      lock.unlock();
      spin_until([&] { return posts_ != seen; });
      lock.lock();
    }
  }

  std::mutex mutex_;
  std::condition_variable posted_, finished_;
  std::vector<Job*> jobs_;
  std::atomic<unsigned> posts_{0};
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
  for (const Job* job = current_job; job; job = job->outer) {
    if (job->failed) throw Abandoned{};
  }
  thread_local Clock::time_point last = Clock::now();
  const auto check = interrupt_check.load();
  if (is_worker || !check || Clock::now() - last < kPollInterval) return;
  last = Clock::now();
  check();
}

}  // namespace lassotrack
