#pragma once

#include "core/workers/analysis_messages.h"
#include "core/workers/link.h"

namespace kpad::worker {

/// A process of its own that observes one run on the CPU engine. It holds up no ordinary run, a stop kills it, and its
/// memory goes with it. One thread at a time may call this.
class AnalysisWorker {
public:
    explicit AnalysisWorker(Run run) : m_open{std::move(run)} {}

    const Run& run() const { return m_open.run; }

    template <class Request>
    typename Request::Reply ask(const Request& request, const std::stop_token& stop,
                                const std::function<void(double)>& onProgress = {}) {
        const Link::Options options{stop, {}, [&](const Progress& progress) {
                                        if (onProgress)
                                            onProgress(progress.share);
                                    }};
        try {
            return open(options).call(request, options);
        } catch (const Error&) {
            m_link.reset();
            throw;
        }
    }

private:
    Link& open(const Link::Options& options);

    OpenRun m_open;
    std::unique_ptr<Link> m_link;
};

} // namespace kpad::worker
