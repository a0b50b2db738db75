#include "app/gui/launch/launch_panel.h"

#include "app/gui/common/array_files.h"
#include "app/gui/common/controls.h"
#include "app/gui/common/qt_text.h"

#include <QMessageBox>
#include <QScrollArea>

namespace kpad::gui {

/// A Python reference may import a whole package.
constexpr std::size_t kMostFilesShown = 6;

LaunchPanel::LaunchPanel(Workspace* workspace, QWidget* parent)
    : QWidget(parent), m_workspace(workspace), m_sectionLayout(tightLayout<QVBoxLayout>(m_form, 2)) {
    m_banner->setObjectName("launchProblem");
    m_banner->addButton(tr("Open it"), [workspace] { workspace->openLaunchFileAsText(); });
    m_trust->setObjectName("trust");
    m_trust->addButton(tr("Read it"), [this] {
        const std::vector<fs::path> files = untrustedFiles();
        for (std::size_t i = 0; i < std::min(files.size(), kMostFilesShown); ++i)
            m_workspace->openAsText(files[i]);
    });
    m_trust->addButton(tr("Trust"), [workspace] { workspace->trustReferences(); })->setObjectName("Trust");
    m_sectionLayout->setContentsMargins(2, 2, 6, 2);
    m_sectionLayout->addStretch(1);
    auto* scroll = new QScrollArea;
    scroll->setWidget(m_form);
    scroll->setWidgetResizable(true);
    scroll->setFocusPolicy(Qt::NoFocus);
    scroll->setFrameShape(QFrame::NoFrame);
    scroll->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);

    auto* buttons = tightLayout<QHBoxLayout>(m_buttons, 4);
    buttons->setContentsMargins(4, 4, 4, 2);
    const auto addButton = [&](const QString& title, const QString& help, const std::function<void()>& action) {
        buttons->addWidget(makeButton(title, help, action));
    };
    addButton(tr("Add launch"), tr("Launches run in order, over the same buffers"), [this] { m_kernel->addLaunch(); });
    addButton(tr("Guess again"), tr("Replace the vars, buffers and launches with guesses"),
              [this] { confirmGuessAgain(); });
    addButton(tr("Edit as text"), tr("Open the launch file in a tab"),
              [workspace] { workspace->openLaunchFileAsText(); });
    buttons->addStretch(1);

    auto* layout = tightLayout<QVBoxLayout>(this);
    layout->addWidget(m_banner);
    layout->addWidget(m_trust);
    layout->addWidget(scroll, 1);
    layout->addWidget(m_buttons);
    connect(workspace, &Workspace::kernelChanged, this, &LaunchPanel::refresh);
    refresh();
}

std::vector<fs::path> LaunchPanel::untrustedFiles() const {
    std::vector<fs::path> files;
    for (const PythonCode& code :
         m_kernel ? std::span(m_kernel->result().inputs.untrusted) : std::span<const PythonCode>())
        std::ranges::copy_if(code.files, std::back_inserter(files),
                             [&](const fs::path& file) { return !contains(files, file); });
    return files;
}

void LaunchPanel::commitTyping() {
    for (FieldRow* row : findChildren<FieldRow*>())
        row->commitTyping();
}

SectionBox* LaunchPanel::takeBoxFor(const FormSection& section, std::vector<SectionBox*>& old) {
    if (const auto found = std::ranges::find(old, section.key, &SectionBox::key); found != old.end()) {
        SectionBox* box = *found;
        old.erase(found);
        return box;
    }
    auto* box = new SectionBox(section);
    // A box outlives its document by a moment, and may lose the focus in it.
    connect(box, &SectionBox::edited, m_kernel, &KernelDocument::editField);
    connect(box, &SectionBox::previewed, m_kernel, &KernelDocument::previewField);
    connect(box, &SectionBox::removalRequested, m_kernel, [this, key = section.key] { confirmRemoval(key); });
    connect(box, &SectionBox::fileDropped, m_kernel, [kernel = m_kernel, key = section.key](const fs::path& file) {
        kernel->loadBuffer(pathOf(key).back(), file);
    });
    connect(box, &SectionBox::fileRequested, this, &LaunchPanel::chooseFile);
    return box;
}

void LaunchPanel::refresh() {
    if (m_kernel != m_workspace->kernel()) {
        commitTyping();
        std::ranges::for_each(std::exchange(m_sections, {}), discard);
        m_kernel = m_workspace->kernel();
    }
    m_banner->setMessage(m_kernel ? m_kernel->launchFileProblem() : QString());
    QStringList untrusted;
    for (const fs::path& file : untrustedFiles())
        untrusted << qtPath(file.filename());
    if (const qsizetype more = untrusted.size() - qsizetype{kMostFilesShown}; more > 0)
        untrusted = untrusted.first(kMostFilesShown) << tr("and %1 more").arg(more);
    m_trust->setMessage(
        untrusted.isEmpty() ? QString() : tr("Run %1? Python can do anything that you can.").arg(untrusted.join(", ")));
    const bool isUsable = m_kernel && !m_kernel->isLaunchFileUnreadable();
    m_form->setEnabled(isUsable);
    m_buttons->setEnabled(isUsable);

    std::vector<SectionBox*> old = std::exchange(m_sections, {});
    for (const FormSection& section : m_kernel ? m_kernel->form() : Form()) {
        SectionBox* box = takeBoxFor(section, old);
        placeAt(m_sectionLayout, static_cast<int>(m_sections.size()), box);
        m_sections.push_back(box);
        box->setSection(section);
    }
    std::ranges::for_each(old, discard);

    std::vector<QWidget*> order;
    for (const SectionBox* box : m_sections)
        std::ranges::copy(box->focusOrder(), std::back_inserter(order));
    std::ranges::copy(m_buttons->findChildren<QAbstractButton*>(), std::back_inserter(order));
    const bool isSameOrder = std::exchange(m_focusOrder, order) == order;
    for (std::size_t i = 1; !isSameOrder && i < order.size(); ++i)
        setTabOrder(order[i - 1], order[i]);
}

void LaunchPanel::chooseFile(FieldRow* row) {
    const QPointer<FieldRow> target(row);
    const fs::path folder = m_kernel->launchFile().parent_path();
    const fs::path file = askForArrayFile(this, folder);
    if (target && !file.empty())
        target->commit(qtPath(file.lexically_proximate(folder)));
}

void LaunchPanel::confirmRemoval(const std::string& key) {
    const Form form = m_kernel->form();
    const auto section = std::ranges::find(form, key, &FormSection::key);
    if (section == form.end())
        return;
    const QPointer<KernelDocument> kernel(m_kernel);
    QMessageBox question(QMessageBox::Question, tr("Remove"),
                         tr("Remove %1 and its settings? That cannot be undone.").arg(qt(section->title)),
                         QMessageBox::Yes | QMessageBox::No, this);
    question.setTextFormat(Qt::PlainText);
    if (question.exec() == QMessageBox::Yes && kernel)
        kernel->removeSection(key);
}

void LaunchPanel::confirmGuessAgain() {
    const QString question = tr("Replace the vars, buffers, launches and expectations with guesses?");
    if (QMessageBox::question(this, tr("Guess again"), question) == QMessageBox::Yes && m_kernel)
        m_kernel->guessAgain();
}

} // namespace kpad::gui
