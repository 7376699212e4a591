#include "tests/cuda_emulator/tests/fixture.h"

#include <cstdlib>
#include <fstream>
#include <iterator>

namespace droves::emulator {

std::string kernel_image(const std::string& extension) {
  std::ifstream file(DROVES_KERNELS "." + extension, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

std::string failure(CUresult result) {
  const char* text = "";
  if (result != CUDA_SUCCESS) cuGetErrorString(result, &text);
  return text;
}

void succeed(CUresult result) { EXPECT_EQ(result, CUDA_SUCCESS) << failure(result); }

Counters read_counters() {
  Counters counters;
  droves_emulator_counters(0, &counters);
  return counters;
}

void CardTest::SetUp() {
  for (const char* setting : {"CARDS", "MEMORY", "HIDDEN_MEMORY", "DRIVER", "REFUSE"}) {
    set(setting, "");
  }
  CUcontext context = nullptr;
  succeed(cuInit(0));
  succeed(cuDevicePrimaryCtxRetain(&context, 0));
  succeed(cuCtxPushCurrent(context));
  succeed(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
  ASSERT_EQ(load(kernel_image("ptx")), "");
}

void CardTest::TearDown() {
  succeed(cuCtxPopCurrent(nullptr));
  succeed(cuDevicePrimaryCtxRelease(0));
}

void CardTest::restart() {
  TearDown();
  SetUp();
}

void CardTest::set(const std::string& setting, const char* value) {
  setenv(("DROVES_EMULATOR_" + setting).c_str(), value, 1);
}

CUdeviceptr CardTest::zeros(std::size_t bytes) {
  CUdeviceptr address = 0;
  succeed(cuMemAlloc(&address, bytes));
  succeed(cuMemsetD8Async(address, 0, bytes, stream));
  return address;
}

std::string CardTest::load(const std::string& image) {
  char log[256] = "unwritten";
  CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  void* values[] = {log, reinterpret_cast<void*>(sizeof log)};
  const CUresult result = cuModuleLoadDataEx(&module, image.c_str(), 2, options, values);
  EXPECT_EQ(result == CUDA_SUCCESS, log[0] == '\0');
  return log;
}

}  // namespace droves::emulator
