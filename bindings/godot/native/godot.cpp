#include "bindings/godot/native/godot.h"

#include <cstring>

namespace godot {
namespace {

using Function = void (*)();

struct CoreHead {
  Api api;
  unsigned extension_count;
  const Api* const* extensions;
};

// The functions follow the head of their table.
const Function* core = nullptr;
const Function* native_script = nullptr;

/// Places in the core table. Each is the name of the function, less "godot_".
enum Core : uint16_t {
  kArrayNew = 323,
  kArrayGet = 333,
  kArrayAppend = 336,
  kArraySize = 356,
  kArrayDestroy = 361,
  kDictionaryNew = 362,
  kDictionaryDestroy = 364,
  kDictionaryKeys = 372,
  kDictionaryValues = 373,
  kDictionarySet = 375,
  kVariantGetType = 507,
  kVariantNewCopy = 508,
  kVariantNewBool = 510,
  kVariantNewInt = 512,
  kVariantNewReal = 513,
  kVariantNewString = 514,
  kVariantNewDictionary = 528,
  kVariantNewArray = 529,
  kVariantAsInt = 539,
  kVariantAsReal = 540,
  kVariantAsString = 541,
  kVariantAsDictionary = 555,
  kVariantAsArray = 556,
  kVariantAsPoolByteArray = 557,
  kVariantDestroy = 570,
  kCharStringGetData = 572,
  kCharStringDestroy = 573,
  kStringUtf8 = 678,
  kStringCharsToUtf8WithLen = 682,
  kStringDestroy = 721,
};

/// The same for the functions of one type of pooled array.
struct Pool {
  uint16_t make, resize, size, destroy, write, pointer, end_write, to_variant;
};
constexpr Pool kBytes = {155, 164, 169, 170, 166, 296, 298, 530};
constexpr Pool kReals = {187, 196, 201, 202, 198, 304, 306, 532};

enum Type : uint8_t { kNil, kBool, kInt, kReal, kString, kDictionary = 18, kArray, kByteArray };

template <class Result = void, class... Arguments>
Result call(uint16_t place, Arguments... arguments) {
  return reinterpret_cast<Result (*)(Arguments...)>(core[place])(arguments...);
}

/// A string, an array or a dictionary.
struct Word {
  void* pointer;
};

class Owned {
 public:
  Owned(Word word, uint16_t destroy) : word_(word), destroy_(destroy) {}
  Owned(uint16_t make, uint16_t destroy) : destroy_(destroy) { call(make, &word_); }
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() { call(destroy_, &word_); }

  Word* get() { return &word_; }

