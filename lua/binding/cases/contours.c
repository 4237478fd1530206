/* Each loop follows the sides of pixels with the marked ones on its right, so a hole runs the other
 * way round, and the path fills exactly the marked pixels. Every loop runs along the top of some
 * marked pixel, and starts at the first such side. */
#include "contours.h"

#include <string.h>

typedef struct tracer {
    uint8_t *marks, mark, traced; /* the last says that a pixel's top side is in the path */
    ptrdiff_t width, height;
    ptrdiff_t low[2], high[2], area;
    luaL_Buffer path;
} tracer;

static bool is_marked(const tracer *self, ptrdiff_t x, ptrdiff_t y)
{
    return x >= 0 && y >= 0 && x < self->width && y < self->height &&
           self->marks[y * self->width + x] & self->mark;
}

static void add_number(tracer *self, char before, ptrdiff_t number)
{
    char text[24], *first = text + sizeof text;
    for (ptrdiff_t rest = number < 0 ? -number : number; rest || first == text + sizeof text;
         rest /= 10)
        *--first = (char)('0' + rest % 10);
    if (number < 0)
        *--first = '-';
    *--first = before;
    luaL_addlstring(&self->path, first, (size_t)(text + sizeof text - first));
}

static void trace_loop(tracer *self, ptrdiff_t first_x, ptrdiff_t first_y)
{
    /* East, south, west and north. From a corner, the pixel ahead and to the right. */
    static const int STEP[4][2] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
    static const int RIGHT[4][2] = {{0, 0}, {-1, 0}, {-1, -1}, {0, -1}};
    ptrdiff_t at[] = {first_x, first_y}, run = 0;
    add_number(self, 'M', first_x);
    add_number(self, ' ', first_y);
    for (int way = 0;;) {
        if (way == 0)
            self->marks[at[1] * self->width + at[0]] |= self->traced;
        self->area += STEP[way][1] * at[0];
        for (int axis = 0; axis < 2; axis++) {
            at[axis] += STEP[way][axis];
            run += STEP[way][axis];
            self->low[axis] = at[axis] < self->low[axis] ? at[axis] : self->low[axis];
            self->high[axis] = at[axis] > self->high[axis] ? at[axis] : self->high[axis];
        }
        int left = (way + 3) % 4, next = (way + 1) % 4;
        if (is_marked(self, at[0] + RIGHT[way][0], at[1] + RIGHT[way][1]))
            next = is_marked(self, at[0] + RIGHT[left][0], at[1] + RIGHT[left][1]) ? left : way;
        if (next == 0 && at[0] == first_x && at[1] == first_y)
            break;
        if (next != way) {
            add_number(self, way % 2 ? 'v' : 'h', run);
            run = 0;
        }
        way = next;
    }
    luaL_addchar(&self->path, 'z');
}

/* Whether any of eight pixels has the mark and the one above it lacks it. Most have no edge. */
static bool may_start(const tracer *self, const uint8_t *pixels)
{
    uint64_t own, above;
    memcpy(&own, pixels, sizeof own);
    memcpy(&above, pixels - self->width, sizeof above);
    return own & ~above & (UINT64_MAX / UINT8_MAX * self->mark);
}

void push_contour(lua_State *L, uint8_t *marks, const size_t size[2], uint8_t mark)
{
    tracer self = {.marks = marks,
                   .mark = mark,
                   .traced = (uint8_t)(mark << 4),
                   .width = (ptrdiff_t)size[0],
                   .height = (ptrdiff_t)size[1],
                   .low = {PTRDIFF_MAX, PTRDIFF_MAX}};
    lua_newtable(L);
    luaL_buffinit(L, &self.path);
    for (ptrdiff_t y = 0; y < self.height; y++, marks += self.width)
        for (ptrdiff_t x = 0; x < self.width; x++)
            if (x % 8 == 0 && y > 0 && x + 8 <= self.width && !may_start(&self, marks + x))
                x += 7;
            else if ((marks[x] & (mark | self.traced)) == mark && !is_marked(&self, x, y - 1))
                trace_loop(&self, x, y);
    luaL_pushresult(&self.path);
    lua_setfield(L, -2, "path");
    set_count(L, "pixels", (size_t)self.area);
    if (self.area == 0)
        return;
    lua_createtable(L, 4, 0);
    for (int i = 0; i < 4; i++) {
        lua_pushinteger(L, i < 2 ? self.low[i] : self.high[i - 2]);
        lua_rawseti(L, -2, i + 1);
    }
    lua_setfield(L, -2, "box");
}
