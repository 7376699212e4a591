// Work on a stream is put off until something waits for it, or is recorded if it is being captured.
#pragma once

#include "tests/cuda_emulator/driver/driver.h"

namespace droves::emulator {

/// Refuses the default streams.
Stream& find_stream(const Card& card, CUstream handle);
void enqueue(Stream& stream, Operation operation);
/// Runs all the stream's work, and fails if that or anything earlier was at fault.
void drain(Stream& stream);
/// Does the same for every stream of the card, and counts a wait.
void wait_for_card(Card& card);

/// Fails, and invalidates the capture, if this stream is being captured.
void forbid_capture(Stream& stream, const char* action);
/// Does the same for any capture whose mode forbids this thread to allocate or free.
void forbid_any_capture(const char* action);

}  // namespace droves::emulator
