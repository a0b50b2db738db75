#pragma once

#include "core/shim/refusal.h"

#include <cstdint>
#include <map>
#include <memory>

namespace kpad::shim {

/// No number is given out twice, so a stale handle, or one of another kind, is always recognised.
inline std::uintptr_t nextHandle() {
    static std::uintptr_t latest = 0x10000;
    return latest += 16;
}

/// The live objects of one kind.
template <class Handle, class Object, CUresult kUnknown = CUDA_ERROR_INVALID_HANDLE>
class Handles {
public:
    Handle add(std::shared_ptr<Object> object) {
        return m_objects.emplace(reinterpret_cast<Handle>(nextHandle()), std::move(object)).first->first;
    }
    Handle add(Object object) { return add(std::make_shared<Object>(std::move(object))); }

    bool has(Handle handle) const { return m_objects.contains(handle); }
    std::shared_ptr<Object> at(Handle handle) const {
        require(has(handle), kUnknown);
        return m_objects.at(handle);
    }
    std::shared_ptr<Object> take(Handle handle) {
        require(has(handle), kUnknown);
        return m_objects.extract(handle).mapped();
    }
    template <class Predicate>
    void eraseIf(const Predicate& predicate) {
        std::erase_if(m_objects, [&](const auto& entry) { return predicate(*entry.second); });
    }
    const std::map<Handle, std::shared_ptr<Object>>& all() const { return m_objects; }

private:
    std::map<Handle, std::shared_ptr<Object>> m_objects;
};

} // namespace kpad::shim
