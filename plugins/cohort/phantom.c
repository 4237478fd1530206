/* Synthetic axial slices of a head, each with one lesion. Nothing here models a real disease.
 *
 * A lesion's look is three traits: a dark core, blotches and a lobed outline. Each patient draws
 * them around the means of a class, widely enough that classes overlap. The slices of a patient
 * share these, and others that say nothing of the class (size, brightness, grain, noise), so a
 * model can recognise the patient, and a split by slice leaks.
 *
 * Lengths are in half-widths of the image, so `size` changes only the resolution. Intensities run
 * from 0 to 1.
 *
 * With several planes a case is a volume: the head and the lesion close above and below the slice,
 * whose textures run through it. */
#include <foschia/cohort.h>
#include <foschia/random.h>
#include <foschia/vector.h>

#include <limits.h>
#include <math.h>

typedef struct settings {
    int patients, slices, size, planes, seed;
} settings;

/* Each is about 0 where it is absent, and 1 where it is typical. */
typedef struct traits {
    float core, blotches, lobes;
} traits;

static const struct {
    const char *name;
    traits mean;
} classes[] = {
    {"solid", {.core = 0.1F, .blotches = 0.15F, .lobes = 0.2F}},
    {"ring", {.core = 1.0F, .blotches = 0.3F, .lobes = 0.5F}},
    {"mottled", {.core = 0.25F, .blotches = 1.0F, .lobes = 0.9F}},
};

/* Standard deviations of a trait. */
static const float BETWEEN_PATIENTS = 0.25F, BETWEEN_SLICES = 0.1F;

static const float SCALP = 0.55F, SKULL = 0.07F, FLUID = 0.1F, CORTEX = 0.31F, WHITE = 0.43F,
                   OEDEMA = 0.27F, CORE = 0.2F;

static const double FIELD_MM = 210;

enum { LATTICE = 32, HARMONICS = 5, FEWEST_PLANES = 16 };

typedef struct point {
    float x, y;
} point;

typedef struct lesion {
    traits look;
    point centre, axis; /* `axis` is a unit vector */
    float radius, elongation, brightness, grain;
    point harmonics[HARMONICS]; /* of the outline: cosine and sine terms, from the third up */
} lesion;

typedef struct scene {
    point head; /* its semi-axes */
    float ventricles, gain, shading, noise;
    lesion lesion;
    float lattice[LATTICE][LATTICE]; /* mean 0 and variance 1; every texture is a part of it */
} scene;

static float between(fos_random *random, float low, float high)
{
    return low + (high - low) * (float)fos_random_unit(random);
}

static float normal(fos_random *random)
{
    return (float)fos_random_normal(random);
}

/* Nearly normal, with variance 1, and much cheaper: the sum of four random bytes. */
static float bell(uint32_t bits)
{
    uint32_t pairs = (bits & 0x00ff00ff) + (bits >> 8 & 0x00ff00ff);
    return ((float)((pairs & 0xffff) + (pairs >> 16)) - 510) * (1 / 147.8F);
}

static point direction(float angle)
{
    return (point){cosf(angle), sinf(angle)};
}

/* Two normal draws, mixed so that the variance stays 1 as `phase` turns from slice to slice. */
static float evolving(fos_random *patient, point phase)
{
    uint64_t bits = fos_random_bits(patient);
    return phase.x * bell((uint32_t)bits) + phase.y * bell((uint32_t)(bits >> 32));
}

static float vary(float mean, fos_random *patient, fos_random *slice)
{
    float own = mean + BETWEEN_PATIENTS * normal(patient);
    return fos_max(0, own + BETWEEN_SLICES * normal(slice));
}

/* `depth` runs from -1 to 1 through the lesion. Each draw is a statement of its own, because C
 * leaves the order within an initialiser open. */
static lesion plan_lesion(traits mean, float depth, fos_random *patient, fos_random *slice)
{
    lesion plan;
    plan.look.core = vary(mean.core, patient, slice);
    plan.look.blotches = vary(mean.blotches, patient, slice);
    plan.look.lobes = vary(mean.lobes, patient, slice);
    point bearing = direction(between(patient, 0, 2 * (float)M_PI));
    float distance = between(patient, 0.22F, 0.32F) + 0.015F * depth;
    plan.centre = (point){distance * bearing.x, 1.3F * distance * bearing.y};
    plan.axis = direction(between(patient, 0, (float)M_PI));
    plan.radius = between(patient, 0.11F, 0.19F) * sqrtf(1 - 0.5F * depth * depth);
    plan.elongation = between(patient, 1, 1.2F);
    plan.brightness = between(patient, 0.58F, 0.8F);
    plan.grain = between(patient, 20, 34);
    for (int k = 0; k < HARMONICS; k++) {
        float amplitude = 0.15F * plan.look.lobes / (float)(k + 3);
        plan.harmonics[k].x = amplitude * evolving(patient, direction(0.6F * depth));
        plan.harmonics[k].y = amplitude * evolving(patient, direction(0.6F * depth));
    }
    return plan;
}

