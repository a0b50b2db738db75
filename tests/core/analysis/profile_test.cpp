#include "core/analysis/traffic.h"
#include "core/session/analyses.h"
#include "tests/support/catch.h"
#include "tests/support/sandbox.h"

#include <random>

namespace kpad::test {
namespace {

ProfileResult profiled(Sandbox& sandbox, const std::string& body, const std::string& shape) {
    Request request =
        sandbox.request("__global__ void k(float* out, const float* in) {\nint t = threadIdx.x;\n" + body + "\n}",
                        "buffers.out.shape = [4096]\nbuffers.in = { shape = [4096], fill = 'i' }\n[[launch]]\nargs = { "
                        "out = 'out', in = 'in' }\n" +
                            shape);
    request.device = kCpuDeviceId;
    ProfileResult result = runAndProfile(sandbox.session(), request);
    INFO(result.message);
    REQUIRE(result.profile);
    return result;
}

} // namespace

TEST_CASE("sectors and conflicts agree with their definitions, on random requests", "[profile]") {
    std::mt19937 random(7);
    for (int round = 0; round < 2000; ++round) {
        const unsigned bytes = 1U << random() % 5;
        const auto lanes = static_cast<std::uint32_t>(random() | 1U << round % 32);
        std::array<std::uint64_t, 32> addresses{};
        std::ranges::generate(addresses,
                              [&, spread = 1U << random() % 10] { return 4096 + random() % spread * bytes; });
        std::set<std::uint64_t> sectors;
        std::map<unsigned, std::map<std::uint64_t, std::set<std::uint64_t>>> words; // By phase, and by bank.
        for (const unsigned lane : engine::BitsOf(lanes)) {
            for (std::uint64_t byte = addresses[lane]; byte < addresses[lane] + bytes; ++byte) {
                sectors.insert(byte / 32);
                words[lane / (bytes == 16 ? 8 : bytes == 8 ? 16 : 32)][byte / 4 % 32].insert(byte / 4);
            }
        }
        std::uint64_t conflicts = 0;
        for (const auto& [phase, banks] : words) {
            std::size_t most = 0;
            for (const auto& [bank, distinct] : banks)
                most = std::max(most, distinct.size());
            conflicts += most - 1;
        }
        REQUIRE(analysis::globalTraffic(addresses.data(), lanes, bytes).cost == sectors.size());
        REQUIRE(analysis::sharedTraffic(addresses.data(), lanes, bytes).cost == conflicts);
    }
}

TEST_CASE("a load's sectors follow its stride and its start", "[profile]") {
    // Three blocks of two warps. One block starts on a sector, and the other two 4 and 8 bytes into one.
    const auto [index, sectors, ideal] = GENERATE(table<std::string, std::uint64_t, std::uint64_t>(
        {{"t", 24, 24}, {"t + blockIdx.x", 8 + 10 + 10, 24}, {"8 * t", 192, 24}, {"t / 32", 6, 6}, {"t ^ 5", 24, 24}}));
    Sandbox sandbox;
    const analysis::Counters counters =
        profiled(sandbox, "out[blockIdx.x * 64 + t] = in[" + index + "];", "grid = 3\nblock = 64")
            .profile.value()
            .total(0);
    CAPTURE(index);
    CHECK(counters["global_load_requests"] == 6);
    CHECK(counters["global_load_sectors"] == sectors);
    CHECK(counters["global_load_ideal_sectors"] == ideal);
    CHECK(counters["global_load_bytes"] == 3 * 64 * sizeof(float));
}

TEST_CASE("a line's counters show its divergence, its idle lanes and its conflicts", "[profile]") {
    Sandbox sandbox;
    const ProfileResult result = profiled(sandbox, R"(__shared__ float s[2048];
if (t % 4 == 0 || t >= 32)
    s[32 * t] = sinf(in[t]);
__syncthreads();
out[t] = s[t / 4 * 128];)",
                                          "grid = 1\nblock = 64");
    const auto lines = result.profile.value().byLine();
    const auto at = [&](int line) { return lines.at({sandbox.path("kernel.cu").string(), line}); };
    CHECK(at(4)["branches"] == 2);
    CHECK(at(4)["divergent_branches"] == 1);
    CHECK(at(5)["shared_store_conflicts"] == 7 + 31);
    CHECK(at(5)["active_lanes"] < 32 * at(5)["executions"]);
    CHECK(at(7)["shared_load_conflicts"] == 7 + 7);
    CHECK(at(7)["active_lanes"] == 32 * at(7)["executions"]);
}

} // namespace kpad::test
