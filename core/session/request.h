#pragma once

#include "core/config/guess.h"
#include "core/session/project.h"
#include "core/session/python_code.h"
#include "core/workers/messages.h"

namespace kpad {

enum class Stage : std::uint8_t { Compile, Bind, Run };

/// What to do about a set-up that does not say all that the kernel needs.
enum class Completion : std::uint8_t {
    Refuse, ///< It is the user's own word, so a gap is a mistake.
    Guess,
    Follow, ///< Guess, and first bring it into line with an edited signature.
};

struct Request {
    Project project;
    Stage goal = Stage::Run;
    Completion completion = Completion::Refuse;
    std::shared_ptr<const Program> previous; ///< For Follow: the program that the set-up last suited.
    GuessedFields guessed;                   ///< What earlier requests guessed of the set-up.
    std::vector<std::string> overrides;      ///< "VAR=EXPRESSION"
    std::string device = "auto";
    worker::RunOptions options;
    bool trustsPython = false;
    TrustTest isTrusted; ///< Without that, which Python may be run.
    /// Leaves out an expectation whose reference is the run itself, where the user did not choose this run.
    bool skipsOwnReference = false;

    bool trusts(const PythonCode& code) const { return trustsPython || (isTrusted && isTrusted(code)); }
};

} // namespace kpad
