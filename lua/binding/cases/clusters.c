/* Images and tables to fuzzy clusters. */
#include "lua/binding/packed.h"
#include "outlines.h"
#include "requests.h"

#include <foschia/clusterer.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct request {
    fos_source source;
    const fos_component *filters;
    size_t filter_count, clusters;
} request;

/* Pushes the point set's memory. `loaded` stays empty for a table. */
static void read_point_set(lua_State *L, const request *asked, int entry, fos_loaded *loaded,
                           fos_point_set *point_set)
{
    if (lua_getfield(L, entry, "table") != LUA_TNIL) {
        const fos_table *table = check_owned(L, -1, TABLE);
        *point_set = (fos_point_set){table->rows, table->columns, .values = table->values};
        luaL_argcheck(L, table->rows && table->columns, 1, "an empty table");
    } else {
        lua_getfield(L, entry, "case");
        lua_getfield(L, entry, "sequence");
        fos_error error;
        if (fos_load_sequence(loaded, &asked->source, check_position(L, -2, asked->source.count),
                              check_position(L, -1, asked->source.sequence_count), asked->filters,
                              asked->filter_count, &error))
            raise_error(L, &error);
        const fos_image *image = &loaded->image;
        double *values = push_memory(L, fos_image_pixels(image), sizeof *values);
        *point_set = (fos_point_set){fos_image_pixels(image), 1, .values = values};
        fos_image_doubles(image, 0, point_set->points, values);
    }
    for (size_t i = 0; i < point_set->points * point_set->features; i++)
        if (!isfinite(point_set->values[i])) {
            lua_pushfstring(L,
                            "%s: point %I has a missing value, so it cannot be clustered; "
                            "fill it in",
                            read_text(L, entry, "name"), (lua_Integer)(i % point_set->points) + 1);
            lua_error(L);
        }
    point_set->other_features = read_flag(L, entry, "other_features");
    point_set->centres = push_memory(L, asked->clusters * point_set->features, sizeof(double));
    point_set->lower = push_memory(L, asked->clusters * point_set->points, sizeof(float));
    point_set->upper = push_memory(L, asked->clusters * point_set->points, sizeof(float));
}

static void label_points(const fos_point_set *point_set, size_t clusters, uint8_t *labels)
{
    for (size_t k = 0; k < point_set->points; k++) {
        float best = -1;
        for (size_t i = 0, at = k; i < clusters; i++, at += point_set->points)
            if (point_set->lower[at] + point_set->upper[at] > best) {
                best = point_set->lower[at] + point_set->upper[at];
                labels[k] = (uint8_t)(i + 1);
            }
    }
}

static item give_label(const void *labels, size_t point)
{
    return (item){INTEGER, .whole = ((const uint8_t *)labels)[point]};
}

static item give_bound(const void *bounds, size_t point)
{
    return (item){NUMBER, .number = ((const float *)bounds)[point]};
}

/* The labels, and then each cluster's lower and upper bounds. */
static void push_columns(lua_State *L, const fos_point_set *point_set, size_t clusters,
                         const uint8_t *labels)
{
    size_t points = point_set->points;
    lua_newtable(L);
    for (size_t c = 0; c <= 2 * clusters; c++) {
        const float *bounds = c % 2 ? point_set->lower : point_set->upper;
        if (!(c ? push_packed(L, points, give_bound, bounds + (c - 1) / 2 * points)
                : push_packed(L, points, give_label, labels)))
            raise_no_memory(L);
        lua_rawseti(L, -2, (lua_Integer)c + 1);
    }
}

static void push_result(lua_State *L, const fos_point_set *point_set, size_t clusters,
                        const fos_image *image)
{
    uint8_t *labels = push_memory(L, point_set->points, 1);
    void **file = push_owner(L, RESOURCE, free);
    label_points(point_set, clusters, labels);
    lua_newtable(L);
    set_count(L, "points", point_set->points);
    set_count(L, "sweeps", point_set->sweeps);
    set_bytes(L, "centres", point_set->centres, clusters * point_set->features * sizeof(double));
    set_bytes(L, "lower", point_set->lower, clusters * point_set->points * sizeof(float));
    set_bytes(L, "upper", point_set->upper, clusters * point_set->points * sizeof(float));
    set_bytes(L, "labels", labels, point_set->points);
    if (image->pixels && read_flag(L, 1, "files")) {
        fos_image map = {.type = FOS_UINT8, .channels = 1, .pixels = labels};
        memcpy(map.size, image->size, sizeof map.size);
        fos_image_copy_geometry(&map, image);
        fos_error error;
        size_t size;
        *file = encode_labels(binding_registry(L), &map, &size, &error);
        if (!*file)
            raise_error(L, &error);
        set_bytes(L, "file", *file, size);
        set_string(L, "extension", map.size[2] > 1 ? ".nii.gz" : ".png");
    } else if (read_flag(L, 1, "files")) {
        push_columns(L, point_set, clusters, labels);
        lua_setfield(L, -2, "columns");
    }
    lua_insert(L, -3);
    lua_pop(L, 2);
}

static int cluster(lua_State *L)
{
    request asked = {.source = read_source(L)};
    asked.clusters = check_position(L, push_field(L, "clusters"), FOS_MAX_CLUSTERS) + 1;
    const fos_component *clusterer = check_component(L, push_field(L, "clusterer"), "clusterer");
    asked.filters = read_components(L, "filters", "filter", &asked.filter_count);
    int list = push_field(L, "point_sets");
    size_t count = (size_t)luaL_len(L, list), used = 0;
    fos_point_set *point_sets = push_memory(L, 2 * count, sizeof *point_sets);
    fos_image **images = push_memory(L, 2 * count, sizeof(fos_image *));
    for (size_t s = 0; s < count; s++, used++) {
        luaL_checkstack(L, LUA_MINSTACK, "too many point sets");
        fos_loaded *loaded = push_loaded(L);
        fos_image *image = &loaded->image;
        fos_point_set point_set;
        luaL_argexpected(L, lua_rawgeti(L, list, (lua_Integer)s + 1) == LUA_TTABLE, 1,
                         "point sets");
        read_point_set(L, &asked, lua_gettop(L), loaded, &point_set);
        /* Images of different sizes share no places, and a point set without points parts them. */
        used += s > 0 && memcmp(image->size, images[used - 1]->size, sizeof image->size) != 0;
        point_sets[used] = point_set;
        images[used] = image;
    }
    fos_error error;
    const fos_clusterer *api = clusterer->plugin->api;
    if (api->cluster(clusterer->params, point_sets, used, asked.clusters, &error))
        raise_error(L, &error);
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    lua_newtable(L);
    for (size_t s = 0; s < used; s++)
        if (images[s]) {
            push_result(L, &point_sets[s], asked.clusters, images[s]);
            lua_rawseti(L, -2, luaL_len(L, -2) + 1);
        }
    return 1;
}

const luaL_Reg cluster_functions[] = {{"cluster", cluster}, {NULL, NULL}};
