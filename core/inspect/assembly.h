#pragma once

#include "core/program/program.h"
#include "core/ptx/module.h"
#include <fmt/format.h>
#include <functional>

namespace kpad::inspect {

enum class Language : std::uint8_t { Ptx, Sass };

/// Where in the source some code came from.
struct Origin {
    std::vector<SourceLine> lines; ///< In the user's files: the innermost, and then each call that it was inlined at.
    SourceLine library;            ///< Set if the innermost of all is in one of the toolkit's headers.

    auto operator<=>(const Origin&) const = default;
    bool passesThrough(const std::vector<SourceLine>& places) const;
    /// "math.cuh:2, inlined at blur.cu:8"
    std::string text() const;
};

/// An instruction or a label.
struct Statement {
    enum class Flow : std::uint8_t { Next, Branch, Leave };

    std::string text;               ///< On one line, with readable names.
    std::string mnemonic;           ///< "ld.global.f32"; empty for a label.
    std::string address;            ///< In SASS.
    std::vector<std::string> reads; ///< Registers, in the order of the operands, and then the guard.
    std::vector<std::string> writes;
    std::vector<std::size_t> targets; ///< The labels that it names, among its routine's statements.
    Flow flow = Flow::Next;
    bool isConditional = false;
    bool isPadding = false;         ///< Never run: it fills out the machine code.
    const Origin* origin = nullptr; ///< In the assembly; null if it has none.
    int firstLine = 0;              ///< In the raw text, from 1.
    int lastLine = 0;
    std::size_t block = 0;

    bool isLabel() const { return mnemonic.empty(); }
    std::string_view opcode() const { return std::string_view(mnemonic).substr(0, mnemonic.find('.')); }
    bool has(std::string_view modifier) const;
};

/// Statements that run one after the other.
struct BasicBlock {
    std::size_t first = 0;
    std::size_t end = 0;
    std::vector<std::size_t> successors;
    bool isReachable = false;
    std::vector<std::size_t> loops; ///< The first block of each loop that it is in, the outermost first.
};

struct Routine {
    std::string symbol;
    std::string title; ///< As declared in C++.
    bool isKernel = false;
    const Origin* origin = nullptr;
    std::vector<Statement> statements;
    std::vector<BasicBlock> blocks;
    std::set<std::string> mentions; ///< The symbols of the functions and variables that it names.
    bool callsThroughPointer = false;
    std::vector<std::string> declarations; ///< In PTX: its launch bounds, and the memory and constants that it names.
};

/// A program's PTX or SASS, read into what views and hints need.
struct Assembly {
    Language language = Language::Ptx;
    std::string raw;
    std::vector<Routine> routines;
    std::set<Origin> origins;
    std::set<std::string> addressTaken;                 ///< The functions that a call through a pointer may reach.
    std::map<std::string, std::uint64_t> constantBytes; ///< By symbol; in PTX only.
    std::map<std::string, bool> isUsersFile;            ///< For each file that a line names.

    Assembly() = default;
    Assembly(const Assembly&) = delete; // Statements point into `origins`.
    Assembly& operator=(const Assembly&) = delete;

    /// A kernel and all that it may call; with no symbol, every routine.
    std::vector<const Routine*> routinesOf(const std::string& kernelSymbol) const;
    /// `chain` runs from the innermost place outwards. Null if it has no line.
    const Origin* intern(const std::vector<SourceLine>& chain, const Program& program);
};

void readPtx(const Program& program, Assembly& assembly);

/// `listing` is what nvdisasm prints with its line information.
void readSass(std::string listing, const Program& program, Assembly& assembly);

/// Finds the blocks and the loops of a routine that has its statements.
void traceFlow(Routine& routine);

/// The reachable blocks, each before its successors unless the edge closes a cycle.
std::vector<std::size_t> flowOrder(const std::vector<BasicBlock>& blocks);

/// A function's declaration, cut to a length that can be read.
std::string titleOf(const std::string& symbol, const Program& program);

/// The words of an instruction: names, mnemonics, numbers and registers.
std::vector<std::string_view> wordsOf(std::string_view text);

} // namespace kpad::inspect
