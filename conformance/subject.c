#include "subject.h"

#include <string.h>
#include <xxhash.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)0)
#endif

/* The bytes after each buffer, which must stay as they were. */
enum { MARGIN = 256, MARK = 0xfe };

typedef struct holding {
    void *resource;
    void (*release)(void *);
    struct holding *older;
} holding;

subject subject_open(const fos_registry *registry, const fos_component *component, uint64_t seed)
{
    return (subject){registry, component, component->plugin->api, component->params,
                     .random = fos_random_start(seed)};
}

subject subject_round(const subject *on, uint64_t seed)
{
    subject round = subject_open(on->registry, on->component, seed);
    round.samples = on->samples;
    return round;
}

void subject_close(subject *on)
{
    for (const holding *held = on->holdings; held; held = held->older)
        held->release(held->resource);
    fos_arena_free(&on->arena);
}

void *subject_keep(subject *on, void *resource, void (*release)(void *))
{
    MUST_SUCCEED(!resource, &on->error);
    holding *held = FOS_TAKE(&on->arena, holding, 1);
    MUST(held, "out of memory");
    *held = (holding){resource, release, on->holdings};
    on->holdings = held;
    return resource;
}

static void check_margin(void *margin)
{
    ASAN_UNPOISON_MEMORY_REGION(margin, MARGIN);
    for (int i = 0; i < MARGIN; i++)
        MUST(((unsigned char *)margin)[i] == MARK, "it wrote past the end of a buffer");
}

void *subject_buffer(subject *on, size_t bytes)
{
    char *memory = FOS_TAKE(&on->arena, char, bytes + MARGIN);
    MUST(memory, "%zu bytes of memory were called for, which is too much", bytes);
    memset(memory, MARK, bytes + MARGIN);
    ASAN_POISON_MEMORY_REGION(memory + bytes, MARGIN);
    subject_keep(on, memory + bytes, check_margin);
    return memset(memory, 0xff, bytes);
}

void *subject_copy(subject *on, const void *from, size_t bytes)
{
    return bytes ? memcpy(subject_buffer(on, bytes), from, bytes) : NULL;
}

static void release_json(void *value)
{
    json_decref(value);
}

json_t *subject_keep_json(subject *on, json_t *value)
{
    return subject_keep(on, value, release_json);
}

const json_t *subject_setting(const subject *on, const char *name)
{
    return json_object_get(json_object_get(fos_component_spec(on->component), "params"), name);
}

static void release_component(void *component)
{
    fos_component_free(component);
}

const fos_component *subject_keep_component(subject *on, fos_component *component)
{
    return subject_keep(on, component, release_component);
}

static void adopt(subject *on, fos_component *component)
{
    on->component = subject_keep_component(on, component);
    on->params = component->params;
}

void subject_change(subject *on, json_t *params)
{
    json_t *spec = subject_keep_json(on, json_deep_copy(fos_component_spec(on->component)));
    json_object_update(json_object_get(spec, "params"), subject_keep_json(on, params));
    adopt(on, fos_component_new(on->registry, on->component->plugin->kind, spec, &on->error));
}

static void lower_budgets(json_t *spec)
{
    static const struct {
        const char *name;
        json_int_t most;
    } budgets[] = {{"evaluations", 2000}, {"generations", 20}, {"trees", 25}};
    for (size_t i = 0; i < FOS_COUNT(budgets); i++) {
        json_t *budget = json_object_get(spec, budgets[i].name);
        if (json_integer_value(budget) > budgets[i].most)
            json_integer_set(budget, budgets[i].most);
    }
    for (void *at = json_object_iter(spec); at; at = json_object_iter_next(spec, at))
        lower_budgets(json_object_iter_value(at));
}

void subject_economise(subject *on)
{
    json_t *spec = subject_keep_json(on, json_deep_copy(fos_component_spec(on->component)));
    lower_budgets(spec);
    fos_component *cheap =
        fos_component_new(on->registry, on->component->plugin->kind, spec, &on->error);
    if (cheap) /* its ranges may start above these budgets */
        adopt(on, cheap);
}

void subject_must_refuse(subject *on, bool has_failed, const char *what)
{
    MUST(has_failed, "it accepted %s", what);
    MUST(on->error.message[0], "it refused %s without a message", what);
    on->error.message[0] = '\0';
}

float draw_unit(fos_random *random)
{
    size_t kind = fos_random_below(random, 6);
    return kind < 2 ? (float)kind : (float)fos_random_unit(random);
}

bool same_bits(const void *first, const void *second, size_t size)
{
    return size == 0 || memcmp(first, second, size) == 0;
}

uint64_t hashed(uint64_t hash, const void *bytes, size_t size)
{
    return XXH3_64bits_withSeed(bytes, size, hash);
}
