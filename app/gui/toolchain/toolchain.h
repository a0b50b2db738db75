#pragma once

class QMainWindow;
class QMenu;

namespace kpad::gui {

class Workspace;

/// Adds the Toolchain page to the menu, and above the editor an offer to fetch NVRTC, which shows if that is missing.
/// The window's central widget must have a box layout.
void addToolchain(QMainWindow* window, QMenu* help, Workspace* workspace);

} // namespace kpad::gui
