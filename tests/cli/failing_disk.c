/* Loaded into the program by LD_PRELOAD. It counts the calls that change the working folder.
 *
 *   DISK_FULL_AT=N   the Nth of them fails, as on a full disk. A rename needs no room, and is
 * spared DISK_KILL_AT=N   the process gets SIGKILL in place of the Nth DISK_STOP_AT=N   it gets
 * SIGSTOP before the Nth DISK_NAMED=1     no file can be made without a name, as on NFS
 */
#define _GNU_SOURCE
#undef _FORTIFY_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#pragma GCC visibility push(default)

static int is_here(const char* path) {
  char here[PATH_MAX];
  return path[0] != '/' || (getcwd(here, sizeof here) && strncmp(path, here, strlen(here)) == 0);
}

static int is_file_here(int descriptor) {
  struct stat file;
  char link[32];
  char path[PATH_MAX] = {0};
  snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
  return fstat(descriptor, &file) == 0 && S_ISREG(file.st_mode) &&
         readlink(link, path, sizeof path - 1) > 0 && is_here(path);
}

static int is_due(const char* variable, int count) {
  const char* value = getenv(variable);
  return value && atoi(value) == count;
}

static void count_change(void) {
  static int changes;
  ++changes;
  if (is_due("DISK_KILL_AT", changes)) raise(SIGKILL);
  if (is_due("DISK_STOP_AT", changes)) raise(SIGSTOP);
}

static int finds_no_room(void) {
  static int requests;
  count_change();
  if (!is_due("DISK_FULL_AT", ++requests)) return 0;
  errno = ENOSPC;
  return 1;
}

int open(const char* path, int flags, ...) {
  const int is_nameless = (flags & O_TMPFILE) == O_TMPFILE;
  va_list rest;
  va_start(rest, flags);
  const mode_t mode = is_nameless || (flags & O_CREAT) ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  if (is_nameless && getenv("DISK_NAMED")) {
    errno = EOPNOTSUPP;
    return -1;
  }
  if ((flags & O_CREAT) && is_here(path) && finds_no_room()) return -1;
  return (int)syscall(SYS_openat, AT_FDCWD, path, flags, mode);
}

int mkdir(const char* path, mode_t mode) {
  if (is_here(path) && finds_no_room()) return -1;
  return (int)syscall(SYS_mkdirat, AT_FDCWD, path, mode);
}

ssize_t write(int descriptor, const void* bytes, size_t size) {
  if (is_file_here(descriptor) && finds_no_room()) return -1;
  return syscall(SYS_write, descriptor, bytes, size);
}

/* No test cuts the power, so it need not wait for the disk. */
int fsync(int descriptor) { return is_file_here(descriptor) && finds_no_room() ? -1 : 0; }

int linkat(int from_folder, const char* from, int to_folder, const char* to, int flags) {
  if (is_here(to) && finds_no_room()) return -1;
  return (int)syscall(SYS_linkat, from_folder, from, to_folder, to, flags);
}

int rename(const char* from, const char* to) {
  if (is_here(to)) count_change();
  return renameat(AT_FDCWD, from, AT_FDCWD, to);
}
