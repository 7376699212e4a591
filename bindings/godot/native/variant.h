// Godot's values, over the C interface of GDExtension. The addon has only one native class, whose
// methods all take and return variants, so it needs no more of a binding than this.
#pragma once

#include <gdextension_interface.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace godot {

/// Before all else.
void connect(GDExtensionInterfaceGetProcAddress get_address);
GDExtensionInterfaceFunctionPtr function_named(const char* name);

/// One of the engine's functions, which is looked up once.
template <class Function>
Function engine_function(const char* name) {
  return reinterpret_cast<Function>(function_named(name));
}

/// A `StringName`.
class Name {
 public:
  explicit Name(const char* text);
  Name(const Name&) = delete;
  Name& operator=(const Name&) = delete;
  ~Name();

  void* raw() const { return &storage_; }

 private:
  mutable void* storage_ = nullptr;
};

class Variant {
 public:
  using Type = GDExtensionVariantType;
  using Members = std::vector<std::pair<const char*, Variant>>;

  Variant() = default;  ///< null
  Variant(const Variant& other) : Variant(copy_of(other.raw())) {}
  Variant(Variant&& other) noexcept : storage_(std::exchange(other.storage_, {})) {}
  Variant& operator=(const Variant&) = delete;
  ~Variant();

  static Variant copy_of(GDExtensionConstVariantPtr raw);
  static Variant boolean(bool value);
  static Variant integer(int64_t value);
  static Variant real(double value);
  static Variant text(std::string_view value);
  static Variant point(float x, float y);
  static Variant bytes(std::string_view value);
  static Variant array(const std::vector<Variant>& items);
  static Variant dictionary(const Members& members);
  /// A `PackedFloat32Array` of this length, whose numbers the caller then writes to `values`.
  static Variant reals(size_t count, std::span<float>& values);

  /// Calls a static method of one of the engine's classes. `hash` is that of its signature.
  static Variant call_static(const char* type, const char* method, int64_t hash,
                             const Variant& argument);

  Type type() const;
  bool is_null() const { return type() == GDEXTENSION_VARIANT_TYPE_NIL; }
  bool is_number() const;
  bool is_text() const;
  /// Packed or not.
  bool is_array() const { return type() >= GDEXTENSION_VARIANT_TYPE_ARRAY; }
  bool is_dictionary() const { return type() == GDEXTENSION_VARIANT_TYPE_DICTIONARY; }
  bool is_bytes() const { return type() == GDEXTENSION_VARIANT_TYPE_PACKED_BYTE_ARRAY; }

  int64_t as_integer() const;
  double as_real() const;
  std::string as_text() const;
  /// They last as long as this does.
  std::string_view as_bytes() const;
  std::vector<Variant> as_array() const;
  std::vector<std::pair<Variant, Variant>> as_dictionary() const;

  /// Gives it to the engine. `to` must hold null.
  void move_to(GDExtensionVariantPtr to) &&;
  /// The `String`, packed array or the like that it holds.
  void* contents() const;

 private:
  static Variant empty(Type type);
  static Variant from(Type type, void* value);
  template <class Value>
  Value to(Type type) const;
  Variant call(const char* method, std::initializer_list<const Variant*> arguments = {}) const;
  size_t size() const { return static_cast<size_t>(call("size").as_integer()); }
  void resize(size_t count) const;
  void* raw() const { return storage_.data(); }

  /// All zeros is null.
  mutable std::array<uint64_t, 3> storage_ = {};
};

}  // namespace godot
