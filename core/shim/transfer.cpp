#include "core/shim/transfer.h"

#include "core/shim/driver.h"

namespace kpad::shim {
namespace {

using Extent = std::array<std::size_t, 3>; // Bytes, rows and slices.

/// a * b + c, which must not overflow.
std::size_t multiplyAdd(std::size_t a, std::size_t b, std::size_t c) {
    std::size_t result = 0;
    require(!__builtin_mul_overflow(a, b, &result) && !__builtin_add_overflow(result, c, &result));
    return result;
}

/// One end of a copy, as the program describes it.
struct End {
    CUmemorytype type;
    const void* host;
    CUdeviceptr device;
    CUarray array;
    Extent origin;
    std::size_t pitch;
    std::size_t height;
};

struct Box {
    std::byte* start = nullptr;
    std::size_t pitch = 0;
    std::size_t slicePitch = 0;
    bool isPageable = false;
    std::shared_ptr<Array> array;

    std::byte* row(std::size_t y, std::size_t z) const { return start + z * slicePitch + y * pitch; }
};

Box boxInArray(const End& end, const Extent& extent) {
    const std::shared_ptr<Array> array = state().arrays.at(end.array);
    const Extent size{array->form.rowBytes(), array->form.size[1], array->form.size[2]};
    for (std::size_t axis = 0; axis < 3; ++axis)
        require(multiplyAdd(1, end.origin[axis], extent[axis]) <= size[axis]);
    Box box{array->texels.data() + end.origin[0], size[0], size[0] * size[1], false, array};
    box.start = box.row(end.origin[1], end.origin[2]);
    return box;
}

Box boxOf(const End& end, const Extent& extent) {
    if (end.type == CU_MEMORYTYPE_ARRAY)
        return boxInArray(end, extent);
    require(end.type == CU_MEMORYTYPE_HOST || end.type == CU_MEMORYTYPE_DEVICE || end.type == CU_MEMORYTYPE_UNIFIED);
    const std::size_t rowEnd = multiplyAdd(1, end.origin[0], extent[0]);
    const std::size_t pitch = end.pitch != 0 ? end.pitch : rowEnd;
    const std::size_t height = end.height != 0 ? end.height : extent[1];
    require((pitch >= rowEnd || extent[1] * extent[2] == 1) && (extent[2] == 1 || height >= extent[1]));
    Box box{.pitch = pitch, .slicePitch = multiplyAdd(pitch, height, 0)};
    const auto offsetOf = [&](std::size_t x, std::size_t y, std::size_t z) {
        return multiplyAdd(z, box.slicePitch, multiplyAdd(y, pitch, x));
    };
    const std::uint64_t base = end.type == CU_MEMORYTYPE_HOST ? reinterpret_cast<std::uint64_t>(end.host) : end.device;
    const std::uint64_t first = multiplyAdd(1, base, offsetOf(end.origin[0], end.origin[1], end.origin[2]));
    box.isPageable =
        end.type != CU_MEMORYTYPE_DEVICE && base != 0 && first < kFirstDeviceAddress && !state().memory.find(first);
    box.start = box.isPageable ? reinterpret_cast<std::byte*>(first)
                               : state().memory.resolve(first, offsetOf(extent[0], extent[1] - 1, extent[2] - 1));
    return box;
}

} // namespace

void submitCopy(const CUDA_MEMCPY3D& copy, Stream& stream, Completion completion) {
    const Extent extent{copy.WidthInBytes, copy.Height, copy.Depth};
    if (contains(extent, 0U))
        return;
    const Box from = boxOf({copy.srcMemoryType,
                            copy.srcHost,
                            copy.srcDevice,
                            copy.srcArray,
                            {copy.srcXInBytes, copy.srcY, copy.srcZ},
                            copy.srcPitch,
                            copy.srcHeight},
                           extent);
    const Box to = boxOf({copy.dstMemoryType,
                          copy.dstHost,
                          copy.dstDevice,
                          copy.dstArray,
                          {copy.dstXInBytes, copy.dstY, copy.dstZ},
                          copy.dstPitch,
                          copy.dstHeight},
                         extent);
    const Ticket ticket = state().submit(stream, [from, to, extent] {
        for (std::size_t z = 0; z < extent[2]; ++z)
            for (std::size_t y = 0; y < extent[1]; ++y)
                std::memmove(to.row(y, z), from.row(y, z), extent[0]);
    });
    if (completion == Completion::Now || from.isPageable || to.isPageable)
        state().waitFor(ticket, *stream.context);
}

std::byte* Fill::start() const {
    if (width == 0 || height == 0)
        return nullptr;
    const std::size_t rowBytes = multiplyAdd(width, elementBytes, 0);
    require(address % elementBytes == 0);
    require(height == 1 || (pitch >= rowBytes && pitch % elementBytes == 0));
    return state().memory.resolve(address, multiplyAdd(height - 1, pitch, rowBytes));
}

void submitFill(const Fill& fill, Stream& stream) {
    std::byte* start = fill.start();
    if (!start)
        return;
    const std::size_t rowBytes = fill.width * fill.elementBytes;
    state().submit(stream, [fill, start, rowBytes] {
        for (std::size_t y = 0; y < fill.height; ++y) {
            std::byte* row = start + y * fill.pitch;
            std::memcpy(row, &fill.value, fill.elementBytes);
            for (std::size_t done = fill.elementBytes; done < rowBytes; done *= 2)
                std::memcpy(row + done, row, std::min(done, rowBytes - done));
        }
    });
}

} // namespace kpad::shim
