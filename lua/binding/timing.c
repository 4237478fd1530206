/* Times a network on seeded random weights and images, for benchmarks. */
#include "binding.h"

#include <foschia/network.h>
#include <foschia/optimiser.h>
#include <foschia/random.h>
#include <foschia/tasks.h>

#include <math.h>
#include <time.h>

enum { CLASSES = 4, MAX_BATCH = 4096, MAX_REPEATS = 10000, SEED = 1 };

typedef struct attempt {
    fos_network *network;
    fos_network_pass pass;
    fos_targets targets;
    fos_optimiser optimiser;
    float *moments;
} attempt;

static void release_network(void *network)
{
    fos_network_free(network);
}

static int infer(attempt *run, fos_error *error)
{
    run->pass.mode = FOS_INFER;
    return fos_network_forward(run->network, &run->pass, error) ? 0 : -1;
}

static int train(attempt *run, fos_error *error)
{
    run->pass.mode = FOS_TRAIN;
    run->pass.seed = ++run->optimiser.step;
    double loss;
    if (!fos_network_forward(run->network, &run->pass, error) ||
        fos_network_loss(run->network, &run->targets, 1, &loss, error) ||
        fos_network_backward(run->network, NULL, error))
        return -1;
    if (!isfinite(loss))
        return fos_fail(error, "the loss is not finite, so its time would mean nothing");
    float *moments = run->moments;
    for (size_t t = 0; t < fos_network_tensor_count(run->network); t++) {
        const fos_tensor *tensor = fos_network_tensor_at(run->network, t);
        if (tensor->gradient &&
            fos_optimiser_update(&run->optimiser, fos_cpu(), tensor->values, tensor->gradient,
                                 moments, tensor->count, error))
            return -1;
        moments += tensor->count * fos_optimiser_moments(&run->optimiser);
    }
    fos_network_updated(run->network);
    return 0;
}

/* Processor time discounts other programs, but only elapsed time shows what threads gain. */
static double seconds(void)
{
    struct timespec time;
    clock_gettime(fos_tiles_threads() == 1 ? CLOCK_THREAD_CPUTIME_ID : CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* After one run that is not counted, in which the network takes its memory. */
static void push_least_time(lua_State *L, int (*work)(attempt *, fos_error *), attempt *run,
                            size_t repeats)
{
    double least = INFINITY;
    for (size_t i = 0; i <= repeats; i++) {
        fos_error error;
        double start = seconds();
        if (work(run, &error))
            raise_error(L, &error);
        if (i > 0)
            least = fmin(least, seconds() - start);
    }
    lua_pushnumber(L, least);
}

static void draw_inputs(lua_State *L, attempt *run, fos_network_size size)
{
    fos_random random = fos_random_start(SEED);
    size_t count = size.batch * fos_shape_count(size.input), weights = 0;
    float *images = push_memory(L, count, sizeof *images);
    for (size_t i = 0; i < count; i++)
        images[i] = (float)fos_random_normal(&random);
    int *labels = push_memory(L, size.batch, sizeof *labels);
    for (size_t i = 0; i < size.batch; i++)
        labels[i] = (int)(i % CLASSES);
    fos_error error;
    for (size_t i = 0; i < fos_network_layer_count(run->network); i++)
        if (fos_network_initialise(run->network, i, SEED, &error))
            raise_error(L, &error);
    for (size_t t = 0; t < fos_network_tensor_count(run->network); t++)
        weights += fos_network_tensor_at(run->network, t)->count;
    run->moments = push_memory(L, weights * fos_optimiser_moments(&run->optimiser), sizeof(float));
    run->pass = (fos_network_pass){.input = {images, size.batch, size.input, size.element}};
    run->targets = (fos_targets){FOS_TARGET_CLASS, .labels = labels};
}

static int time_network(lua_State *L)
{
    size_t batch = check_position(L, 2, MAX_BATCH) + 1;
    size_t repeats = check_position(L, 3, MAX_REPEATS) + 1;
    size_t threads = check_position(L, 4, FOS_MAX_THREADS) + 1;
    fos_error error;
    fos_architecture architecture = {binding_registry(L), check_json(L, 1)};
    json_t **resolved = push_json_owner(L);
    architecture.data = *resolved = fos_architecture_resolve(&architecture, &error);
    if (!*resolved)
        raise_error(L, &error);

    fos_network_size size = {fos_architecture_input(&architecture), batch, CLASSES,
                             FOS_ELEMENT_FLOAT32};
    attempt run = {.optimiser = {.method = FOS_ADAM, .rate = 1e-4, .momentum = 0.9}};
    void **owner = push_owner(L, RESOURCE, release_network);
    run.network = *owner = fos_network_new(&architecture, size, fos_cpu(), &error);
    if (!run.network || fos_tiles_grant(threads, &error))
        raise_error(L, &error);
    draw_inputs(L, &run, size);
    push_least_time(L, infer, &run, repeats);
    push_least_time(L, train, &run, repeats);
    return 2;
}

void open_timing(lua_State *L)
{
    lua_pushcfunction(L, time_network);
    lua_setfield(L, -2, "time_network");
}
