#pragma once

#include "core/shim/launch.h"
#include "core/trace/events.h"

namespace kpad::shim {

/// Saves a launch and tells the session of it, if it is one of those that the settings choose. A failure is said, and
/// never stops the program.
class Capture {
public:
    /// Writes the PTX and the inputs, before the kernel runs and perhaps faults.
    Capture(const Launch& launch, const std::vector<ArgumentBuffer>& buffers);
    /// Writes the buffers that the kernel changed, as what is expected.
    void addOutputs();

private:
    void warn(const std::string& what) const;
    void writeInputs();
    void addBuffer(const std::string& name, const ArrayForm& form, std::span<const std::byte> bytes);
    trace::Capture::Argument argumentOf(const Field& parameter) const;
    trace::Capture::Word wordAt(std::uint64_t offset, ElementType type) const;
    void attempt(const std::function<void()>& work);

    const Launch& m_launch;
    const std::vector<ArgumentBuffer>& m_buffers;
    fs::path m_folder; ///< Empty if nothing is captured.
    trace::Capture m_event;
    std::vector<std::size_t> m_inputHashes;
};

} // namespace kpad::shim
