#include "app/gui/common/array_files.h"

#include "app/gui/common/qt_text.h"
#include "core/data/array_file.h"

#include <QDropEvent>
#include <QFileDialog>
#include <QMimeData>

namespace kpad::gui {

fs::path askForArrayFile(QWidget* parent, const fs::path& folder) {
    const QString filter =
        QFileDialog::tr("Data files (*.npy *.npz *.safetensors *.csv *.tsv *.txt *.png *.jpg *.jpeg *.bin *.raw)");
    return QFileDialog::getOpenFileName(parent, QFileDialog::tr("Choose a data file"), qtPath(folder), filter)
        .toStdString();
}

ArrayTarget askWhereToSaveArray(QWidget* parent, const fs::path& suggestion) {
    const QString stretched = QFileDialog::tr("PNG picture, stretched from the least value to the greatest (*.png)");
    QFileDialog dialog(parent, QFileDialog::tr("Save the buffer"), qtPath(suggestion.parent_path()));
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setNameFilters(
        QFileDialog::tr("NumPy array (*.npy);;NumPy archive (*.npz);;Safetensors (*.safetensors);;"
                        "Comma-separated table (*.csv);;Tab-separated table (*.tsv);;PNG picture (*.png);;"
                        "%1;;JPEG picture (*.jpg);;Raw bytes (*.bin)")
            .arg(stretched)
            .split(";;"));
    dialog.selectFile(qtPath(suggestion.stem()));
    dialog.setDefaultSuffix("npy");
    QObject::connect(&dialog, &QFileDialog::filterSelected, &dialog,
                     [&dialog](const QString& filter) { dialog.setDefaultSuffix(filter.section('.', -1).chopped(1)); });
    if (dialog.exec() != QDialog::Accepted)
        return {};
    return {dialog.selectedFiles().value(0).toStdString(), dialog.selectedNameFilter() == stretched};
}

fs::path droppedArrayFile(const QDropEvent* event) {
    const std::string path = event->mimeData()->urls().value(0).toLocalFile().toStdString();
    return namesDataFile(path) ? path : "";
}

} // namespace kpad::gui
