cmake_minimum_required(VERSION 3.25)
project(Kernelpad VERSION 0.1.0 LANGUAGES CXX)

option(KERNELPAD_WINDOW "Build the window, which needs Qt" ON)
option(KERNELPAD_TESTS "Build the tests" ON)
option(KERNELPAD_WERROR "Treat compiler warnings as errors" OFF)

include(cmake/BuildSettings.cmake)
include(cmake/Dependencies.cmake)

add_subdirectory(core)
add_subdirectory(app/cli)
if(KERNELPAD_WINDOW)
  add_subdirectory(app/gui)
endif()
if(KERNELPAD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
