/* PyRadiomics' columns are IMAGE_FAMILY_Feature, with the shape first. The IBSI's are its tags:
 * FAMILY_feature, then for texture the aggregation, and for a family with directions "avg" or
 * "comb". */
#include "columns.h"

#include <foschia/suggestion.h>

#include <stdio.h>
#include <string.h>

enum { SHAPE, FIRST_ORDER, GLCM, GLDM, GLRLM, GLSZM, NGTDM };

const char *const rad_family_choices[] = {"shape", "firstorder", "glcm",  "gldm",
                                          "glrlm", "glszm",      "ngtdm", NULL};
const char *const rad_aggregation_choices[] = {"2D", "2.5D", "3D", NULL};

typedef struct member {
    const rad_family *family;
    int choice;
    int dimensions; /* that it is for, or 0 for any */
} member;

/* Each in the order of its columns. */
static const member *const members[RAD_CONVENTIONS] = {
    [RAD_PYRADIOMICS] = (const member[]){{&rad_shape3d, SHAPE, 3},
                                         {&rad_shape2d, SHAPE, 2},
                                         {&rad_firstorder, FIRST_ORDER, 0},
                                         {&rad_glcm, GLCM, 0},
                                         {&rad_gldm, GLDM, 0},
                                         {&rad_glrlm, GLRLM, 0},
                                         {&rad_glszm, GLSZM, 0},
                                         {&rad_ngtdm, NGTDM, 0},
                                         {0}},
    [RAD_IBSI] = (const member[]){{&rad_morphology, SHAPE, 3},
                                  {&rad_autocorrelation, SHAPE, 3},
                                  {&rad_peaks, FIRST_ORDER, 0},
                                  {&rad_statistics, FIRST_ORDER, 0},
                                  {&rad_histogram, FIRST_ORDER, 0},
                                  {&rad_volume_histogram, FIRST_ORDER, 0},
                                  {&rad_glcm, GLCM, 0},
                                  {&rad_glrlm, GLRLM, 0},
                                  {&rad_glszm, GLSZM, 0},
                                  {&rad_gldzm, GLSZM, 0},
                                  {&rad_ngtdm, NGTDM, 0},
                                  {&rad_gldm, GLDM, 0},
                                  {0}},
};

enum { MAX_NAME = 64, MAX_NAMES = 256 };

static const char DIAGNOSTICS[] = "diagnostics";

static void name_feature(const rad_naming *naming, size_t i, char name[MAX_NAME])
{
    snprintf(name, MAX_NAME, "%s_%s", naming->prefix, naming->features[i].name);
}

int rad_check_features(const rad_settings *settings, fos_error *error)
{
    char spelt[MAX_NAMES][MAX_NAME];
    const char *known[MAX_NAMES] = {"all", DIAGNOSTICS};
    size_t count = 2;
    for (const member *m = members[settings->convention]; m->family; m++) {
        const rad_naming *naming = &m->family->names[settings->convention];
        known[count++] = naming->prefix;
        for (size_t i = 0; i < naming->count; i++, count++) {
            name_feature(naming, i, spelt[count]);
            known[count] = spelt[count];
        }
    }
    for (size_t i = 0; i < settings->features.count; i++) {
        const char *name = settings->features.items[i];
        size_t found = 0;
        while (found < count && strcmp(name, known[found]) != 0)
            found++;
        if (found == count)
            return fos_fail(error, "%s has no feature or family \"%.100s\"%s",
                            settings->convention == RAD_IBSI ? "the IBSI convention" : "radiomics",
                            name, fos_suggest(name, known, count).text);
    }
    return 0;
}

/* The features that the settings ask for, in their order. */
typedef struct selection {
    struct {
        const rad_family *family;
        const rad_feature *feature;
    } items[MAX_NAMES];
    size_t count;
} selection;

static void select_once(selection *chosen, const rad_family *family, const rad_feature *feature)
{
    for (size_t i = 0; i < chosen->count; i++)
        if (chosen->items[i].feature == feature)
            return;
    chosen->items[chosen->count].family = family;
    chosen->items[chosen->count++].feature = feature;
}

static void select_by(selection *chosen, const char *wanted, const rad_settings *settings,
                      int dimensions)
{
    bool all = strcmp(wanted, "all") == 0;
    for (const member *m = members[settings->convention]; m->family; m++) {
        /* A slice of a volume has a 2D shape, for those who ask. */
        bool fits = !m->dimensions || m->dimensions == dimensions ||
                    (m->dimensions == 2 && settings->force_2d && !all);
        if (!fits || !(settings->families >> m->choice & 1))
            continue;
        const rad_naming *naming = &m->family->names[settings->convention];
        bool whole = all || strcmp(wanted, naming->prefix) == 0;
        for (size_t i = 0; i < naming->count; i++) {
            char name[MAX_NAME];
            name_feature(naming, i, name);
            if ((whole && i < naming->count - naming->optional) || strcmp(wanted, name) == 0)
                select_once(chosen, m->family, &naming->features[i]);
        }
    }
}

typedef struct builder {
    rad_columns *columns;
    const rad_settings *settings;
    fos_arena *arena;
} builder;

