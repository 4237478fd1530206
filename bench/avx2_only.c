/* Hides AVX-512 from one program, so that it and its libraries choose the kernels that they would
 * on a processor with AVX2. Linux on x86-64 makes CPUID fault, where /proc/cpuinfo has cpuid_fault,
 * and the handler answers in its place. An auditing library starts before any other chooses.
 *
 *     cc -shared -fPIC -O2 -D_GNU_SOURCE bench/avx2_only.c -o avx2_only.so
 *     LD_AUDIT=./avx2_only.so PROGRAM
 *
 * As a check, it samples the program, and says at exit how many samples were in an AVX-512
 * instruction. With KEEP_AVX512 set, it only samples. engines.py uses it. */
#include <asm/prctl.h>
#include <cpuid.h>
#include <link.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { FEATURE_LEAF = 7, EVEX_PREFIX = 0x62, SAMPLE_NANOSECONDS = 4000000 };
enum { NEWER_AVX512_AND_AMX = 1 << 8 | 0xf << 22 }; /* compilers name these bits differently */

static volatile sig_atomic_t samples, wide_samples;

static const unsigned char *instruction_in(const greg_t *registers)
{
    return (const unsigned char *)registers[REG_RIP]; /* NOLINT(performance-no-int-to-ptr) */
}

static void answer_cpuid(int number, siginfo_t *about, void *context)
{
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    const unsigned char *at = instruction_in(registers);
    if (about->si_code != SI_KERNEL || at[0] != 0x0f || at[1] != 0xa2) {
        signal(number, SIG_DFL); /* a true fault, which now recurs */
        return;
    }
    unsigned leaf = (unsigned)registers[REG_RAX], part = (unsigned)registers[REG_RCX], a, b, c, d;
    syscall(SYS_arch_prctl, ARCH_SET_CPUID, 1);
    __cpuid_count(leaf, part, a, b, c, d);
    syscall(SYS_arch_prctl, ARCH_SET_CPUID, 0);
    if (leaf == FEATURE_LEAF && part == 0) {
        b &= ~(unsigned)(bit_AVX512F | bit_AVX512DQ | bit_AVX512IFMA | bit_AVX512CD | bit_AVX512BW |
                         bit_AVX512VL);
        c &= ~(unsigned)(bit_AVX512VBMI | bit_AVX512VBMI2 | bit_AVX512VNNI | bit_AVX512BITALG |
                         bit_AVX512VPOPCNTDQ);
        d &= ~(unsigned)NEWER_AVX512_AND_AMX;
    }
    if (leaf == FEATURE_LEAF && part == 1)
        a = d = 0; /* bfloat16, AVX10 and the like */
    registers[REG_RAX] = a;
    registers[REG_RBX] = b;
    registers[REG_RCX] = c;
    registers[REG_RDX] = d;
    registers[REG_RIP] += 2;
}

static void sample(int number, siginfo_t *about, void *context)
{
    (void)number, (void)about;
    samples++;
    wide_samples += *instruction_in(((ucontext_t *)context)->uc_mcontext.gregs) == EVEX_PREFIX;
}

static void handle(int number, void (*handler)(int, siginfo_t *, void *))
{
    struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO | SA_RESTART};
    sigaction(number, &action, NULL);
}

unsigned la_version(unsigned version)
{
    handle(SIGSEGV, answer_cpuid);
    handle(SIGPROF, sample);
    timer_t timer; /* unlike setitimer's, it ends at an exec, as the handlers do */
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGPROF};
    struct timespec every = {.tv_nsec = SAMPLE_NANOSECONDS};
    if (timer_create(CLOCK_PROCESS_CPUTIME_ID, &event, &timer) == 0)
        timer_settime(timer, 0, &(struct itimerspec){every, every}, NULL);
    if (!getenv("KEEP_AVX512") && syscall(SYS_arch_prctl, ARCH_SET_CPUID, 0)) {
        perror("avx2_only: CPUID cannot be made to fault here");
        _exit(EXIT_FAILURE);
    }
    return version;
}

__attribute__((destructor)) static void report(void)
{
    fprintf(stderr, "in AVX-512: %d of %d samples\n", wide_samples, samples);
}
