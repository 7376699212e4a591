#include <windows.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <cwchar>
#include <thread>

#include "host/platform/system.h"

namespace droves {

int usable_cores() {
  DWORD_PTR allowed = 0;
  DWORD_PTR all = 0;
  // The masks cover one group of 64 processors, so they count only if some are left out.
  if (GetProcessAffinityMask(GetCurrentProcess(), &allowed, &all) != 0 && allowed != all)
    return std::max(1, std::popcount(allowed));
  return std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
}

std::optional<uint64_t> address_space_limit() { return std::nullopt; }

std::optional<uint64_t> reported_free_memory() {
  MEMORYSTATUSEX status = {};
  status.dwLength = sizeof status;
  if (GlobalMemoryStatusEx(&status) == 0) return std::nullopt;
  // The second is what the process may still commit.
  return std::min(status.ullAvailPhys, status.ullAvailPageFile);
}

// Windows gives large pages only to a process with a privilege for them.
void prefer_huge_pages(void* /*memory*/, size_t /*bytes*/) {}

}  // namespace droves

#ifdef __MINGW32__
// GCC 12 widens the name of a file through `mbrtowc`, which in MinGW knows no UTF-8. The linker
// sends those calls here. A letter of four bytes takes two calls, one for each surrogate.
extern "C" size_t __wrap_mbrtowc(wchar_t* wide, const char* text, size_t size,
                                 std::mbstate_t* state) {
  constexpr auto kIncomplete = static_cast<size_t>(-2);
  if (text == nullptr) return 0;
  if (size == 0) return kIncomplete;
  std::array<wchar_t, 2> units = {};
  size_t used = 1;
  if (state != nullptr) std::memcpy(units.data(), state, sizeof(wchar_t));
  if (units[0] == 0) {
    used = static_cast<size_t>(std::clamp(std::countl_one(static_cast<uint8_t>(*text)), 1, 4));
    if (size < used) return kIncomplete;
    if (MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text, static_cast<int>(used),
                            units.data(), 2) == 0) {
      units = {L'\xfffd', 0};
      used = 1;
    }
    if (units[1] != 0) --used;  // The last byte is left for the second call.
  }
  if (state != nullptr) std::memcpy(state, &units[1], sizeof(wchar_t));
  if (wide != nullptr) *wide = units[0];
  return units[0] == 0 ? 0 : used;
}
#endif
