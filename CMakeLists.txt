cmake_minimum_required(VERSION 3.21)
project(lassotrack LANGUAGES CXX)

option(LASSOTRACK_PYTHON "Build the Python extension modules" ON)
option(LASSOTRACK_MICROBENCH "Build the microbenchmarks, which need Google Benchmark" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
# Each target is one translation unit: parsing Eigen once a file took most of the build time.
set(CMAKE_UNITY_BUILD ON CACHE BOOL "Compile each target as one translation unit")
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
find_package(Threads REQUIRED)

# The core is built once for each CPU level, and each build goes into a module of its own: two
# levels in one binary would share Eigen's inline functions, and crash or lose the gain.
set(levels generic)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$" AND NOT CMAKE_OSX_ARCHITECTURES MATCHES "arm64")
  list(APPEND levels avx2)
endif()

file(GLOB core_sources CONFIGURE_DEPENDS
  cpp/base/*.cpp cpp/image/*.cpp cpp/coding/*.cpp cpp/features/*.cpp
  cpp/learning/*.cpp cpp/likelihood/*.cpp cpp/filter/*.cpp cpp/tracking/*.cpp)

foreach(level IN LISTS levels)
  add_library(core_${level} STATIC EXCLUDE_FROM_ALL ${core_sources})
  target_include_directories(core_${level} PUBLIC cpp)
  target_include_directories(core_${level} SYSTEM PUBLIC cpp/third_party/eigen)
  target_compile_definitions(core_${level} PUBLIC EIGEN_DONT_PARALLELIZE)
  target_link_libraries(core_${level} PUBLIC Threads::Threads)
  if(MSVC)
    target_compile_options(core_${level} PUBLIC /utf-8 /bigobj $<$<STREQUAL:${level},avx2>:/arch:AVX2>)
  else()
    # The first two flags let loops with square roots and comparisons vectorise. Unlike -ffast-math,
    # they keep every NaN check. Only explicit multiply-adds are fused, so that a value does not
    # depend on whether its address put it in the vector or the scalar part of a loop.
    target_compile_options(core_${level} PUBLIC -Wall -Wextra -fno-math-errno -fno-trapping-math -ffp-contract=off
      $<$<CXX_COMPILER_ID:GNU>:-Wno-ignored-attributes>
      "$<$<STREQUAL:${level},avx2>:-mavx2;-mfma>")
  endif()
endforeach()

add_executable(pool_test EXCLUDE_FROM_ALL tests/cpp/pool_test.cpp cpp/base/parallel.cpp)
target_include_directories(pool_test PRIVATE cpp cpp/third_party/eigen)
target_link_libraries(pool_test PRIVATE Threads::Threads)

if(LASSOTRACK_MICROBENCH)
  add_subdirectory(bench/micro)
endif()

if(LASSOTRACK_PYTHON)
  find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
  find_package(pybind11 CONFIG REQUIRED)

  python_add_library(_cpu MODULE WITH_SOABI cpp/bindings/cpu.cpp)
  if("avx2" IN_LIST levels)
    target_compile_definitions(_cpu PRIVATE LASSOTRACK_HAS_AVX2_BUILD)
  endif()
  install(TARGETS _cpu DESTINATION lassotrack/_native)

  file(GLOB binding_sources CONFIGURE_DEPENDS cpp/bindings/*.cpp)
  list(FILTER binding_sources EXCLUDE REGEX "/cpu\\.cpp$")
  foreach(level IN LISTS levels)
    pybind11_add_module(_${level} NO_EXTRAS ${binding_sources})
    target_compile_definitions(_${level} PRIVATE LASSOTRACK_MODULE=_${level})
    target_link_libraries(_${level} PRIVATE core_${level})
    if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
      target_link_options(_${level} PRIVATE
        "LINKER:--version-script=${PROJECT_SOURCE_DIR}/cpp/bindings/exports.map")
    endif()
    install(TARGETS _${level} DESTINATION lassotrack/_native)
  endforeach()
endif()
