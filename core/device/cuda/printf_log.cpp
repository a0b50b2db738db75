#include "core/device/cuda/printf_log.h"

#include "core/base/text.h"
#include "core/engine/device_printf.h"
#include "core/platform/child_process.h"
#include "core/ptx/lexer.h"

#include <atomic>

namespace kpad::cuda {
namespace {

/// A record is a tag, its size, the format, and the arguments in turn, with the text of a %s after its pointer. The tag
/// is the record's offset xor this. It is written last, and so marks the record as complete.
constexpr std::uint32_t kTag = 0xa5c3e187;
constexpr std::size_t kHeaderBytes = 8;

// vprintf goes over its arguments twice: with `end` at zero, which writes nothing and measures the record, and again
// once it has claimed that much of the log. It tells characters apart by bit masks, of those below and above 64.
constexpr const char* kDefinition = R"(
.visible .global .align 8 .u64 {log}[3]; // Its address, its size, and the bytes that are claimed.

// Copies `count` bytes, or a string with its terminator if that is zero.
.func (.reg .u64 next) kpad_printf_copy(.reg .u64 to, .reg .u64 end, .reg .u64 source, .reg .s64 count) {{
    .reg .u64 from;
    .reg .s64 left;
    .reg .u32 byte;
    .reg .pred fits, more;
    mov.u64 next, to;
    mov.u64 from, source;
    mov.s64 left, count;
again:
    ld.u8 byte, [from];
    setp.lt.u64 fits, next, end;
    @fits st.u8 [next], byte;
    add.u64 next, next, 1;
    add.u64 from, from, 1;
    sub.s64 left, left, 1;
    setp.ne.u32 more, byte, 0;
    setp.lt.and.s64 more, left, 0, more;
    setp.gt.or.s64 more, left, 0, more;
    @more bra again;
    ret;
}}

.func (.param .b32 result) vprintf(.param .b64 formatGiven, .param .b64 argumentsGiven) {{
    .reg .u64 format, arguments, cursor, argument, at, end, size, offset, record, log, room, bit, word;
    .reg .u32 c, count, half;
    .reg .pred p, isStar;
    ld.param.u64 format, [formatGiven];
    ld.param.u64 arguments, [argumentsGiven];
    mov.u32 count, -1;
    setp.eq.u64 p, format, 0;
    @p bra done;
    mov.u64 record, 0;
    mov.u64 offset, 0;
    mov.u64 end, 0;
pass:
    add.u64 at, record, {header};
    call (at), kpad_printf_copy, (at, end, format, 0);
    mov.u64 cursor, format;
    mov.u64 argument, arguments;
    mov.u32 count, 0;
    setp.eq.u64 p, arguments, 0;
    @p bra passed;
text:
    ld.u8 c, [cursor];
    add.u64 cursor, cursor, 1;
    setp.eq.u32 p, c, 0;
    @p bra passed;
    setp.ne.u32 p, c, 37; // %
    @p bra text;
conversion:
    mov.u64 size, 4;
letter:
    ld.u8 c, [cursor];
    add.u64 cursor, cursor, 1;
    setp.eq.u32 p, c, 0;
    @p bra passed;
    setp.eq.u32 isStar, c, 42; // *
    @isStar bra take;
    shl.b64 bit, 1, c;
    and.b64 word, bit, {flags};
    setp.ne.u64 p, word, 0;
    @p bra letter;
    sub.u32 half, c, 64;
    shl.b64 bit, 1, half;
    and.b64 word, bit, {wide};
    setp.ne.u64 p, word, 0;
    @p mov.u64 size, 8;
    and.b64 word, bit, {lengths};
    setp.ne.u64 p, word, 0;
    @p bra letter;
    setp.eq.u32 p, c, 99; // c
    @p mov.u64 size, 4;
    and.b64 word, bit, {conversions};
    setp.eq.u64 p, word, 0;
    @p bra text;
take:
    sub.u64 word, size, 1;
    add.u64 argument, argument, word;
    not.b64 word, word;
    and.b64 argument, argument, word;
    call (at), kpad_printf_copy, (at, end, argument, size);
    add.u64 argument, argument, size;
    add.u32 count, count, 1;
    @isStar bra conversion;
    setp.ne.u32 p, c, 115; // s
    @p bra text;
    ld.u64 word, [argument + -8];
    setp.eq.u64 p, word, 0;
    @p bra text;
    call (at), kpad_printf_copy, (at, end, word, 0);
    bra text;
passed:
    setp.ne.u64 p, end, 0;
    @p bra complete;
    add.u64 size, at, 3;
    and.b64 size, size, -4;
    ld.global.u64 log, [{log}];
    ld.global.u64 room, [{log} + 8];
    atom.global.add.u64 offset, [{log} + 16], size;
    add.u64 record, log, offset;
    add.u64 end, record, size;
    add.u64 word, offset, size;
    setp.le.u64 p, word, room;
    @p bra pass;
    setp.le.u64 p, offset, room;
    @p st.volatile.u32 [log], 1;
    bra done;
complete:
    sub.u64 size, end, record;
    st.u32 [record + 4], size;
    membar.sys;
    xor.b64 word, offset, {tag};
    st.volatile.u32 [record], word;
done:
    st.param.b32 [result], count;
    ret;
}}
)";

std::string maskOf(std::string_view characters) {
    std::uint64_t mask = 0;
    for (const char c : characters)
        mask |= 1ULL << (c % 64);
    return fmt::format("{:#x}", mask);
}

std::string definition() {
    return fmt::format(kDefinition, fmt::arg("log", PrintfLog::kSymbol), fmt::arg("header", kHeaderBytes),
                       fmt::arg("tag", kTag), fmt::arg("flags", maskOf("-+ #.0123456789")),
                       fmt::arg("lengths", maskOf("hlzjtL")), fmt::arg("wide", maskOf("lzjtLfFeEgGaAps")),
                       fmt::arg("conversions", maskOf("diouxXcfFeEgGaAps")));
}

/// A kernel can overwrite the log, so nothing in a record is trusted.
std::string textOf(std::string_view record) {
    const auto take = [&record](std::size_t bytes) {
        const std::string_view taken = record.substr(0, bytes);
        record.remove_prefix(taken.size());
        return taken;
    };
    const auto takeNumber = [&](unsigned bytes) {
        std::uint64_t value = 0;
        take(bytes).copy(reinterpret_cast<char*>(&value), bytes);
        return value;
    };
    const auto takeString = [&](std::uint64_t /*address*/) {
        std::string text(take(record.find('\0')));
        take(1);
        return text;
    };
    return engine::formatDevicePrintf(takeString(0), {takeNumber, takeString});
}

} // namespace

