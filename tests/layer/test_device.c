/* The engine and the optimiser on a device whose pages are protected except inside its own calls
 * and its layers', so that any other touch of its memory crashes the test. */
#include "graphs.h"

#include <foschia/optimiser.h>

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MEMORY = 64 << 20, ALIGNMENT = 64, BATCH = 3, SIDE = 4, CHANNELS = 2, MOST_RESULTS = 4096 };

static fos_error error;

/* Memory is handed out in order, and never twice. */
typedef struct guard {
    char *memory;
    size_t used, live;
    size_t calls, failing_call; /* from 1; 0 for none */
    const char *missing_layer;
    struct guarded_layer {
        fos_layer table;
        const fos_layer *own;
        const fos_layer_plan *plan;
    } layers[MAX_LAYERS];
    size_t layer_count;
} guard;

static int enter(guard *self, fos_error *failure)
{
    assert_int_equal(mprotect(self->memory, MEMORY, PROT_READ | PROT_WRITE), 0);
    return ++self->calls == self->failing_call ? fos_fail(failure, "the device failed") : 0;
}

static int leave(guard *self, bool failed)
{
    assert_int_equal(mprotect(self->memory, MEMORY, PROT_NONE), 0);
    return failed ? -1 : 0;
}

#define GUARDED(self, call) leave(self, enter(self, failure) || (call))

