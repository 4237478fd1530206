#include "kernels.h"

#define MEMBERS(set)                                                                               \
    &patches_##set, &winograd_##set, &winograd_large_##set, &winograd_4_##set, &strided_##set,     \
        &strided_back_##set, weigh_##set, &multiplier_##set

const kernels *usable_kernels(size_t index)
{
    static const kernels all[] = {
#ifdef HAVE_X86_KERNELS
        {MEMBERS(avx512), &multiplier_bfloat16},
        {MEMBERS(avx512), NULL},
        {MEMBERS(avx2), NULL},
#endif
        {MEMBERS(baseline), NULL},
    };
#ifdef HAVE_X86_KERNELS
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma"))
        index += 3;
    else if (!__builtin_cpu_supports("avx512f"))
        index += 2;
    else if (!__builtin_cpu_supports("avx512bf16") || !__builtin_cpu_supports("avx512bw"))
        index += 1;
#endif
    return index < FOS_COUNT(all) ? &all[index] : NULL;
}
