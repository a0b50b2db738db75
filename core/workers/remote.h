#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kpad {

namespace worker {
struct LinkEnding;
} // namespace worker

/// A way to start `kpad worker` somewhere else: through ssh, behind a command such as srun, or both in that order.
struct Remote {
    static constexpr std::string_view kSshPrefix = "ssh:";
    static constexpr double kDefaultTimeoutSeconds = 20;

    std::string name;
    std::string sshHost; ///< "[USER@]HOST[:PORT]"
    std::vector<std::string> command;
    std::string kpad;                               ///< Its path over there; if empty, it is looked for on PATH.
    double timeoutSeconds = kDefaultTimeoutSeconds; ///< The longest silence that is not taken for a dead link.

    /// The one that "ssh:HOST" names.
    static Remote ofSshName(const std::string& name);

    /// Throws an error that says what is wrong with it, if anything is.
    void check() const;
    /// The program to start here, and its arguments.
    std::vector<std::string> commandLine() const;
    /// "ssh lab srun --gpus=1 kpad worker"
    std::string text() const;
    /// What went wrong, and what to try.
    std::string explain(const worker::LinkEnding& ending) const;

    bool operator==(const Remote&) const = default;
};

/// The parts of what --device takes: "cuda:1", "lab", "lab/cuda:1" or "ssh:HOST/cpu".
struct DeviceName {
    explicit DeviceName(const std::string& id);

    std::string remote; ///< Empty for this machine.
    std::string device;
};

/// Whether it is auto, cpu, cuda or cuda:N.
bool isLocalDeviceName(std::string_view name);

/// The start of a line that a command printed, without what could steer a terminal.
std::string plainLine(std::string_view line);

/// Splits at spaces, with a shell's quotes and backslashes and none of its expansions.
std::vector<std::string> splitCommand(std::string_view text);
/// The reverse, which a shell also reads as those very words.
std::string joinCommand(const std::vector<std::string>& words);

} // namespace kpad