static void *allocate(void *context, size_t size, fos_error *failure)
{
    guard *self = context;
    char *memory = self->memory + self->used;
    assert_true(size > 0 && self->used + size <= MEMORY);
    if (GUARDED(self, !memset(memory, 0xff, size)))
        return NULL;
    self->used += (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    self->live++;
    return memory;
}

static bool is_inside(const guard *self, const void *memory)
{
    return (uintptr_t)memory - (uintptr_t)self->memory < self->used;
}

static void release(void *context, void *memory)
{
    assert_true(is_inside(context, memory));
    ((guard *)context)->live--;
}

static int copy_in(void *context, void *to, const void *from, size_t size, fos_error *failure)
{
    assert_true(is_inside(context, to) && !is_inside(context, from));
    return GUARDED(context, fos_cpu()->copy_in(NULL, to, from, size, failure));
}

static int copy_out(void *context, void *to, const void *from, size_t size, fos_error *failure)
{
    assert_true(!is_inside(context, to) && is_inside(context, from));
    return GUARDED(context, fos_cpu()->copy_out(NULL, to, from, size, failure));
}

static int zero(void *context, void *memory, size_t size, fos_error *failure)
{
    return GUARDED(context, fos_cpu()->zero(NULL, memory, size, failure));
}

static int add(void *context, fos_element element, void *sum, const void *addend, size_t count,
               fos_error *failure)
{
    return GUARDED(context, fos_cpu()->add(NULL, element, sum, addend, count, failure));
}

static int update(void *context, const fos_update *step, fos_error *failure)
{
    return GUARDED(context, fos_cpu()->update(NULL, step, failure));
}

/* The engine has each layer plan right after it asks the device for it. */
static int plan_layer(const void *params, fos_layer_plan *plan, fos_error *failure)
{
    guard *self = plan->device->context;
    struct guarded_layer *newest = &self->layers[self->layer_count - 1];
    newest->plan = plan;
    return newest->own->plan(params, plan, failure);
}

static guard *guard_of(const fos_layer_pass *pass)
{
    return pass->plan->device->context;
}

/* Also holds the engine to handing a layer nothing but the device's memory. */
static const fos_layer *own_layer(const fos_layer_pass *pass)
{
    const guard *self = guard_of(pass);
    const void *arrays[] = {pass->tensors[0],
                            pass->prepared,
                            pass->scratch,
                            pass->thread_scratch,
                            pass->kept,
                            pass->inputs[0],
                            pass->output,
                            pass->output_gradient,
                            pass->input_gradients[0],
                            pass->tensor_gradients[0]};
    for (size_t i = 0; i < FOS_COUNT(arrays); i++)
        assert_true(!arrays[i] || is_inside(self, arrays[i]));
    const struct guarded_layer *layer = self->layers;
    while (layer->plan != pass->plan)
        layer++;
    return layer->own;
}

static int prepare(const void *params, const fos_layer_pass *pass, fos_direction direction,
                   void *prepared, fos_error *failure)
{
    return GUARDED(guard_of(pass),
                   own_layer(pass)->prepare(params, pass, direction, prepared, failure));
}

static int forward(const void *params, const fos_layer_pass *pass, fos_error *failure)
{
    return GUARDED(guard_of(pass), own_layer(pass)->forward(params, pass, failure));
}

static int backward(const void *params, const fos_layer_pass *pass, fos_error *failure)
{
    return GUARDED(guard_of(pass), own_layer(pass)->backward(params, pass, failure));
}

static int loss(const void *params, const fos_layer_pass *pass, const fos_targets *targets,
                double *value, fos_error *failure)
{
    return GUARDED(guard_of(pass), own_layer(pass)->loss(params, pass, targets, value, failure));
}

static const fos_layer *guard_layer(void *context, const fos_plugin *plugin)
{
    guard *self = context;
    if (self->missing_layer && strcmp(plugin->name, self->missing_layer) == 0)
        return NULL;
    const fos_layer *own = plugin->api;
    struct guarded_layer *made = &self->layers[self->layer_count++];
    made->own = own;
    made->table = (fos_layer){own->inputs,
                              own->takes,
                              plan_layer,
                              prepare,
                              forward,
                              backward,
                              .loss = own->loss ? loss : NULL};
    return &made->table;
}

static fos_device guard_open(guard *self)
{
    *self = (guard){.memory = mmap(NULL, MEMORY, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)};
    assert_true(self->memory != MAP_FAILED);
    return (fos_device){"guarded", self,     guard_layer, allocate, release,
                        copy_in,   copy_out, zero,        add,      update};
}

static void guard_close(guard *self)
{
    assert_int_equal(self->live, 0);
    munmap(self->memory, MEMORY);
}

/* A caller of the engine that keeps to the device's calls too. */
typedef struct training {
    const fos_device *device;
    fos_network *network;
    void *arrays[2 + MAX_LAYERS * FOS_MAX_TENSORS]; /* the images, the labels, then the moments */
    size_t array_count;
    struct {
        double losses[2];
        float values[MOST_RESULTS]; /* the probabilities, then the tensors */
    } result;
} training;

/* NULL `values` are zeros. */
static int add_array(training *run, const void *values, size_t size)
{
    const fos_device *device = run->device;
    void *memory = device->allocate(device->context, size, &error);
    if (!memory)
        return -1;
    run->arrays[run->array_count++] = memory;
    return values ? device->copy_in(device->context, memory, values, size, &error)
                  : device->zero(device->context, memory, size, &error);
}

static int start(training *run, fos_random random)
{
    float values[MOST_RESULTS];
    const size_t pixels = (size_t)BATCH * SIDE * SIDE * CHANNELS;
    draw_tensor(&random, "images", pixels, values);
    if (add_array(run, values, pixels * sizeof(float)) ||
        add_array(run, (int[BATCH]){2, 0, 1}, BATCH * sizeof(int)))
        return -1;
    for (size_t layer = 0; layer < fos_network_layer_count(run->network); layer++)
        if (fos_network_initialise(run->network, layer, 1, &error))
            return -1;
    for (size_t t = 0; t < fos_network_tensor_count(run->network); t++)
        if (add_array(run, NULL, 2 * fos_network_tensor_at(run->network, t)->count * sizeof(float)))
            return -1;
    const fos_tensor *first = fos_network_tensor_at(run->network, 0);
    draw_tensor(&random, first->name, first->count, values);
    return fos_network_import(run->network, 0, first->rank, first->shape, values, &error);
}

static int take_step(training *run, fos_network_pass pass, uint64_t step)
{
    fos_network *network = run->network;
    fos_targets targets = {FOS_TARGET_CLASS, .labels = run->arrays[1]};
    pass.mode = FOS_TRAIN;
    if (!fos_network_forward(network, &pass, &error) ||
        fos_network_loss(network, &targets, 1, &run->result.losses[step - 1], &error) ||
        fos_network_backward(network, NULL, &error))
        return -1;
    fos_optimiser adam = {FOS_ADAM, 0.01, 0.9, 0.001, step};
    for (size_t t = 0; t < fos_network_tensor_count(network); t++) {
        const fos_tensor *tensor = fos_network_tensor_at(network, t);
        if (tensor->gradient &&
            fos_optimiser_update(&adam, run->device, tensor->values, tensor->gradient,
                                 run->arrays[2 + t], tensor->count, &error))
            return -1;
    }
    fos_network_updated(network);
    return 0;
}

static int train_and_read(training *run, fos_shape shape)
{
    fos_network_pass pass = {.input = {run->arrays[0], BATCH, shape, FOS_ELEMENT_FLOAT32}};
    if (take_step(run, pass, 1) || take_step(run, pass, 2))
        return -1;
    const void *output = fos_network_forward(run->network, &pass, &error);
    size_t used = (size_t)BATCH * CLASSES;
    if (!output || run->device->copy_out(run->device->context, run->result.values, output,
                                         used * sizeof(float), &error))
        return -1;
    for (size_t t = 0; t < fos_network_tensor_count(run->network); t++) {
        const fos_tensor *tensor = fos_network_tensor_at(run->network, t);
        assert_true(used + tensor->count <= MOST_RESULTS);
        if (fos_network_export(run->network, t, tensor->values, run->result.values + used, &error))
            return -1;
        used += tensor->count;
    }
    return 0;
}

/* Two steps of Adam and a prediction. Leaves nothing allocated. */
static int train(training *run, const fos_device *device, const json_t *data, fos_random random)
{
    fos_network_size size = {{1, SIDE, SIDE, CHANNELS}, BATCH, CLASSES, FOS_ELEMENT_FLOAT32};
    *run = (training){device, .network = fos_network_new(&(fos_architecture){test_registry(), data},
                                                         size, device, &error)};
    bool failed = !run->network || start(run, random) || train_and_read(run, size.input);
    for (size_t i = 0; i < run->array_count; i++)
        device->release(device->context, run->arrays[i]);
    fos_network_free(run->network);
    return failed ? -1 : 0;
}

static void the_guard_keeps_others_out(void **state)
{
    (void)state;
    guard self;
    guard_open(&self);
    void *memory = allocate(&self, 1, &error);
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    assert_true(write(ends[1], memory, 1) == -1 && errno == EFAULT);
    close(ends[0]), close(ends[1]);
    release(&self, memory);
    guard_close(&self);
}

static void training_gives_the_processors_bits(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 40; seed++) {
        fos_random random = fos_random_start(seed);
        json_t *data = graph_draw(&random);
        guard self;
        fos_device device = guard_open(&self);
        training plain, guarded;
        assert_succeeds(train(&plain, fos_cpu(), data, random), error);
        assert_succeeds(train(&guarded, &device, data, random), error);
        assert_true(plain.result.losses[1] > 0);
        assert_memory_equal(&plain.result, &guarded.result, sizeof plain.result);
        guard_close(&self);
        json_decref(data);
    }
}

