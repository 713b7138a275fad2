// The extension module. It is built once for each CPU level, under the name LASSOTRACK_MODULE.
#include <atomic>
#include <chrono>
#include <thread>

#include "base/parallel.hpp"
#include "bindings/arrays.hpp"

namespace lassotrack {
namespace {

unsigned long main_thread;

// Whether a thread has come back from the core, and has not yet called it again. It is only a hint.
std::atomic<bool> in_python{false};

// Lets Ctrl-C stop a long call. Only the main thread runs signal handlers.
void raise_pending_signal() {
  if (PyThread_get_thread_ident() != main_thread) return;
  const py::gil_scoped_acquire acquire;
  if (PyErr_CheckSignals() != 0) throw py::error_already_set();
}

}  // namespace

Released::Released() { in_python = false; }

// A tracker's Python runs for less time between two calls than a sleeping thread takes to wake. So
// a thread first waits that long for another to give up the GIL, without going to sleep.
//
// While the interpreter exits, Python before 3.14 ends a daemon thread that asks for the GIL by
// unwinding its stack, which aborts the process from a destructor. Later versions park the thread,
// and so does this.
Released::~Released() {
  const auto limit = std::chrono::steady_clock::now() + std::chrono::microseconds(200);
  while (in_python.exchange(true) && std::chrono::steady_clock::now() < limit)
    std::this_thread::yield();
  try {
    PyEval_RestoreThread(state_);
  } catch (...) {
    for (;;) std::this_thread::sleep_for(std::chrono::hours(1));
  }
}

}  // namespace lassotrack

PYBIND11_MODULE(LASSOTRACK_MODULE, module) {
  using namespace lassotrack;
  main_thread =
      py::module_::import("threading").attr("main_thread")().attr("ident").cast<unsigned long>();
  set_interrupt_check(raise_pending_signal);
  bind_image(module);
  bind_coding(module);
  bind_features(module);
  bind_learning(module);
  bind_likelihood(module);
  bind_filter(module);
  bind_tracking(module);
  bind_network(module);
  bind_observer(module);
}
