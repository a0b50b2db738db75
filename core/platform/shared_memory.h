#pragma once

#include "core/platform/descriptor.h"

#include <cstddef>
#include <memory>
#include <span>

namespace kpad {

/// Zeroed memory that another process can map through its descriptor. Pages cost nothing until they are touched.
class SharedMemory {
public:
    explicit SharedMemory(std::size_t size);
    /// Maps memory that another process made.
    explicit SharedMemory(Descriptor descriptor);

    std::span<std::byte> bytes() const { return {m_mapping.get(), m_mapping.get_deleter().size}; }
    const Descriptor& descriptor() const { return m_descriptor; }

private:
    struct Unmap {
        std::size_t size;
        void operator()(std::byte* start) const noexcept;
    };

    Descriptor m_descriptor;
    std::unique_ptr<std::byte, Unmap> m_mapping;
};

/// Readies memory that is about to be written whole, which is quicker than a fault for each page.
void prepareToWrite(std::span<std::byte> memory);

} // namespace kpad
