# The system libraries, gathered in the target `ortops_libraries`.

add_library(ortops_libraries INTERFACE)
set(missing_packages "")

macro(use_library library header debian_package)
  find_library(${library}_LIBRARY ${library})
  find_path(${library}_INCLUDE_DIR ${header})
  if(${library}_LIBRARY AND ${library}_INCLUDE_DIR)
    target_link_libraries(ortops_libraries INTERFACE ${${library}_LIBRARY})
    target_include_directories(ortops_libraries SYSTEM INTERFACE ${${library}_INCLUDE_DIR})
  else()
    string(APPEND missing_packages " ${debian_package}")
  endif()
endmacro()

use_library(deflate libdeflate.h libdeflate-dev)
use_library(farmhash farmhash.h libfarmhash-dev)
use_library(hwy hwy/highway.h libhwy-dev)
use_library(isal isa-l/crc.h libisal-dev)
use_library(jpeg jpeglib.h libjpeg-dev)
use_library(re2 re2/re2.h libre2-dev)
use_library(simdjson simdjson.h libsimdjson-dev)
use_library(webp webp/decode.h libwebp-dev)
use_library(webpdemux webp/demux.h libwebp-dev)

if(missing_packages)
  message(FATAL_ERROR "ortops needs system libraries that are not installed. On Debian or Ubuntu:\n"
                      "  sudo apt-get install${missing_packages}\n")
endif()
