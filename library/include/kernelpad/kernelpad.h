#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

/// Compiles and runs CUDA kernels, on a GPU or on Kernelpad's CPU engine. The work is done in child processes, by the
/// kpad that was installed with this library, so a kernel that faults or hangs cannot harm the caller.
namespace kernelpad {

/// The values are kpad's exit codes.
enum class Status : std::uint8_t { Ok = 0, Failed = 1, BadInput = 2, CompileError = 3, Fault = 4, Unavailable = 5 };

class Error : public std::runtime_error {
public:
    Error(Status status, const std::string& message);
    Status status() const noexcept { return m_status; }

private:
    Status m_status;
};

struct Device {
    std::string id; ///< "cpu" or "cuda:N"
    std::string name;
};

struct Diagnostic {
    std::string severity; ///< "error", "warning" or "note"
    std::string file;
    int line = 0; ///< From 1; 0 if unknown, as is the column.
    int column = 0;
    std::string message;
};

struct Finding {
    std::string kind; ///< Such as "race" or "out-of-bounds".
    std::string file;
    int line = 0;
    int otherLine = 0; ///< The second access of a race.
    std::string message;
};

struct Buffer {
    std::string name;
    std::string type; ///< Such as "f32".
    std::vector<std::uint64_t> shape;
    bool isColumnMajor = false;
};

/// How a run ended. Copies are cheap, and keep the buffers alive, also after the session has gone.
class Result {
public:
    Status status() const;
    /// The cause, unless the status is Ok.
    std::string message() const;
    std::vector<Diagnostic> diagnostics() const;
    /// Only a check has any.
    std::vector<Finding> findings() const;
    /// What the kernels printed.
    std::string printed() const;

    /// None unless the launches finished.
    std::vector<Buffer> buffers() const;
    /// A buffer after the run, in memory order. These two throw an Error if there is no such buffer.
    std::vector<std::byte> bytes(const std::string& buffer) const;
    std::vector<double> values(const std::string& buffer) const;

private:
    friend class Session;
    struct State;
    explicit Result(std::shared_ptr<const State> state);

    std::shared_ptr<const State> m_state;
};

/// A source and its launch file. Each run reads them again, and compiles only if something has changed.
/// One thread at a time may use a session.
class Session {
public:
    /// A .cu, a .ptx or a .kpad.toml. Throws an Error if it cannot be read.
    explicit Session(const std::filesystem::path& file);
    Session(Session&& other) noexcept;
    Session& operator=(Session&& other) noexcept;
    ~Session();

    /// The GPUs, and then the CPU engine.
    std::vector<Device> devices() const;
    /// "auto", which is the default, or a device's id.
    void setDevice(const std::string& id);
    /// Gives a var of the launch file another value or expression.
    void setVar(const std::string& name, const std::string& expression);
    /// For all the launches of a run together; 0 means none. Throws an Error unless it is from 0 to a million.
    void setTimeout(double seconds);

    /// Whatever goes wrong is in the result, a wrong var or device too.
    Result run();
    /// Runs on the CPU engine, whichever device is set, and looks for races, overruns and other bugs.
    Result check();

private:
    struct State;

    std::unique_ptr<State> m_state;
};

} // namespace kernelpad
