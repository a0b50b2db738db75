#pragma once

#include "core/driver/launch.h"
#include "core/setup/setup.h"
#include "core/support/files.h"

namespace kpad::driver {

/// Writes a launch as a playground project, if it is one of those that the settings choose. A failure is said, and
/// never stops the program.
class Capture {
public:
    /// Writes the PTX, the inputs and the launch file, before the kernel runs and perhaps faults.
    Capture(const Launch& launch, const std::vector<ArgumentBuffer>& buffers);
    /// Writes the buffers that the kernel changed, as what is expected.
    void addOutputs();

private:
    void warn(const std::string& what) const;
    void writeInputs();
    void addBuffer(const std::string& name, const ArrayForm& form, std::span<const std::byte> bytes);
    Value valueOf(const Field& parameter) const;
    Value valueAt(std::uint64_t offset, ElementType type) const;
    void attempt(const std::function<void()>& work);

    const Launch& m_launch;
    const std::vector<ArgumentBuffer>& m_buffers;
    fs::path m_launchFile; ///< Empty if nothing is captured.
    Setup m_setup;
    std::vector<std::size_t> m_inputHashes;
};

} // namespace kpad::driver
