#pragma once

#include <cuda.h>
#include <string>

namespace kpad::shim {

/// Ends a call of the API with an error code.
struct ApiError {
    CUresult code;
};

inline void require(bool holds, CUresult code = CUDA_ERROR_INVALID_VALUE) {
    if (!holds)
        throw ApiError{code};
}

/// What a pointer argument points to. It must not be null.
template <class T>
T& given(T* pointer) {
    if (!pointer)
        throw ApiError{CUDA_ERROR_INVALID_VALUE};
    return *pointer;
}

template <class T, class Value>
void setIfWanted(T* pointer, const Value& value) {
    if (pointer)
        *pointer = value;
}

/// Writes a message to standard error, unless it has been written before. Any thread may call it.
void sayOnce(const std::string& message);

/// Refuses what a real driver would do, and says so.
[[noreturn]] void lack(const std::string& what, CUresult code = CUDA_ERROR_NOT_SUPPORTED);

} // namespace kpad::shim
