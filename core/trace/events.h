#pragma once

#include "core/analysis/reports.h"
#include "core/gpu/launch_shape.h"
#include "core/platform/files.h"

#include <cstdio>
#include <variant>

// What the shim sees in a running program, in any of its processes.
namespace kpad::trace {

/// A process has begun to use the shim.
struct Start {};

/// Sent as it begins, since the program may be killed before it ends.
struct Launch {
    std::string kernel;
    LaunchShape shape;
};

struct KernelFinding {
    std::string kernel;
    analysis::Finding finding;
};

/// A launch whose PTX and data have been saved. It is sent again with its outputs, if it ends well.
struct Capture {
    struct Buffer {
        std::string name;
        std::string type;
        std::string inputFile; ///< Beside the PTX, as the next is.
        std::string outputFile;
        std::string variable; ///< Of the module, if it holds that variable's value.
    };
    struct Word {
        std::string text;
        bool isPointer = false;
    };
    struct Argument {
        std::string name;
        bool isArray = false;
        std::vector<Word> words;
    };

    std::string ptxFile;
    Launch launch;
    std::vector<Buffer> buffers;
    std::vector<Argument> arguments;
};

/// A launch would have been captured, but for the settings' count.
struct CaptureLimit {};

using Event = std::variant<Start, Launch, KernelFinding, Capture, CaptureLimit>;

/// Adds one line at once, so that several processes can share the file and any of them may crash.
void append(const fs::path& file, const Event& event);

/// Follows such a file as it grows. It must exist.
class EventReader {
public:
    explicit EventReader(const fs::path& file);

    /// Nothing until another is whole.
    std::optional<Event> next();

private:
    std::unique_ptr<std::FILE, int (*)(std::FILE*)> m_file;
    std::string m_line;
};

} // namespace kpad::trace