const std::size_t PrintfLog::kBytes = 24 * ChildProcess::kMaxPrintedBytes + 4;

DeviceCode withLoggedPrintf(DeviceCode code) {
    if (code.ptx.find("vprintf") == std::string::npos)
        return code;
    const auto offsetOf = [&](const ptx::Token& token) {
        return static_cast<std::size_t>(token.text.data() - code.ptx.data());
    };
    ptx::Lexer lexer(code.ptx);
    ptx::Token boundary; // The latest .extern or semicolon.
    bool isPrintf = false;
    for (ptx::Token token = lexer.next(); token.kind != ptx::Token::Kind::End; token = lexer.next()) {
        if (token.text == ";" && isPrintf) {
            code.ptx.replace(offsetOf(boundary), offsetOf(token) + 1 - offsetOf(boundary), definition());
            break;
        }
        if (token.text == ".extern" || token.text == ";")
            boundary = token;
        isPrintf = isPrintf || (boundary.text == ".extern" && token.text == "vprintf");
    }
    return code;
}

bool logsPrintf(const DeviceCode& code) {
    return code.ptx.find(PrintfLog::kSymbol) != std::string::npos;
}

PrintfLog::~PrintfLog() {
    std::ranges::fill(m_memory.first(m_next), std::byte{0});
}

Bytes PrintfLog::variable(DeviceAddress address) const {
    const std::array<std::uint64_t, 3> words{address, m_memory.size(), m_next};
    const auto bytes = std::as_bytes(std::span(words));
    return {bytes.begin(), bytes.end()};
}

std::uint32_t PrintfLog::wordAt(std::size_t offset) const {
    return std::atomic_ref(*reinterpret_cast<std::uint32_t*>(&m_memory[offset])).load(std::memory_order_acquire);
}

bool PrintfLog::hasRecordAt(std::size_t offset) const {
    if (offset + kHeaderBytes > m_memory.size() || wordAt(offset) != (offset ^ kTag))
        return false;
    const std::size_t size = wordAt(offset + 4);
    return size > kHeaderBytes && size % 4 == 0 && size <= m_memory.size() - offset;
}

std::string PrintfLog::takeText() {
    constexpr std::size_t kPieceBytes = 1 << 16;
    std::string text;
    for (; text.size() < kPieceBytes && hasRecordAt(m_next); m_next += wordAt(m_next + 4))
        // Whoever reads our output cuts it just past this much, and says so.
        if (m_printedBytes + text.size() <= ChildProcess::kMaxPrintedBytes)
            text += textOf(
                {reinterpret_cast<const char*>(&m_memory[m_next + kHeaderBytes]), wordAt(m_next + 4) - kHeaderBytes});
    m_printedBytes += text.size();
    return text;
}

std::string PrintfLog::takeRest(bool hasFaulted) {
    std::string text;
    while (m_next < m_memory.size() && (hasFaulted || hasRecordAt(m_next))) {
        if (hasRecordAt(m_next))
            text += takeText();
        else
            m_next += 4;
    }
    if (wordAt(0) != 0 && !std::exchange(m_hasSaidFull, true))
        text += fmt::format("\n[cut: the calls of printf filled their {}, and later ones are lost]\n",
                            formatBytes(m_memory.size()));
    return text;
}

} // namespace kpad::cuda
