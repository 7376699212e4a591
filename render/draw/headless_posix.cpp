// An OpenGL context that needs no display, through EGL.
#include "render/draw/gl.h"

#include <EGL/egl.h>
#include <EGL/eglext.h>

#include <array>

namespace droves::render {
namespace {

/// Each graphics device, then Mesa's platform for machines that have none.
std::vector<EGLDisplay> candidate_displays() {
  std::array<EGLDeviceEXT, 16> devices = {};
  EGLint count = 0;
  const auto list_devices =
      reinterpret_cast<PFNEGLQUERYDEVICESEXTPROC>(eglGetProcAddress("eglQueryDevicesEXT"));
  if (list_devices != nullptr) list_devices(devices.size(), devices.data(), &count);

  std::vector<EGLDisplay> displays;
  for (EGLDeviceEXT device : std::span(devices).first(count)) {
    displays.push_back(eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, device, nullptr));
  }
  displays.push_back(eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, nullptr, nullptr));
  return displays;
}

bool make_current(EGLDisplay display) {
  // The profile is core unless another is asked for.
  constexpr std::array<EGLint, 5> kVersion = {EGL_CONTEXT_MAJOR_VERSION, 3,
                                              EGL_CONTEXT_MINOR_VERSION, 3, EGL_NONE};
  if (!eglInitialize(display, nullptr, nullptr) || !eglBindAPI(EGL_OPENGL_API)) return false;
  EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, nullptr, kVersion.data());
  if (context != nullptr && eglMakeCurrent(display, nullptr, nullptr, context)) return true;
  eglTerminate(display);
  return false;
}

}  // namespace

HeadlessContext::HeadlessContext() {
  const std::vector<EGLDisplay> displays = candidate_displays();
  const auto usable = std::ranges::find_if(displays, make_current);
  if (usable == displays.end()) {
    throw MachineError(
        "no EGL driver here offers OpenGL 3.3. On Debian, libegl-mesa0 and libgl1-mesa-dri give "
        "one that needs no GPU");
  }
  display_ = *usable;
  load_gl(eglGetProcAddress);
}

HeadlessContext::~HeadlessContext() {
  eglMakeCurrent(display_, nullptr, nullptr, nullptr);
  eglTerminate(display_);
}

}  // namespace droves::render
