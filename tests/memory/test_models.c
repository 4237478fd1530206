/* Learners and a network, without each allocation in turn. */
#include "../layer/graphs.h"
#include "../support.h"
#include "allocations.h"

#include <foschia/learner.h>
#include <foschia/selector.h>

enum { ROWS = 24, COLUMNS = 3, SIDE = 8, CHANNELS = 2, BATCH = 2 };

typedef struct lesson {
    const fos_component *learner;
    const fos_table *table;
} lesson;

static int note_scores(const fos_model *model, const fos_table *table, fos_key *digest,
                       fos_error *error)
{
    double scores[ROWS * CLASSES];
    fos_estimate estimates[ROWS] = {0};
    if (table->target ? model->methods->estimate(model, table, estimates, error)
                      : model->methods->apply(model, table, scores, error))
        return -1;
    for (size_t i = 0; table->target && i < FOS_COUNT(scores); i++)
        scores[i] = estimates[i % ROWS].value;
    *digest = fos_key_extend(*digest, scores, sizeof scores);
    return 0;
}

static int save_and_load(const lesson *given, const fos_model *model, fos_key *digest,
                         fos_error *error)
{
    const fos_learner *learner = given->learner->plugin->api;
    fos_names classes = {given->table->class_names, given->table->classes};
    json_t *state = model->methods->save(model, classes.items);
    if (!state)
        return fos_fail_memory(error);
    fos_model *loaded = learner->load(given->learner->params, state, classes, error);
    json_decref(state);
    if (!loaded)
        return -1;
    int status = note_scores(loaded, given->table, digest, error);
    loaded->methods->free(loaded);
    return status;
}

static int fit_save_and_load(void *context, fos_key *digest, fos_error *error)
{
    const lesson *given = context;
    const fos_learner *learner = given->learner->plugin->api;
    fos_random random = fos_random_start(1);
    fos_fit fit = {0};
    bool failed = learner->fit(given->learner->params, given->table, &random, &fit, error) ||
                  note_scores(fit.models[fit.chosen], given->table, digest, error) ||
                  save_and_load(given, fit.models[fit.chosen], digest, error);
    fos_fit_free(&fit);
    return failed ? -1 : 0;
}

/* Two columns of numbers and one of categories, which all follow the class loosely. */
static fos_table *draw_table(void)
{
    static const char *const names[] = {"a", "b", "c"};
    fos_error error;
    fos_table *table = fos_table_new(ROWS, COLUMNS, names, &error);
    assert_succeeds(fos_table_set_classes(table, (fos_names){names, CLASSES}, &error), error);
    assert_succeeds(fos_table_set_categories(table, 2, (fos_names){names, 2}, &error), error);
    fos_random random = fos_random_start(1);
    for (uint32_t r = 0; r < ROWS; r++) {
        table->label[r] = r % CLASSES;
        table->group[r] = r;
        for (size_t c = 0; c < 2; c++)
            fos_table_column(table, c)[r] = table->label[r] + 0.4 * fos_random_normal(&random);
        fos_table_column(table, 2)[r] = table->label[r] == 1;
    }
    return table;
}

#define BRIEF(search) "{'search': {'plugin': '" search "', 'params': {'evaluations': 100}}}"

#define OUTPUT "'output': {'range': [0, 3], 'terms': {'small': [0, 1, 2]}},"
#define WRITTEN(output, conclusion)                                                                \
    "{'inference': 'karnik_mendel', 'variables': {'a': {'low': ['-inf', 0, 9]}}," output           \
    "'rules': [{'when': {'a': 'low'}," conclusion "}]}"

#define ON_TABLE                                                                                   \
    "{'epochs': 2, 'network': {'kind': 'network', 'version': 1, 'name': 'rules', 'input': "        \
    "'table', "                                                                                    \
    "'layers': [{'name': 'rules', 'layer': {'plugin': 'fuzzy_rules'}}, "                           \
    "{'name': 'loss', 'layer': {'plugin': 'softmax_cross_entropy'}}]}}"

static void learners_fit_save_and_load(void **state)
{
    (void)state;
    static const struct {
        const char *name, *params;
    } learners[] = {{"compact", BRIEF("anneal")},
                    {"rcs", BRIEF("paes")},
                    {"forest", "{'trees': 2}"},
                    {"logistic", "{}"},
                    {"lasso", "{'folds': 2}"},
                    {"tree", "{}"},
                    {"network", ON_TABLE},
                    {"mean", "{}"},
                    {"tsk", BRIEF("anneal")},
                    {"mamdani", BRIEF("anneal")},
                    {"written", WRITTEN("", "'value': 1, 'slopes': {'b': 2}")},
                    {"written", WRITTEN(OUTPUT, "'term': 'small'")}};
    for (size_t i = 0; i < FOS_COUNT(learners); i++) {
        fos_component *learner =
            test_component("learner", learners[i].name, "%s", learners[i].params);
        fos_table *table = draw_table();
        fos_error error;
        if (fos_learner_predicts(learner, FOS_OUTCOME_NUMBER)) {
            assert_succeeds(fos_table_set_target(table, "y", &error), error);
            for (size_t r = 0; r < ROWS; r++)
                table->target[r] = table->label[r];
            table->classes = 0;
        }
        if (fail_each_allocation(fit_save_and_load, &(lesson){learner, table}, 1, &error))
            fail_msg("%s: %s", learners[i].name, error.message);
        fos_component_free(learner);
        fos_table_free(table);
    }
}

