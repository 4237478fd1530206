/* A case's feature maps, as files or as strings, each with a small picture of one slice. The
 * threads that finish the maps also write the files. */
#include "lib/cases/maps.h"
#include "images.h"
#include "outlines.h"
#include "views.h"

#include <foschia/reader.h>
#include <foschia/tasks.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A picture's shades span the middle of a sample of its values, since many maps have long tails. */
enum { MOST_SIDE = 256, SAMPLE = 200, TAIL = 50 };

typedef struct finished {
    bool is_there, has_value;
    fos_image image; /* it has pixels only if there is no folder */
    const fos_view *view;
    double corner[3], step[3]; /* the first pixel's centre and a pixel's size, in the view's */
    void *png;
    size_t png_size;
    double range[2];
} finished;

typedef struct delivery {
    lua_State *L;
    int start, advance, files; /* on the stack */
    const fos_registry *registry;
    const char *folder; /* or NULL */
    const char **names; /* of the files there */
    finished *maps;
    size_t count;
} delivery;

static void release_delivery(void *owned)
{
    delivery *self = owned;
    for (size_t i = 0; i < self->count; i++) {
        fos_image_free(&self->maps[i].image);
        free(self->maps[i].png);
    }
    free(self->maps);
    free((void *)self->names);
    *self = (delivery){0};
}

static void place_on_view(finished *own)
{
    const fos_image *under = &own->view->image;
    for (int axis = 0; axis < 3; axis++) {
        for (int k = 0; k < 3; k++)
            own->corner[axis] += (own->image.origin[k] - under->origin[k]) *
                                 under->direction[axis][k] / under->spacing[axis];
        double whole = round(own->corner[axis]);
        own->corner[axis] = fabs(own->corner[axis] - whole) < 1e-3 ? whole : own->corner[axis];
        own->step[axis] = own->image.spacing[axis] / under->spacing[axis];
    }
}

static int ascending(const void *first, const void *second)
{
    float a = *(const float *)first, b = *(const float *)second;
    return (a > b) - (a < b);
}

/* False if the slice has no value. */
static bool find_range(const float *values, const uint8_t *inside, size_t area, double range[2])
{
    size_t defined = 0, count = 0;
    for (size_t i = 0; i < area; i++)
        defined += inside[i] && !isnan(values[i]);
    float sample[SAMPLE];
    for (size_t i = 0, passed = 0; i < area; i++)
        if (inside[i] && !isnan(values[i]) && passed++ * SAMPLE >= count * defined)
            sample[count++] = values[i];
    qsort(sample, count, sizeof *sample, ascending);
    if (count > 0) {
        range[0] = sample[count / TAIL];
        range[1] = sample[count - 1 - count / TAIL];
    }
    return count > 0;
}

/* Of the slice that is nearest to the view's, in grey, and clear where there is no value. */
static int draw(finished *own, const fos_map *map, fos_error *error)
{
    const size_t *size = map->image.size, area = size[0] * size[1];
    double slice = round(((double)own->view->slice - own->corner[2]) / own->step[2]);
    if (!(slice >= 0 && slice < (double)size[2]))
        return 0;
    const float *values = (const float *)map->image.pixels + (size_t)slice * area;
    const uint8_t *inside = map->inside + (size_t)slice * area;
    if (!find_range(values, inside, area, own->range))
        return 0;
    size_t width = size[0] < MOST_SIDE ? size[0] : MOST_SIDE;
    size_t height = size[1] < MOST_SIDE ? size[1] : MOST_SIDE;
    uint8_t *pixels = calloc(width * height, 2), *next = pixels;
    if (!pixels)
        return fos_fail_memory(error);
    double span = own->range[1] - own->range[0], scale = span > 0 ? UINT8_MAX / span : 0;
    for (size_t y = 0; y < height; y++) {
        size_t row = (2 * y + 1) * size[1] / (2 * height) * size[0];
        for (size_t x = 0; x < width; x++, next += 2) {
            size_t at = row + (width == size[0] ? x : (2 * x + 1) * size[0] / (2 * width));
            if (!inside[at] || isnan(values[at]))
                continue;
            double shade = (values[at] - own->range[0]) * scale;
            next[0] = shade < 0 ? 0 : shade < UINT8_MAX ? (uint8_t)shade : UINT8_MAX;
            next[1] = UINT8_MAX;
        }
    }
    own->png = encode_png(pixels, width, height, 2, &own->png_size, error);
    free(pixels);
    return own->png ? 0 : -1;
}

static bool has_value(const fos_map *map)
{
    const float *values = map->image.pixels;
    for (size_t i = 0, count = fos_image_pixels(&map->image); i < count; i++)
        if (map->inside[i] && !isnan(values[i]))
            return true;
    return false;
}

