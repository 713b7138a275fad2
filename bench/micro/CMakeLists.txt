find_package(benchmark REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(level IN LISTS levels)
  add_executable(micro_${level} ${sources})
  target_include_directories(micro_${level} PRIVATE ..)
  target_link_libraries(micro_${level} PRIVATE core_${level} benchmark::benchmark)
  list(APPEND programs micro_${level})
endforeach()

# Builds every level's program, and runs the highest.
list(GET programs -1 highest)
add_custom_target(microbench COMMAND ${highest} DEPENDS ${programs} USES_TERMINAL)
