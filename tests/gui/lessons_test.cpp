#include "tests/gui/window_driver.h"

#include "app/gui/document/lesson_controller.h"
#include "core/features/lessons/handout.h"
#include "tests/core/features/course.h"

#include <QDockWidget>
#include <QFileDialog>
#include <QTextBrowser>
#include <QTreeWidget>

namespace kpad::test {
namespace {

std::string textIn(const WindowDriver& driver, const QString& view) {
    return driver.find<QTextBrowser>(view)->toPlainText().simplified().toStdString();
}

bool isInSight(const WindowDriver& driver, const QString& panel) {
    return !driver.find<QDockWidget>(panel + "Dock")->visibleRegion().isEmpty();
}

void waitFor(const WindowDriver& driver, const QString& label, const std::string& text) {
    eventually([&] { return driver.textOf(label).find(text) != std::string::npos; });
    REQUIRE_THAT(driver.textOf(label), says(text));
}

void replaceAndSave(WindowDriver& driver, const QString& from, const QString& to) {
    driver.editor()->setText(driver.editor()->text().replace(from, to));
    driver.press(Qt::Key_S, Qt::ControlModifier);
}

} // namespace

TEST_CASE("a lesson opens from the welcome page, its goals tick off, and a restart forgets nothing", "[lessons]") {
    forgetUserData();
    {
        WindowDriver driver;
        CHECK(isInSight(driver, "welcome"));
        driver.screenshot("welcome");
        auto* lessons = driver.find<QTreeWidget>("lessons");
        REQUIRE(lessons->topLevelItemCount() == 12);
        QTest::mouseClick(lessons->viewport(), Qt::LeftButton, {},
                          lessons->visualItemRect(lessons->topLevelItem(1)).center());
        waitFor(driver, "lessonVerdict", "1 of 4 goals met");
        CHECK(isInSight(driver, "lesson"));
        CHECK(driver.editor()->hasFocus());
        CHECK_THAT(textIn(driver, "goals"), says("✓ Right when the blocks fit") && says("✗ Right at awkward sizes"));
        CHECK_THAT(textIn(driver, "lessonText"), says("Guards") && !says("Hint 1"));
        driver.press(Qt::Key_F2);
        CHECK_THAT(textIn(driver, "lessonText"), says("Hint 1.") && !says("Hint 2"));
        driver.screenshot("lesson");

        replaceAndSave(driver, "y[i] =", "if (i < m) y[i] =");
        waitFor(driver, "lessonVerdict", "0 of 4 goals met");
        CHECK_THAT(textIn(driver, "goals"), says("○ No findings") && says("\"m\" is undefined"));
        replaceAndSave(driver, "i < m", "i < n");
        waitFor(driver, "lessonVerdict", "Every goal is met");
        driver.screenshot("lesson-done");
        REQUIRE(driver.window().close());
    }
    WindowDriver driver;
    CHECK(driver.find<QTreeWidget>("lessons")->topLevelItem(1)->text(2) == "✓ done");
    CHECK(driver.editor()->text().contains("i < n"));
    CHECK_THAT(textIn(driver, "lessonText"), says("Hint 1."));
    driver.click("Next lesson");
    CHECK(eventually([&] { return textIn(driver, "lessonText").starts_with("2-D grids"); }));
}

TEST_CASE("neither the solution nor easier settings earn a tick, and starting over can be undone", "[lessons]") {
    forgetUserData();
    WindowDriver driver;
    driver.trigger("lesson:guards");
    waitFor(driver, "lessonVerdict", "1 of 4 goals met");
    driver.enter("vars.n", "1024");
    waitFor(driver, "status", "✓ matches");
    driver.editor()->setFocus();
    driver.type("// mine\n");
    driver.press(Qt::Key_F5);
    driver.settle();
    waitFor(driver, "lessonVerdict", "1 of 4 goals met");

    driver.click("Solution");
    waitFor(driver, "lessonVerdict", "The solution meets 4 of 4");
    CHECK_FALSE(driver.window().lessonController()->entries()[1].progress.isDone);
    driver.trigger("Close");
    driver.trigger("Start Over");
    CHECK_FALSE(driver.editor()->text().contains("mine"));
    CHECK(driver.find<QLineEdit>("vars.n")->text() == "1000");
    driver.trigger("Undo");
    CHECK(driver.editor()->text().startsWith("// mine"));
}

TEST_CASE("a teacher's folder joins the lessons, with its text as text", "[lessons]") {
    forgetUserData();
    const Sandbox sandbox;
    writeScaleLesson(sandbox);
    sandbox.write("course/01-scale/lesson.toml",
                  replaced(replaced(kScaleManifest, "Scaling", "<b>R&D</b>"), "Right", "a<b"));
    fs::remove(sandbox.path("course/01-scale/answers/solution.cu"));
    {
        WindowDriver driver({sandbox.path("course")});
        waitFor(driver, "lessonVerdict", "0 of 2 goals met");
        CHECK_THAT(textIn(driver, "lessonText"), says("<b>R&D</b> Multiply each value by factor."));
        CHECK_THAT(textIn(driver, "goals"), says("a<b"));
        CHECK_FALSE(driver.find<QWidget>("Solution")->isEnabled());
        replaceAndSave(driver, "+=", "*=");
        waitFor(driver, "lessonVerdict", "Every goal is met");
        CHECK_THAT(sandbox.read("course/01-scale/starter.cu"), says("+="));
    }
    WindowDriver driver;
    waitFor(driver, "lessonVerdict", "Every goal is met");
    driver.trigger("Forget Teachers' Folders");
    CHECK(driver.find<QTreeWidget>("lessons")->topLevelItemCount() == 12);

    sandbox.write("course/01-scale/lesson.toml", "format = 2");
    driver.window().lessonController()->openFolder(sandbox.path("course"));
    CHECK(eventually([&] { return driver.find<gui::Banner>("problem")->message().contains("format 2"); }));
}

TEST_CASE("Stop also ends the checking of goals for a kernel that hangs", "[lessons]") {
    forgetUserData();
    WindowDriver driver;
    driver.trigger("lesson:threads");
    waitFor(driver, "lessonVerdict", "0 of 4 goals met");
    replaceAndSave(driver, "out[i] = i;", "while (*(volatile int*)out) {}");
    waitFor(driver, "lessonVerdict", "Checking");
    driver.press(Qt::Key_F5, Qt::ShiftModifier);
    driver.settle();
    CHECK_FALSE(driver.window().lessonController()->job().isBusy());
    replaceAndSave(driver, "while (*(volatile int*)out) {}", "out[threadIdx.x] = threadIdx.x;");
    waitFor(driver, "lessonVerdict", "1 of 4 goals met");
}

TEST_CASE("a hand-out is saved with the latest edits, and opens as a copy that runs", "[handout]") {
    forgetUserData();
    const Sandbox sandbox;
    sandbox.write("scale.kpad.toml", kScaleLaunch);
    {
        WindowDriver driver({sandbox.write("scale.cu", kScaleKernel)});
        driver.editor()->setText(QString(kScaleKernel).replace("*= factor", "*= 7"));
        QTimer::singleShot(0, [&] { static_cast<QDialog*>(driver.window().findChild<QFileDialog*>())->accept(); });
        driver.trigger("Save as a Hand-out…");
        REQUIRE(eventually([&] { return driver.find<gui::Banner>("problem")->message().contains("with 2 files"); }));
    }
    WindowDriver driver({sandbox.path("scale.kpadz")});
    CHECK(eventually([&] { return driver.table()->cellText(0, 1) == "7"; }));
    CHECK_FALSE(isWithin(driver.workspace().current()->path(), sandbox.path("")));
}

TEST_CASE("one key enlarges everything for a lecture on coalescing, and the same key puts it back", "[lessons]") {
    forgetUserData();
    WindowDriver driver;
    driver.trigger("lesson:coalescing");
    waitFor(driver, "accessCaption", "32 sectors");
    driver.screenshot("lecture-before");
    const int codeHeight = driver.editor()->textHeight(0);
    const int menuHeight = driver.find<QWidget>("status")->fontMetrics().height();

    driver.press(Qt::Key_F12);
    CHECK(eventually([&] { return driver.editor()->textHeight(0) > codeHeight * 4 / 3; }));
    CHECK(driver.find<QWidget>("status")->fontMetrics().height() > menuHeight * 4 / 3);
    CHECK((isInSight(driver, "lesson") && isInSight(driver, "accesses") && !isInSight(driver, "ptx")));
    driver.screenshot("lecture");
    driver.editor()->setText(driver.editor()->text().replace("row = i % h", "row = i / w"));
    replaceAndSave(driver, "col = i / h", "col = i % w");
    waitFor(driver, "accessCaption", "4 sectors");
    waitFor(driver, "lessonVerdict", "Every goal is met");
    driver.screenshot("lecture-mended");

    driver.press(Qt::Key_F12);
    CHECK(eventually([&] { return driver.editor()->textHeight(0) == codeHeight && !driver.window().isFullScreen(); }));
    CHECK(isInSight(driver, "ptx"));
    driver.screenshot("lecture-after");
}

} // namespace kpad::test
