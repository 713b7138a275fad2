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
set(CMAKE_UNITY_BUILD ON CACHE BOOL "Compile related files as one translation unit")
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
find_package(Threads REQUIRED)

# Ninja runs at most one compiler for each 2 GB of memory.
if(NOT CMAKE_JOB_POOL_COMPILE)
  cmake_host_system_information(RESULT megabytes QUERY TOTAL_PHYSICAL_MEMORY)
  math(EXPR compilers "(${megabytes} + 1024) / 2048")
  if(compilers LESS 1)
    set(compilers 1)
  endif()
  set_property(GLOBAL APPEND PROPERTY JOB_POOLS compilers=${compilers})
  set(CMAKE_JOB_POOL_COMPILE compilers)
endif()

# Appends the .cpp files of some folders of cpp/ to the list `sources`, and shares them evenly
# between as few translation units as hold at most `most` files each. Every unit parses Eigen and
# instantiates its common templates again, so fewer are quicker, but each must compile in 1.5 GB.
function(add_units sources most)
  list(JOIN ARGN _ name)
  list(TRANSFORM ARGN REPLACE ".+" "cpp/\\0/*.cpp" OUTPUT_VARIABLE patterns)
  file(GLOB files CONFIGURE_DEPENDS ${patterns})
  list(FILTER files EXCLUDE REGEX "/bindings/cpu\\.cpp$")  # a module of its own
  list(LENGTH files count)
  set(position 0)
  foreach(file IN LISTS files)
    math(EXPR unit "${position} * ((${count} + ${most} - 1) / ${most}) / ${count}")
    math(EXPR position "${position} + 1")
    set_source_files_properties(${file} PROPERTIES UNITY_GROUP ${name}_${unit})
  endforeach()
  set(${sources} ${${sources}} ${files} PARENT_SCOPE)
endfunction()

# The core is built once for each CPU level, and each build goes into a module of its own: two
# levels in one binary would share Eigen's inline functions, and crash or lose the gain.
set(levels generic)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$" AND NOT CMAKE_OSX_ARCHITECTURES MATCHES "arm64")
  list(APPEND levels avx2)
endif()

add_units(core_sources 16 base coding)
add_units(core_sources 8 learning likelihood)
add_units(core_sources 20 image features filter network)
add_units(core_sources 6 tracking)

foreach(level IN LISTS levels)
  add_library(core_${level} OBJECT EXCLUDE_FROM_ALL ${core_sources})
  set_target_properties(core_${level} PROPERTIES UNITY_BUILD_MODE GROUP)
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

  add_units(binding_sources 6 bindings)
  foreach(level IN LISTS levels)
    add_library(bindings_${level} OBJECT EXCLUDE_FROM_ALL ${binding_sources})
    set_target_properties(bindings_${level} PROPERTIES UNITY_BUILD_MODE GROUP)
    target_compile_definitions(bindings_${level} PRIVATE LASSOTRACK_MODULE=_${level})
    target_link_libraries(bindings_${level} PRIVATE core_${level} pybind11::module)
    # The bindings only convert arguments, and optimising them fully is much of the build's time.
    if(NOT MSVC)
      target_compile_options(bindings_${level} PRIVATE $<$<CONFIG:Release>:-O1>)
    endif()

    # The linker keeps the first copy of an inline function, so the core's objects must come first.
    pybind11_add_module(_${level} NO_EXTRAS
      $<TARGET_OBJECTS:core_${level}> $<TARGET_OBJECTS:bindings_${level}>)
    target_link_libraries(_${level} PRIVATE Threads::Threads)
    if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
      target_link_options(_${level} PRIVATE
        "LINKER:--version-script=${PROJECT_SOURCE_DIR}/cpp/bindings/exports.map")
    endif()
    install(TARGETS _${level} DESTINATION lassotrack/_native)
  endforeach()
endif()
