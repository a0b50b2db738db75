# Lists the Driver API's symbols and errors from CUDA's headers, so that every one of them exists in the library.
#
# cudaTypedefs.h names each form of a function by the CUDA version that brought it. The nth form is the symbol _vN.

# Older forms that take the same arguments as the second.
set(same_as_second
    cuCtxCreate cuCtxDestroy cuCtxPopCurrent cuCtxPushCurrent cuDeviceGetUuid cuDevicePrimaryCtxRelease
    cuDevicePrimaryCtxReset cuDevicePrimaryCtxSetFlags cuEventDestroy cuGraphInstantiate cuLinkAddData cuLinkAddFile
    cuLinkCreate cuMemHostRegister cuStreamDestroy)

file(READ ${cuda_INCLUDE_DIR}/cudaTypedefs.h typedefs)
string(REGEX MATCHALL "[*]PFN_cu[A-Za-z0-9]+_v[0-9]+(_pt[a-z]+)?" forms "${typedefs}")
list(TRANSFORM forms REPLACE "^[*]PFN_" "")
list(APPEND forms cuProfilerInitialize_v4000 cuProfilerStart_v4000 cuProfilerStop_v4000) # From another header.
list(REMOVE_DUPLICATES forms)
list(SORT forms COMPARE NATURAL)

set(entries "")
set(aliases "")
foreach(form IN LISTS forms)
  string(REGEX MATCH "^([^_]+)_v([0-9]+)(.*)$" matched ${form})
  set(base ${CMAKE_MATCH_1})
  if(CMAKE_MATCH_3)
    # Work runs in the order in which it was issued, which satisfies a per-thread default stream as well.
    if(DEFINED symbol_${base})
      string(APPEND aliases "${symbol_${base}}${CMAKE_MATCH_3} = ${symbol_${base}};\n")
    endif()
    continue()
  endif()
  math(EXPR count_${base} "0${count_${base}} + 1")
  set(symbol_${base} ${base}_v${count_${base}})
  set(kind KPAD_ENTRY)
  if(count_${base} EQUAL 1)
    set(symbol_${base} ${base})
    if(base IN_LIST same_as_second)
      string(APPEND aliases "${base} = ${base}_v2;\n")
      set(kind KPAD_ALIAS)
    endif()
  endif()
  string(APPEND entries "${kind}(${symbol_${base}}, \"${base}\", ${CMAKE_MATCH_2})\n")
endforeach()
file(CONFIGURE OUTPUT entry_points.inc CONTENT "${entries}")
file(CONFIGURE OUTPUT aliases.ld CONTENT "${aliases}")

file(STRINGS ${cuda_INCLUDE_DIR}/cuda.h errors REGEX "^ +CUDA_(SUCCESS|ERROR_[A-Z0-9_]+) += ")
list(TRANSFORM errors REPLACE "^ +([A-Z0-9_]+) .*" "{\\1, \"\\1\"},\n")
string(JOIN "" errors ${errors})
file(CONFIGURE OUTPUT error_names.inc CONTENT "${errors}")
