#include "app/gui/window/main_window.h"
#include "core/support/installation.h"

#include <QApplication>
#include <QCommandLineParser>
#include <QIcon>

#include <cstdio>

int main(int argc, char** argv) {
    const QApplication application(argc, argv);
    QApplication::setOrganizationName("kernelpad");
    QApplication::setApplicationName("kernelpad");
    QApplication::setApplicationVersion(KERNELPAD_VERSION);
    QApplication::setDesktopFileName("org.kernelpad.Kernelpad");
    const auto icon = kpad::installationPrefix() / "share/icons/hicolor/256x256/apps/kernelpad.png";
    QApplication::setWindowIcon(QIcon(QString::fromStdString(icon.string())));

    QCommandLineParser parser;
    parser.setApplicationDescription("A playground for CUDA kernels.");
    parser.addHelpOption();
    parser.addVersionOption();
    parser.addPositionalArgument("FILE", "A .cu, .ptx, .kpad.toml or .kpadz to open.", "[FILE...]");
    parser.process(application);

    kpad::gui::Workspace workspace;
    kpad::gui::MainWindow window(&workspace);
    window.show();
    window.start(parser.positionalArguments());
    return QApplication::exec();
}
