// Since Volta a GPU has no scalar video instructions, and ptxas writes each as a run of ordinary ones. Those depart
// from the PTX manual in several forms. The rules here give what the GPU gives, and a comment marks each departure.
#include "core/base/text.h"
#include "core/engine/lowering.h"

namespace kpad::engine {
namespace {

using ptx::Operand;
using ptx::Type;

enum class Verb : std::uint8_t {
    Add,
    Sub,
    AbsDiff,
    Min,
    Max,
    Average,
    ShiftLeft,
    ShiftRight,
    Mad,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge
};
enum class Then : std::uint8_t { Merge, Add, Min, Max };

/// Everything that an instruction's modifiers and selectors say. It travels to the rule as a 64-bit operand.
struct Video {
    U16 aSelector; ///< For SIMD, a nibble for each element; otherwise a Part.
    U16 bSelector;
    U8 destination; ///< For SIMD, a bit for each element; otherwise a Part.
    Verb verb;
    Then then : 2;
    U8 aIsSigned : 1, bIsSigned : 1, dIsSigned : 1, wraps : 1, negatesProduct : 1, negatesAddend : 1;
    U8 addsOne : 1, scale : 4;
};

/// A part of a word: its width in bytes, times 4, plus its index.
constexpr U8 kWholeWord = 16;
constexpr U8 kUpperHalf = 9;

S64 extract(U64 bits, unsigned width, unsigned index, bool isSigned) {
    const U64 top = bits << (64 - width * (index + 1));
    return isSigned ? static_cast<S64>(top) >> (64 - width) : static_cast<S64>(top >> (64 - width));
}

S64 clampTo(S64 value, unsigned width, bool isSigned) {
    const S64 greatest = (S64{1} << (width - (isSigned ? 1 : 0))) - 1;
    return std::clamp(value, isSigned ? ~greatest : 0, greatest);
}

U32 merge(U32 into, S64 value, unsigned width, unsigned index) {
    const auto mask = static_cast<U32>(((U64{1} << width) - 1) << (width * index));
    return (into & ~mask) | (static_cast<U32>(value) << (width * index) & mask);
}

S64 operate(const Video& video, S64 a, S64 b) {
    const auto shift = static_cast<unsigned>(video.wraps != 0 ? b & 31 : std::clamp<S64>(b, 0, 32));
    switch (video.verb) {
    case Verb::Add: return a + b;
    case Verb::Sub: return a - b;
    case Verb::AbsDiff: return std::abs(a - b);
    case Verb::Min: return std::min(a, b);
    case Verb::Max: return std::max(a, b);
    case Verb::Average: return (a + b + (a + b >= 0 ? 1 : 0)) >> 1;
    case Verb::ShiftLeft: return static_cast<S64>(static_cast<U64>(a) << shift);
    case Verb::ShiftRight: return a >> shift;
    case Verb::Eq: return a == b;
    case Verb::Ne: return a != b;
    case Verb::Lt: return a < b;
    case Verb::Le: return a <= b;
    case Verb::Gt: return a > b;
    default: return a >= b;
    }
}

S64 signedWord(S64 value) {
    return static_cast<S32>(value);
}

U32 multiplyAdd(Mode mode, const Video& video, S64 a, S64 b, U32 c) {
    const bool isSigned = (video.aIsSigned | video.bIsSigned | video.negatesProduct | video.negatesAddend) != 0;
    // Whole words are signed whatever their types say, and the types then choose the shift and the clamp.
    const S64 product = signedWord(a) * signedWord(b);
    const S64 addend = signedWord(video.negatesAddend != 0 ? ~c : c) + (video.addsOne | video.negatesAddend);
    const S64 sum = (video.negatesProduct != 0 ? -product : product) + addend;
    const S64 result = isSigned ? sum >> video.scale : static_cast<S64>(static_cast<U64>(sum) >> video.scale);
    return static_cast<U32>(mode.saturate ? clampTo(result, 32, isSigned) : result);
}

S64 saturate(const Video& video, S64 value, unsigned width) {
    const bool isSigned = video.dIsSigned != 0;
    // A shift has 34 bits, and is clamped to a word even if its destination is a part of one.
    if (video.verb == Verb::ShiftLeft || video.verb == Verb::ShiftRight)
        return signedWord(clampTo(extract(static_cast<U64>(value), 34, 0, true), 32, isSigned));
    // A part of a word takes its greatest value for a negative result too.
    if (width < 32)
        return clampTo(value < 0 ? INT64_MAX : value, width, isSigned);
    // An unsigned word is clamped at zero only, and wraps at the top.
    return isSigned ? clampTo(value, 32, true) : std::max<S64>(value, 0);
}

U32 scalarVideo(Mode mode, U32 a, U32 b, U32 c, U64 control) {
    const auto video = std::bit_cast<Video>(control);
    const auto part = [](U32 bits, unsigned selector, bool isSigned) {
        return extract(bits, selector / 4 * 8, selector % 4, isSigned);
    };
    const S64 first = part(a, video.aSelector, video.aIsSigned != 0);
    const S64 second = part(b, video.bSelector, video.bIsSigned != 0);
    if (video.verb == Verb::Mad)
        return multiplyAdd(mode, video, first, second, c);
    const unsigned width = video.destination / 4U * 8;
    const S64 exact = operate(video, first, second);
    const S64 clamped = mode.saturate ? saturate(video, exact, width) : exact;
    // A sum or a difference reaches min and max as a signed word.
    const S64 result = video.verb == Verb::Add || video.verb == Verb::Sub ? signedWord(clamped) : clamped;
    const S64 third = part(c, kWholeWord, video.dIsSigned != 0);
    // For an unsigned destination, a negative result ranks above every c.
    const bool isBelow = result < third && (video.dIsSigned != 0 || result >= 0);
    switch (video.then) {
    case Then::Add: return static_cast<U32>(result + third);
    case Then::Min: return static_cast<U32>(isBelow ? result : third);
    case Then::Max: return static_cast<U32>(isBelow ? third : result);
    // The upper half takes the result's upper half, where a byte takes its lowest byte.
    default: return merge(c, video.destination == kUpperHalf ? result >> 16 : result, width, video.destination % 4U);
    }
}

/// The mode's variant is the number of elements.
U32 simdVideo(Mode mode, U32 a, U32 b, U32 c, U64 control) {
    const auto video = std::bit_cast<Video>(control);
    const unsigned width = 32 / mode.variant;
    const U64 both = U64{b} << 32 | a;
    for (const unsigned i : BitsOf(video.destination)) {
        const S64 exact = operate(video, extract(both, width, video.aSelector >> (4 * i) & 15U, video.aIsSigned != 0),
                                  extract(both, width, video.bSelector >> (4 * i) & 15U, video.bIsSigned != 0));
        const S64 result = mode.saturate ? clampTo(exact, width, video.dIsSigned != 0) : exact;
        c = video.then == Then::Add ? c + static_cast<U32>(result) : merge(c, result, width, i);
    }
    return c;
}

class VideoLowering {
public:
    explicit VideoLowering(Lowering& lowering) : m_lowering(lowering), m_opcode(lowering.instruction().opcode) {
        m_elements = isDigit(m_opcode.back()) ? static_cast<unsigned>(m_opcode.back() - '0') : 1;
    }

