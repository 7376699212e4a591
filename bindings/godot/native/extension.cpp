// The entry point of the GDExtension, which registers the class `Droves` with its methods and
// constants.
#include <exception>

#include "bindings/godot/native/methods.h"

namespace godot {
namespace {

constexpr const char* kClass = "Droves";
constexpr const char* kBase = "RefCounted";

struct Constant {
  const char* name;
  int64_t value;
};

#define DROVES_CONSTANT(NAME) \
  Constant { #NAME, DROVES_##NAME }
// clang-format off
constexpr std::array kConstants = {
    DROVES_CONSTANT(OPTION_BACKEND), DROVES_CONSTANT(OPTION_THREADS), DROVES_CONSTANT(OPTION_MEMORY_LIMIT),
    DROVES_CONSTANT(OPTION_RECORD_INPUTS), DROVES_CONSTANT(OPTION_KEEP_HISTORY), DROVES_CONSTANT(OPTION_CHECKPOINT_TICKS),
    DROVES_CONSTANT(SHAPE_DISC), DROVES_CONSTANT(SHAPE_SQUARE), DROVES_CONSTANT(SHAPE_TRIANGLE), DROVES_CONSTANT(SHAPE_DIAMOND),
    DROVES_CONSTANT(BORN), DROVES_CONSTANT(DIED), DROVES_CONSTANT(ACTION_BEGAN), DROVES_CONSTANT(ACTION_ENDED), DROVES_CONSTANT(EMITTED),
    DROVES_CONSTANT(FINISHED), DROVES_CONSTANT(INTERRUPTED), DROVES_CONSTANT(NO_TARGET), DROVES_CONSTANT(WHEN_FAILED),
    DROVES_CONSTANT(KEEP_FAILED), DROVES_CONSTANT(NO_SEAT), DROVES_CONSTANT(LOST_CLAIM), DROVES_CONSTANT(LOST_KILL),
    DROVES_CONSTANT(OUT_OF_PATIENCE)};
// clang-format on

void call_method(void* method, GDExtensionClassInstancePtr instance,
                 const GDExtensionConstVariantPtr* arguments, GDExtensionInt count,
                 GDExtensionVariantPtr result, GDExtensionCallError* error) {
  error->error = GDEXTENSION_CALL_OK;
  auto& self = *static_cast<Instance*>(instance);
  try {
    Arguments given({arguments, static_cast<size_t>(count)});
    static_cast<const Method*>(method)->body(self, given).move_to(result);
  } catch (const std::exception& failure) {
    self.error = failure.what();
  }
}

GDExtensionObjectPtr make_instance(void* /*data*/, GDExtensionBool /*should_notify*/) try {
  auto* instance = new Instance;
  GDExtensionObjectPtr object = engine_function<GDExtensionInterfaceClassdbConstructObject2>(
      "classdb_construct_object2")(Name(kBase).raw());
  engine_function<GDExtensionInterfaceObjectSetInstance>("object_set_instance")(
      object, Name(kClass).raw(), instance);
  return object;
} catch (const std::exception&) {
  return nullptr;
}

void free_instance(void* /*data*/, GDExtensionClassInstancePtr instance) {
  delete static_cast<Instance*>(instance);
}

/// Each takes any arguments, and returns any variant.
void register_methods(GDExtensionClassLibraryPtr library) {
  constexpr uint32_t kNilIsVariant = 1U << 17U;  // PROPERTY_USAGE_NIL_IS_VARIANT
  const auto add = engine_function<GDExtensionInterfaceClassdbRegisterExtensionClassMethod>(
      "classdb_register_extension_class_method");
  const Name nameless("");
  const Variant no_hint = Variant::text("");
  GDExtensionPropertyInfo result = {GDEXTENSION_VARIANT_TYPE_NIL, nameless.raw(), nameless.raw(), 0,
                                    no_hint.contents(),           kNilIsVariant};
  for (const Method& method : methods()) {
    const Name name(method.name);
    GDExtensionClassMethodInfo info = {};
    info.name = name.raw();
    info.method_userdata = const_cast<Method*>(&method);
    info.call_func = call_method;
    info.method_flags = GDEXTENSION_METHOD_FLAG_NORMAL | GDEXTENSION_METHOD_FLAG_VARARG;
    info.has_return_value = 1;
    info.return_value_info = &result;
    add(library, Name(kClass).raw(), &info);
  }
}

void initialise(void* library, GDExtensionInitializationLevel level) {
  if (level != GDEXTENSION_INITIALIZATION_SCENE) return;
  GDExtensionClassCreationInfo4 info = {};
  info.is_exposed = 1;
  info.create_instance_func = make_instance;
  info.free_instance_func = free_instance;
  engine_function<GDExtensionInterfaceClassdbRegisterExtensionClass4>(
      "classdb_register_extension_class4")(library, Name(kClass).raw(), Name(kBase).raw(), &info);
  register_methods(library);
  const auto add =
      engine_function<GDExtensionInterfaceClassdbRegisterExtensionClassIntegerConstant>(
          "classdb_register_extension_class_integer_constant");
  for (const auto& [name, value] : kConstants)
    add(library, Name(kClass).raw(), Name("").raw(), Name(name).raw(), value, 0);
}

void finalise(void* library, GDExtensionInitializationLevel level) {
  if (level != GDEXTENSION_INITIALIZATION_SCENE) return;
  engine_function<GDExtensionInterfaceClassdbUnregisterExtensionClass>(
      "classdb_unregister_extension_class")(library, Name(kClass).raw());
}

}  // namespace
}  // namespace godot

#ifdef _WIN32
#define DROVES_GODOT_ENTRY extern "C" __declspec(dllexport)
#else
#define DROVES_GODOT_ENTRY extern "C" __attribute__((visibility("default")))
#endif

DROVES_GODOT_ENTRY GDExtensionBool droves_godot_init(GDExtensionInterfaceGetProcAddress get_address,
                                                     GDExtensionClassLibraryPtr library,
                                                     GDExtensionInitialization* initialisation) {
  godot::connect(get_address);
  *initialisation = {GDEXTENSION_INITIALIZATION_SCENE, library, godot::initialise, godot::finalise};
  return 1;
}
