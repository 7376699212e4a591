// As much of Godot 3's native interface, GDNative 1.0, as the sample needs, so that it builds with
// no headers of Godot's. The engine hands over tables of functions, whose places never change.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace godot {

/// The head of every table.
struct Api {
  unsigned type;
  unsigned major;
  unsigned minor;
  const Api* next;
};

/// What the engine passes to a library as it loads it.
struct Greeting {
  bool in_editor;
  uint64_t hashes[3];
  void* reporters_and_library[3];
  const Api* core;
};

/// Before all else.
void meet(const Greeting& greeting);

/// The engine's own form of a value.
struct RawVariant {
  unsigned char bytes[16 + sizeof(void*)];
};

class Variant {
 public:
  Variant() = default;  ///< null
  Variant(const Variant& other);
  Variant& operator=(const Variant&) = delete;
  ~Variant();

  static Variant copy_of(const RawVariant& raw);
  static Variant boolean(bool value);
  static Variant integer(int64_t value);
  static Variant real(double value);
  static Variant text(std::string_view value);
  static Variant bytes(std::string_view value);
  static Variant reals(std::span<const float> values);
  static Variant array(const std::vector<Variant>& items);
  static Variant dictionary(const std::vector<std::pair<const char*, Variant>>& members);

  bool is_null() const;
  bool is_number() const;
  bool is_text() const;
  bool is_array() const;
  bool is_dictionary() const;
  bool is_bytes() const;

  int64_t as_integer() const;
  double as_real() const;
  std::string as_text() const;
  std::string as_bytes() const;
  std::vector<Variant> as_array() const;
  std::vector<std::pair<Variant, Variant>> as_dictionary() const;

  /// For the engine to own.
  RawVariant release() { return std::exchange(raw_, {}); }

 private:
  int type() const;

  alignas(8) RawVariant raw_ = {};
};

using Constructor = void* (*)(void* object, void* data);
using Destructor = void (*)(void* object, void* data, void* self);
using Method = RawVariant (*)(void* object, void* data, void* self, int count,
                              RawVariant** arguments);

/// Of a class that extends Reference.
void register_class(void* library, const char* name, Constructor make, Destructor destroy);
void register_method(void* library, const char* of_class, const char* name, Method method,
                     void* data);

}  // namespace godot
