#pragma once

#include "core/ptx/module.h"
#include "core/support/error.h"

namespace kpad::engine {

enum class Defect : std::uint8_t { OutOfBounds, Misaligned, Uninitialized, Race, Barrier, WarpSync, Assert, Other };

/// A kernel did something wrong (Status::Fault), or needs what the engine lacks (Status::Unavailable).
class KernelError : public Error {
public:
    KernelError(Status status, const std::string& message, const ptx::Instruction* instruction,
                Defect defect = Defect::Other)
        : Error(status, message), m_defect(defect), m_ptxLine(instruction ? instruction->ptxLine : 0),
          m_location(instruction ? instruction->location : -1) {}

    Defect defect() const { return m_defect; }
    int ptxLine() const { return m_ptxLine; }
    /// In the module's table of source locations, or -1.
    int location() const { return m_location; }

private:
    Defect m_defect;
    int m_ptxLine;
    int m_location;
};

} // namespace kpad::engine
