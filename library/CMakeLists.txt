# The one public interface. The core is inside it, and none of the core's symbols or dependencies show.
add_library(kernelpad_core SHARED kernelpad.cpp)
target_link_libraries(kernelpad_core PRIVATE kpad_session)
target_include_directories(kernelpad_core INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(kernelpad_core INTERFACE cxx_std_17)
target_link_options(kernelpad_core PRIVATE LINKER:--no-undefined
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
add_dependencies(kernelpad_core kpad)

file(RELATIVE_PATH kpad_from_library ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_BINDIR}/kpad)
target_compile_definitions(kernelpad_core PRIVATE KERNELPAD_KPAD_FROM_LIBRARY="${kpad_from_library}")
set_target_properties(kernelpad_core PROPERTIES OUTPUT_NAME kernelpad EXPORT_NAME Core VERSION ${PROJECT_VERSION}
                      SOVERSION 0 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
                      LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
