// Devices, streams, graphs, limits and counters.
#include <thread>

#include "tests/cuda_emulator/tests/fixture.h"

namespace droves::emulator {
namespace {

using testing::HasSubstr;

class Calls : public CardTest {
 protected:
  static int* pinned() {
    void* memory = nullptr;
    succeed(cuMemAllocHost(&memory, 4));
    return static_cast<int*>(memory);
  }
  CUgraph increment_graph(CUdeviceptr value) {
    int count = 1;
    std::array<void*, 2> parameters = {&value, &count};
    CUDA_KERNEL_NODE_PARAMS node = {nullptr,           1,       1,       1,      1, 1, 1, 0,
                                    parameters.data(), nullptr, nullptr, nullptr};
    succeed(cuModuleGetFunction(&node.func, module, "increment"));
    CUgraph graph = nullptr;
    CUgraphNode added = nullptr;
    succeed(cuGraphCreate(&graph, 0));
    succeed(cuGraphAddKernelNode(&added, graph, nullptr, 0, &node));
    return graph;
  }
  static CUgraphExec instantiated(CUgraph graph) {
    CUgraphExec executable = nullptr;
    succeed(cuGraphInstantiateWithFlags(&executable, graph, 0));
    succeed(cuGraphDestroy(graph));
    return executable;
  }
};

TEST_F(Calls, PinnedCopiesHappenOnlyAtAWait) {
  const CUdeviceptr value = zeros(4);
  int *up = pinned(), *down = pinned();
  *up = 1;
  succeed(cuMemcpyHtoDAsync(value, up, 4, stream));
  succeed(cuMemcpyDtoHAsync(down, value, 4, stream));
  *up = 2;
  EXPECT_EQ(*down, static_cast<int>(0xcdcdcdcd));
  EXPECT_EQ(wait(), "");
  EXPECT_EQ(*down, 2);
}

TEST_F(Calls, APageableUploadIsStagedAndFreshMemoryIsPoison) {
  CUdeviceptr values = 0;
  succeed(cuMemAlloc(&values, 8));
  int source = 1;
  succeed(cuMemcpyHtoDAsync(values, &source, 4, stream));
  source = 2;
  EXPECT_THAT(download<unsigned>(values, 2), testing::ElementsAre(1, 0xcdcdcdcd));
  EXPECT_THAT(failure(cuMemsetD8Async(values + 1, 0, 8, stream)), HasSubstr("out of bounds"));
}

TEST_F(Calls, TheDefaultStreamIsRefused) {
  EXPECT_THAT(failure(cuStreamSynchronize(nullptr)), HasSubstr("default stream"));
}

TEST_F(Calls, TwoStreamsNeedAWaitBetweenThem) {
  const CUdeviceptr value = zeros(4);
  CUstream other = nullptr;
  succeed(cuStreamCreate(&other, 0));
  EXPECT_EQ(wait(), "");
  succeed(cuMemsetD8Async(value, 1, 4, other));
  succeed(cuStreamSynchronize(other));
  succeed(cuMemsetD8Async(value, 2, 4, other));
  EXPECT_EQ(run("increment", {}, value, 1), "");
  EXPECT_THAT(failure(cuStreamSynchronize(other)), HasSubstr("two streams"));
}

TEST_F(Calls, ThingsBelongToOneDevice) {
  set("CARDS", "2");
  CUcontext second = nullptr;
  CUdeviceptr foreign = 0;
  succeed(cuDevicePrimaryCtxRetain(&second, 1));
  succeed(cuCtxPushCurrent(second));
  succeed(cuMemAlloc(&foreign, 4));
  EXPECT_THAT(wait(), HasSubstr("a stream of device 0 is used under device 1"));
  succeed(cuCtxPopCurrent(nullptr));
  EXPECT_EQ(wait(), "");
  EXPECT_THAT(run("increment", {}, foreign, 1), HasSubstr("memory of device 1"));
  succeed(cuDevicePrimaryCtxRelease(1));
}

TEST_F(Calls, EachThreadNeedsAContext) {
  std::thread([&] { EXPECT_EQ(cuStreamSynchronize(stream), CUDA_ERROR_INVALID_CONTEXT); }).join();
  EXPECT_EQ(wait(), "");
}

TEST_F(Calls, AGraphReplaysUntilItsMemoryIsFreed) {
  const CUdeviceptr value = zeros(4);
  CUgraphExec graph = instantiated(increment_graph(value));
  succeed(cuGraphLaunch(graph, stream));
  succeed(cuGraphLaunch(graph, stream));
  EXPECT_EQ(download(value, 1)[0], 2);
  succeed(cuMemFree(value));
  succeed(cuGraphLaunch(graph, stream));
  EXPECT_THAT(wait(), HasSubstr("was freed"));
}

TEST_F(Calls, AGraphNeedsItsModule) {
  CUgraphExec graph = instantiated(increment_graph(zeros(4)));
  succeed(cuModuleUnload(module));
  succeed(cuGraphLaunch(graph, stream));
  EXPECT_THAT(wait(), HasSubstr("unloaded"));
}

TEST_F(Calls, AGraphsNodesMustBeInOrder) {
  const CUdeviceptr value = zeros(4);
  const CUDA_MEMSET_NODE_PARAMS fill = {value, 0, 0, 1, 4, 1};
  CUcontext current = nullptr;
  CUgraphNode added = nullptr;
  succeed(cuCtxGetCurrent(&current));
  EXPECT_NE(cuGraphAddMemsetNode(&added, increment_graph(value), nullptr, 0, &fill, current),
            CUDA_SUCCESS);
  EXPECT_THAT(wait(), HasSubstr("does not depend on just the one before it"));
}

TEST_F(Calls, RunningOutOfMemoryIsNotSticky) {
  set("MEMORY", "1e3");
  set("HIDDEN_MEMORY", "300");
  zeros(600);
  std::size_t free = 0, total = 0;
  succeed(cuMemGetInfo(&free, &total));
  EXPECT_EQ(free, 400);
  CUdeviceptr more = 0;
  EXPECT_EQ(cuMemAlloc(&more, 101), CUDA_ERROR_OUT_OF_MEMORY);
  succeed(cuMemAlloc(&more, 100));
}

TEST_F(Calls, FeaturesCanBeRefused) {
  set("REFUSE", "graph,ptx");
  EXPECT_NE(load(kernel_image("ptx")), "");
  EXPECT_EQ(load(kernel_image("fatbin")), "");
  const CUdeviceptr value = zeros(4);
  CUgraphExec graph = nullptr;
  EXPECT_NE(cuGraphInstantiateWithFlags(&graph, increment_graph(value), 0), CUDA_SUCCESS);
  succeed(launch("increment", {}, value, 1));
  EXPECT_EQ(download(value, 1)[0], 1);
  set("DRIVER", "11080");
  EXPECT_THAT(load(kernel_image("fatbin")), HasSubstr("current version is 7.8"));
  set("CARDS", "0");
  EXPECT_EQ(cuInit(0), CUDA_ERROR_NO_DEVICE);
}

TEST_F(Calls, WorkIsCounted) {
  const Counters before = read_counters();
  const CUdeviceptr values = zeros(40);
  EXPECT_EQ(run("increment", {1, 32}, values, 10), "");
  EXPECT_EQ(run("count_threads", {2, 50}, values, 0), "");
  const Counters after = read_counters();
  EXPECT_EQ(after.kernels - before.kernels, 2);
  EXPECT_EQ(after.ptx_kernels - before.ptx_kernels, 2);
  EXPECT_EQ(after.fills - before.fills, 1);
  EXPECT_EQ(after.waits - before.waits, 2);
  EXPECT_EQ(after.bytes_held, 40);
  EXPECT_EQ(after.bytes_touched - before.bytes_touched, 40 + 80 + 8);
  EXPECT_EQ(after.most_atomics_on_a_word, 100);
  EXPECT_EQ(read_counters().most_atomics_on_a_word, 0);
}

}  // namespace
}  // namespace droves::emulator
