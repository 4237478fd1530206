/* Takagi-Sugeno-Kang rules that learn by gradients: Jang's ANFIS, with a set of its own for each
 * condition. Rule r fires as the product of its Gaussians, and the output is the weighted mean
 *
 *     w_r = exp(-sum_k (x_k - c_rk)^2 / (2 s_rk^2)),    y = sum_r w_r (b_r + A_r x) / sum_r w_r.
 *
 * A type-2 set has an uncertain width, from s exp(-f) to s exp(f). A rule then fires over an
 * interval, and Nie and Tan's reduction takes w_r as the sum of its ends. With f = 0 that doubles
 * every weight, which changes no bit of the mean. Firings are taken relative to the strongest, so
 * some rule answers however far away a row lies. Rules at -1 and 1 with s = 1, which say 0 and 1,
 * give 1 / (1 + exp(-2x)).
 *
 * The layer is small beside any that feeds it, so it runs on the calling thread. */
#include "rules.h"

#include "common/rule_params.h"
#include "layer/convolution/gemm.h"
#include "layer/convolution/kernels.h"

#include <foschia/elementary.h>

#include <math.h>

enum { UPPER, LOWER };

/* The logarithm of the weakest relative firing that counts. Gradients then never go subnormal. */
#define FAINTEST (-30.0f)

/* What `forward` leaves for `backward`. Arrays by row have `rows` values for each item, so that
 * loops run along the batch whatever the number of rules. */
typedef struct work {
    size_t rows, bounds; /* the batch in whole lanes; 2 for type-2 */
    float *columns;      /* each input, by row */
    float *shares[2];    /* of each rule in the output, by row */
    float *sharpness[2]; /* of each condition: 1 / (2 s^2) */
    float *consequents;  /* for each row, each rule's outputs */
} work;

static size_t work_count(const layout *shape, size_t batch)
{
    return fos_whole_lanes(batch) * (shape->inputs + shape->rules * (2 + shape->outputs)) +
           2 * shape->rules * shape->length;
}

static work work_in(float *memory, const layout *shape, size_t batch)
{
    work made = {.rows = fos_whole_lanes(batch), .bounds = shape->has[FOOTPRINT] ? 2 : 1};
    made.columns = memory;
    made.shares[UPPER] = made.columns + shape->inputs * made.rows;
    made.shares[LOWER] = made.shares[UPPER] + shape->rules * made.rows;
    made.consequents = made.shares[LOWER] + shape->rules * made.rows;
    made.sharpness[UPPER] = made.consequents + shape->rules * shape->outputs * made.rows;
    made.sharpness[LOWER] = made.sharpness[UPPER] + shape->rules * shape->length;
    return made;
}

static void plan_tensors(layout *shape, fos_layer_plan *plan)
{
    size_t rules = shape->rules, length = shape->length;
    float middle = (float)shape->inputs / 2;
    const fos_tensor_plan all[PARTS] = {
        [CENTRE] = {"centre", 2, {rules, length}, .spread = 1},
        [LOG_WIDTH] = {"log_width", 2, {rules, length}, .centre = logf((float)length) / 2},
        [BIAS] = {"bias", 2, {rules, shape->outputs}, .spread = 0.5f},
        [SLOPE] = {"slope", 3, {rules, shape->outputs, shape->inputs}, .spread = 0},
        [FOOTPRINT] = {"log_footprint_ratio", 2, {rules, length}, .centre = 0},
        [INPUT] = {"input", 2, {rules, length}, .centre = middle, .spread = middle, true},
    };
    for (size_t p = 0; p < PARTS; p++)
        if (shape->has[p]) {
            shape->place[p] = plan->tensor_count;
            plan->tensors[plan->tensor_count++] = all[p];
        }
}

