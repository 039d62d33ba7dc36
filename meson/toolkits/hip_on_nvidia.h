// Lets HIP 5.2's NVIDIA headers compile against CUDA 12 and 13, which dropped calls that those headers wrap.
// For test builds only. The dropped calls answer "not supported", and the dropped properties read 0.
#pragma once
#pragma GCC system_header

#include <cuda.h>
#include <cuda_fp16.h>
#include <cuda_runtime.h>

template <class, int, cudaTextureReadMode>
struct texture;

#define GPURT_DROPPED(...) cudaErrorNotSupported
#define cudaBindTexture GPURT_DROPPED
#define cudaBindTexture2D GPURT_DROPPED
#define cudaBindTextureToArray GPURT_DROPPED
#define cudaGetTextureAlignmentOffset GPURT_DROPPED
#define cudaUnbindTexture GPURT_DROPPED

#if CUDA_VERSION >= 13000
#define cudaGraphAddDependencies GPURT_DROPPED
#define cudaGraphGetEdges GPURT_DROPPED
#define cudaGraphNodeGetDependencies GPURT_DROPPED
#define cudaGraphNodeGetDependentNodes GPURT_DROPPED
#define cudaGraphRemoveDependencies GPURT_DROPPED
#define cudaLaunchCooperativeKernelMultiDevice GPURT_DROPPED
#define cudaMemAdvise GPURT_DROPPED
#define cudaMemPrefetchAsync GPURT_DROPPED
#define cudaStreamGetCaptureInfo_v2 GPURT_DROPPED
#define cudaStreamUpdateCaptureDependencies GPURT_DROPPED
#define cudaDevAttrCooperativeMultiDeviceLaunch cudaDevAttrMax
#undef cuCtxCreate
#define cuCtxCreate(...) CUDA_ERROR_NOT_SUPPORTED

struct PropertiesBeforeCuda13 : cudaDeviceProp {
  int clockRate = 0;
  int computeMode = 0;
  int cooperativeMultiDeviceLaunch = 0;
  int kernelExecTimeoutEnabled = 0;
  int memoryClockRate = 0;
};
#define cudaDeviceProp PropertiesBeforeCuda13
#endif