static void plan_scene(scene *plan, traits mean, float depth, fos_random *patient,
                       fos_random *slice)
{
    plan->head.x = between(patient, 0.7F, 0.78F) - 0.012F * depth;
    plan->head.y = between(patient, 0.86F, 0.94F) - 0.012F * depth;
    plan->ventricles = between(patient, 0.8F, 1.3F) - 0.2F * depth;
    plan->gain = between(patient, 0.8F, 1.1F);
    plan->shading = between(patient, -0.1F, 0.1F);
    plan->noise = between(patient, 0.012F, 0.03F);
    plan->lesion = plan_lesion(mean, depth, patient, slice);
    point phase = direction(0.8F * depth);
    for (int j = 0; j < LATTICE; j++)
        for (int i = 0; i < LATTICE; i++)
            plan->lattice[j][i] = evolving(patient, phase);
}

static float mix(float from, float to, float part)
{
    return from + (to - from) * part;
}

static float ease(float t)
{
    return t * t * (3 - 2 * t);
}

/* Rises smoothly from 0 at `low` to 1 at `high`. */
static float rise(float value, float low, float high)
{
    return ease(fos_min(1, fos_max(0, (value - low) * (1 / (high - low)))));
}

/* Value noise, with `grain` cells in a unit of length. Turned, so that no grid shows. */
static float texture(const scene *plan, point at, float grain)
{
    float u = (0.8F * at.x + 0.6F * at.y + 2) * grain, v = (0.8F * at.y - 0.6F * at.x + 2) * grain;
    unsigned i = (unsigned)u, j = (unsigned)v;
    float across = ease(u - (float)i), down = ease(v - (float)j);
    const float *upper = plan->lattice[j % LATTICE], *lower = plan->lattice[(j + 1) % LATTICE];
    return mix(mix(upper[i % LATTICE], upper[(i + 1) % LATTICE], across),
               mix(lower[i % LATTICE], lower[(i + 1) % LATTICE], across), down);
}

static float length(float x, float y)
{
    return sqrtf(x * x + y * y);
}

/* `radius` is 1 at the scalp. */
static float brain(const scene *plan, point at, float radius)
{
    float folds = texture(plan, at, 15), side = fabsf(at.x);
    float value = mix(WHITE, CORTEX, rise(radius - 0.13F * fabsf(folds), 0.5F, 0.64F));
    float sulci = rise(radius, 0.55F, 0.85F) * (1 - rise(fabsf(folds), 0, 0.22F));
    float fissure = rise(radius, 0.3F, 0.4F) * (1 - rise(fabsf(at.x + 0.004F * folds), 0, 0.016F));
    float horn = length((side - 0.05F - 1.1F * at.y * at.y) * 24, at.y * 4.5F) + 0.08F * folds;
    float ventricle = 1 - rise(horn, 0.75F * plan->ventricles, plan->ventricles);
    return mix(value + 0.008F * folds, FLUID, fos_max(ventricle, 0.75F * fos_max(sulci, fissure)));
}

/* 0 at the lesion's centre, and 1 on its outline. */
static float lesion_radius(const lesion *shape, point at)
{
    float x = at.x - shape->centre.x, y = at.y - shape->centre.y;
    float u = (x * shape->axis.x + y * shape->axis.y) / shape->elongation;
    float v = (y * shape->axis.x - x * shape->axis.y) * shape->elongation;
    float distance = length(u, v);
    if (distance == 0 || distance > 2.2F * shape->radius)
        return distance / shape->radius;

    /* Powers of the unit complex number give the cosine and sine of each multiple of the angle. */
    point unit = {u / distance, v / distance};
    point turn = {unit.x * unit.x - unit.y * unit.y, 2 * unit.x * unit.y};
    float outline = 1;
    for (int k = 0; k < HARMONICS; k++) {
        turn = (point){turn.x * unit.x - turn.y * unit.y, turn.x * unit.y + turn.y * unit.x};
        outline += shape->harmonics[k].x * turn.x + shape->harmonics[k].y * turn.y;
    }
    return distance / (shape->radius * fos_min(1.35F, fos_max(0.6F, outline)));
}

static float add_lesion(const scene *plan, point at, float radius, float healthy)
{
    const lesion *own = &plan->lesion;
    float blotch = texture(plan, at, own->grain);
    float core =
        fos_min(1, 0.85F * own->look.core) * (1 - rise(radius + 0.05F * blotch, 0.5F, 0.75F));
    float value =
        mix(own->brightness, CORE, core) * (1 + (0.02F + 0.2F * own->look.blotches) * blotch);
    float swollen = mix(OEDEMA, healthy, rise(radius, 0.9F, 1.6F));
    return mix(value, swollen, rise(radius, 0.94F, 1.1F));
}

/* A radius in the slice, at `height` above it, in a body that ends at `reach`. */
static float raise_by(float radius, float height, float reach)
{
    return height == 0 ? radius : length(radius, height / reach);
}

