cmake_minimum_required(VERSION 3.25)
project(Kernelpad VERSION 0.1.0 LANGUAGES CXX)

option(KERNELPAD_WINDOW "Build the window, which needs Qt" ON)
option(KERNELPAD_TESTS "Build the tests" ON)
option(KERNELPAD_FUZZER "Link the fuzzer, which needs Clang" OFF)
option(KERNELPAD_WERROR "Treat compiler warnings as errors" OFF)

set(KERNELPAD_SANITIZED "" CACHE STRING "The folders of core/ to build with ASan and UBSan")

include(GNUInstallDirs)
include(cmake/BuildSettings.cmake)
include(cmake/Dependencies.cmake)

add_subdirectory(core)
add_subdirectory(app/cli)
add_subdirectory(library)
if(KERNELPAD_WINDOW)
  add_subdirectory(app/gui)
endif()
if(KERNELPAD_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(tests/packaging)
endif()

include(cmake/Install.cmake)
