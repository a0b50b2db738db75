#pragma once

#include "core/ptx/module.h"
#include "core/support/error.h"

namespace kpad::engine {

/// A kernel did something wrong (Status::Fault), or needs what the engine lacks (Status::Unavailable).
class KernelError : public Error {
public:
    KernelError(Status status, const std::string& message, const ptx::Instruction* instruction)
        : Error(status, message), m_ptxLine(instruction ? instruction->ptxLine : 0),
          m_location(instruction ? instruction->location : -1) {}

    int ptxLine() const { return m_ptxLine; }
    /// In the module's table of source locations, or -1.
    int location() const { return m_location; }

private:
    int m_ptxLine;
    int m_location;
};

} // namespace kpad::engine
