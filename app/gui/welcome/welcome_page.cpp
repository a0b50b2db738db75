#include "app/gui/welcome/welcome_page.h"

#include "app/gui/common/controls.h"
#include "app/gui/common/layouts.h"
#include "app/gui/common/note_label.h"

namespace kpad::gui {
namespace {

QLabel* makeParagraph(const QString& richText) {
    auto* label = new QLabel(richText);
    label->setTextFormat(Qt::RichText);
    label->setWordWrap(true);
    label->setContentsMargins(8, 6, 8, 2);
    return label;
}

QString progressText(const LessonController::Entry& entry) {
    if (entry.progress.isDone)
        return QObject::tr("✓ done");
    return entry.progress.goalsMet == 0
               ? QString()
               : QObject::tr("%1 of %2").arg(entry.progress.goalsMet).arg(entry.lesson().goals.size());
}

} // namespace

WelcomePage::WelcomePage(LessonController* lessonController)
    : m_lessonController(lessonController),
      m_lessons(makeTable("lessons", tr("Lessons"), {tr("Number"), tr("Lesson"), tr("Progress")})) {
    m_lessons->setHeaderHidden(true);
    m_lessons->setAlternatingRowColors(false);
    m_lessons->header()->setStretchLastSection(false);
    m_lessons->header()->setMinimumSectionSize(1);
    m_lessons->header()->setSectionResizeMode(1, QHeaderView::Stretch);
    m_lessons->viewport()->setCursor(Qt::PointingHandCursor);

    auto* layout = tightLayout<QVBoxLayout>(this, 2);
    layout->addWidget(makeParagraph(tr("<big><b>Welcome to Kernelpad</b></big>"
                                       "<p>Edit a CUDA kernel and save: it runs at once, with or without a GPU. Its "
                                       "sizes and inputs are in the <b>Launch</b> tab below.</p>")));
    m_buttons->setContentsMargins(8, 4, 8, 4);
    m_buttons->setSpacing(4);
    layout->addLayout(m_buttons);
    layout->addWidget(makeParagraph(tr("<b>Learn CUDA</b>, with goals that tick off as you save:")));
    layout->addWidget(m_lessons, 1);
    layout->addWidget(makeParagraph(tr("<b>Ctrl+Shift+P</b> finds any command. <b>F12</b> is for a projector.")));

    const auto open = [this](QTreeWidgetItem* item) {
        m_lessonController->open(static_cast<std::size_t>(m_lessons->indexOfTopLevelItem(item)));
    };
    connect(m_lessons, &QTreeWidget::itemClicked, this, open);
    connect(m_lessons, &QTreeWidget::itemActivated, this, open);
    connect(lessonController, &LessonController::entriesChanged, this, &WelcomePage::showLessons);
    showLessons();
}

void WelcomePage::offer(const QString& title, const QString& help, const std::function<void()>& action) {
    QToolButton* button = makeButton(title, help, action);
    button->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    m_buttons->addWidget(button, m_buttons->count() / 2, m_buttons->count() % 2);
}

void WelcomePage::showLessons() {
    const int chosen = m_lessons->currentIndex().row();
    m_lessons->clear();
    int number = 0;
    for (const LessonController::Entry& entry : m_lessonController->entries()) {
        const Lesson& lesson = entry.lesson();
        auto* item = new QTreeWidgetItem(m_lessons, {lesson.isBuiltIn() ? QString::number(++number) + ' ' : "• ",
                                                     qt(lesson.title), progressText(entry)});
        item->setSizeHint(0, {fontMetrics().horizontalAdvance("0000"), fontMetrics().height() * 3 / 2});
        item->setTextAlignment(0, Qt::AlignRight | Qt::AlignVCenter);
        item->setForeground(0, theme().faint);
        item->setForeground(1, theme().accent);
        item->setForeground(2, entry.progress.isDone ? theme().good : theme().faint);
        item->setToolTip(1, plainToolTip(qt(lesson.summary)));
    }
    m_lessons->setCurrentItem(m_lessons->topLevelItem(chosen));
}

void WelcomePage::changeEvent(QEvent* event) {
    QWidget::changeEvent(event);
    if (changesLook(event))
        showLessons();
}

} // namespace kpad::gui
