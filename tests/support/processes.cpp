#include "tests/support/processes.h"

#include "core/base/basics.h"
#include "core/base/text.h"
#include "core/platform/host.h"

#include <fstream>
#include <thread>

namespace kpad::test {

std::vector<Process> allProcesses() {
    std::vector<Process> processes;
    for (const fs::path& entry : entriesStartingWith("/proc", "")) {
        const auto id = parseCount(entry.filename().string());
        std::string status;
        if (id)
            std::getline(std::ifstream(entry / "stat"), status);
        std::error_code unreadable;
        if (const auto fields = splitWords(status.substr(status.rfind(')') + 1)); id && fields.size() > 1)
            processes.push_back(
                {static_cast<int>(*id), std::stoi(fields[1]), fs::read_symlink(entry / "exe", unreadable)});
    }
    return processes;
}

std::vector<Process> descendantsOf(int id) {
    const std::vector<Process> all = allProcesses();
    std::vector<Process> found{{id}};
    for (std::size_t next = 0; next < found.size(); ++next)
        std::ranges::copy_if(all, std::back_inserter(found),
                             [parent = found[next].id](const Process& each) { return each.parent == parent; });
    return {found.begin() + 1, found.end()};
}

bool soon(const std::function<bool()>& condition) {
    for (const Stopwatch clock; !condition(); std::this_thread::sleep_for(std::chrono::milliseconds(10)))
        if (clock.milliseconds() > 60e3)
            return false;
    return true;
}

} // namespace kpad::test