 private:
  Word word_ = {};
  uint16_t destroy_;
};

template <class Use>
void with_contents(const Pool& pool, Owned& array, Use use) {
  void* const access = call<void*>(pool.write, array.get());
  use(call<void*>(pool.pointer, access));
  call(pool.end_write, access);
}

template <class Item>
void make_pooled(const Pool& pool, std::span<const Item> items, RawVariant& to) {
  Owned array(pool.make, pool.destroy);
  call(pool.resize, array.get(), static_cast<int>(items.size()));
  if (!items.empty())
    with_contents(pool, array,
                  [&](void* first) { std::memcpy(first, items.data(), items.size_bytes()); });
  call(pool.to_variant, &to, array.get());
}

std::vector<Variant> items_of(Word word) {
  Owned array(word, kArrayDestroy);
  std::vector<Variant> items;
  for (int i = 0; i < call<int>(kArraySize, array.get()); ++i) {
    alignas(8) auto item = call<RawVariant>(kArrayGet, array.get(), i);
    items.push_back(Variant::copy_of(item));
    call(kVariantDestroy, &item);
  }
  return items;
}

template <class Pointer>
struct Callback {
  Pointer function;
  void* data = nullptr;
  void (*free_data)(void*) = nullptr;
};

}  // namespace

void meet(const Greeting& greeting) {
  constexpr unsigned kNativeScript = 1;
  const auto* head = reinterpret_cast<const CoreHead*>(greeting.core);
  core = reinterpret_cast<const Function*>(head + 1);
  for (const Api* extension : std::span(head->extensions, head->extension_count)) {
    if (extension->type == kNativeScript)
      native_script = reinterpret_cast<const Function*>(extension + 1);
  }
}

Variant::Variant(const Variant& other) { call(kVariantNewCopy, &raw_, &other.raw_); }

Variant::~Variant() { call(kVariantDestroy, &raw_); }

Variant Variant::copy_of(const RawVariant& raw) {
  Variant made;
  call(kVariantNewCopy, &made.raw_, &raw);
  return made;
}

Variant Variant::boolean(bool value) {
  Variant made;
  call(kVariantNewBool, &made.raw_, value);
  return made;
}

Variant Variant::integer(int64_t value) {
  Variant made;
  call(kVariantNewInt, &made.raw_, value);
  return made;
}

Variant Variant::real(double value) {
  Variant made;
  call(kVariantNewReal, &made.raw_, value);
  return made;
}

Variant Variant::text(std::string_view value) {
  Owned string(call<Word>(kStringCharsToUtf8WithLen, value.data(), static_cast<int>(value.size())),
               kStringDestroy);
  Variant made;
  call(kVariantNewString, &made.raw_, string.get());
  return made;
}

Variant Variant::bytes(std::string_view value) {
  Variant made;
  make_pooled<char>(kBytes, value, made.raw_);
  return made;
}

Variant Variant::reals(std::span<const float> values) {
  Variant made;
  make_pooled(kReals, values, made.raw_);
  return made;
}

Variant Variant::array(const std::vector<Variant>& items) {
  Owned array(kArrayNew, kArrayDestroy);
  for (const Variant& item : items) call(kArrayAppend, array.get(), &item.raw_);
  Variant made;
  call(kVariantNewArray, &made.raw_, array.get());
  return made;
}

Variant Variant::dictionary(const std::vector<std::pair<const char*, Variant>>& members) {
  Owned dictionary(kDictionaryNew, kDictionaryDestroy);
  for (const auto& [name, value] : members) {
    const Variant key = text(name);
    call(kDictionarySet, dictionary.get(), &key.raw_, &value.raw_);
  }
  Variant made;
  call(kVariantNewDictionary, &made.raw_, dictionary.get());
  return made;
}

int Variant::type() const { return call<int>(kVariantGetType, &raw_); }
bool Variant::is_null() const { return type() == kNil; }
bool Variant::is_number() const { return type() >= kBool && type() <= kReal; }
bool Variant::is_text() const { return type() == kString; }
bool Variant::is_array() const { return type() == kArray; }
bool Variant::is_dictionary() const { return type() == kDictionary; }
bool Variant::is_bytes() const { return type() == kByteArray; }

int64_t Variant::as_integer() const { return call<int64_t>(kVariantAsInt, &raw_); }
double Variant::as_real() const { return call<double>(kVariantAsReal, &raw_); }

std::string Variant::as_text() const {
  Owned string(call<Word>(kVariantAsString, &raw_), kStringDestroy);
  Owned utf8(call<Word>(kStringUtf8, string.get()), kCharStringDestroy);
  return call<const char*>(kCharStringGetData, utf8.get());
}

std::string Variant::as_bytes() const {
  Owned array(call<Word>(kVariantAsPoolByteArray, &raw_), kBytes.destroy);
  std::string copy(call<int>(kBytes.size, array.get()), '\0');
  if (!copy.empty())
    with_contents(kBytes, array,
                  [&](void* first) { std::memcpy(copy.data(), first, copy.size()); });
  return copy;
}

std::vector<Variant> Variant::as_array() const {
  return items_of(call<Word>(kVariantAsArray, &raw_));
}

std::vector<std::pair<Variant, Variant>> Variant::as_dictionary() const {
  Owned dictionary(call<Word>(kVariantAsDictionary, &raw_), kDictionaryDestroy);
  const std::vector<Variant> keys = items_of(call<Word>(kDictionaryKeys, dictionary.get()));
  const std::vector<Variant> values = items_of(call<Word>(kDictionaryValues, dictionary.get()));
  std::vector<std::pair<Variant, Variant>> members;
  for (size_t i = 0; i < keys.size(); ++i) members.emplace_back(keys[i], values[i]);
  return members;
}

void register_class(void* library, const char* name, Constructor make, Destructor destroy) {
  using Register =
      void (*)(void*, const char*, const char*, Callback<Constructor>, Callback<Destructor>);
  reinterpret_cast<Register>(native_script[0])(library, name, "Reference", {make}, {destroy});
}

void register_method(void* library, const char* of_class, const char* name, Method method,
                     void* data) {
  struct Attributes {
    int remote_calls = 0;
  };
  using Register = void (*)(void*, const char*, const char*, Attributes, Callback<Method>);
  reinterpret_cast<Register>(native_script[2])(library, of_class, name, {}, {method, data});
}

}  // namespace godot
