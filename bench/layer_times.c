/* Times one layer on seeded random values, or the machine's limits, for layer_times.py.
 *
 *     layer_times LAYER_JSON BATCH SIDE CHANNELS   inference, training forward, and backward
 *     layer_times multiply                         one multiply-add, at the peak rate
 *     layer_times read BYTES                       reading so much memory again and again
 *
 * Each figure is the least of several runs, in seconds; of processor time, but for the peak. */
#include <foschia/network.h>
#include <foschia/random.h>
#include <foschia/vector.h>

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

enum { LEAST_RUNS = 4, PEAK_RUNS = 5000, HUGE_PAGE = 2 << 20 };
enum { CHAINS = 12, STEPS = 100000, STREAMS = 4 };
#define LEAST_SECONDS 0.03
#define PROCESSOR CLOCK_THREAD_CPUTIME_ID

static fos_error error;
static volatile float sink;

static void require(bool holds)
{
    if (holds)
        return;
    fprintf(stderr, "layer_times: %s\n", error.message);
    exit(EXIT_FAILURE);
}

static double seconds(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* `before` may be NULL, and is not timed. */
static double least_time(void (*before)(void *), void (*work)(void *), void *context)
{
    double least = INFINITY, end = seconds(PROCESSOR) + LEAST_SECONDS;
    for (size_t run = 0; run < LEAST_RUNS || seconds(PROCESSOR) < end; run++) {
        if (before)
            before(context);
        double start = seconds(PROCESSOR);
        work(context);
        least = fmin(least, seconds(PROCESSOR) - start);
    }
    return least;
}

static float *drawn(size_t count)
{
    size_t size = (count * sizeof(float) / HUGE_PAGE + 1) * HUGE_PAGE;
    float *values = aligned_alloc(HUGE_PAGE, size);
    require(values || !fos_fail_memory(&error));
#ifdef MADV_HUGEPAGE
    madvise(values, size, MADV_HUGEPAGE); /* as the engine does */
#endif
    fos_random random = fos_random_start(count);
    for (size_t i = 0; i < count; i++)
        values[i] = (float)(2 * fos_random_unit(&random) - 1);
    return values;
}

/* Enough independent chains to fill every multiplier. */
FOS_VECTORISED static void multiply(void)
{
    float chains[CHAINS][FOS_LANES], factor = sink + 0.5f;
    for (size_t chain = 0; chain < CHAINS; chain++)
        FOS_EACH_LANE (lane)
            chains[chain][lane] = (float)(chain + lane);
    for (size_t step = 0; step < STEPS; step++)
#pragma GCC unroll 16
        for (size_t chain = 0; chain < CHAINS; chain++)
            for (size_t lane = 0; lane < FOS_LANES; lane++)
                chains[chain][lane] = chains[chain][lane] * factor + factor;
    for (size_t chain = 0; chain < CHAINS; chain++)
        sink = fos_lanes_sum(chains[chain]);
    sink = 0;
}

/* Many runs, to outlast a busy neighbour. In a virtual machine, processor time now and then reads
 * too low, and the least of so many would find that. */
static double time_a_multiply_add(void)
{
    double least = INFINITY;
    for (size_t run = 0; run < PEAK_RUNS; run++) {
        double start = seconds(CLOCK_MONOTONIC);
        multiply();
        least = fmin(least, seconds(CLOCK_MONOTONIC) - start);
    }
    return least / STEPS / CHAINS / FOS_LANES;
}

typedef struct memory {
    float *values;
    size_t count;
} memory;

/* One core draws more from several places at once than from one. */
FOS_VECTORISED static void read_through(void *context)
{
    const memory *all = context;
    size_t length = all->count / STREAMS / FOS_LANES * FOS_LANES;
    float sums[FOS_LANES] = {0};
    for (const float *at = all->values; at < all->values + length; at += FOS_LANES)
        FOS_EACH_LANE (lane)
            sums[lane] +=
                (at[lane] + at[length + lane]) + (at[2 * length + lane] + at[3 * length + lane]);
    sink = fos_lanes_sum(sums);
}

typedef struct attempt {
    fos_network *network;
    fos_network_pass pass;
    float *gradient;
} attempt;

static void forward(void *context)
{
    attempt *run = context;
    if (run->pass.mode == FOS_TRAIN)
        fos_network_updated(run->network);
    require(fos_network_forward(run->network, &run->pass, &error));
}

static void backward(void *context)
{
    attempt *run = context;
    require(!fos_network_backward(run->network, run->gradient, &error));
}

static void time_layer(const char *layer, size_t batch, fos_shape input)
{
    fos_registry *registry = fos_registry_open(BUILT_PLUGINS, &error);
    require(registry);
    json_t *data = json_pack("{si s[o]}", "version", FOS_NETWORK_VERSION, "layers",
                             json_loads(layer, 0, NULL));
    require(data || !fos_fail(&error, "the layer is not JSON"));
    fos_architecture architecture = {registry, data};
    fos_network_size size = {input, .batch = batch};
    attempt run = {.network = fos_network_new(&architecture, size, fos_cpu(), &error)};
    require(run.network);
    require(!fos_network_initialise(run.network, 0, 1, &error));
    float *images = drawn(batch * fos_shape_count(input));
    run.gradient = drawn(batch * fos_shape_count(fos_network_layer_at(run.network, 0)->output));
    /* A network's first layer has no use for the gradient of its images. */
    run.pass = (fos_network_pass){.input = {images, batch, input, size.element},
                                  .to_input = input.channels > 3};
    printf("%g", least_time(NULL, forward, &run));
    run.pass.mode = FOS_TRAIN;
    printf(" %g", least_time(NULL, forward, &run));
    printf(" %g\n", least_time(forward, backward, &run));

    free(images), free(run.gradient);
    fos_network_free(run.network);
    json_decref(data);
    fos_registry_close(registry);
}

static size_t whole_number(const char *text)
{
    char *end;
    size_t number = strtoul(text, &end, 10);
    require((number > 0 && !*end) || !fos_fail(&error, "'%s' is not a count", text));
    return number;
}

int main(int count, char **arguments)
{
    if (count == 2 && strcmp(arguments[1], "multiply") == 0) {
        printf("%g\n", time_a_multiply_add());
    } else if (count == 3 && strcmp(arguments[1], "read") == 0) {
        memory all = {.count = whole_number(arguments[2]) / sizeof(float)};
        all.values = drawn(all.count);
        printf("%g\n", least_time(NULL, read_through, &all));
        free(all.values);
    } else {
        require(count == 5 || !fos_fail(&error, "give LAYER_JSON BATCH SIDE CHANNELS"));
        size_t side = whole_number(arguments[3]);
        time_layer(arguments[1], whole_number(arguments[2]),
                   (fos_shape){1, side, side, whole_number(arguments[4])});
    }
    return EXIT_SUCCESS;
}