    void lower() {
        m_lowering.expectOperands(3, 4);
        const std::size_t firstSource = m_opcode.starts_with("vset") ? 0 : 1;
        Video video{};
        video.verb = verb();
        video.then = m_lowering.has("add")   ? Then::Add
                     : m_lowering.has("min") ? Then::Min
                     : m_lowering.has("max") ? Then::Max
                                             : Then::Merge;
        video.dIsSigned = isSigned(m_lowering.type(0)); // vset has no type for d, and takes that of a.
        video.aIsSigned = isSigned(m_lowering.type(firstSource));
        video.bIsSigned = isSigned(m_lowering.type(firstSource + 1));
        video.wraps = m_lowering.has("wrap");
        video.addsOne = m_lowering.has("po");
        video.scale = m_lowering.has("shr7") ? 7 : m_lowering.has("shr15") ? 15 : 0;
        video.negatesProduct = m_lowering.operand(1).negated != m_lowering.operand(2).negated;
        video.negatesAddend = m_lowering.operandCount() == 4 && m_lowering.operand(3).negated;
        video.aSelector = selector(1, m_elements == 4 ? 0x3210 : 0x10);
        video.bSelector = selector(2, m_elements == 4 ? 0x7654 : 0x32);
        video.destination = static_cast<U8>(m_elements == 1 ? selector(0, 0) : destinationMask());

        Mode mode = m_lowering.mode();
        mode.variant = m_elements;
        const auto source = [this](std::size_t index) {
            return index < m_lowering.operandCount() ? m_lowering.source(bare(index), Type::U32)
                                                     : m_lowering.constant(0);
        };
        const LaneRule* rule = scalarRule([](Mode how, U32 a, U32 b, U32 c, U64 control) {
            return (how.variant == 1 ? scalarVideo : simdVideo)(how, a, b, c, control);
        });
        m_lowering.apply(rule,
                         {source(1), source(2), source(3), m_lowering.constant(std::bit_cast<U64>(video), Type::U64)},
                         mode, m_lowering.destination(bare(0), Type::U32));
    }

private:
    Verb verb() const {
        constexpr std::array kOpcodes{"vadd", "vsub", "vabsdiff", "vmin", "vmax", "vavrg", "vshl", "vshr", "vmad"};
        const auto index = static_cast<U32>(
            std::ranges::find_if(kOpcodes, [this](const char* name) { return m_opcode.starts_with(name); }) -
            kOpcodes.begin());
        return static_cast<Verb>(
            index + (index == kOpcodes.size() ? m_lowering.choice({"eq", "ne", "lt", "le", "gt", "ge"}) : 0));
    }

