#include "app/gui/code/listing_panel.h"

#include "app/gui/common/qt_text.h"
#include "app/gui/editor/find_bar.h"

namespace kpad::gui {
namespace {

QString nameOf(inspect::Language language) {
    return language == inspect::Language::Ptx ? "ptx" : "sass";
}

} // namespace

ListingPanel::ListingPanel(inspect::Language language, Inspector* inspector)
    : CodePanel(inspector, nameOf(language)), m_language(language), m_view(new ListingView(language, inspector)) {
    m_view->setObjectName(nameOf(language));
    m_view->setAccessibleName(nameOf(language).toUpper());
    m_raw->setObjectName(nameOf(language) + "Raw");
    m_raw->setToolTip(tr("Show the whole text as it was made, with every kernel, directive and mangled name"));
    arrange({m_view, new FindBar(m_view)}, {m_raw});
    connect(m_raw, &QCheckBox::toggled, this, &ListingPanel::refresh);
    connect(m_view, &ListingView::described, this, &ListingPanel::describe);
}

void ListingPanel::sightChanged(bool isInSight) {
    if (m_language == inspect::Language::Sass)
        inspector()->setCountedLanguage(isInSight ? inspect::Language::Sass : inspect::Language::Ptx);
}

void ListingPanel::load() {
    const ObservedRun subject = inspector()->subject();
    if (subject.inspection && m_language == inspect::Language::Sass)
        setCaption(tr("Disassembling…"));
    job().run(
        [subject, language = m_language, isRaw = m_raw->isChecked()]() -> std::shared_ptr<const inspect::Listing> {
            if (!subject.inspection)
                return nullptr;
            const auto assembly = subject.inspection->assembly(language);
            return shareLarge<inspect::Listing>(isRaw ? rawListing(assembly)
                                                      : readableListing(assembly, subject.symbol()));
        },
        [this, subject](const std::shared_ptr<const inspect::Listing>& listing) {
            m_view->setListing(listing);
            const Program* program = listing ? &subject.inspection->program() : nullptr;
            setCaption(program
                           ? qt(program->architecture + (program->compiler.empty() ? "" : " · " + program->compiler))
                           : QString());
        });
}

} // namespace kpad::gui
