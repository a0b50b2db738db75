#include "tests/support/catch.h"
#include "tests/support/processes.h"
#include "tests/support/sandbox.h"
#include "tests/support/ssh_server.h"

#include "core/report/text_report.h"
#include <csignal>

namespace kpad::test {
namespace {

const std::vector<double> kDoubled{0, 2, 4, 6};

Result runOn(Sandbox& sandbox, const std::string& device, const std::string& source = kScaleKernel,
             const std::stop_token& stop = {}, const RunCallbacks& observer = {}) {
    Request request = sandbox.request(source, kScaleLaunch);
    request.device = device;
    return sandbox.process(request, stop, observer);
}

/// Calls `action` once the kernel, which never ends, is running.
Result interrupt(Sandbox& sandbox, const std::string& device, const std::function<void(std::stop_source&)>& action) {
    std::stop_source stop;
    std::jthread interrupter;
    const auto once = [&](double) {
        if (!interrupter.joinable())
            interrupter = std::jthread([&] { action(stop); });
    };
    return runOn(sandbox, device, kEndlessKernel, stop.get_token(), {.onProgress = once});
}

} // namespace

TEST_CASE("a kernel is run, edited, stopped and cut off through a real sshd", "[remote][ssh]") {
    const auto server = SshServer::start();
    if (!server)
        return;
    const std::string device = "ssh:server/cpu";
    {
        Sandbox sandbox;
        const Result first = runOn(sandbox, device);
        CHECK(valuesOf(first, "v") == kDoubled);
        CHECK_THAT(headline(first), says("on the CPU engine at ssh:server"));
        CHECK(server->workerCount() == 2);
        CHECK(valuesOf(runOn(sandbox, device, replaced(kScaleKernel, "*=", "+=")), "v") ==
              std::vector<double>{2, 3, 4, 5});

        // A newer request ends the kernel and keeps the link.
        CHECK(interrupt(sandbox, device, [](std::stop_source& stop) { stop.request_stop(); }).message == "Stopped.");
        CHECK(server->workerCount() == 1);
        // The user's Stop ends both.
        CHECK(interrupt(sandbox, device, [&](std::stop_source& stop) {
                  stop.request_stop();
                  sandbox.session().workers().disconnect(device);
              }).message == "Stopped.");
        CHECK(soon([&] { return server->workerCount() == 0; }));

        const Result lost = interrupt(sandbox, device, [&](std::stop_source&) { server->signalSessions(SIGKILL); });
        CHECK(lost.status == Status::Unavailable);
        CHECK_THAT(lost.message, says("The link to ssh:server was lost"));
        CHECK(lost.program()->compiled);
        CHECK(soon([&] { return server->workerCount() == 0; }));
        CHECK(valuesOf(first, "v") == kDoubled);
        CHECK_THROWS_WITH(valuesOf(first, "v", Outcome::kBefore), says("The next run connects again"));
        CHECK(valuesOf(runOn(sandbox, device), "v") == kDoubled);

        // A link that dropped while it was idle costs the next run nothing.
        server->signalSessions(SIGKILL);
        CHECK(valuesOf(runOn(sandbox, device), "v") == kDoubled);
    }
    CHECK(soon([&] { return server->workerCount() == 0; }));
}

TEST_CASE("both ends give up a link that falls silent", "[remote][ssh]") {
    const auto server = SshServer::start();
    if (!server)
        return;
    const SavedRemote lab({.name = "lab", .sshHost = "server", .command = {"env"}, .timeoutSeconds = 3});
    Sandbox sandbox;
    const Result lost = interrupt(sandbox, "lab/cpu", [&](std::stop_source&) { server->signalSessions(SIGSTOP); });
    CHECK_THAT(lost.message, says("The link to lab was lost: nothing came for 3 s"));
    CHECK(soon([&] { return server->workerCount() == 0; }));
}

TEST_CASE("each way that a login fails is told apart", "[remote][ssh]") {
    const auto server = SshServer::start();
    if (!server)
        return;
    const auto statuses = tryRemotes({{"a", "server-with-wrong-key"},
                                      {"b", "unknown-server"},
                                      {.name = "c", .sshHost = "server", .kpad = "~/absent/kpad"},
                                      {.name = "d", .sshHost = "server", .kpad = "~/bin/kpad"}});
    CHECK_THAT(statuses[0].problem, says("a refused the login") && says("Permission denied"));
    CHECK_THAT(statuses[1].problem, says("ssh does not know the key of b"));
    CHECK_THAT(statuses[2].problem, says("~/absent/kpad was not found on c"));
    CHECK(statuses[3].problem.empty());
    CHECK(statuses[3].devices.devices.back().id == "d/cpu");
    CHECK(soon([&] { return server->workerCount() == 0; }));
}

TEST_CASE("a command's words reach the server as they are, and a queued one ends with the link", "[remote][ssh]") {
    const auto server = SshServer::start();
    if (!server)
        return;
    const std::string awkward = R"x(it's "$(touch made)"; `id` \ * $HOME)x";
    writeFileAtomically(server->path("queue"), R"(printf %s "$2" > "$HOME/word"; echo "job $$" >&2; exec sleep "$1")");
    const SavedRemote lab({"lab", "server", {"sh", "~/queue", "100", awkward}});
    std::stop_source stop;
    int job = 0;
    Workers workers([&](const std::string& status) {
        if (const auto at = status.find("… job "); at != std::string::npos) {
            job = std::stoi(status.substr(status.rfind(' ')));
            stop.request_stop();
        }
    });
    CHECK_THROWS_WITH(workers.connect("lab", stop.get_token()), "Stopped.");
    CHECK(readFile(server->path("word"), 4096) == awkward);
    const auto isQueued = [&] { return fs::exists(fmt::format("/proc/{}/exe", job)); };
    CHECK(isQueued());
    workers.disconnect("lab");
    CHECK(soon(std::not_fn(isQueued)));
}

} // namespace kpad::test
