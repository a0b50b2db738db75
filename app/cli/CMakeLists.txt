kernelpad_sources(sources .)
add_executable(kpad ${sources})
target_link_libraries(kpad PRIVATE kpad_report CLI11::CLI11)
target_precompile_headers(kpad PRIVATE ${KERNELPAD_COMMON_HEADERS} <CLI/CLI.hpp>)
