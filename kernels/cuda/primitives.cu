#include "kernels/cuda/primitives.cpp"
