#include <kernelpad/kernelpad.h>

#include <cstdlib>
#include <fstream>
#include <iostream>

using kernelpad::Status;

namespace {

void expect(bool holds, const std::string& rule) {
    std::cout << (holds ? "ok: " : "FAILED: ") << rule << '\n';
    if (!holds)
        std::exit(1);
}

template <class Work>
bool isRefused(const Work& work) try {
    work();
    return false;
} catch (const kernelpad::Error& error) {
    return error.status() == Status::BadInput;
}

kernelpad::Result runSquares() {
    kernelpad::Session session("squares.cu");
    expect(session.devices().back().id == "cpu", "the CPU engine is the last device");
    session.setDevice("cpu");
    session.setVar("n", "2 + 3");
    return session.run();
}

} // namespace

int main() {
    const kernelpad::Result ran = runSquares();
    expect(ran.status() == Status::Ok, "a kernel runs " + ran.message());
    expect(ran.values("out") == std::vector<double>{0, 1, 4, 9, 16}, "its buffers outlive the session");
    expect(ran.bytes("out").size() == 20 && ran.bytes("out")[12] == std::byte{9}, "they can be read as bytes");
    expect(ran.buffers().at(0).type == "i32" && ran.buffers()[0].shape.at(0) == 5, "they have a type and a shape");
    expect(ran.printed() == "n is 5\n", "what it printed is kept");
    expect(isRefused([&] { ran.values("absent"); }), "a wrong buffer is refused");
    expect(isRefused([] { kernelpad::Session("absent.cu"); }), "a missing file is refused");

    kernelpad::Session session("squares.kpad.toml");
    expect(isRefused([&] { session.setTimeout(-1); }), "a negative time-out is refused");
    expect(session.check().findings().empty(), "a sound kernel has no findings");
    session.setVar("collide", "1");
    session.setVar("n", "64");
    const auto findings = session.check().findings();
    expect(!findings.empty() && findings[0].kind == "race" && findings[0].line == 4, "a race is found at its line");
    session.setDevice("cuda:99");
    expect(session.run().status() == Status::Unavailable, "a missing device is a result");

    session.setDevice("cpu");
    std::ofstream("squares.cu") << "\n__global__ void squares() { oops; }\n";
    const kernelpad::Result broken = session.run();
    expect(broken.status() == Status::CompileError && broken.diagnostics().at(0).line == 2, "an error has its line");
}
