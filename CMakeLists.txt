cmake_minimum_required(VERSION 3.25)
project(ortops LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# Without contraction, results do not depend on whether the CPU has fused multiply-add.
add_compile_options(-Wall -Wextra -ffp-contract=off)
# Highway 1.0.3 leaves out its best x86 target unless asked; it has the 512-bit byte shuffles.
add_compile_definitions(HWY_WANT_AVX3_DL)

set(ORTOPS_SANITIZERS "" CACHE STRING "For scripts/harden, with Clang: address,undefined or thread")
if(ORTOPS_SANITIZERS)
  add_compile_options(-fsanitize=${ORTOPS_SANITIZERS} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${ORTOPS_SANITIZERS})
endif()

include(cpp/libraries.cmake)
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter)

# The glue is made while configuring, and rewritten only where it changed, so that editing one
# declaration recompiles one kernel.
set(generated ${PROJECT_BINARY_DIR}/glue)
file(GLOB_RECURSE declarations CONFIGURE_DEPENDS schemas/*.py)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${declarations})
execute_process(
  COMMAND ${Python_EXECUTABLE} -S -B -m schemas.cpp_glue ${generated}/generated
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  COMMAND_ERROR_IS_FATAL ANY)

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS cpp/core/*.cc)
add_library(ortops_core OBJECT ${core_sources})
target_include_directories(ortops_core PUBLIC cpp ${generated})
target_link_libraries(ortops_core PUBLIC ortops_libraries)

file(GLOB_RECURSE kernel_sources CONFIGURE_DEPENDS cpp/ops/*.cc cpp/runtime/*.cc)
add_library(ortops MODULE ${kernel_sources} ${generated}/generated/registry.cc)
target_link_libraries(ortops PRIVATE ortops_core)
target_link_options(ortops PRIVATE
  LINKER:--version-script=${PROJECT_SOURCE_DIR}/cpp/runtime/exports.map
  LINKER:--as-needed
  LINKER:-z,nodelete)  # ONNX Runtime unloads with the SessionOptions; shared state outlives them.
if(NOT ORTOPS_SANITIZERS)  # A sanitizer's runtime comes with the host.
  target_link_options(ortops PRIVATE LINKER:--no-undefined)  # An op without a kernel fails here.
endif()
install(TARGETS ortops DESTINATION ortops)

if(ORTOPS_SANITIZERS MATCHES address)
  add_subdirectory(tests/hardening/fuzz)
endif()
