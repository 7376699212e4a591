#include <fcntl.h>
#include <io.h>
#include <windows.h>

#include <atomic>
#include <cstdint>
#include <cstdlib>

#include "host/platform/terminal.h"

namespace droves {
namespace {

constexpr int64_t kNever = -1;
constexpr int64_t kPatienceMilliseconds = 1000;
constexpr int kInterruptedExit = 130;

std::atomic<int64_t> first_interrupt = kNever;

HANDLE handle_of(std::FILE* stream) {
  return reinterpret_cast<HANDLE>(_get_osfhandle(_fileno(stream)));
}

BOOL WINAPI on_interrupt(DWORD event) {
  if (event != CTRL_C_EVENT && event != CTRL_BREAK_EVENT) return FALSE;
  const auto now = static_cast<int64_t>(GetTickCount64());
  int64_t first = kNever;
  if (!first_interrupt.compare_exchange_strong(first, now) && now - first >= kPatienceMilliseconds)
    _exit(kInterruptedExit);
  return TRUE;
}

}  // namespace

// An old console cannot be made to follow the codes that redraw a line.
bool is_terminal(std::FILE* stream) {
  DWORD mode = 0;
  return GetConsoleMode(handle_of(stream), &mode) != 0 &&
         SetConsoleMode(handle_of(stream), mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING) != 0;
}

size_t terminal_width(std::FILE* stream) {
  CONSOLE_SCREEN_BUFFER_INFO screen = {};
  if (GetConsoleScreenBufferInfo(handle_of(stream), &screen) == 0) return 80;
  return static_cast<size_t>(screen.srWindow.Right - screen.srWindow.Left + 1);
}

// A failed write is never fatal here. But lines would gain a CR, and UTF-8 would show as nonsense.
void prepare_streams() {
  _setmode(_fileno(stdout), _O_BINARY);
  _setmode(_fileno(stderr), _O_BINARY);
  static const UINT code_page = GetConsoleOutputCP();
  if (SetConsoleOutputCP(CP_UTF8) != 0) std::atexit([] { SetConsoleOutputCP(code_page); });
}

void catch_interrupts() { SetConsoleCtrlHandler(on_interrupt, TRUE); }

bool interrupted() { return first_interrupt != kNever; }

}  // namespace droves
