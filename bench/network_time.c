/* Times a network on seeded random weights and images of four classes, for vgg16.lua.
 *
 *     network_time BATCH REPEATS THREADS <NETWORK.json
 *
 * The network has one loss, on images or on pixels.
 * Prints `infer,MS` and `train,MS`: the least milliseconds an image. */
#include <foschia/network.h>
#include <foschia/optimiser.h>
#include <foschia/random.h>
#include <foschia/tasks.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { CLASSES = 4, MAX_BATCH = 4096, MAX_REPEATS = 10000, SEED = 1 };

typedef struct attempt {
    fos_network *network;
    fos_network_pass pass;
    fos_targets targets;
    fos_optimiser optimiser;
    float *moments;
    fos_arena arena;
} attempt;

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
static int print_least_time(const char *task, int (*work)(attempt *, fos_error *), attempt *run,
                            size_t repeats, fos_error *error)
{
    double least = INFINITY;
    for (size_t i = 0; i <= repeats; i++) {
        double start = seconds();
        if (work(run, error))
            return -1;
        if (i > 0)
            least = fmin(least, seconds() - start);
    }
    printf("%s,%.6f\n", task, 1e3 * least / (double)run->pass.input.count);
    return 0;
}

static int draw_inputs(attempt *run, fos_network_size size, fos_error *error)
{
    size_t count = size.batch * fos_shape_count(size.input), weights = 0;
    for (size_t t = 0; t < fos_network_tensor_count(run->network); t++)
        weights += fos_network_tensor_at(run->network, t)->count;
    float *images = FOS_TAKE(&run->arena, float, count);
    fos_target_plan wanted =
        fos_network_layer_at(run->network, fos_network_layer_count(run->network) - 1)->target;
    if (wanted.classes == 0)
        return fos_fail(error, "the network must end with a loss on classes");
    size_t each = wanted.kind == FOS_TARGET_CLASS ? 1 : fos_shape_count(wanted.shape);
    int *labels = FOS_TAKE(&run->arena, int, size.batch *each);
    run->moments = FOS_TAKE(&run->arena, float, fos_optimiser_moments(&run->optimiser) * weights);
    if (run->arena.failed)
        return fos_fail_memory(error);

    fos_random random = fos_random_start(SEED);
    for (size_t i = 0; i < count; i++)
        images[i] = (float)fos_random_normal(&random);
    for (size_t i = 0; i < size.batch * each; i++)
        labels[i] = (int)(i % wanted.classes);
    for (size_t i = 0; i < fos_network_layer_count(run->network); i++)
        if (fos_network_initialise(run->network, i, SEED, error))
            return -1;
    run->pass = (fos_network_pass){.input = {images, size.batch, size.input, size.element}};
    run->targets = (fos_targets){wanted.kind, wanted.shape, .labels = labels};
    return 0;
}

static int time_network(const fos_architecture *architecture, size_t batch, size_t repeats,
                        fos_error *error)
{
    fos_network_size size = {fos_architecture_input(architecture), batch, CLASSES,
                             FOS_ELEMENT_FLOAT32};
    attempt run = {.network = fos_network_new(architecture, size, fos_cpu(), error),
                   .optimiser = {.method = FOS_ADAM, .rate = 1e-4, .momentum = 0.9}};
    bool failed = !run.network || draw_inputs(&run, size, error) ||
                  print_least_time("infer", infer, &run, repeats, error) ||
                  print_least_time("train", train, &run, repeats, error);
    fos_network_free(run.network);
    fos_arena_free(&run.arena);
    return failed ? -1 : 0;
}

static int read_count(const char *name, const char *text, size_t most, size_t *count,
                      fos_error *error)
{
    char *rest;
    *count = strtoul(text, &rest, 10);
    if (*rest || *count < 1 || *count > most)
        return fos_fail(error, "%s must be from 1 to %zu, not '%s'", name, most, text);
    return 0;
}

static int run_command(const fos_registry *registry, int count, char **arguments, fos_error *error)
{
    size_t batch, repeats, threads;
    if (count != 4)
        return fos_fail(error, "give BATCH REPEATS THREADS, and the network on standard input");
    if (read_count("batch", arguments[1], MAX_BATCH, &batch, error) ||
        read_count("repeats", arguments[2], MAX_REPEATS, &repeats, error) ||
        read_count("threads", arguments[3], FOS_MAX_THREADS, &threads, error) ||
        fos_tiles_grant(threads, error))
        return -1;
    json_t *data = json_loadf(stdin, 0, NULL);
    if (!data)
        return fos_fail(error, "standard input is not JSON");
    json_t *resolved = fos_architecture_resolve(&(fos_architecture){registry, data}, error);
    int status = resolved
                     ? time_network(&(fos_architecture){registry, resolved}, batch, repeats, error)
                     : -1;
    json_decref(resolved);
    json_decref(data);
    return status;
}

int main(int count, char **arguments)
{
    fos_error error;
    fos_registry *registry = fos_registry_open(BUILT_PLUGINS, &error);
    int status = registry ? run_command(registry, count, arguments, &error) : -1;
    if (status)
        fprintf(stderr, "network_time: %s\n", error.message);
    fos_registry_close(registry);
    return status ? EXIT_FAILURE : EXIT_SUCCESS;
}
