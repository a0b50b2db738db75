# A room may include only from the rooms that are declared before it.
set(rooms_above "")

function(kernelpad_room name)
  kernelpad_sources(sources ${name})
  set(allowed ${rooms_above} ${name})
  list(JOIN allowed "|" pattern)
  foreach(source IN LISTS sources)
    file(STRINGS ${source} includes REGEX "^#include (\"|<Q)")
    list(FILTER includes EXCLUDE REGEX "\"core/(${pattern})/|[.]inc\"")
    if(includes)
      message(FATAL_ERROR "${source} reaches outside the rooms above it: ${includes}")
    endif()
  endforeach()

  add_library(kpad_${name} STATIC ${sources})
  list(TRANSFORM rooms_above PREPEND kpad_ OUTPUT_VARIABLE libraries)
  target_link_libraries(kpad_${name} PUBLIC ${libraries} fmt::fmt Threads::Threads PRIVATE ${ARGN})
  target_precompile_headers(kpad_${name} PRIVATE ${KERNELPAD_COMMON_HEADERS})
  set(rooms_above ${allowed} PARENT_SCOPE)
endfunction()

kernelpad_room(support ${CMAKE_DL_LIBS})
kernelpad_room(data nlohmann_json::nlohmann_json PkgConfig::file_formats)
kernelpad_room(ptx)
kernelpad_room(compile cuda_headers PkgConfig::libdw)
kernelpad_embed(kpad_compile ${PROJECT_SOURCE_DIR}/resources/headers/supplied.txt supplied_headers.inc)
kernelpad_room(setup tomlplusplus::tomlplusplus)
kernelpad_room(engine)
kernelpad_room(device cuda_headers)
kernelpad_room(worker nlohmann_json::nlohmann_json)
kernelpad_room(workbench nlohmann_json::nlohmann_json)

target_compile_options(kpad_data PRIVATE $<$<CONFIG:Release>:-O3>)
target_compile_options(kpad_setup PRIVATE $<$<CONFIG:Release>:-O2 -ftree-vectorize>)
# Registers and device memory are bytes that instructions read as any type. Floating-point traps are never enabled,
# and saying so lets loops with comparisons vectorise.
target_compile_options(kpad_engine PRIVATE $<$<CONFIG:Release>:-O3> -fno-strict-aliasing -fno-trapping-math)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  # GCC would clear each lane mask with "rep stos", which takes longer to start than most instructions take to run.
  target_compile_options(kpad_engine PRIVATE -mmemset-strategy=vector_loop:256:noalign,libcall:-1:noalign)
endif()
