// The GPU code that nvcc compiled when the program was built. The build writes the definitions.
#pragma once

namespace droves::kernels::gpu {

/// kernels.cu, as a fatbin.
const void* built_in_kernels_image();
/// snippets.cu, as PTX.
const char* snippets_text();

}  // namespace droves::kernels::gpu
