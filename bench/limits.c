/* Measures what one core can do at best, for bench/sweep.py.
 *
 *     limits FILE.gz
 *
 * Prints, as JSON, the best rates of several rounds, each a second of processor time: bytes read
 * from memory, bytes copied into fresh memory, bytes that libdeflate makes of the file, and
 * single-precision operations in vectors. Those are unfused, as in rules and features. */
#include <foschia/pages.h>

#include <foschia/base.h>
#include <foschia/vector.h>

#include <libdeflate.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

enum { BYTES = 256 << 20, ROUNDS = 5, CHAINS = 12, STEPS = 1 << 22 };

typedef struct bench {
    unsigned char *memory, *packed;
    size_t packed_size;
    struct libdeflate_decompressor *inflater;
    volatile float sink; /* keeps the work from being optimised away */
} bench;

/* Each returns the amount of work that it did, or 0 on failure. */
FOS_VECTORISED static double read_memory(bench *b)
{
    unsigned char seen = 0;
    for (size_t i = 0; i < BYTES; i++)
        seen |= b->memory[i];
    b->sink = seen;
    return BYTES;
}

static double copy_to_fresh_memory(bench *b)
{
    unsigned char *volatile fresh = fos_with_huge_pages(malloc(BYTES), BYTES);
    if (!fresh)
        return 0;
    memcpy(fresh, b->memory, BYTES);
    b->sink = fresh[b->packed_size];
    free(fresh);
    return BYTES;
}

static double inflate_file(bench *b)
{
    size_t size;
    if (libdeflate_gzip_decompress(b->inflater, b->packed, b->packed_size, b->memory, BYTES, &size))
        return 0;
    return (double)size;
}

FOS_VECTORISED static double multiply_and_add(bench *b)
{
    float chains[CHAINS * FOS_LANES], factor = 0.5F + b->sink * 1e-9F;
    for (size_t i = 0; i < FOS_COUNT(chains); i++)
        chains[i] = (float)i;
    for (size_t step = 0; step < STEPS; step++)
        _Pragma("GCC unroll 12") for (size_t first = 0; first < FOS_COUNT(chains);
                                      first += FOS_LANES) FOS_EACH_LANE (lane)
            chains[first + lane] = chains[first + lane] * factor + 1;
    for (size_t i = 0; i < FOS_COUNT(chains); i++)
        b->sink = chains[i];
    return 2.0 * STEPS * CHAINS * FOS_LANES;
}

static double best_rate(double (*work)(bench *), bench *b)
{
    double best = 0;
    for (int round = 0; round < ROUNDS; round++) {
        clock_t start = clock();
        double amount = work(b);
        best = fmax(best, amount * CLOCKS_PER_SEC / (double)(clock() - start + 1));
    }
    return best;
}

int main(int count, char **words)
{
    FILE *file = count == 2 ? fopen(words[1], "rb") : NULL;
    if (!file) {
        fputs("usage: limits FILE.gz\n", stderr);
        return EXIT_FAILURE;
    }
    bench b = {.memory = malloc(BYTES),
               .packed = malloc(BYTES),
               .inflater = libdeflate_alloc_decompressor()};
    bool ready = b.memory && b.packed && b.inflater;
    if (ready) {
        memset(b.memory, 1, BYTES);
        b.packed_size = fread(b.packed, 1, BYTES, file);
        double memory = best_rate(read_memory, &b), fresh = best_rate(copy_to_fresh_memory, &b);
        printf("{\"memory\": %g, \"fresh\": %g, \"inflate\": %g, \"vector\": %g}\n", memory, fresh,
               best_rate(inflate_file, &b), best_rate(multiply_and_add, &b));
    }
    libdeflate_free_decompressor(b.inflater);
    free(b.packed);
    free(b.memory);
    fclose(file);
    return ready ? EXIT_SUCCESS : EXIT_FAILURE;
}
