#pragma once

#include "core/base/basics.h"

#include <boost/pfr/core.hpp>
#include <nlohmann/json.hpp>
#include <optional>
#include <variant>

// Plain values to JSON and back. A struct is the array of its fields, which Boost.PFR finds, so this form suits
// messages between processes of one version, and nothing that is stored.
namespace kpad {

template <class T, template <class...> class Template>
constexpr bool kIsInstance = false;
template <template <class...> class Template, class... Arguments>
constexpr bool kIsInstance<Template<Arguments...>, Template> = true;

template <class T>
nlohmann::json toJson(const T& value) {
    auto items = nlohmann::json::array();
    const auto add = [&items](const auto& item) { items.push_back(toJson(item)); };
    if constexpr (std::is_same_v<T, Bytes>) {
        const auto* start = reinterpret_cast<const std::uint8_t*>(value.data());
        items = nlohmann::json::binary({start, start + value.size()});
    } else if constexpr (std::is_scalar_v<T> || std::is_same_v<T, std::string>) {
        items = value;
    } else if constexpr (kIsInstance<T, std::optional>) {
        items = value ? toJson(*value) : nullptr;
    } else if constexpr (kIsInstance<T, std::variant>) {
        add(value.index());
        std::visit(add, value);
    } else if constexpr (kIsInstance<T, std::pair>) {
        add(value.first);
        add(value.second);
    } else if constexpr (std::ranges::range<T>) {
        std::ranges::for_each(value, add);
    } else {
        boost::pfr::for_each_field(value, add);
    }
    return items;
}

/// Throws nlohmann::json::exception or std::out_of_range if the JSON is no such value. `check` is shown each struct
/// and enumerator once it is read.
template <class T, class Check>
void fromJson(const nlohmann::json& json, T& value, const Check& check) {
    std::size_t next = 0;
    const auto take = [&](auto& item) { fromJson(json.at(next++), item, check); };
    if constexpr (std::is_same_v<T, Bytes>) {
        const auto raw = std::as_bytes(std::span(json.get_binary()));
        value.assign(raw.begin(), raw.end());
    } else if constexpr (std::is_same_v<T, bool> || std::is_floating_point_v<T> || std::is_same_v<T, std::string>) {
        json.get_to(value);
    } else if constexpr (std::is_integral_v<T>) { // The library would cast any number to any integer.
        if (json.is_number_unsigned() ? !std::in_range<T>(json.get<std::uint64_t>())
                                      : !json.is_number_integer() || !std::in_range<T>(json.get<std::int64_t>()))
            throw std::out_of_range("a number is out of range");
        json.get_to(value);
    } else if constexpr (std::is_enum_v<T>) {
        std::underlying_type_t<T> number{};
        fromJson(json, number, check);
        check(value = static_cast<T>(number));
    } else if constexpr (kIsInstance<T, std::optional>) {
        if (!json.is_null())
            fromJson(json, value.emplace(), check);
    } else if constexpr (kIsInstance<T, std::variant>) {
        [&]<std::size_t... kinds>(std::index_sequence<kinds...>) {
            value = std::array{T(std::in_place_index<kinds>)...}.at(json.at(next++).get<std::size_t>());
        }(std::make_index_sequence<std::variant_size_v<T>>());
        std::visit(take, value);
    } else if constexpr (requires { typename T::mapped_type; }) {
        for (const nlohmann::json& entry : json.get_ref<const nlohmann::json::array_t&>()) {
            typename T::key_type key{};
            fromJson(entry.at(0), key, check);
            fromJson(entry.at(1), value[key] = {}, check);
        }
    } else if constexpr (requires { value.clear(), value.begin(); }) {
        for (value.clear(); next < json.get_ref<const nlohmann::json::array_t&>().size();) {
            typename T::value_type item{};
            take(item);
            value.insert(value.end(), std::move(item));
        }
    } else if constexpr (std::ranges::range<T>) {
        std::ranges::for_each(value, take);
    } else {
        boost::pfr::for_each_field(value, take);
        check(value);
    }
}

} // namespace kpad
