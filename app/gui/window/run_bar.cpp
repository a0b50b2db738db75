#include "app/gui/window/run_bar.h"

#include "app/gui/common/note_label.h"
#include "app/gui/common/qt_text.h"
#include "app/gui/devices/remotes_dialog.h"

#include <QPainter>

namespace kpad::gui {
namespace {

QIcon shapeIcon(const QPolygon& outline, const QColor& colour) {
    QPixmap pixmap(64, 64);
    pixmap.fill(Qt::transparent);
    QPainter painter(&pixmap);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(colour, 6, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
    painter.setBrush(colour);
    painter.drawPolygon(outline);
    painter.end();
    return pixmap;
}

} // namespace

RunBar::RunBar(Workspace* workspace, QAction* run, QAction* stop, const QList<QAction*>& tools, QWidget* parent)
    : QToolBar(tr("Run"), parent), m_workspace(workspace), m_run(run), m_stop(stop) {
    setObjectName("runBar");
    setMovable(false);
    setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    toggleViewAction()->setVisible(false);
    addAction(run);
    addAction(stop);
    addActions(tools);
    addSeparator();
    addLabelled(tr("Device"), m_device, "device");
    addLabelled(tr("Architecture"), m_architecture, "architecture");
    addLabelled(tr("Time-out"), m_timeout, "timeout");
    addLabelled({}, m_runOnSave, "runOnSave");
    for (QComboBox* box : {m_device, m_architecture})
        box->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    m_timeout->setRange(0, 9999);
    m_timeout->setSuffix(tr(" s"));
    m_timeout->setSpecialValueText(tr("none"));
    m_runOnSave->setToolTip(tr("Run whenever the source is saved or the form is changed"));
    showPreferences();
    showArchitectures();
    drawIcons();

    connect(m_device, &QComboBox::activated, this, [this] {
        if (const QString id = m_device->currentData().toString(); !id.isEmpty()) {
            m_workspace->chooseDevice(id.toStdString());
        } else {
            showDevices();
            showRemotesDialog(m_workspace, window());
        }
    });
    connect(m_timeout, &QSpinBox::valueChanged, this, &RunBar::storePreferences);
    connect(m_runOnSave, &QCheckBox::clicked, this, &RunBar::storePreferences);
    connect(m_architecture, &QComboBox::activated, this,
            [this] { m_workspace->kernel()->setArchitecture(m_architecture->currentData().toString().toStdString()); });
    connect(workspace, &Workspace::devicesChanged, this, &RunBar::showPreferences);
    connect(workspace, &Workspace::kernelChanged, this, &RunBar::showArchitectures);
}

void RunBar::addLabelled(const QString& label, QWidget* control, const char* name) {
    auto* caption = new NoteLabel;
    caption->setText(label);
    caption->setContentsMargins(12, 0, 4, 0);
    caption->setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Preferred);
    addWidget(caption);
    control->setObjectName(name);
    control->setAccessibleName(label);
    addWidget(control);
}

void RunBar::showDevices() {
    const std::string& chosen = m_workspace->preferences().device;
    const std::string chosenRemote = DeviceName(chosen).remote;
    QList<std::pair<QString, QString>> items;
    qsizetype current = 0;
    QString whyNoGpu;
    const auto add = [&](const DeviceList& list, const std::string& remote) {
        if (remote == chosenRemote) {
            current = items.size();
            whyNoGpu = qt(list.whyNoGpu);
        }
        for (const DeviceInfo& device : list.devices) {
            current = device.id == chosen ? items.size() : current;
            const bool isAmbiguous = list.devices.size() > 2 && !device.isCpu();
            items.emplace_back(qt(isAmbiguous ? fmt::format("{} ({})", device.name, device.localId()) : device.name),
                               qt(device.id));
        }
    };
    add(m_workspace->devices(), {});
    // Until a remote has answered, its name stands for whatever it has.
    for (const RemoteDevices::Entry& entry : m_workspace->remotes()->entries()) {
        const std::string& name = entry.remote.name;
        add(entry.state.devices.value_or(DeviceList{{{.id = name, .name = name}}}), name);
    }
    if (items != m_devices) { // Filling the box would close it in the user's hand.
        m_devices = items;
        m_device->clear();
        for (const auto& [title, id] : items)
            m_device->addItem(title, id);
        m_device->addItem(tr("Remote devices…"));
    }
    m_device->setCurrentIndex(static_cast<int>(current));
    m_device->setToolTip(plainToolTip(whyNoGpu));
}

void RunBar::showPreferences() {
    const RunPreferences& preferences = m_workspace->preferences();
    showDevices();
    m_runOnSave->setChecked(preferences.runOnSave);
    const QSignalBlocker quiet(m_timeout);
    if (const int seconds = qRound(preferences.timeoutSeconds); seconds != m_timeout->value())
        m_timeout->setValue(seconds);
}

void RunBar::showArchitectures() {
    const KernelDocument* kernel = m_workspace->kernel();
    const QString chosen = kernel ? qt(kernel->config().compile.arch) : QString();
    if (kernel && !kernel->result().inputs.architectures.empty()) {
        m_architectures.clear();
        std::ranges::transform(kernel->result().inputs.architectures, std::back_inserter(m_architectures), qt);
    }
    const bool knowsDefault = kernel && chosen.isEmpty() && kernel->result().program();
    const QString first =
        knowsDefault ? tr("default (%1)").arg(qt(kernel->result().program()->architecture)) : tr("default");
    const QStringList names =
        m_architectures + (chosen.isEmpty() || m_architectures.contains(chosen) ? QStringList() : QStringList{chosen});
    // Filling the box lays the whole window out again.
    if (m_architecture->itemText(0) != first || m_architecture->count() != names.size() + 1 ||
        (!names.isEmpty() && m_architecture->findData(names.last()) < 0)) {
        m_architecture->clear();
        m_architecture->addItem(first, QString());
        for (const QString& name : names)
            m_architecture->addItem(name, name);
    }
    m_architecture->setCurrentIndex(std::max(m_architecture->findData(chosen), 0));
    m_architecture->setEnabled(kernel && !kernel->isLaunchFileUnreadable() && endingOf(kernel->path()) != ".ptx");
}

void RunBar::storePreferences() {
    RunPreferences preferences = m_workspace->preferences();
    preferences.runOnSave = m_runOnSave->isChecked();
    preferences.timeoutSeconds = m_timeout->value();
    m_workspace->setPreferences(preferences);
}

void RunBar::changeEvent(QEvent* event) {
    QToolBar::changeEvent(event);
    if (changesLook(event))
        drawIcons();
}

void RunBar::drawIcons() {
    setIconSize(QSize(1, 1) * fontMetrics().height());
    m_run->setIcon(shapeIcon(QPolygon({{14, 10}, {54, 32}, {14, 54}}), theme().good));
    m_stop->setIcon(shapeIcon(QPolygon(QRect(13, 13, 38, 38)), theme().error));
}

} // namespace kpad::gui
