#pragma once

#include "app/gui/document/workspace.h"

#include <QCheckBox>
#include <QComboBox>
#include <QSpinBox>
#include <QToolBar>

namespace kpad::gui {

/// Run and Stop, and where and how to run.
class RunBar : public QToolBar {
public:
    RunBar(Workspace* workspace, QAction* run, QAction* stop, const QList<QAction*>& tools, QWidget* parent = nullptr);

protected:
    void changeEvent(QEvent* event) override;

private:
    void addLabelled(const QString& label, QWidget* control, const char* name);
    void showDevices();
    void showPreferences();
    void showArchitectures();
    void storePreferences();
    void drawIcons();

    Workspace* m_workspace;
    QAction* m_run;
    QAction* m_stop;
    QComboBox* m_device = new QComboBox;
    QComboBox* m_architecture = new QComboBox;
    QSpinBox* m_timeout = new QSpinBox;
    QCheckBox* m_runOnSave = new QCheckBox(tr("Run on save"));
    QList<std::pair<QString, QString>> m_devices; ///< The box's titles and ids.
    QStringList m_architectures;
};

} // namespace kpad::gui
