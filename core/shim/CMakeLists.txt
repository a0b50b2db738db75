# The stand-in for NVIDIA's libcuda.so.1. It lies in a folder of its own, which only kpad exec puts on a library path.
include(EntryPoints.cmake)

kernelpad_sources(sources .)
kernelpad_check_includes("${sources}" "${folders_above};shim")
add_library(kpad_shim SHARED ${sources})
target_link_libraries(kpad_shim PRIVATE kpad_trace cuda_headers)
target_include_directories(kpad_shim PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_precompile_headers(kpad_shim PRIVATE ${KERNELPAD_COMMON_HEADERS})
# Its thread outlives any dlclose, and nothing but the API may meet the host program's symbols.
target_link_options(kpad_shim PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/aliases.ld
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map,-z,nodelete,-Bsymbolic,--as-needed)
set_target_properties(kpad_shim PROPERTIES OUTPUT_NAME cuda SOVERSION 1
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/kernelpad/driver
                      LINK_DEPENDS "${CMAKE_CURRENT_BINARY_DIR}/aliases.ld;${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
