/* Products in which both factors run along the depth, as a dense layer's inputs and weights do.
 * The weights are read where they lie, once: for a few images that reading is all the time there
 * is, and sgemm, which first copies them, takes twice as long.
 *
 * Each sum keeps a total for each lane, and adds the lanes up after each stretch of the depth. So
 * its bits do not depend on the other images or units. */
#include "lanes.h"

enum {
    BLOCK_UNITS = 6,
    BLOCK_IMAGES = REGISTERS / 8,
    BLOCK_SUMS = (BLOCK_UNITS * BLOCK_IMAGES + WIDTH - 1) / WIDTH * WIDTH,
    STRETCH = 1024 /* so that a block's weights stay in the first cache for all the images */
};

/* Lane i of the result is the sum of vector i's lanes, of WIDTH vectors, which it spoils. */
FOS_INLINE lanes add_up_each(lanes *sums)
{
    UNROLLED_FOR (round, (size_t)__builtin_ctz(WIDTH)) {
        size_t half = WIDTH / 2 >> round;
        UNROLLED_FOR (i, WIDTH / 2)
            if (i < half)
                sums[i] = INTERLEAVE(sums[i], sums[i + half], 0) +
                          INTERLEAVE(sums[i], sums[i + half], WIDTH / 2);
    }
    return sums[0];
}

FOS_INLINE void add_products(const float *x, const float *const *w, size_t length, size_t at,
                             size_t count, size_t images, lanes *sums)
{
    lanes inputs[BLOCK_IMAGES];
    UNROLLED_FOR (i, images)
        inputs[i] = load_some(x + i * length + at, count);
    UNROLLED_FOR (j, BLOCK_UNITS) {
        lanes weights = load_some(w[j] + at, count);
        UNROLLED_FOR (i, images)
            sums[i * BLOCK_UNITS + j] += inputs[i] * weights;
    }
}

FOS_INLINE void weigh_block(const dots *task, size_t image, size_t images, range units, range depth)
{
    size_t length = task->length, end = depth.first + depth.count, at = depth.first;
    const float *x = task->x + image * length, *w[BLOCK_UNITS];
    UNROLLED_FOR (j, BLOCK_UNITS) /* a short block repeats its last unit */
        w[j] = task->w + (units.first + smaller(j, units.count - 1)) * length;
    /* Each block of images fetches one unit's next stretch, which may open the next block. */
    size_t ahead = image / BLOCK_IMAGES % BLOCK_UNITS * length +
                   (end < length ? depth.count : BLOCK_UNITS * length - depth.first);

    lanes sums[BLOCK_SUMS] = {0};
    for (; at + WIDTH <= end; at += WIDTH) {
        fetch((uintptr_t)(w[0] + at) + ahead * sizeof(float));
        add_products(x, w, length, at, WIDTH, images, sums);
    }
    if (at < end)
        add_products(x, w, length, at, end - at, images, sums);

    float totals[BLOCK_SUMS];
    UNROLLED_FOR (group, count_pieces(images * BLOCK_UNITS, WIDTH))
        store(totals + group * WIDTH, add_up_each(sums + group * WIDTH));
    UNROLLED_FOR (i, images) {
        float *y = task->y + (image + i) * task->y_step + units.first;
        UNROLLED_FOR (j, BLOCK_UNITS)
            if (j < units.count)
                y[j] = (depth.first ? y[j] : 0) + totals[i * BLOCK_UNITS + j];
    }
}

void KERNELS(weigh)(const dots *task)
{
    for (size_t block = 0; block * BLOCK_UNITS < task->units; block++)
        for (size_t stretch = 0; stretch * STRETCH < task->length; stretch++) {
            range units = piece((range){0, task->units}, BLOCK_UNITS, block);
            range depth = piece((range){0, task->length}, STRETCH, stretch);
            size_t image = 0;
            for (; image + BLOCK_IMAGES <= task->images; image += BLOCK_IMAGES)
                weigh_block(task, image, BLOCK_IMAGES, units, depth);
            for (; image < task->images; image++)
                weigh_block(task, image, 1, units, depth);
        }
}