static int take(void *context, size_t index, const fos_map *map, const fos_view *view,
                fos_error *error)
{
    const delivery *to = context;
    finished *own = &to->maps[index];
    own->is_there = true;
    own->has_value = has_value(map);
    own->view = view;
    memcpy(own->image.size, map->image.size, sizeof own->image.size);
    fos_image_copy_geometry(&own->image, &map->image);
    place_on_view(own);
    if (!to->folder)
        return fos_image_take_channel(&own->image, &map->image, 1, error);
    size_t size;
    return save_file(fos_encode_image(to->registry, "nifti", &map->image, &size, error), &size,
                     to->folder, to->names[index], "", error)
               ? -1
               : draw(own, map, error);
}

static int call_start(lua_State *L)
{
    const fos_names *names = lua_touserdata(L, 1);
    push_names(L, names->items, names->count);
    lua_call(L, 1, 1);
    for (lua_Integer i = 1; i <= (lua_Integer)names->count; i++) {
        luaL_argexpected(L, lua_geti(L, -1, i) == LUA_TSTRING, 1, "a file's name for each map");
        lua_rawseti(L, 2, i);
    }
    return 0;
}

static int start(void *context, fos_names names, fos_error *error)
{
    delivery *to = context;
    lua_pushvalue(to->L, to->files);
    lua_pushvalue(to->L, to->start);
    if (call_protected(to->L, call_start, 2, &names, error))
        return -1;
    to->maps = calloc(names.count + 1, sizeof *to->maps);
    to->names = (const char **)calloc(names.count + 1, sizeof *to->names);
    if (!to->maps || !to->names)
        return fos_fail_memory(error);
    for (; to->count < names.count; lua_pop(to->L, 1)) {
        lua_rawgeti(to->L, to->files, (lua_Integer)to->count + 1);
        to->names[to->count++] = lua_tostring(to->L, -1);
    }
    return 0;
}

static int call_advance(lua_State *L)
{
    const delivery *to = lua_touserdata(L, 1);
    lua_Integer done = 0;
    for (size_t i = 0; i < to->count; i++)
        done += to->maps[i].is_there;
    lua_pushinteger(L, done);
    lua_call(L, 1, 0);
    return 0;
}

static int advance(void *context, fos_error *error)
{
    const delivery *to = context;
    lua_pushvalue(to->L, to->advance);
    return call_protected(to->L, call_advance, 1, to, error);
}

static void push_map(lua_State *L, finished *own, const fos_view *views)
{
    const fos_image *image = &own->image;
    push_geometry(L, image, 3);
    set_numbers(L, "corner", own->corner, 3);
    set_numbers(L, "step", own->step, 3);
    set_count(L, "view", (size_t)(own->view - views) + 1);
    lua_pushboolean(L, own->has_value);
    lua_setfield(L, -2, "has_value");
    if (image->pixels)
        set_bytes(L, "pixels", image->pixels, fos_image_bytes(image));
    fos_image_free(&own->image); /* so that the maps are never in memory twice */
    if (own->png) {
        set_bytes(L, "png", own->png, own->png_size);
        set_numbers(L, "range", own->range, 2);
    }
}

static int map_case(lua_State *L)
{
    lua_settop(L, 1);
    size_t threads = check_position(L, push_field(L, "threads"), FOS_MAX_THREADS) + 1;
    fos_extraction job = {0};
    read_extraction(L, &job);
    luaL_argcheck(L, job.source.count == 1, 1, "one case");
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    fos_inspection *seen = push_inspection(L);
    delivery *to = push_object(L, RESOURCE, sizeof *to, release_delivery);
    to->L = L;
    to->registry = job.source.registry;
    to->folder = read_text(L, 1, "folder");
    to->start = push_field(L, "start");
    to->advance = push_field(L, "advance");
    lua_newtable(L);
    to->files = lua_gettop(L);

    fos_remarks remarks;
    fos_error error;
    if (fos_map_case(&job, &(fos_mapping){start, take, advance, to}, threads, seen, &remarks,
                     &error))
        raise_error(L, &error);
    lua_newtable(L);
    for (size_t i = 0; i < to->count; i++)
        if (to->maps[i].is_there) {
            push_map(L, &to->maps[i], seen->views);
            lua_rawseti(L, -2, (lua_Integer)i + 1);
        }
    lua_newtable(L);
    for (size_t v = 0; v < seen->view_count; v++)
        add_view(L, &job.source, &seen->views[v], to->folder);
    lua_pushstring(L, remarks.text);
    release_delivery(to); /* the collector does not know how large they are */
    fos_inspection_free(seen);
    return 3;
}

const luaL_Reg map_functions[] = {{"map_case", map_case}, {NULL, NULL}};
