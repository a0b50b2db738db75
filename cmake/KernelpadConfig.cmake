include(${CMAKE_CURRENT_LIST_DIR}/KernelpadTargets.cmake)
