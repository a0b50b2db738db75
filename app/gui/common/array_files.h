#pragma once

#include "core/platform/files.h"

class QDropEvent;
class QWidget;

// Each of these gives an empty path for none.

namespace kpad::gui {

struct ArrayTarget {
    fs::path file;
    bool stretches = false;
};

fs::path askForArrayFile(QWidget* parent, const fs::path& folder);
ArrayTarget askWhereToSaveArray(QWidget* parent, const fs::path& suggestion);
fs::path droppedArrayFile(const QDropEvent* event);

} // namespace kpad::gui
