#pragma once

#include "app/gui/document/lesson_controller.h"

#include <QGridLayout>
#include <QTreeWidget>

namespace kpad::gui {

/// What a newcomer can do first, and the lessons with the progress in each. It stands beside the editor, so that the
/// first start still shows a kernel and its picture.
class WelcomePage : public QWidget {
public:
    explicit WelcomePage(LessonController* lessonController);

    /// Adds a button.
    void offer(const QString& title, const QString& help, const std::function<void()>& action);

protected:
    void changeEvent(QEvent* event) override;

private:
    void showLessons();

    LessonController* m_lessonController;
    QTreeWidget* m_lessons;
    QGridLayout* m_buttons = new QGridLayout;
};

} // namespace kpad::gui
