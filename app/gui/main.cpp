#include "app/gui/window/main_window.h"

#include <QApplication>
#include <QCommandLineParser>

#include <cstdio>

int main(int argc, char** argv) {
    const QApplication application(argc, argv);
    QApplication::setOrganizationName("kernelpad");
    QApplication::setApplicationName("kernelpad");
    QApplication::setApplicationVersion(KERNELPAD_VERSION);

    QCommandLineParser parser;
    parser.setApplicationDescription("A playground for CUDA kernels.");
    parser.addHelpOption();
    parser.addVersionOption();
    parser.addPositionalArgument("FILE", "A .cu, .ptx or .kpad.toml to open.", "[FILE...]");
    parser.process(application);

    kpad::gui::Workspace workspace;
    kpad::gui::MainWindow window(&workspace);
    window.show();
    workspace.start(parser.positionalArguments());
    return QApplication::exec();
}