    Operand bare(std::size_t index) const {
        Operand operand = m_lowering.operand(index);
        operand.name.resize(std::min(operand.name.find('.'), operand.name.size()));
        operand.negated = false;
        return operand;
    }

    /// The "b10" of "%r1.b10", or nothing. Its digits must be below `limit`.
    std::string suffix(std::size_t index, unsigned limit) const {
        const std::string& name = m_lowering.operand(index).name;
        const std::string text = name.substr(std::min(bare(index).name.size() + 1, name.size()));
        const auto isValid = [limit](char c) { return isDigit(c) && static_cast<unsigned>(c - '0') < limit; };
        if (!text.empty() &&
            (text.size() < 2 || text.size() > m_elements + 1 || !std::all_of(text.begin() + 1, text.end(), isValid) ||
             (m_elements == 1 && text[0] == 'h' && text[1] > '1')))
            m_lowering.refuse("a selector is wrong");
        return text;
    }

    U16 selector(std::size_t index, U16 simdDefault) const {
        const std::string text = suffix(index, m_elements == 1 ? 4 : 2 * m_elements);
        if (text.empty())
            return m_elements == 1 ? kWholeWord : simdDefault;
        const auto digits = static_cast<U16>(std::stoul(text.substr(1), nullptr, 16));
        return m_elements == 1 ? digits + (text[0] == 'h' ? 8 : 4) : digits;
    }

    unsigned destinationMask() const {
        const std::string text = suffix(0, m_elements);
        unsigned mask = text.empty() ? (1U << m_elements) - 1 : 0;
        for (std::size_t i = 1; i < text.size(); ++i)
            mask |= 1U << (text[i] - '0');
        return mask;
    }

    Lowering& m_lowering;
    std::string_view m_opcode;
    unsigned m_elements;
};

} // namespace

InstructionDefs videoInstructions() {
    const auto lower = [](Lowering& lowering) { VideoLowering(lowering).lower(); };
    InstructionDefs rows{
        {"vshl", "sat clamp wrap add min max", "Shifts a selected part of a word left.", {}, lower},
        {"vshr", "sat clamp wrap add min max", "Shifts a selected part of a word right.", {}, lower},
        {"vmad", "sat po shr7 shr15", "Multiplies selected parts of words, adds c, and scales.", {}, lower},
    };
    for (const char* name : {"vadd", "vsub", "vabsdiff", "vmin", "vmax"})
        rows.push_back({name, "sat add min max", "Arithmetic on selected parts of words, combined with c.", {}, lower});
    for (const char* name : {"vadd2", "vsub2", "vabsdiff2", "vmin2", "vmax2", "vavrg2", "vadd4", "vsub4", "vabsdiff4",
                             "vmin4", "vmax4", "vavrg4"})
        rows.push_back({name, "sat add", "Arithmetic on two halves or four bytes at once.", {}, lower});
    for (const char* name : {"vset", "vset2", "vset4"})
        rows.push_back(
            {name, "eq ne lt le gt ge add min max", "Compares parts of words into ones and zeros.", {}, lower});
    return rows;
}

} // namespace kpad::engine
