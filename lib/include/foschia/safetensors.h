/* Named arrays in the safetensors format: the length of a JSON header as 8 bytes, the header, then
 * every array's values, little-endian and with the last index fastest. Errors name the file. */
#ifndef FOSCHIA_SAFETENSORS_H
#define FOSCHIA_SAFETENSORS_H

#include <foschia/layer.h>

/* Values in the host's memory. */
typedef struct fos_array {
    const char *name;
    size_t rank, shape[FOS_MAX_RANK];
    float *values;
} fos_array;

static inline size_t fos_array_count(const fos_array *array)
{
    size_t count = 1;
    for (size_t d = 0; d < array->rank; d++)
        count *= array->shape[d];
    return count;
}

/* An open file. Threads may share it. */
typedef struct fos_safetensors fos_safetensors;

/* Refuses a file that lacks any byte of any tensor, and names the first such tensor. */
FOS_API fos_safetensors *fos_safetensors_open(const char *path, fos_error *error);
FOS_API void fos_safetensors_close(fos_safetensors *file);

/* From F32, F16 or BF16. The array borrows `name`, and the caller frees its values. */
FOS_API int fos_safetensors_read(const fos_safetensors *file, const char *name, fos_array *array,
                                 fos_error *error);

/* XXH3 of the whole file. */
FOS_API int fos_safetensors_hash(const fos_safetensors *file, uint64_t *hash, fos_error *error);

/* As F32. The file appears whole, or not at all. */
FOS_API int fos_safetensors_write(const char *path, const fos_array *arrays, size_t count,
                                  fos_error *error);

#endif