static int plan_rules(const void *params, fos_layer_plan *plan, fos_error *error)
{
    const settings *chosen = params;
    fos_shape in = plan->inputs[0];
    if (fos_shape_pixels(in) != 1)
        return fos_fail(error,
                        "it takes a list of values, not %s; put fos.layer.average_pool() or "
                        "fos.layer.dense() before it",
                        fos_shape_text(in).text);
    size_t outputs = chosen->units ? (size_t)chosen->units : plan->classes;
    if (outputs == 0)
        return fos_fail(error, "the number of classes is not known here; give it units");
    layout *shape = FOS_TAKE(plan->arena, layout, 1);
    if (!shape)
        return fos_fail_memory(error);
    bool chooses = chosen->length && (size_t)chosen->length < in.channels;
    *shape = (layout){(size_t)chosen->rules,
                      chooses ? (size_t)chosen->length : in.channels,
                      in.channels,
                      outputs,
                      (float)chosen->footprint,
                      {true, true, true, chosen->order == 1, chosen->footprint > 0, chooses},
                      .kernels = usable_kernels(0)};
    plan_tensors(shape, plan);
    plan->state = shape;
    plan->output = (fos_shape){1, 1, 1, outputs};
    plan->kept = work_count(shape, plan->batch) * sizeof(float);
    plan->scratch[FOS_FORWARD] = plan->scratch[FOS_BACKWARD] = plan->kept;
    plan->needs = FOS_NEEDS_OUTPUT;
    plan->needs_to_learn = shape->has[SLOPE] ? FOS_NEEDS_INPUT : 0;
    return 0;
}

/* Leaves in `shares` each rule's -log firing. */
FOS_INLINE void measure_distances(const layout *shape, const parts *tensors, const work *on,
                                  size_t bound)
{
    for (size_t i = 0; i < shape->rules * shape->length; i++) {
        float blur = footprint_of(shape, tensors, i);
        on->sharpness[bound][i] =
            expf(-2 * (tensors->of[LOG_WIDTH][i] + (bound == UPPER ? blur : -blur))) / 2;
    }
    memset(on->shares[bound], 0, shape->rules * on->rows * sizeof(float));
    for (size_t r = 0, i = 0; r < shape->rules; r++)
        for (size_t k = 0; k < shape->length; k++, i++) {
            const float *restrict x = on->columns + input_of(shape, tensors, i) * on->rows;
            float *restrict distance = on->shares[bound] + r * on->rows;
            float centre = tensors->of[CENTRE][i], sharpness = on->sharpness[bound][i];
            for (size_t b = 0; b < on->rows; b += FOS_LANES)
                FOS_EACH_LANE (l)
                    distance[b + l] += sharpness * (x[b + l] - centre) * (x[b + l] - centre);
        }
}

/* Turns those into shares that sum to 1, for one vector of rows. */
FOS_INLINE void share_out(const layout *shape, const work *on, size_t first)
{
    float least[FOS_LANES], totals[2][FOS_LANES] = {{0}};
    memcpy(least, on->shares[UPPER] + first, sizeof least);
    for (size_t r = 1; r < shape->rules; r++)
        FOS_EACH_LANE (l)
            least[l] = fos_min(on->shares[UPPER][r * on->rows + first + l], least[l]);
    for (size_t bound = 0; bound < on->bounds; bound++)
        for (size_t r = 0; r < shape->rules; r++) {
            float *share = on->shares[bound] + r * on->rows + first;
            FOS_EACH_LANE (l) {
                float exponent = least[l] - share[l];
                uint32_t counts = -(uint32_t)(exponent > FAINTEST);
                float firing = plain_exp(float_of(bits_of(exponent) & counts));
                share[l] = float_of(bits_of(firing) & counts) + 0 * exponent; /* keeps NaN */
                totals[bound][l] += share[l];
            }
        }
    for (size_t bound = 0; bound < on->bounds; bound++)
        for (size_t r = 0; r < shape->rules; r++)
            FOS_EACH_LANE (l)
                on->shares[bound][r * on->rows + first + l] /= totals[UPPER][l] + totals[LOWER][l];
}

