#include "core/shim/memory.h"

#include "core/base/error.h"
#include "core/platform/host.h"
#include "core/shim/refusal.h"

namespace kpad::shim {
namespace {

using Kind = MemoryBlock::Kind;

/// What the engine's messages call memory that no argument of the launch points to.
constexpr const char* kUnnamed = "buffer";

} // namespace

std::uint64_t Memory::totalBytes() {
    static const std::uint64_t total = std::min(physicalMemoryBytes(), engine::kSlotSize) / 2;
    return total;
}

const MemoryBlock& Memory::allocate(Kind kind, const Context& owner, std::uint64_t bytes, unsigned flags) {
    require(bytes != 0);
    MemoryBlock block{.kind = kind, .owner = &owner, .flags = flags};
    if (kind == Kind::Device) {
        require(bytes <= freeBytes(owner.device), CUDA_ERROR_OUT_OF_MEMORY);
        try {
            block.address = m_space.allocate(kUnnamed, bytes);
        } catch (const Error&) {
            throw ApiError{CUDA_ERROR_OUT_OF_MEMORY};
        }
        block.bytes = {m_space.at(block.address).region.host, bytes};
        m_usedBytes[owner.device] += bytes;
    } else {
        std::byte* memory = m_hostPages.allocate(kUnnamed, bytes);
        require(memory != nullptr, CUDA_ERROR_OUT_OF_MEMORY);
        block.bytes = {memory, bytes};
        block.address = block.hostAddress();
    }
    return adopt(block);
}

const MemoryBlock& Memory::adopt(MemoryBlock block) {
    block.id = ++m_latestId;
    if (block.address == 0) {
        // An address that is aligned on the device must be aligned on the host too.
        constexpr std::uint64_t kAlignment = 256;
        engine::Region& region = m_space.at(m_space.map(kUnnamed, block.bytes)).region;
        block.address = region.start += block.kind == Kind::Registered ? block.hostAddress() % kAlignment : 0;
    }
    if (block.kind == Kind::Registered)
        m_blocks[block.hostAddress()] = block;
    return m_blocks[block.address] = block;
}

MemoryBlock Memory::withdraw(const MemoryBlock& block) {
    const MemoryBlock withdrawn = block;
    m_blocks.erase(withdrawn.address);
    if (withdrawn.kind == Kind::Registered)
        m_blocks.erase(withdrawn.hostAddress());
    if (withdrawn.kind == Kind::Device)
        m_usedBytes[withdrawn.owner->device] -= withdrawn.bytes.size();
    return withdrawn;
}

std::vector<MemoryBlock> Memory::withdrawAll(const Context& owner) {
    std::vector<MemoryBlock> blocks;
    for (const auto& [address, block] : m_blocks)
        if (block.owner == &owner && address == block.address)
            blocks.push_back(block);
    for (const MemoryBlock& block : blocks)
        withdraw(block);
    return blocks;
}

void Memory::release(const MemoryBlock& block) {
    if (block.kind == Kind::Managed || block.kind == Kind::Pinned)
        m_hostPages.release(block.bytes);
    else
        m_space.release(block.address);
}

const MemoryBlock* Memory::find(std::uint64_t pointer) const {
    const auto next = m_blocks.upper_bound(pointer);
    if (next == m_blocks.begin())
        return nullptr;
    const auto& [start, block] = *std::prev(next);
    return pointer == start || pointer - start < block.bytes.size() ? &block : nullptr;
}

bool Memory::overlaps(std::uint64_t pointer, std::uint64_t bytes) const {
    const auto next = m_blocks.upper_bound(pointer);
    return find(pointer) || (next != m_blocks.end() && next->first - pointer < bytes);
}

std::byte* Memory::resolve(std::uint64_t pointer, std::uint64_t bytes) const {
    const MemoryBlock& block = given(find(pointer));
    require(bytes <= block.bytes.size() - block.offsetOf(pointer));
    return block.bytes.data() + block.offsetOf(pointer);
}

std::vector<std::uint64_t> Memory::foreignTo(const Context& context) const {
    std::vector<std::uint64_t> addresses;
    for (const auto& [address, block] : m_blocks)
        if (block.kind == Kind::Device && block.owner != &context && !context.peers.contains(block.owner->handle))
            addresses.push_back(address);
    return addresses;
}

} // namespace kpad::shim
