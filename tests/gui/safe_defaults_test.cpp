#include "tests/gui/window_driver.h"

#include <QLabel>

namespace kpad::test {

TEST_CASE("the window opens a launch file with an unknown key, marks it, keeps it, and runs nothing", "[window]") {
    const Sandbox sandbox;
    sandbox.write("scale.kpad.toml", replaced(kScaleLaunch, "fill", "filll"));
    WindowDriver driver({sandbox.write("scale.cu", kScaleKernel)});
    driver.settle();
    const gui::KernelDocument* kernel = driver.workspace().kernel();
    CHECK(kernel->lastProgram());
    CHECK_FALSE(kernel->result().ran);
    const Form form = kernel->form();
    CHECK_THAT(std::ranges::find(form, "buffers.v", &FormSection::key)->problem, says("'filll'") && says("'fill'"));
    driver.screenshot("unknown-key");

    driver.enter("vars.n", "5");
    driver.settle();
    CHECK_THAT(sandbox.read("scale.kpad.toml"), says("n = 5") && says("filll = \"i\""));
    CHECK_FALSE(kernel->result().ran);
    sandbox.write("scale.kpad.toml", kScaleLaunch);
    CHECK(eventually([&] { return kernel->result().outcome() != nullptr; }));
}

TEST_CASE("bytes that are not UTF-8 survive an edit, a save, the history and a crash", "[window]") {
    const Sandbox sandbox;
    const std::string source = "// caf\xe9 \x96 \xa9\n" + std::string(kScaleKernel);
    const fs::path file = sandbox.write("scale.cu", source);
    {
        WindowDriver driver({file});
        driver.settle();
        driver.editor()->goTo(1, 1);
        driver.type("//");
        driver.press(Qt::Key_S, Qt::ControlModifier);
        driver.settle();
        CHECK(sandbox.read("scale.cu") == "//" + source);
        CHECK(driver.workspace().kernel()->result().status == Status::Ok);
    }
    WindowDriver driver({file});
    driver.settle();
    CHECK(driver.workspace().kernel()->versionOf(1).source == source);

    gui::Recovery().keep({{.paths = {file, {}}, .text = source}});
    CHECK(gui::Recovery().adoptAbandoned().at(0).text == source);
}

} // namespace kpad::test