FOS_INLINE float weight_of(const work *on, size_t rule, size_t row)
{
    size_t at = rule * on->rows + row;
    return on->bounds == 2 ? on->shares[UPPER][at] + on->shares[LOWER][at] : on->shares[UPPER][at];
}

FOS_VECTORISED static void infer(const fos_layer_pass *pass)
{
    const layout *shape = pass->plan->state;
    parts tensors = parts_of(shape, pass->tensors);
    work on = work_in(pass->kept ? pass->kept : pass->scratch, shape, pass->batch);
    const float *x = pass->inputs[0];
    for (size_t i = 0; i < shape->inputs; i++)
        for (size_t b = 0; b < on.rows; b++)
            on.columns[i * on.rows + b] = b < pass->batch ? x[b * shape->inputs + i] : 0;
    for (size_t bound = 0; bound < on.bounds; bound++)
        measure_distances(shape, &tensors, &on, bound);
    for (size_t first = 0; first < on.rows; first += FOS_LANES)
        share_out(shape, &on, first);

    size_t units = shape->rules * shape->outputs;
    if (tensors.of[SLOPE])
        shape->kernels->weigh(&(dots){pass->batch, units, shape->inputs, x, tensors.of[SLOPE],
                                      on.consequents, units});
    else
        memset(on.consequents, 0, pass->batch * units * sizeof(float));
    for (size_t b = 0; b < pass->batch; b++) {
        float *said = on.consequents + b * units, *y = (float *)pass->output + b * shape->outputs;
        for (size_t u = 0; u < units; u++)
            said[u] += tensors.of[BIAS][u];
        for (size_t c = 0; c < shape->outputs; c++) {
            float sum = 0;
            for (size_t r = 0; r < shape->rules; r++)
                sum += weight_of(&on, r, b) * said[r * shape->outputs + c];
            y[c] = sum;
        }
    }
}

/* Writes to `back` the gradients at the consequents, and at each rule's log firing. */
FOS_INLINE void trace_to_rules(const fos_layer_pass *pass, const work *on, const work *back)
{
    const layout *shape = pass->plan->state;
    size_t outputs = shape->outputs;
    memset(back->shares[UPPER], 0, 2 * shape->rules * on->rows * sizeof(float));
    for (size_t b = 0, at = 0; b < pass->batch; b++) {
        const float *dy = (const float *)pass->output_gradient + b * outputs;
        const float *y = (const float *)pass->output + b * outputs;
        for (size_t r = 0; r < shape->rules; r++) {
            float pull = 0, share = weight_of(on, r, b);
            for (size_t c = 0; c < outputs; c++, at++) {
                pull += dy[c] * (on->consequents[at] - y[c]);
                back->consequents[at] = dy[c] * share;
            }
            for (size_t bound = 0; bound < on->bounds; bound++)
                back->shares[bound][r * on->rows + b] = pull * on->shares[bound][r * on->rows + b];
        }
    }
}

FOS_INLINE void learn_condition(const layout *shape, const parts *tensors, const parts *gradients,
                                const work *on, const work *back, size_t rule, size_t i,
                                const float *x)
{
    float centre = tensors->of[CENTRE][i], moving[2] = {0}, widening[2] = {0};
    for (size_t bound = 0; bound < on->bounds; bound++) {
        const float *pull = back->shares[bound] + rule * on->rows;
        float first[FOS_LANES] = {0}, second[FOS_LANES] = {0};
        for (size_t b = 0; b < on->rows; b += FOS_LANES)
            FOS_EACH_LANE (l) {
                float moment = pull[b + l] * (x[b + l] - centre);
                first[l] += moment;
                second[l] += moment * (x[b + l] - centre);
            }
        moving[bound] = 2 * on->sharpness[bound][i] * fos_lanes_sum(first);
        widening[bound] = 2 * on->sharpness[bound][i] * fos_lanes_sum(second);
    }
    gradients->of[CENTRE][i] = moving[UPPER] + moving[LOWER];
    gradients->of[LOG_WIDTH][i] = widening[UPPER] + widening[LOWER];
    if (gradients->of[FOOTPRINT])
        gradients->of[FOOTPRINT][i] =
            footprint_of(shape, tensors, i) * (widening[UPPER] - widening[LOWER]);
}

