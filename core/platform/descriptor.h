#pragma once

#include <cstddef>
#include <span>
#include <utility>

namespace kpad {

/// Owns a file descriptor.
class Descriptor {
public:
    Descriptor() = default;
    explicit Descriptor(int number) : m_number(number) {}
    Descriptor(Descriptor&& other) noexcept : m_number(std::exchange(other.m_number, -1)) {}
    Descriptor& operator=(Descriptor&& other) noexcept {
        std::swap(m_number, other.m_number);
        return *this;
    }
    ~Descriptor();

    int number() const { return m_number; }
    explicit operator bool() const { return m_number >= 0; }

    /// Reads until `into` is full, the data ends or an error sets errno. Returns the count read.
    std::size_t read(std::span<std::byte> into) const;
    /// False, with errno set, unless everything was written. A closed socket raises no signal.
    bool write(std::span<const std::byte> bytes) const;

private:
    int m_number = -1;
};

} // namespace kpad
