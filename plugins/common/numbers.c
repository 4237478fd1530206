/* Lists of numbers are JSON arrays. Jansson writes 17 digits, so they come back bit for bit. */
#include "numbers.h"

#include <math.h>

json_t *fos_numbers_save(const double *values, size_t count)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++) {
        if (json_array_append_new(list, json_real(values[i]))) {
            json_decref(list);
            return NULL;
        }
    }
    return list;
}

int fos_numbers_load(const json_t *object, const char *key, double least, double most,
                     double *values, size_t count, fos_error *error)
{
    const json_t *list = json_object_get(object, key);
    if (json_array_size(list) != count)
        return fos_fail(error, "\"%s\" must be a list of %zu numbers", key, count);
    for (size_t i = 0; i < count; i++) {
        const json_t *item = json_array_get(list, i);
        values[i] = json_number_value(item);
        if (!json_is_number(item) || values[i] < least || values[i] > most)
            return fos_fail(error, "item %zu of \"%s\" must be a number from %g to %g", i + 1, key,
                            least, most);
    }
    return 0;
}

size_t fos_numbers_largest(const double *values, size_t count, size_t *indices, size_t wanted)
{
    size_t found = 0;
    for (size_t i = 0; i < count; i++) {
        if (values[i] == 0)
            continue;
        size_t place = found;
        for (; place > 0 && fabs(values[i]) > fabs(values[indices[place - 1]]); place--)
            if (place < wanted)
                indices[place] = indices[place - 1];
        if (place < wanted)
            indices[place] = i;
        found += found < wanted;
    }
    return found;
}
