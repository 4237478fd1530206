/* Products of matrices in float32.
 *
 * This is not sgemm because a convolution's products are many and small. sgemm would copy both
 * operands of each into its own order, though the forms can write them in any order for nothing,
 * and it cannot fetch the next point's operands while it works on this one's. */
#include "lanes.h"

FOS_INLINE lanes add_product(lanes sum, float a, lanes b)
{
    return sum + a * b;
}

#include "blocks.h"

static void multiply_point(const product *shared, const cursor *start)
{
    const product copy = *shared; /* which no store can alias */
    cursor at = *start;
    multiply_blocks(&copy, &at);
}

const multiplier KERNELS(multiplier) = {multiply_point, BLOCK_ROWS, BLOCK_COLUMNS, STEPS_A_FETCH,
                                        false};
