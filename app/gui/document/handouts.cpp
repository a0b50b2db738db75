#include "app/gui/document/handouts.h"

#include "app/gui/common/one_job.h"
#include "app/gui/common/qt_text.h"
#include "app/gui/document/user_data.h"
#include "core/base/text.h"
#include "core/features/lessons/handout.h"

namespace kpad::gui {

void openHandout(Workspace* workspace, const fs::path& file) {
    runOnce(
        workspace, [file, parent = userDataFolder("handouts")] { return unpackHandout(file, parent); },
        [workspace](const fs::path& opened) {
            if (TextDocument* document = workspace->open(opened))
                document->setNotice(QObject::tr("This is your own copy of the hand-out. To come back to it, use File → "
                                                "Open Recent."));
        },
        [workspace](const QString& problem) { emit workspace->problemOccurred(problem); });
}

void saveHandout(Workspace* workspace, const ProjectPaths& paths, const fs::path& file) {
    const auto tell = [workspace](const QString& message) { emit workspace->problemOccurred(message); };
    runOnce(
        workspace,
        [paths, file] {
            const Handout handout = gatherHandout(paths);
            writeHandout(handout, file);
            return qt(fmt::format("Wrote {}, with {}. {}", file.string(), countOf(handout.files.size(), "file"),
                                  join(handout.notes, " ")))
                .trimmed();
        },
        tell, tell);
}

} // namespace kpad::gui
