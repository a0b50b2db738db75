#include "core/compile/compiler.h"
#include "core/worker/roles.h"
#include "core/worker/wire.h"

namespace kpad::worker {

void serveAsCompiler(Channel& channel) {
    std::map<std::pair<fs::path, std::vector<std::string>>, Nvrtc> loaded;
    const auto nvrtcFor = [&](ToolkitNeeds needs) -> const Nvrtc& {
        const Toolkit toolkit = chooseToolkit(findToolkits(), needs);
        return loaded.try_emplace({toolkit.library, toolkit.includeFolders}, toolkit).first->second;
    };
    const auto describe = [&](const DescribeToolchain& request) {
        const Nvrtc& nvrtc = nvrtcFor(request.needs);
        return Toolchain{nvrtc.name(), nvrtc.toolkit().library.string(), nvrtc.architectures()};
    };
    const auto compile = [&](const Compile& job) {
        return job.request.isPtx() ? loadPtx(job.request) : compileCuda(nvrtcFor(job.needs), job.request);
    };
    while (const auto packet = receive(channel))
        if (!answer<DescribeToolchain>(channel, *packet, describe) && !answer<Compile>(channel, *packet, compile) &&
            !packet->is<Stop>())
            answerOthers(channel, *packet);
}

} // namespace kpad::worker
