#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <ctime>
#include <string_view>

#include "host/platform/terminal.h"

namespace droves {
namespace {

constexpr int64_t kNever = -1;
constexpr int64_t kPatienceMilliseconds = 1000;

std::atomic<int64_t> first_interrupt = kNever;
static_assert(std::atomic<int64_t>::is_always_lock_free, "a signal handler may take no lock");

// One key press can arrive twice, from the terminal and from a parent such as `timeout`. A hang-up
// never means that somebody has lost patience.
void on_interrupt(int signal) {
  timespec time = {};
  clock_gettime(CLOCK_MONOTONIC, &time);
  const int64_t now = int64_t{time.tv_sec} * 1000 + time.tv_nsec / 1'000'000;
  int64_t first = kNever;
  if (first_interrupt.compare_exchange_strong(first, now)) return;
  if (signal != SIGHUP && now - first >= kPatienceMilliseconds) _exit(128 + signal);
}

void handle(int signal, void (*handler)(int)) {
  struct sigaction action = {};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  sigaction(signal, &action, nullptr);
}

}  // namespace

bool is_terminal(std::FILE* stream) {
  const char* type = std::getenv("TERM");
  return isatty(fileno(stream)) != 0 && (type == nullptr || std::string_view(type) != "dumb");
}

size_t terminal_width(std::FILE* stream) {
  winsize size = {};
  return ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 && size.ws_col != 0 ? size.ws_col : 80;
}

void prepare_streams() {
  handle(SIGPIPE, SIG_IGN);
  handle(SIGXFSZ, SIG_IGN);
  // An output file would otherwise take a closed stream's number, and get its text.
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDONLY);
  }
}

void catch_interrupts() {
  handle(SIGINT, on_interrupt);
  handle(SIGTERM, on_interrupt);
  struct sigaction inherited = {};
  sigaction(SIGHUP, nullptr, &inherited);
  const bool is_under_nohup = inherited.sa_handler == SIG_IGN;
  if (!is_under_nohup) handle(SIGHUP, on_interrupt);
}

bool interrupted() { return first_interrupt != kNever; }

}  // namespace droves
