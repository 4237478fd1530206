#include "kernels.h"

const kernels *usable_kernels(size_t index)
{
    static const kernels all[] = {
#ifdef HAVE_X86_KERNELS
        {&patches_avx512, &winograd_avx512, &winograd_4_avx512, weigh_avx512},
        {&patches_avx2, &winograd_avx2, &winograd_4_avx2, weigh_avx2},
#endif
        {&patches_baseline, &winograd_baseline, &winograd_4_baseline, weigh_baseline},
    };
#ifdef HAVE_X86_KERNELS
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma"))
        index += 2;
    else if (!__builtin_cpu_supports("avx512f"))
        index += 1;
#endif
    return index < FOS_COUNT(all) ? &all[index] : NULL;
}
