/* The exact type-reduced interval, and its midpoint. common/switch_points.h has the mathematics,
 * which inference.karnik_mendel shares. */
#include "common/switch_points.h"

static const fos_plugin plugin = {
    FOS_REDUCER(&karnik_mendel_reducer),
    .name = "karnik_mendel",
    .summary = "The exact interval of the weighted means, and its midpoint",
    .methods = "Karnik–Mendel type reduction {@Karnik NN, Mendel JM. Centroid of a type-2 fuzzy "
               "set. Information Sciences 2001;132(1–4):195–220.}",
    .templates = "reducer/karnik_mendel",
    .state_version = 1,
};

FOS_MODULE(&plugin);
