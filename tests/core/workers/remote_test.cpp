// Remote devices whose command starts the worker on this machine, which need no sshd.

#include "core/data/array_file.h"
#include "core/features/benchmark/benchmark.h"
#include "core/features/sweep/sweep.h"
#include "core/workers/file_store.h"
#include "core/workers/remote_settings.h"
#include "tests/cli/shell.h"
#include "tests/support/catch.h"
#include "tests/support/processes.h"
#include "tests/support/sandbox.h"
#include "tests/support/ssh_server.h"

namespace kpad::test {
namespace {

/// The script gets the sandbox's folder as $0, and the worker's command as "$@".
Remote behindScript(const std::string& name, const Sandbox& sandbox, const std::string& script = R"(exec "$@")") {
    return {name,
            "",
            {"env", "XDG_CACHE_HOME=" + sandbox.path(name).string(), "sh", "-c", script, sandbox.path("")},
            kpadPath()};
}

Request requestOn(const std::string& device, const Sandbox& sandbox, const std::string& launch = kScaleLaunch) {
    Request request = sandbox.request(kScaleKernel, launch);
    request.device = device;
    return request;
}

std::string framed(const worker::Packet& packet) {
    const std::string text = fmt::format("{} {} {}\n", packet.id, packet.name, packet.body);
    const auto size = static_cast<std::uint32_t>(text.size());
    return std::string(reinterpret_cast<const char*>(&size), sizeof size) + text;
}

} // namespace

TEST_CASE("a host is refused unless it is only a host", "[remote]") {
    const std::string host = GENERATE("-oProxyCommand=true", "a b", "a;b", "$(a)", "`a`", "me@-a", "a\nb", "a%h", "a:0",
                                      "a:65536", "a:b", "@a", "'a'");
    CAPTURE(host);
    CHECK_THROWS_WITH((Remote{"lab", host}.check()), says("is not a host"));
    CHECK_THROWS_WITH(findRemote("ssh:" + host), says("is not a host"));
}

TEST_CASE("a host follows ssh's last option, and a command survives being written out", "[remote]") {
    const auto words = Remote{"lab", "me@gpu.example:2222"}.commandLine();
    CHECK(std::vector(words.end() - 5, words.end()) ==
          std::vector<std::string>{"-p", "2222", "--", "me@gpu.example", "exec kpad worker"});
    const std::vector<std::string> command{"srun", "--comment=it's \"mine\"", "", "a\\b", "$HOME"};
    CHECK(splitCommand(joinCommand(command)) == command);
    CHECK_THROWS_WITH(splitCommand("srun 'a"), says("never closed"));
}

TEST_CASE("the settings keep what they do not know, and a file that cannot be read is never replaced", "[remote]") {
    const SavedRemote cleanUp({"x", "x"});
    writeFileAtomically(remotesFile(), "\xef\xbb\xbf{\"format\": 1, \"mine\": 7,\r\n\"remotes\": [{\"name\": \"old\", "
                                       "\"command\": \"srun -J 'a b'\"}]}\r\n");
    saveRemote({"new", "host"});
    CHECK(loadRemotes() == std::vector<Remote>{{"old", "", {"srun", "-J", "a b"}}, {"new", "host"}});
    CHECK_THAT(readFile(remotesFile(), 4096), says("\"mine\": 7"));
    CHECK_THROWS_WITH(saveRemote({"cpu", "host"}), says("already means"));
    CHECK_THROWS_WITH(removeRemote("nwe"), says("no remote device 'nwe'"));

    const auto [text, cause] = GENERATE(
        table<std::string, std::string>({{R"({"format": 2, "remotes": []})", "Its format is 2"},
                                         {R"({"format": 1, "remotes": [)", "line 1"},
                                         {R"({"format": 1, "remotes": [{"name": "a", "ssh": "-x"}]})", "is not a host"},
                                         {std::string(100'000, '['), "nests more than"}}));
    writeFileAtomically(remotesFile(), text);
    CHECK_THROWS_WITH(saveRemote({"new", "host"}), says("devices.json") && says(cause));
    CHECK(readFile(remotesFile(), 1 << 20) == text);
}

TEST_CASE("a launch file cannot name another machine", "[remote]") {
    Sandbox sandbox;
    const SavedRemote lab(behindScript("lab", sandbox, R"(touch "$0/reached"; exec "$@")"));
    CHECK_THAT(sandbox.run(kScaleKernel, std::string(kScaleLaunch) + "[expect.v]\ndevice = 'lab'").message,
               says("may name only"));
    CHECK_FALSE(isFile(sandbox.path("reached")));
}

TEST_CASE("a file is sent once, a fill never, and only what is looked at comes back", "[remote]") {
    constexpr std::uint64_t kCount = 1 << 20;
    constexpr std::uint64_t kBytes = kCount * sizeof(float);
    constexpr std::uint64_t kChatter = 64 << 10;
    Sandbox sandbox;
    const SavedRemote lab(behindScript("lab", sandbox, R"(tee -a "$0/up" | "$@" | tee -a "$0/down")"));
    const auto writeInput = [&](float value) {
        const std::vector<float> values(kCount, value);
        writeArray(sandbox.path("v.npy"), "v", {ElementType::F32, {kCount}}, std::as_bytes(std::span(values)));
    };
    const std::string filled = replaced(kScaleLaunch, "n = 4", fmt::format("n = {}", kCount));
    const auto meanOf = [&](const std::string& launch) {
        return sandbox.process(requestOn("lab/cpu", sandbox, launch)).orThrow().outcome()->summary(0).mean;
    };
    CHECK(meanOf(filled) == kCount - 1);
    CHECK(fs::file_size(sandbox.path("up")) < kChatter);

    const std::string loaded = replaced(filled, "fill = \"i\"", "file = 'v.npy'");
    writeInput(3);
    CHECK(meanOf(loaded) == 6);
    CHECK(meanOf(replaced(loaded, "factor = 2", "factor = 5")) == 15);
    sandbox.session().workers().disconnect("lab");
    writeInput(3);
    CHECK(meanOf(loaded) == 6);
    CHECK(fs::file_size(sandbox.path("up")) / kBytes == 1);
    writeInput(4);
    CHECK(meanOf(loaded) == 8);
    CHECK(fs::file_size(sandbox.path("up")) / kBytes == 2);
    CHECK(fs::file_size(sandbox.path("down")) < kChatter);

    writeInput(5);
    sandbox.write("lab/kernelpad/inputs/" + worker::contentName(sandbox.path("v.npy")) + ".earlier.part",
                  sandbox.read("v.npy").substr(0, kBytes));
    CHECK(meanOf(loaded) == 10);
    CHECK(fs::file_size(sandbox.path("up")) / kBytes == 2);
}

TEST_CASE("references, benchmarks and faults work on a remote", "[remote]") {
    Sandbox sandbox;
    const SavedRemote lab(behindScript("lab", sandbox, R"(printf 'Welcome!\nNo mail.'; exec "$@")"));
    const BenchResult timed = benchmark(
        sandbox.session(),
        {requestOn("lab/cpu", sandbox, std::string(kScaleLaunch) + "[expect.v]\nkernel = 'scale'\nblock = 32"),
         {},
         {Baseline::Kind::Kernel, "scale"}});
    CHECK(timed.orThrow().ran.value().report.verdicts.size() == 1);
    const auto& baseline = timed.benchmark->baseline;
    CHECK((baseline && baseline->outputs.agrees == true));
    CHECK_THAT(
        sandbox.process(requestOn("lab/cpu", sandbox, replaced(kScaleLaunch, "count = \"n\"", "count = 9"))).message,
        says("kernel.cu:3"));
    CHECK_THAT(sandbox.process(requestOn("lab/cuda:99", sandbox)).message, says("no device lab/cuda:99; lab has"));
}

TEST_CASE("a peer that is no worker of this version gets a message that says so", "[remote]") {
    using worker::Packet;
    const std::string hello = framed(Packet::of(0, worker::Hello{}));
    const auto [sent, cause] = GENERATE_COPY(table<std::string, std::string>(
        {{framed(Packet::of(0, worker::Hello{99, "7.0"})), "kpad 7.0 with protocol 99"},
         {framed(Packet::of(0, worker::Hello{.version = "7.0"})), "Use the same Kernelpad for both"},
         {hello + hello, "more than one worker"},
         {hello + std::string(200, 'x'), "something else wrote to it"},
         {std::string(100'000, 'x'), "of something else"}}));
    const Sandbox sandbox;
    sandbox.write("sent", sent);
    CHECK_THAT(tryRemotes({behindScript("lab", sandbox, R"(cat "$0/sent"; cat >/dev/null)")}).front().problem,
               says(cause));
}

TEST_CASE("a sweep spreads over like devices, and outlasts the loss of one or all", "[remote][sweep]") {
    Sandbox sandbox;
    const std::string script = R"(test ! -e "$XDG_CACHE_HOME.down" && exec "$@")";
    const SavedRemote a(behindScript("a", sandbox, script));
    const SavedRemote b(behindScript("b", sandbox, script));
    Workers& workers = sandbox.session().workers();
    const auto takeDown = [&](const std::string& name) {
        sandbox.write(name + ".down", "");
        workers.disconnect(name);
    };
    // The last point alone gives another answer.
    const Request request =
        requestOn("a/cpu,b/cpu", sandbox,
                  replaced(replaced(kScaleLaunch, "n = 4", "n = 4\nk = 0"), "factor = 2", "factor = '2 + k / 5'") +
                      "[sweep]\nvars = { k = ['0..5'] }");
    workers.connect("b", {});
    const auto lost =
        GENERATE(std::vector<std::string>{}, std::vector<std::string>{"b"}, std::vector<std::string>{"a", "b"});
    Sweep sweep = runSweep(sandbox.session(), {request}, {}, [&](const Sweep& soFar) {
        if (soFar.latest == 2)
            std::ranges::for_each(lost, takeDown);
    });
    if (lost.empty()) {
        CHECK(sweep.devicesUsed() == std::set<std::string>{"a/cpu", "b/cpu"});
        CHECK_THAT(sweep.csv(), says(",message,device\n") && says(",b/cpu\n"));
        CHECK_FALSE(workers.stateOf("b").isConnected);
        CHECK_THROWS_WITH(
            runSweep(sandbox.session(), {requestOn("a/cpu,a/cpu", sandbox, "vars.n = 1\nsweep.vars.n = [1]")}),
            says("twice"));
    } else if (lost.size() == 1) {
        for (const std::string& note : sweep.notes) // The other may have finished before b has given up.
            CHECK_THAT(note, says("No worker started on b"));
    } else {
        CHECK(sweep.status() == Status::Unavailable);
        CHECK_THAT(sweep.problem, says("No worker started"));
        const std::size_t done = sweep.doneCount();
        fs::remove(sandbox.path("a.down"));
        sweep = runSweep(sandbox.session(), {request});
        CHECK((done >= 1 && sweep.resumed == done));
    }
    std::vector<std::string> verdicts;
    for (const SweepPoint& point : sweep.points)
        verdicts.push_back(point.isGood() ? point.check : std::string(statusName(point.status)));
    CHECK(verdicts ==
          std::vector<std::string>{"none", "first point", "first point", "first point", "first point", "failed"});
}

TEST_CASE("a device that goes back into a queue does not keep its point", "[remote][sweep]") {
    Sandbox sandbox;
    const SavedRemote a(behindScript("a", sandbox));
    const SavedRemote b(behindScript("b", sandbox, R"(mkdir "$0/started" || exec sleep 1000; exec "$@")"));
    Workers& workers = sandbox.session().workers();
    workers.connect("b", {});
    const Request request = requestOn("a/cpu,b/cpu", sandbox, kScaleLaunch + std::string("[sweep]\nvars.n = ['1..6']"));
    const Sweep sweep = runSweep(sandbox.session(), {request}, {}, [&](const Sweep& soFar) {
        if (soFar.latest == 2 && workers.stateOf("b").isConnected)
            workers.disconnect("b");
    });
    CHECK(sweep.doneCount() == 6);
}

TEST_CASE("a queued command ends when kpad is killed", "[remote]") {
    const Sandbox sandbox;
    const SavedRemote lab(behindScript("lab", sandbox, R"(echo $$ > "$0/j"; mv "$0/j" "$0/job"; exec sleep 1000)"));
    sandbox.write("k.cu", kScaleKernel);
    shell(sandbox,
          "{ kpad run k.cu --device lab >/dev/null 2>&1 & until [ -f job ]; do sleep 0.1; done; kill -9 $!; }");
    CHECK(soon([&] { return !fs::exists(fmt::format("/proc/{}/exe", std::stoi(sandbox.read("job")))); }));
}

} // namespace kpad::test
