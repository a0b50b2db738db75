#pragma once

#include "core/data/sampler.h"
#include "core/device/cuda/driver.h"

#include <list>

namespace kpad::cuda {

/// Texture and surface objects over buffers. Most need an array of their own, which is copied around each launch.
class Samplers {
public:
    explicit Samplers(CUstream stream) : m_stream(stream) {}

    /// Gives an object that sees the buffer as the launches so far leave it.
    std::uint64_t open(CUdeviceptr buffer, const Sampler& sampler);
    /// Copies the surfaces that were opened since the last call back to their buffers.
    void close();
    void clear() { m_objects.clear(); }

private:
    struct Object {
        Object(CUdeviceptr address, const Sampler& settings);
        Object(const Object&) = delete;
        Object& operator=(const Object&) = delete;
        ~Object();

        CUdeviceptr buffer;
        Sampler sampler;
        Owned<CUarray> array;
        unsigned long long handle = 0;
        bool isOpen = false;
    };

    void copy(const Object& object, bool toArray);

    CUstream m_stream;
    std::list<Object> m_objects;
};

} // namespace kpad::cuda
