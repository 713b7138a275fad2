// The extension module. It is built once for each CPU level, under the name LASSOTRACK_MODULE.
#include <chrono>
#include <thread>

#include "base/parallel.hpp"
#include "bindings/arrays.hpp"

namespace lassotrack {
namespace {

unsigned long main_thread;

// Lets Ctrl-C stop a long call. Only the main thread runs signal handlers.
void raise_pending_signal() {
  if (PyThread_get_thread_ident() != main_thread) return;
  const py::gil_scoped_acquire acquire;
  if (PyErr_CheckSignals() != 0) throw py::error_already_set();
}

}  // namespace

// While the interpreter exits, Python before 3.14 ends a daemon thread that asks for the GIL by
// unwinding its stack, which aborts the process from a destructor. Later versions park the thread,
// and so does this.
Released::~Released() {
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
  bind_outline(module);
  bind_observer(module);
}