static void learners_of_survival_fit_save_and_load(void **state)
{
    (void)state;
    static const char *const learners[][2] = {
        {"hazards", "{}"}, {"lasso", "{'folds': 2}"}, {"forest", "{'trees': 2, 'min_leaf': 2}"}};
    for (size_t i = 0; i < FOS_COUNT(learners); i++) {
        fos_component *learner = test_component("learner", learners[i][0], "%s", learners[i][1]);
        fos_table *table = draw_table();
        fos_error error;
        assert_succeeds(fos_table_set_target(table, "time", &error), error);
        assert_succeeds(fos_table_add_events(table, &error), error);
        for (size_t r = 0; r < ROWS; r++) {
            table->target[r] = table->label[r];
            table->event[r] = r % 4;
            table->label[r] = 0;
        }
        table->classes = 0;
        if (fail_each_allocation(fit_save_and_load, &(lesson){learner, table}, 1, &error))
            fail_msg("%s: %s", learners[i][0], error.message);
        fos_component_free(learner);
        fos_table_free(table);
    }
}

static int select_once(void *context, fos_key *digest, fos_error *error)
{
    const lesson *given = context;
    const fos_selector *api = given->learner->plugin->api;
    const void *params = given->learner->params;
    fos_random random = fos_random_start(1);
    size_t columns[COLUMNS], rows[ROWS], count = 0;
    for (size_t r = 0; r < ROWS; r++)
        rows[r] = r;
    fos_retest same = {given->table, rows};
    if (api->select
            ? api->select(params, given->table, &random, columns, &count, error)
            : api->select_by_retests(params, given->table, &same, 1, columns, &count, error))
        return -1;
    *digest = fos_key_extend(*digest, columns, count * sizeof *columns);
    return 0;
}

static void selectors_choose(void **state)
{
    (void)state;
    static const char *const names[] = {"correlation", "icc", "lasso", "mrmr", "tree"};
    for (size_t i = 0; i < FOS_COUNT(names); i++) {
        fos_component *selector = test_component("selector", names[i], "{}");
        fos_table *table = draw_table();
        fos_error error;
        if (fail_each_allocation(select_once, &(lesson){selector, table}, 1, &error))
            fail_msg("%s: %s", names[i], error.message);
        fos_component_free(selector);
        fos_table_free(table);
    }
}

static int train_once(fos_network *network, fos_network_size size, fos_key *digest,
                      fos_error *error)
{
    static const float images[BATCH * SIDE * SIDE * CHANNELS] = {1, 2, 3, 4};
    for (size_t layer = 0; layer < fos_network_layer_count(network); layer++)
        if (fos_network_initialise(network, layer, 1, error))
            return -1;
    fos_network_pass pass = {.mode = FOS_TRAIN, .input = {images, BATCH, size.input, size.element}};
    fos_targets targets = {FOS_TARGET_CLASS, .labels = (int[BATCH]){0, 2}};
    double loss;
    if (!fos_network_forward(network, &pass, error) ||
        fos_network_loss(network, &targets, 1, &loss, error) ||
        fos_network_backward(network, NULL, error))
        return -1;
    const fos_tensor *first = fos_network_tensor_at(network, 0);
    *digest = fos_key_extend(*digest, first->gradient, first->count * sizeof(float));
    return 0;
}

static int build_and_train(void *data, fos_key *digest, fos_error *error)
{
    fos_architecture architecture = {test_registry(), data};
    json_t *resolved = fos_architecture_resolve(&architecture, error);
    if (!resolved)
        return -1;
    architecture.data = resolved;
    fos_network_size size = {fos_architecture_input(&architecture), BATCH, CLASSES,
                             FOS_ELEMENT_FLOAT32};
    fos_network *network = fos_network_new(&architecture, size, fos_cpu(), error);
    int status = network ? train_once(network, size, digest, error) : -1;
    fos_network_free(network);
    json_decref(resolved);
    return status;
}

static void a_network_takes_a_step(void **state)
{
    (void)state;
    static const line lines[] = {{.plugin = "convolution", .params = "'channels': 4"},
                                 {.plugin = "batch_norm"},
                                 {.plugin = "relu"},
                                 {.plugin = "max_pool"},
                                 {.plugin = "dense"},
                                 {.plugin = "softmax_cross_entropy"},
                                 {0}};
    json_t *data = graph_data(lines, SIDE, CHANNELS);
    assert_bears_each_failure(build_and_train, data);
    json_decref(data);
}

TEST_MAIN(cmocka_unit_test(learners_fit_save_and_load),
          cmocka_unit_test(learners_of_survival_fit_save_and_load),
          cmocka_unit_test(selectors_choose), cmocka_unit_test(a_network_takes_a_step))
