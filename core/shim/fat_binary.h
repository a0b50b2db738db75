#pragma once

#include <string>
#include <string_view>

// NVIDIA's container of cubins and PTX, as nvcc -fatbin writes it.
namespace kpad::shim {

bool isFatBinary(std::string_view bytes);
/// The whole of the fat binary at an address, or of the one that a wrapper there points to. Empty if there is none.
std::string_view fatBinaryAt(const void* image);
/// The latest PTX that a device can run, or nothing. Throws if the container is damaged.
std::string ptxInFatBinary(std::string_view bytes, int architecture);

} // namespace kpad::shim
