#pragma once

#include "core/support/files.h"

class QDropEvent;
class QWidget;

// Each of these gives an empty path for none.

namespace kpad::gui {

fs::path askForArrayFile(QWidget* parent, const fs::path& folder);
fs::path askWhereToSaveArray(QWidget* parent, const fs::path& suggestion);
fs::path droppedArrayFile(const QDropEvent* event);

} // namespace kpad::gui