static float tissue(const scene *plan, point at, float height, uint8_t *in_lesion)
{
    float radius = length(at.x / plan->head.x, at.y / plan->head.y), value = FLUID;
    radius = raise_by(radius, height, plan->head.x);
    *in_lesion = 0;
    if (radius >= 1)
        return 0;
    if (radius < 0.87F) {
        float from_lesion = raise_by(lesion_radius(&plan->lesion, at), height, plan->lesion.radius);
        value = brain(plan, at, radius);
        if (from_lesion < 1.6F)
            value = add_lesion(plan, at, from_lesion, value);
        *in_lesion = from_lesion < 1 && radius < 0.85F;
    }
    if (radius < 0.84F)
        return value;
    value = mix(value, SKULL, rise(radius, 0.84F, 0.87F));
    value = mix(value, SCALP + 0.05F * texture(plan, at, 11), rise(radius, 0.91F, 0.94F));
    return value * (1 - rise(radius, 0.97F, 1));
}

/* A scanner keeps the magnitude of a complex signal, so its noise is Rician. */
static uint8_t acquire(const scene *plan, point at, float signal, uint64_t bits)
{
    float real = signal * (1 + plan->shading * at.y) + plan->noise * bell((uint32_t)bits);
    float magnitude = length(real, plan->noise * bell((uint32_t)(bits >> 32)));
    return (uint8_t)(fos_min(1, plan->gain * magnitude) * UINT8_MAX);
}

static size_t count(const void *params)
{
    const settings *cohort = params;
    return (size_t)cohort->patients * (size_t)cohort->slices;
}

static size_t class_of(size_t patient)
{
    return patient % FOS_COUNT(classes);
}

static fos_cohort_case describe(const void *params, size_t index)
{
    size_t patient = index / (size_t)((const settings *)params)->slices;
    return (fos_cohort_case){.patient = patient, .class_name = classes[class_of(patient)].name};
}

static int draw(const void *params, size_t index, fos_image *image, fos_image *mask,
                fos_error *error)
{
    const settings *cohort = params;
    size_t side = (size_t)cohort->size, size[3] = {side, side, (size_t)cohort->planes};
    if (fos_image_shape(image, FOS_UINT8, size, 1, error) ||
        fos_image_shape(mask, FOS_UINT8, size, 1, error))
        return -1;
    for (int axis = 0; size[2] > 1 && axis < 3; axis++)
        image->spacing[axis] = FIELD_MM / (double)size[axis];
    image->has_spacing = image->has_place = size[2] > 1;
    fos_image_copy_geometry(mask, image);

    size_t who = describe(params, index).patient, level = index % (size_t)cohort->slices;
    uint64_t seed = fos_seed_derive((uint64_t)cohort->seed, "patient", who);
    fos_random patient = fos_random_start(seed);
    fos_random slice = fos_random_start(fos_seed_derive(seed, "slice", level));
    scene plan;
    plan_scene(&plan, classes[class_of(who)].mean,
               (float)(2 * level + 1) / (float)cohort->slices - 1, &patient, &slice);

    uint8_t *pixel = image->pixels, *in_lesion = mask->pixels;
    float step = 2 / (float)side;
    for (size_t z = 0; z < size[2]; z++)
        for (size_t y = 0; y < side; y++)
            for (size_t x = 0; x < side; x++) {
                float height = (float)(2 * z + 1) / (float)size[2] - 1;
                point at = {((float)x + 0.5F) * step - 1, ((float)y + 0.5F) * step - 1};
                *pixel++ = acquire(&plan, at, tissue(&plan, at, height, in_lesion++),
                                   fos_random_bits(&slice));
            }
    return 0;
}

static int check(const void *params, fos_error *error)
{
    int planes = ((const settings *)params)->planes;
    if (planes == 1 || planes >= FEWEST_PLANES)
        return 0;
    fos_error_set(error, "%d planes could miss the lesion; use 1, or at least %d", planes,
                  FEWEST_PLANES);
    return fos_fail_on(error, "planes");
}

static const fos_param schema[] = {
    FOS_INTEGER(settings, patients, 60, 3, 100000, "patients, dealt in turn to the three classes"),
    FOS_INTEGER(settings, slices, 5, 1, 100, "slices through each patient's lesion"),
    FOS_INTEGER(settings, size, 256, 64, 2048, "pixels along each side of a slice"),
    FOS_INTEGER(settings, planes, 1, 1, 512, "16 or more make each case a volume, 210 mm a side"),
    FOS_INTEGER(settings, seed, 1, 0, INT_MAX, "chooses the patients"),
};

static const fos_cohort api = {.count = count, .describe = describe, .draw = draw};

static const fos_plugin plugin = {
    FOS_COHORT(&api),
    .name = "phantom",
    .summary = "Synthetic head slices with solid, ring and mottled lesions",
    FOS_SCHEMA(settings, schema),
    .check = check,
    .state_version = 1,
};

FOS_MODULE(&plugin);
