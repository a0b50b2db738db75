#include "app/gui/common/banner.h"
#include "app/gui/common/qt_text.h"
#include "core/compile/toolkit_places.h"
#include "core/platform/host.h"
#include "tests/gui/window_driver.h"
#include "tests/support/scoped_environment.h"

#include <QProcess>
#include <QTreeWidget>

#include <sys/stat.h>

namespace kpad::test {
namespace {

/// A machine with no NVRTC, and a folder of wheels to fetch from.
struct BareMachine : Sandbox {
    BareMachine() {
        forgetUserData();
        write("scale.cu", kScaleKernel);
        write("scale.kpad.toml", kScaleLaunch);
        REQUIRE(QProcess::execute("python3", {gui::qtPath(sourceFolder() / "tests/packaging/mock_wheels.py"),
                                              gui::qtPath(path("wheels")),
                                              gui::qtPath(chooseToolkit(findToolkits(), {}).library)}) == 0);
        environment.set("XDG_DATA_HOME", path("data"));
        environment.set("KERNELPAD_CUDA", fetchFolder());
        environment.set("KERNELPAD_WHEELS", path("wheels/wheels.json"));
        environment.set("PIP_CONFIG_FILE", "/dev/null");
        environment.set("PIP_NO_INDEX", "1");
        environment.set("PIP_FIND_LINKS", path("wheels"));
    }

    ScopedEnvironment environment;
};

} // namespace

TEST_CASE("the window offers to fetch NVRTC, survives a cancel and a failure, and then runs", "[toolchain]") {
    const BareMachine machine;
    WindowDriver driver({machine.path("scale.cu")});
    const auto* offer = driver.find<gui::Banner>("toolchainOffer");
    const auto offerSays = [&](const char* words) {
        return eventually([&] { return offer->isVisible() && offer->message().contains(words); });
    };
    REQUIRE(offerSays("was not found"));
    driver.settle();
    CHECK(driver.workspace().kernel()->result().status == Status::Unavailable);
    driver.screenshot("toolchain-offer");

    // Reading a pipe that nobody writes is a download that hangs.
    const fs::path wheel = machine.path("wheels/mock_headers-1.0-py3-none-any.whl");
    fs::rename(wheel, machine.path("aside"));
    REQUIRE(::mkfifo(wheel.c_str(), 0600) == 0);
    driver.click("offerFetch");
    REQUIRE(offerSays("Downloading mock-headers"));
    driver.trigger("Toolchain");
    if (const QString folder = qEnvironmentVariable("KERNELPAD_SCREENSHOTS"); !folder.isEmpty())
        driver.find<QWidget>("toolchainPage")->grab().save(folder + "/toolchain-page.png");
    driver.click("toolchainCancel");
    CHECK(offerSays("was not found"));
    REQUIRE(eventually([] { return entriesStartingWith(fetchFolder(), "").size() == 1; })); // The lock.

    fs::remove(wheel);
    driver.click("offerFetch");
    REQUIRE(offerSays("Could not find mock-headers"));

    fs::rename(machine.path("aside"), wheel);
    driver.click("toolchainFetch");
    REQUIRE(eventually([&] { return driver.workspace().kernel()->result().outcome() != nullptr; }));
    CHECK(valuesOf(driver.workspace().kernel()->result(), "v") == std::vector<double>{0, 2, 4, 6});
    CHECK(!offer->isVisible());
    CHECK(driver.find<QTreeWidget>("toolchainTable")->topLevelItem(0)->text(1) == "in use (fetched)");
}

} // namespace kpad::test
