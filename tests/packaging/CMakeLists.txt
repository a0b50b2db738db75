find_program(PYTHON python3 REQUIRED)

add_test(NAME "an outside project builds against the installed library and runs a kernel"
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/try-library ${PROJECT_BINARY_DIR} $<TARGET_FILE:kpad>
                 -G ${CMAKE_GENERATOR} -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER} "-DCMAKE_CXX_FLAGS=${CMAKE_CXX_FLAGS}")
add_test(NAME "kpad finds and fetches NVRTC" COMMAND ${PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/toolchain_test.py $<TARGET_FILE:kpad>)
add_test(NAME "the manual page and the completions follow kpad's help"
         COMMAND ${PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/generate_test.py $<TARGET_FILE:kpad>)

find_program(DPKG_SHLIBDEPS dpkg-shlibdeps)
find_program(PATCHELF patchelf)
if(KERNELPAD_WINDOW AND DPKG_SHLIBDEPS AND PATCHELF)
  foreach(kind deb archive kpad)
    add_test(NAME "the package '${kind}' works as it comes"
             COMMAND ${PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/packages_test.py ${PROJECT_BINARY_DIR} -k test_the_${kind}_)
  endforeach()
endif()
