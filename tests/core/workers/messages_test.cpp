#include "core/workers/validation.h"
#include "tests/fuzz/message_codecs.h"
#include "tests/support/catch.h"

#include <cmath>
#include <random>

namespace kpad::worker {
namespace {

template <class Message>
void checkRefused(const std::string& cause, const std::function<void(Message&)>& damage) {
    auto message = sampleOf<Message>();
    damage(message);
    CHECK_THROWS_WITH(decode<Message>(encode(message)), test::says(cause));
}

} // namespace

TEST_CASE("a message with a byte changed or its end cut off is refused or sound", "[messages]") {
    std::mt19937 random(1);
    for (const Codec& codec : kCodecs) {
        CAPTURE(codec.name);
        const std::string sample = codec.sample();
        REQUIRE(codec.echo(sample) == sample);
        for (int round = 0; round < 300 && !sample.empty(); ++round) {
            std::string bytes = sample;
            bytes[random() % bytes.size()] = static_cast<char>(random());
            REQUIRE(isRefusedOrStable(codec, bytes));
            REQUIRE_THROWS_AS(codec.echo(sample.substr(0, random() % sample.size())), Error);
        }
    }
}

TEST_CASE("a message that would exhaust the stack or the memory is refused", "[messages]") {
    CHECK_THROWS_WITH(decode<RunReport>(std::string(1 << 20, '\x91')), test::says("its nesting"));
    CHECK_THROWS_WITH(decode<RunReport>("\xdd\xff\xff\xff\xff"), test::says("a length"));
    CHECK_THROWS_WITH(decode<Bytes>("\xc6\xff\xff\xff\xff"), test::says("a length"));
}

TEST_CASE("a message whose parts contradict one another is refused", "[messages]") {
    checkRefused<Run>("a buffer's index", [](Run& run) { run.plan.expectations[0].buffer = 1; });
    checkRefused<Run>("an argument's place", [](Run& run) { run.plan.launches[0].parameters.uses[0].at = 9; });
    checkRefused<Run>("a field's place", [](Run& run) { run.plan.buffers[0].records.fields[0].offset = 4; });
    checkRefused<Run>("a kind", [](Run& run) { run.plan.buffers[0].form.type = static_cast<ElementType>(200); });
    checkRefused<DeviceList>("a device's id", [](DeviceList& list) { list.devices[0].id = "other/cpu"; });
    checkRefused<RunReport>("a time", [](RunReport& report) { report.timings.launchMs[0] = NAN; });
    checkRefused<RunReport>("mismatches", [](RunReport& report) { report.verdicts[0].worst.clear(); });
    checkRefused<Failure>("status", [](Failure& failure) { failure.status = Status::Ok; });

    auto report = sampleOf<RunReport>();
    validateReport(report, sampleRun().plan);
    report.verdicts[0].worst[0].index = 8;
    CHECK_THROWS_WITH(validateReport(report, sampleRun().plan), test::says("an element's index"));
    CHECK_THROWS_WITH(validateReport({}, sampleRun().plan), test::says("a count of results"));
}

} // namespace kpad::worker