static void add_column(builder *to, const char *name, rad_agenda *agenda, const rad_family *family,
                       int measure, rad_aggregation aggregation, bool merged)
{
    rad_columns *columns = to->columns;
    const rad_family *measurer = family->part_of ? family->part_of : family;
    rad_job *job = agenda->jobs, *end = job + agenda->count;
    while (job < end && (job->family != measurer || job->aggregation != aggregation))
        job++;
    if (job == end)
        agenda->jobs[agenda->count++] = (rad_job){.family = measurer, .aggregation = aggregation};
    columns->meanings[columns->count] = (rad_meaning){
        family, measure, (size_t)(job - agenda->jobs), merged,
        agenda == &columns->shape ? NULL : &columns->images[agenda - columns->agendas]};
    *(merged ? &job->merged : &job->separate) |= (uint64_t)1 << measure;
    columns->names[columns->count] = fos_arena_copy(to->arena, name);
    columns->sources[columns->count++] =
        (merged ? job->result.merged : job->result.separate) + measure;
}

static void add_named(builder *to, const selection *chosen, const char *image, rad_agenda *agenda)
{
    for (size_t i = 0; i < chosen->count; i++) {
        const rad_family *family = chosen->items[i].family;
        const rad_feature *feature = chosen->items[i].feature;
        if ((family->needs == RAD_OUTLINE) != (agenda == &to->columns->shape))
            continue;
        char name[2 * MAX_NAME];
        snprintf(name, sizeof name, "%.63s_%s_%s", image, family->names[RAD_PYRADIOMICS].prefix,
                 feature->name);
        add_column(to, name, agenda, family, feature->measure, RAD_ACROSS,
                   family->count && to->settings->weighting != RAD_UNMERGED);
    }
}

static void add_tags(builder *to, const selection *chosen, const rad_family *family,
                     rad_aggregation aggregation, bool merged)
{
    static const char *const suffixes[RAD_AGGREGATIONS] = {"_2D", "_2_5D", "_3D"};
    for (size_t i = 0; i < chosen->count; i++) {
        if (chosen->items[i].family != family)
            continue;
        const rad_feature *feature = chosen->items[i].feature;
        char name[2 * MAX_NAME];
        snprintf(name, sizeof name, "%s_%s%s%s", family->names[RAD_IBSI].prefix, feature->name,
                 family->needs == RAD_TEXTURE ? suffixes[aggregation] : "",
                 !family->count ? ""
                 : merged       ? "_comb"
                                : "_avg");
        add_column(to, name, to->columns->agendas, family, feature->measure, aggregation, merged);
    }
}

static void add_tagged(builder *to, const selection *chosen, int dimensions)
{
    unsigned aggregations = dimensions == 2 ? 1U << RAD_BY_SLICE : to->settings->aggregations;
    for (const member *m = members[RAD_IBSI]; m->family; m++) {
        unsigned own = m->family->needs == RAD_TEXTURE ? aggregations : 1U << RAD_ACROSS;
        for (unsigned aggregation = 0; aggregation < RAD_AGGREGATIONS; aggregation++) {
            if (!(own >> aggregation & 1))
                continue;
            add_tags(to, chosen, m->family, (rad_aggregation)aggregation, false);
            if (m->family->count)
                add_tags(to, chosen, m->family, (rad_aggregation)aggregation, true);
        }
    }
}

static void add_diagnostics(builder *to)
{
    rad_columns *columns = to->columns;
    columns->diagnoses[RAD_AS_GIVEN] = true;
    columns->diagnoses[RAD_RESAMPLED] = json_array_size(to->settings->resample);
    columns->diagnoses[RAD_RESEGMENTED] = rad_resegments(to->settings);
    for (int step = 0; step < RAD_STEPS; step++)
        for (size_t i = 0; columns->diagnoses[step] && i < RAD_DIAGNOSTICS; i++) {
            char name[MAX_NAME];
            snprintf(name, sizeof name, "%s_%s_%s", DIAGNOSTICS, rad_step_names[step],
                     rad_diagnostic_names[i]);
            columns->meanings[columns->count] = (rad_meaning){.family = &rad_diagnostics};
            columns->names[columns->count] = fos_arena_copy(to->arena, name);
            columns->sources[columns->count++] = &columns->diagnostics[step][i];
        }
}

int rad_choose_columns(rad_columns *columns, const rad_settings *settings, int dimensions,
                       fos_arena *arena, fos_error *error)
{
    selection chosen = {0};
    bool diagnoses = false;
    for (size_t i = 0; i < settings->features.count; i++) {
        select_by(&chosen, settings->features.items[i], settings, dimensions);
        diagnoses |= strcmp(settings->features.items[i], DIAGNOSTICS) == 0;
    }
    if (!chosen.count && !diagnoses)
        return fos_fail(error, "none of the chosen features applies to a %dD image", dimensions);

    columns->image_count = rad_list_images(settings, dimensions, columns->images);
    if (!columns->image_count)
        return fos_fail(error, "the lbp3d images need a volume; for a 2D image, choose lbp2d");
    size_t most = chosen.count * rad_most(columns->image_count, (size_t)2 * RAD_AGGREGATIONS) +
                  (size_t)RAD_STEPS * RAD_DIAGNOSTICS;
    columns->agendas = FOS_TAKE(arena, rad_agenda, columns->image_count);
    columns->names = FOS_TAKE(arena, const char *, most);
    columns->sources = FOS_TAKE(arena, const double *, most);
    columns->meanings = FOS_TAKE(arena, rad_meaning, most);
    if (arena->failed)
        return fos_fail_memory(error);

    builder to = {columns, settings, arena};
    if (diagnoses)
        add_diagnostics(&to);
    if (settings->convention == RAD_IBSI) {
        add_tagged(&to, &chosen, dimensions);
    } else {
        add_named(&to, &chosen, "original", &columns->shape);
        for (size_t i = 0; i < columns->image_count; i++)
            add_named(&to, &chosen, columns->images[i].name, &columns->agendas[i]);
    }
    return arena->failed ? fos_fail_memory(error) : 0;
}
