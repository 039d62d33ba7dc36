// What the entry points need of a vendor's headers. With this, clang compiles them without any.
#pragma once

#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __forceinline__ inline __attribute__((always_inline))

using size_t = decltype(sizeof 0);

// The text around the entry points names these, but nothing that a Fortran kernel needs calls one.
// clang-format off
#define GPURT_UNUSED(name) template <class First, class... Rest> __device__ First name(First, Rest...);
#define GPURT_UNUSED_MATHS(name) GPURT_UNUSED(name) GPURT_UNUSED(name##f)
GPURT_UNUSED(atomicAdd) GPURT_UNUSED(atomicCAS) GPURT_UNUSED(atomicExch) GPURT_UNUSED(atomicMin) GPURT_UNUSED(atomicMax)
GPURT_UNUSED_MATHS(cos) GPURT_UNUSED_MATHS(cosh) GPURT_UNUSED_MATHS(exp) GPURT_UNUSED_MATHS(fabs)
GPURT_UNUSED_MATHS(log) GPURT_UNUSED_MATHS(log1p) GPURT_UNUSED_MATHS(sin) GPURT_UNUSED_MATHS(sinh)
GPURT_UNUSED_MATHS(sqrt) GPURT_UNUSED_MATHS(atan2) GPURT_UNUSED_MATHS(copysign) GPURT_UNUSED_MATHS(hypot)
    // clang-format on

    struct gpurt_three {
  unsigned x, y, z;
};

#ifdef __HIP__

#define __launch_bounds__(threads) __attribute__((amdgpu_flat_work_group_size(1, threads)))
#define GPURT_THREE(name) \
  gpurt_three { __builtin_amdgcn_##name##_x(), __builtin_amdgcn_##name##_y(), __builtin_amdgcn_##name##_z() }
#define threadIdx GPURT_THREE(workitem_id)
#define blockIdx GPURT_THREE(workgroup_id)
#define blockDim GPURT_THREE(workgroup_size)
// AMD counts a grid in threads. Blocks have one dimension.
#define gridDim                                                                  \
  gpurt_three {                                                                  \
    __builtin_amdgcn_grid_size_x() / blockDim.x, __builtin_amdgcn_grid_size_y(), \
        __builtin_amdgcn_grid_size_z()                                           \
  }

__device__ __forceinline__ void __syncthreads() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}
__device__ __forceinline__ void __threadfence() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent"); }
__device__ __forceinline__ void __threadfence_system() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, ""); }

__device__ __forceinline__ unsigned __shfl(unsigned word, int source, int width) {
  const int lane = __builtin_amdgcn_mbcnt_hi(~0U, __builtin_amdgcn_mbcnt_lo(~0U, 0));
  return __builtin_amdgcn_ds_bpermute(4 * ((lane & -width) + (source & (width - 1))), word);
}

__device__ __forceinline__ unsigned atomicInc(unsigned* counter, unsigned last) {
  return __builtin_amdgcn_atomic_inc32(counter, last, __ATOMIC_RELAXED, "agent");
}

#else

#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
#define GPURT_THREE(name)                                                                     \
  gpurt_three {                                                                               \
    unsigned(__nvvm_read_ptx_sreg_##name##_x()), unsigned(__nvvm_read_ptx_sreg_##name##_y()), \
        unsigned(__nvvm_read_ptx_sreg_##name##_z())                                           \
  }
#define threadIdx GPURT_THREE(tid)
#define blockIdx GPURT_THREE(ctaid)
#define blockDim GPURT_THREE(ntid)
#define gridDim GPURT_THREE(nctaid)

__device__ __forceinline__ void __threadfence() { __nvvm_membar_gl(); }
__device__ __forceinline__ void __threadfence_system() { __nvvm_membar_sys(); }
__device__ __forceinline__ void __syncwarp() { asm volatile("bar.warp.sync 0xffffffff;" ::: "memory"); }

__device__ __forceinline__ unsigned __shfl_sync(unsigned lanes, unsigned word, int source) {
  asm volatile("shfl.sync.idx.b32 %0, %0, %1, 31, %2;" : "+r"(word) : "r"(source), "r"(lanes));
  return word;
}

__device__ __forceinline__ unsigned atomicInc(unsigned* counter, unsigned last) {
  return __nvvm_atom_inc_gen_ui(counter, last);
}

#endif