static const line residual[] = {{"convolution", "'channels': 2, 'padding': 1", NULL},
                                {.plugin = "batch_norm"},
                                {"add", NULL, "'l0', 'l1'"},
                                {.plugin = "max_pool"},
                                {.plugin = "dropout"},
                                {.plugin = "dense"},
                                {.plugin = "softmax_cross_entropy"},
                                {0}};

static void each_call_may_fail_and_nothing_leaks(void **state)
{
    (void)state;
    json_t *data = graph_data(residual, SIDE, CHANNELS);
    int status = -1;
    for (size_t call = 1; status; call++) {
        guard self;
        fos_device device = guard_open(&self);
        self.failing_call = call;
        training run;
        status = train(&run, &device, data, fos_random_start(1));
        assert_int_equal(status, self.calls >= call ? -1 : 0);
        if (status)
            assert_contains(error.message, "the device failed");
        guard_close(&self);
    }
    json_decref(data);
}

static void a_layer_that_the_device_lacks_is_refused(void **state)
{
    (void)state;
    json_t *data = graph_data(residual, SIDE, CHANNELS);
    guard self;
    fos_device device = guard_open(&self);
    self.missing_layer = "max_pool";
    training run;
    assert_int_equal(train(&run, &device, data, fos_random_start(1)), -1);
    assert_contains(error.message,
                    "layer 'l3': layer.max_pool does not run on the device 'guarded'");
    guard_close(&self);
    json_decref(data);
}

TEST_MAIN(cmocka_unit_test(the_guard_keeps_others_out),
          cmocka_unit_test(training_gives_the_processors_bits),
          cmocka_unit_test(each_call_may_fail_and_nothing_leaks),
          cmocka_unit_test(a_layer_that_the_device_lacks_is_refused))