FOS_INLINE void trace_condition(const parts *tensors, const work *on, const work *back, size_t rule,
                                size_t i, size_t input)
{
    const float *x = on->columns + input * on->rows;
    const float *upper = back->shares[UPPER] + rule * on->rows;
    const float *lower = back->shares[LOWER] + rule * on->rows;
    float *restrict dx = back->columns + input * on->rows, centre = tensors->of[CENTRE][i];
    float of_upper = on->sharpness[UPPER][i], of_lower = on->sharpness[on->bounds - 1][i];
    for (size_t b = 0; b < on->rows; b += FOS_LANES)
        FOS_EACH_LANE (l)
            dx[b + l] +=
                2 * (centre - x[b + l]) * (of_upper * upper[b + l] + of_lower * lower[b + l]);
}

FOS_VECTORISED static void learn_tensors(const fos_layer_pass *pass, const work *on,
                                         const work *back)
{
    const layout *shape = pass->plan->state;
    parts tensors = parts_of(shape, pass->tensors);
    parts gradients = parts_of(shape, pass->tensor_gradients);
    size_t units = shape->rules * shape->outputs;
    for (size_t r = 0, i = 0; r < shape->rules; r++)
        for (size_t k = 0; k < shape->length; k++, i++)
            learn_condition(shape, &tensors, &gradients, on, back, r, i,
                            on->columns + input_of(shape, &tensors, i) * on->rows);
    memset(gradients.of[BIAS], 0, units * sizeof(float));
    for (size_t b = 0; b < pass->batch; b++)
        for (size_t u = 0; u < units; u++)
            gradients.of[BIAS][u] += back->consequents[b * units + u];
    if (gradients.of[SLOPE])
        gemm(units, shape->inputs, pass->batch, (gemm_factor){back->consequents, 1, units},
             pass->inputs[0], gradients.of[SLOPE], shape->inputs);
}

FOS_VECTORISED static void trace_to_inputs(const fos_layer_pass *pass, const work *on,
                                           const work *back)
{
    const layout *shape = pass->plan->state;
    parts tensors = parts_of(shape, pass->tensors);
    size_t units = shape->rules * shape->outputs, inputs = shape->inputs;
    memset(back->columns, 0, inputs * on->rows * sizeof(float));
    for (size_t r = 0, i = 0; r < shape->rules; r++)
        for (size_t k = 0; k < shape->length; k++, i++)
            trace_condition(&tensors, on, back, r, i, input_of(shape, &tensors, i));
    float *dx = pass->input_gradients[0];
    if (tensors.of[SLOPE])
        gemm(pass->batch, inputs, units, (gemm_factor){back->consequents, units, 1},
             tensors.of[SLOPE], dx, inputs);
    else
        memset(dx, 0, pass->batch * inputs * sizeof *dx);
    for (size_t b = 0; b < pass->batch; b++)
        for (size_t i = 0; i < inputs; i++)
            dx[b * inputs + i] += back->columns[i * on->rows + b];
}

static int forward(const void *params, const fos_layer_pass *pass, fos_error *error)
{
    (void)params, (void)error;
    infer(pass);
    return 0;
}

static int backward(const void *params, const fos_layer_pass *pass, fos_error *error)
{
    (void)params, (void)error;
    work on = work_in(pass->kept, pass->plan->state, pass->batch);
    work back = work_in(pass->scratch, pass->plan->state, pass->batch);
    trace_to_rules(pass, &on, &back);
    if (pass->tensor_gradients[CENTRE])
        learn_tensors(pass, &on, &back);
    if (pass->input_gradients[0])
        trace_to_inputs(pass, &on, &back);
    return 0;
}

