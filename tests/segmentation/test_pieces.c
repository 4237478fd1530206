/* Which pieces of a map of probabilities make up the lesion. */
#include "../support.h"
#include "plugins/segmenter/network/pieces.h"

#include <string.h>

enum { SIDE = 4 };

/* Each digit is a probability in tenths, and 2 is below the threshold. */
static void assert_keeps(const char *given, const box *anchors, const char *expected)
{
    float cells[2 * SIDE * SIDE];
    char kept[FOS_COUNT(cells) + 1] = {0};
    size_t count = strlen(given);
    for (size_t i = 0; i < count; i++)
        cells[i] = (float)(given[i] - '0') / 10;
    fos_error error;
    assert_succeeds(
        keep_strongest(&(map){cells, SIDE, count / SIDE / SIDE, 0.25F}, anchors, &error), error);
    for (size_t i = 0; i < count; i++)
        kept[i] = (char)(cells[i] > 0.25F ? given[i] : '0');
    assert_string_equal(kept, expected);
}

static void a_far_weaker_piece_goes(void **state)
{
    (void)state;
    assert_keeps("9900990000200005", NULL, "9900990000000000");
    assert_keeps("9900990000000055", NULL, "9900990000000055");
}

static void cells_touch_by_a_side_alone(void **state)
{
    (void)state;
    assert_keeps("9900990000300000", NULL, "9900990000000000");
    assert_keeps("0099009930000000", NULL, "0099009900000000");
    assert_keeps("9900993000000000", NULL, "9900993000000000");
}

static void a_piece_runs_through_layers_and_counts_its_best(void **state)
{
    (void)state;
    assert_keeps("99009900000000063000000000000006", NULL, "99009900000000003000000000000000");
}

static void an_anchor_chooses_the_piece(void **state)
{
    (void)state;
    assert_keeps("9900990000000033", &(box){{0.9F, 0.9F}, {0.92F, 0.92F}}, "0000000000000033");
    assert_keeps("9900990000000000", &(box){{0.9F, 0.9F}, {0.92F, 0.92F}}, "0000000000000000");
}

TEST_MAIN(cmocka_unit_test(a_far_weaker_piece_goes), cmocka_unit_test(cells_touch_by_a_side_alone),
          cmocka_unit_test(a_piece_runs_through_layers_and_counts_its_best),
          cmocka_unit_test(an_anchor_chooses_the_piece))
