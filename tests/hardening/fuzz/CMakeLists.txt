# One libFuzzer program for each parser. They link an archive, and so carry only the code that they
# reach: libFuzzer scans every coverage counter after every run.

find_package(Protobuf REQUIRED)
find_package(ZLIB REQUIRED)
protobuf_generate_cpp(message_sources message_headers example.proto)
add_library(example_messages STATIC ${message_sources})
target_include_directories(example_messages SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(example_messages PUBLIC protobuf::libprotobuf-lite)

target_compile_options(ortops_core PRIVATE -fsanitize=fuzzer-no-link -fno-sanitize-coverage=stack-depth)
add_library(ortops_archive STATIC $<TARGET_OBJECTS:ortops_core>)
target_include_directories(ortops_archive PUBLIC $<TARGET_PROPERTY:ortops_core,INCLUDE_DIRECTORIES>)
target_link_libraries(ortops_archive PUBLIC ortops_libraries)

file(GLOB targets CONFIGURE_DEPENDS *.cc)
foreach(source ${targets})
  cmake_path(GET source STEM name)
  add_executable(fuzz_${name} ${source})
  target_link_libraries(fuzz_${name} PRIVATE ortops_archive example_messages ZLIB::ZLIB)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer LINKER:--as-needed)
endforeach()
