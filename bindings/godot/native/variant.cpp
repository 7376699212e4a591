#include "bindings/godot/native/variant.h"

#include <algorithm>
#include <cstring>
#include <new>

// The engine's function of this name, which has the type GDExtensionInterfaceTYPE.
#define DROVES_GODOT_CALL(TYPE, NAME)                                                 \
  [] {                                                                                \
    static const auto kFunction = engine_function<GDExtensionInterface##TYPE>(#NAME); \
    return kFunction;                                                                 \
  }()

namespace godot {
namespace {

GDExtensionInterfaceGetProcAddress& address_getter() {
  static GDExtensionInterfaceGetProcAddress getter = nullptr;
  return getter;
}

void destroy_as(Variant::Type type, void* value) {
  DROVES_GODOT_CALL(VariantGetPtrDestructor, variant_get_ptr_destructor)(type)(value);
}

}  // namespace

void connect(GDExtensionInterfaceGetProcAddress get_address) { address_getter() = get_address; }

GDExtensionInterfaceFunctionPtr function_named(const char* name) { return address_getter()(name); }

Name::Name(const char* text) {
  DROVES_GODOT_CALL(StringNameNewWithUtf8Chars, string_name_new_with_utf8_chars)(raw(), text);
}

Name::~Name() { destroy_as(GDEXTENSION_VARIANT_TYPE_STRING_NAME, raw()); }

Variant::~Variant() { DROVES_GODOT_CALL(VariantDestroy, variant_destroy)(raw()); }

Variant Variant::copy_of(GDExtensionConstVariantPtr raw) {
  Variant copy;
  DROVES_GODOT_CALL(VariantNewCopy, variant_new_copy)(copy.raw(), raw);
  return copy;
}

Variant Variant::empty(Type type) {
  Variant made;
  GDExtensionCallError error = {};
  DROVES_GODOT_CALL(VariantConstruct, variant_construct)(type, made.raw(), nullptr, 0, &error);
  return made;
}

Variant Variant::from(Type type, void* value) {
  Variant made;
  const auto constructor_for =
      DROVES_GODOT_CALL(GetVariantFromTypeConstructor, get_variant_from_type_constructor);
  constructor_for(type)(made.raw(), value);
  return made;
}

template <class Value>
Value Variant::to(Type type) const {
  Value value = {};
  const auto constructor_for =
      DROVES_GODOT_CALL(GetVariantToTypeConstructor, get_variant_to_type_constructor);
  constructor_for(type)(&value, raw());
  return value;
}

Variant Variant::boolean(bool value) { return from(GDEXTENSION_VARIANT_TYPE_BOOL, &value); }

Variant Variant::integer(int64_t value) { return from(GDEXTENSION_VARIANT_TYPE_INT, &value); }

Variant Variant::real(double value) { return from(GDEXTENSION_VARIANT_TYPE_FLOAT, &value); }

Variant Variant::point(float x, float y) {
  std::array both = {x, y};
  return from(GDEXTENSION_VARIANT_TYPE_VECTOR2, both.data());
}

Variant Variant::text(std::string_view value) {
  uintptr_t string = 0;
  const auto make =
      DROVES_GODOT_CALL(StringNewWithUtf8CharsAndLen2, string_new_with_utf8_chars_and_len2);
  make(&string, value.data(), std::ssize(value));
  Variant made = from(GDEXTENSION_VARIANT_TYPE_STRING, &string);
  destroy_as(GDEXTENSION_VARIANT_TYPE_STRING, &string);
  return made;
}

Variant Variant::bytes(std::string_view value) {
  Variant made = empty(GDEXTENSION_VARIANT_TYPE_PACKED_BYTE_ARRAY);
  if (value.empty()) return made;
  made.resize(value.size());
  const auto at = DROVES_GODOT_CALL(PackedByteArrayOperatorIndex, packed_byte_array_operator_index);
  std::ranges::copy(value, at(made.contents(), 0));
  return made;
}

Variant Variant::reals(size_t count, std::span<float>& values) {
  Variant made = empty(GDEXTENSION_VARIANT_TYPE_PACKED_FLOAT32_ARRAY);
  values = {};
  if (count == 0) return made;
  made.resize(count);
  const auto at =
      DROVES_GODOT_CALL(PackedFloat32ArrayOperatorIndex, packed_float32_array_operator_index);
  values = {at(made.contents(), 0), count};
  return made;
}

Variant Variant::array(const std::vector<Variant>& items) {
  Variant made = empty(GDEXTENSION_VARIANT_TYPE_ARRAY);
  made.resize(items.size());
  GDExtensionBool is_valid = 0;
  GDExtensionBool is_outside = 0;
  const auto set = DROVES_GODOT_CALL(VariantSetIndexed, variant_set_indexed);
  int64_t place = 0;
  for (const Variant& item : items) set(made.raw(), place++, item.raw(), &is_valid, &is_outside);
  return made;
}

Variant Variant::dictionary(const Members& members) {
  Variant made = empty(GDEXTENSION_VARIANT_TYPE_DICTIONARY);
  GDExtensionBool is_valid = 0;
  const auto set = DROVES_GODOT_CALL(VariantSet, variant_set);
  for (const auto& [key, value] : members) set(made.raw(), text(key).raw(), value.raw(), &is_valid);
  return made;
}

Variant Variant::call_static(const char* type, const char* method, int64_t hash,
                             const Variant& argument) {
  const auto find = DROVES_GODOT_CALL(ClassdbGetMethodBind, classdb_get_method_bind);
  const auto call_bound = DROVES_GODOT_CALL(ObjectMethodBindCall, object_method_bind_call);
  const GDExtensionConstVariantPtr given = argument.raw();
  Variant result;
  GDExtensionCallError error = {};
  call_bound(find(Name(type).raw(), Name(method).raw(), hash), nullptr, &given, 1, result.raw(),
             &error);
  return result;
}

Variant Variant::call(const char* method, std::initializer_list<const Variant*> arguments) const {
  std::vector<GDExtensionConstVariantPtr> given;
  for (const Variant* argument : arguments) given.push_back(argument->raw());
  Variant result;
  GDExtensionCallError error = {};
  const auto call_method = DROVES_GODOT_CALL(VariantCall, variant_call);
  call_method(raw(), Name(method).raw(), given.data(), std::ssize(given), result.raw(), &error);
  return result;
}

void Variant::resize(size_t count) const {
  const Variant length = integer(static_cast<int64_t>(count));
  if (call("resize", {&length}).as_integer() != 0) throw std::bad_alloc();
}

Variant::Type Variant::type() const {
  return DROVES_GODOT_CALL(VariantGetType, variant_get_type)(raw());
}

bool Variant::is_number() const {
  return type() >= GDEXTENSION_VARIANT_TYPE_BOOL && type() <= GDEXTENSION_VARIANT_TYPE_FLOAT;
}

bool Variant::is_text() const {
  return type() == GDEXTENSION_VARIANT_TYPE_STRING ||
         type() == GDEXTENSION_VARIANT_TYPE_STRING_NAME;
}

int64_t Variant::as_integer() const {
  if (type() == GDEXTENSION_VARIANT_TYPE_INT) return to<int64_t>(GDEXTENSION_VARIANT_TYPE_INT);
  constexpr double kLargest = 0x1p62;
  const double number = as_real();
  return number > -kLargest && number < kLargest ? static_cast<int64_t>(number) : -1;
}

double Variant::as_real() const {
  if (type() == GDEXTENSION_VARIANT_TYPE_FLOAT) return to<double>(GDEXTENSION_VARIANT_TYPE_FLOAT);
  if (type() == GDEXTENSION_VARIANT_TYPE_BOOL)
    return to<bool>(GDEXTENSION_VARIANT_TYPE_BOOL) ? 1 : 0;
  return static_cast<double>(to<int64_t>(GDEXTENSION_VARIANT_TYPE_INT));
}

std::string Variant::as_text() const {
  uintptr_t string = 0;
  DROVES_GODOT_CALL(VariantStringify, variant_stringify)(raw(), &string);
  const auto encode = DROVES_GODOT_CALL(StringToUtf8Chars, string_to_utf8_chars);
  std::string utf8(static_cast<size_t>(encode(&string, nullptr, 0)), '\0');
  encode(&string, utf8.data(), std::ssize(utf8));
  destroy_as(GDEXTENSION_VARIANT_TYPE_STRING, &string);
  return utf8;
}

std::string_view Variant::as_bytes() const {
  const size_t count = size();
  if (count == 0) return {};
  const auto at =
      DROVES_GODOT_CALL(PackedByteArrayOperatorIndexConst, packed_byte_array_operator_index_const);
  return {reinterpret_cast<const char*>(at(contents(), 0)), count};
}

std::vector<Variant> Variant::as_array() const {
  std::vector<Variant> items(size());
  GDExtensionBool is_valid = 0;
  GDExtensionBool is_outside = 0;
  const auto get = DROVES_GODOT_CALL(VariantGetIndexed, variant_get_indexed);
  int64_t place = 0;
  for (const Variant& item : items) get(raw(), place++, item.raw(), &is_valid, &is_outside);
  return items;
}

std::vector<std::pair<Variant, Variant>> Variant::as_dictionary() const {
  std::vector<std::pair<Variant, Variant>> members;
  for (const Variant& key : call("keys").as_array()) members.emplace_back(key, call("get", {&key}));
  return members;
}

void Variant::move_to(GDExtensionVariantPtr to) && {
  std::memcpy(to, raw(), sizeof storage_);
  storage_ = {};
}

void* Variant::contents() const {
  const auto getter_for =
      DROVES_GODOT_CALL(GetVariantGetInternalPtrFunc, variant_get_ptr_internal_getter);
  return getter_for(type())(raw());
}

}  // namespace godot
