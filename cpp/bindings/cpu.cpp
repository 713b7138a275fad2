// Tells which build of the core this CPU can run. It is a module of its own, compiled for the
// baseline, because merely loading the AVX2 build kills an older CPU.
#include <Python.h>

#if defined(LASSOTRACK_HAS_AVX2_BUILD) && defined(_MSC_VER)
#include <immintrin.h>
#include <intrin.h>
#endif

namespace {

bool runs_avx2_build() {
#if !defined(LASSOTRACK_HAS_AVX2_BUILD)
  return false;
#elif defined(_MSC_VER)
  int basic[4], extended[4];
  __cpuid(basic, 0);
  if (basic[0] < 7) return false;
  __cpuid(basic, 1);
  __cpuidex(extended, 7, 0);
  constexpr int kFmaOsxsaveAvx = 1 << 12 | 1 << 27 | 1 << 28, kAvx2 = 1 << 5;
  return (basic[2] & kFmaOsxsaveAvx) == kFmaOsxsaveAvx && (extended[1] & kAvx2) &&
         (_xgetbv(0) & 6) == 6;
#else
  // These read CPUID, and XGETBV for the operating system's support.
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
#endif
}

PyObject* best_level(PyObject*, PyObject*) {
  return PyUnicode_FromString(runs_avx2_build() ? "avx2" : "generic");
}

PyMethodDef methods[] = {{"best_level", best_level, METH_NOARGS, nullptr}, {}};
PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_cpu", nullptr, 0, methods, {}, {}, {}, {}};

}  // namespace

PyMODINIT_FUNC PyInit__cpu() { return PyModuleDef_Init(&definition); }
