#include "core/workers/roles.h"

#include "core/platform/host.h"
#include "core/workers/wire.h"

#include <cstdlib>

namespace kpad::worker {
namespace {

struct RoleRow {
    std::string_view name;
    void (*serve)(Channel&);
};

// In the order of the enumeration.
constexpr RoleRow kRoles[] = {{"supervisor", serveAsSupervisor},
                              {"runner", serveAsRunner},
                              {"compiler", serveAsCompiler},
                              {"analysis", serveAnalyses}};

bool isWorker = false;

} // namespace

std::vector<std::string> workerCommand(Role role) {
    // On a server, kpad may have been installed under any name.
    const fs::path own = executablePath();
    const fs::path sibling = isWorker && isFile(own) ? own : own.parent_path() / "kpad";
    return {isFile(sibling) ? sibling.string() : "kpad", "worker", "--role",
            std::string(kRoles[static_cast<std::size_t>(role)].name)};
}

Role parseRole(std::string_view name) {
    const RoleRow* row = findNamed(kRoles, name);
    if (!row)
        throw badInput("A worker has no role '{}'.", name);
    return static_cast<Role>(row - std::begin(kRoles));
}

void serve(Role role) {
    isWorker = true;
    Channel channel = Channel::takeStandardStreams();
    channel.exitOnHangUp();
    send(channel, Packet::of(0, Hello{}));
    kRoles[static_cast<std::size_t>(role)].serve(channel);
    // Other threads may still be at work, and there is nobody left to answer.
    std::quick_exit(0);
}

} // namespace kpad::worker
