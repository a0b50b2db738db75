#include "app/gui/window/file_commands.h"

#include "app/gui/common/qt_text.h"
#include "core/setup/launch_file.h"

#include <QFileDialog>

namespace kpad::gui {

void FileCommands::open() {
    const TextDocument* current = m_workspace->current();
    const QStringList files = QFileDialog::getOpenFileNames(
        m_window, tr("Open"), current ? qtPath(current->path().parent_path()) : QString(),
        tr("Kernels and launch files (*.cu *.cuh *.h *.hpp *.ptx *.kpad.toml);;All files (*)"));
    for (const QString& file : files)
        m_workspace->open(file.toStdString());
}

void FileCommands::exportRun(ExportForm form) {
    const KernelDocument* kernel = m_workspace->kernel();
    if (!kernel || !kernel->result().outcome) {
        emit m_workspace->problemOccurred(
            tr("Run the kernel first: an export repeats a run, and checks itself against it."));
        return;
    }
    const QString folder = QFileDialog::getExistingDirectory(
        m_window, tr("Export into a Folder, Replacing an Earlier Export"), qtPath(kernel->path().parent_path()));
    if (!folder.isEmpty())
        m_workspace->exportRun(form, folder.toStdString());
}

bool FileCommands::save(TextDocument* document) {
    return document->isUntitled() ? saveAs(document) : document->save();
}

bool FileCommands::saveAs(TextDocument* document) {
    QFileDialog dialog(m_window, tr("Save As"), qtPath(document->path()));
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setDefaultSuffix(qtPath(document->path().extension()));
    if (dialog.exec() != QDialog::Accepted)
        return false;
    const fs::path file = dialog.selectedFiles().first().toStdString();
    const fs::path launchFile = launchFileFor(file);
    const auto* kernel = qobject_cast<const KernelDocument*>(document);
    if (kernel && kernel->isConfigured() && launchFile != kernel->launchFile() && isFile(launchFile) &&
        ask(tr("%1 exists too. Replace its settings with this tab's?").arg(qtPath(launchFile.filename())),
            QMessageBox::Yes | QMessageBox::Cancel) != QMessageBox::Yes)
        return false;
    return m_workspace->saveAs(document, file);
}

int FileCommands::ask(const QString& text, QMessageBox::StandardButtons answers) const {
    QMessageBox question(QMessageBox::Question, tr("Kernelpad"), text, answers, m_window);
    question.setTextFormat(Qt::PlainText);
    return question.exec();
}

bool FileCommands::mayDrop(TextDocument* document) {
    if (!document->hasUnsavedWork())
        return true;
    m_workspace->setCurrent(document);
    const int answer = ask(tr("Save the changes to %1?").arg(qtPath(document->path().filename())),
                           QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel);
    return answer == QMessageBox::Discard || (answer == QMessageBox::Save && save(document));
}

bool FileCommands::close(TextDocument* document) {
    if (!mayDrop(document))
        return false;
    m_workspace->close(document);
    return true;
}

bool FileCommands::mayCloseAll() {
    return std::ranges::all_of(std::vector(m_workspace->documents()),
                               [this](TextDocument* document) { return mayDrop(document); });
}

} // namespace kpad::gui