/* From what `infer` left of a batch of one row. */
static void read_firing(const layout *shape, const parts *tensors, const work *on,
                        const fos_layer_terms *terms, const fos_layer_trace *trace)
{
    for (size_t r = 0, i = 0; r < shape->rules; r++) {
        fos_traced_rule rule = {1, 1, weight_of(on, r, 0)};
        for (size_t k = 0; k < shape->length; k++, i++) {
            size_t input = input_of(shape, tensors, i);
            double centre = tensors->of[CENTRE][i], gap = on->columns[input * on->rows] - centre;
            fos_traced_condition met = {r, input, term_of(&terms->inputs[input], centre),
                                        exp(-gap * gap * on->sharpness[on->bounds - 1][i]),
                                        exp(-gap * gap * on->sharpness[UPPER][i])};
            rule.lower *= met.lower;
            rule.upper *= met.upper;
            trace->conditions[i] = met;
        }
        trace->rules[r] = rule;
    }
    for (size_t u = 0; u < shape->rules * shape->outputs; u++)
        trace->conclusions[u] = on->consequents[u];
}

static int trace_row(const void *params, const fos_layer_plan *plan, float *const *tensors,
                     const fos_layer_terms *terms, const float *input, const fos_layer_trace *trace,
                     fos_error *error)
{
    (void)params;
    const layout *shape = plan->state;
    fos_arena arena = {0};
    fos_layer_pass pass = {plan, 1, .scratch = FOS_TAKE(&arena, float, work_count(shape, 1)),
                           .inputs = {input}, .output = FOS_TAKE(&arena, float, shape->outputs)};
    memcpy(pass.tensors, tensors, plan->tensor_count * sizeof *tensors);
    int status = arena.failed ? fos_fail_memory(error) : 0;
    if (!status) {
        infer(&pass);
        parts own = parts_of(shape, tensors);
        work on = work_in(pass.scratch, shape, 1);
        read_firing(shape, &own, &on, terms, trace);
    }
    fos_arena_free(&arena);
    return status;
}

static const fos_param schema[] = {
    RULE_PARAMS(settings),
    FOS_INTEGER(settings, units, 0, 0, 4096,
                "its outputs; 0 gives one for each class, or one for a number"),
};

static const fos_layer api = {.inputs = 1,
                              .plan = plan_rules,
                              .forward = forward,
                              .backward = backward,
                              .start = rules_start,
                              .describe = rules_describe,
                              .trace = trace_row};

static const fos_plugin plugin = {
    FOS_LAYER(&api),
    .name = "fuzzy_rules",
    .summary = "Takagi-Sugeno-Kang rules on Gaussian sets, of type 1 or 2 (ANFIS)",
    .methods = "{rules} Takagi–Sugeno–Kang rules of order {order} {@Takagi T, Sugeno M. Fuzzy "
               "identification of systems and its applications to modeling and control. IEEE "
               "Transactions on Systems, Man, and Cybernetics 1985;15(1):116–132.|Jang JSR. ANFIS: "
               "adaptive-network-based fuzzy inference system. IEEE Trans Syst Man Cybern "
               "1993;23(3):665-685.}, with {length=0?a condition on each input{-length}|at most "
               "{length} conditions each} on {footprint=0?type-1 Gaussian sets {@Zadeh LA. Fuzzy "
               "sets. Information and Control 1965;8(3):338–353.}{-footprint}|interval "
               "type-2 Gaussian sets of uncertain width {@Liang Q, Mendel JM. Interval type-2 "
               "fuzzy logic systems: theory and design. IEEE Transactions on Fuzzy Systems "
               "2000;8(5):535–550.}, whose footprint started at {footprint}, "
               "and Nie–Tan type reduction {@Nie M, Tan WW. Towards an efficient type-reduction "
               "method for interval type-2 fuzzy logic systems. FUZZ-IEEE 2008:1425–1432.}}",
    FOS_SCHEMA(settings, schema),
    .state_version = 1,
};

FOS_MODULE(&plugin);
