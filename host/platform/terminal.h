// The terminal, the standard streams and Ctrl-C. Only the programs use these, never the library.
#pragma once

#include <cstddef>
#include <cstdio>

namespace droves {

/// Whether a person is watching this stream, on a terminal that can redraw a line.
bool is_terminal(std::FILE* stream);
size_t terminal_width(std::FILE* stream);

/// Has the standard streams carry UTF-8 as it is. Makes a closed pipe or stream, or a limit on the
/// size of files, no more than a failed write.
void prepare_streams();

/// From now on Ctrl-C, SIGTERM and SIGHUP only set `interrupted`, so that the command can stop
/// between ticks. Either of the first two, a second or more later, ends the program at once.
void catch_interrupts();
bool interrupted();

}  // namespace droves
