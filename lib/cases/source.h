/* The one source of cases. Their pixels come from files, from memory or from a cohort plugin, and
 * nothing above this module can tell which. Threads may share a source. */
#ifndef LIB_CASES_SOURCE_H
#define LIB_CASES_SOURCE_H

#include <foschia/mask.h>
#include <foschia/registry.h>
#include <foschia/store.h>

/* One of a case's images. Its name and an underscore go before the names of its features. */
typedef struct fos_sequence {
    const char *name; /* may be NULL if there is no other */
    size_t file;      /* among the case's, from 0 */
    size_t channel;   /* from 1; or 0, and the image must be grey */
} fos_sequence;

/* One part of a case's mask. Its name follows the sequence's. */
typedef struct fos_named_region {
    const char *name; /* may be NULL if there is no other */
    fos_labels labels;
} fos_named_region;

/* A file, or an image in memory that stands for one. */
typedef struct fos_input {
    const char *path;
    const fos_image *image;
    const char *name; /* optional: what messages call that image */
} fos_input;

typedef struct fos_case {
    const char *fault;       /* NULL, or why it is known that the case cannot be loaded */
    const fos_input *images; /* one for each file that the sequences name; NULL in a cohort */
    size_t number;           /* in a cohort, from 0 */
    fos_input mask;          /* empty if there is none, or the cohort draws it */
    size_t label, layer;     /* if not 0, the only part of the mask that is meant, from 1 */
    /* If it has bytes, the mask: from fos_pack_outline, or one byte of 0 for no lesion on any
     * grid, or empty for no mask. */
    fos_bytes outline;

    bool follows; /* it is the next slice of the case before it */
    size_t group; /* which the cases of one patient share */
    enum { FOS_NO_HINT, FOS_SEED, FOS_BOX } hint;
    double corners[2][3]; /* as the user gave them; a seed's are equal; z is NaN if not given */
} fos_case;

typedef struct fos_source {
    const fos_registry *registry;
    const fos_component *cohort; /* or NULL */
    const fos_case *cases;
    size_t count;
    const fos_sequence *sequences;   /* at least one, in order of `file` */
    const fos_named_region *regions; /* at least one */
    size_t sequence_count, region_count;
    bool any_colour;  /* takes the luma of an image in colour, instead of refusing it */
    bool keeps_grids; /* refuses a mask on another grid, instead of resampling it */
    /* The region's label is only a default. It does not choose among a DICOM file's segments, of
     * which the first is often the whole body. */
    bool presumes_label;
    /* Nothing will change a loaded image's pixels, so one in memory need not be copied. */
    bool is_read_only;
    const fos_component *perturbation; /* of every case's images or mask; or NULL */
    uint64_t seed;                     /* of that */
} fos_source;

/* What has been loaded of a case. Start from {0}. Loading again reuses its memory. */
typedef struct fos_loaded {
    const fos_source *source;
    const fos_case *given;
    fos_image image, mask;
    fos_image grid;                     /* that the mask was read for; it has no pixels */
    const char *image_name, *mask_name; /* for messages */
    fos_remarks remarks;
} fos_loaded;

static inline int fos_image_dimensions(const fos_image *image)
{
    return image->size[2] > 1 ? 3 : 2;
}

static inline bool fos_has_mask(const fos_source *source, const fos_case *given)
{
    return given->outline.bytes ? given->outline.size > 0
                                : source->cohort || given->mask.path || given->mask.image;
}

/* The errors of these four name the file. The first loads an image as it is stored, and the second
 * a sequence's one channel after any perturbation and some filters. */
FOS_API int fos_load_file(fos_loaded *into, const fos_source *source, size_t index, size_t file,
                          fos_error *error);
FOS_API int fos_load_sequence(fos_loaded *into, const fos_source *source, size_t index,
                              size_t sequence, const fos_component *filters, size_t filter_count,
                              fos_error *error);

/* Call it while the case's first image is loaded, since an outline lies on that one's grid. */
FOS_API int fos_load_mask(fos_loaded *into, fos_error *error);

/* One of the source's regions, on `image`. It returns as fos_region_from_labels does, but keeps a
 * remark among the case's. */
FOS_API int fos_cut_region(fos_loaded *from, size_t position, const fos_image *image,
                           fos_region *region, fos_error *error);

FOS_API void fos_unload(fos_loaded *loaded);

/* Loading makes a case its thread's activity, until it is unloaded. This does so for a thread that
 * takes over what another has loaded. */
void fos_note_case(const fos_loaded *loaded);

/* Each does nothing unless the source's perturbation is of that thing. The image has one channel.
 * The region lies on `image`, and the regions of one case share an `image_hash`. */
bool fos_perturbs_images(const fos_source *source);
FOS_API int fos_perturb_image(const fos_source *source, fos_image *image, fos_error *error);
FOS_API int fos_perturb_region(const fos_source *source, uint64_t image_hash,
                               const fos_image *image, fos_region *region, fos_error *error);
/* Comes last, and takes `count` regions to the image's new grid. One may vanish. */
FOS_API int fos_perturb_grid(const fos_source *source, uint64_t image_hash, fos_image *image,
                             fos_region *regions, size_t count, fos_error *error);

/* Leaves `channel`, counted from 1, or else the grey. `to` may be `from`. It returns as
 * fos_image_to_grey does. */
int fos_keep_one_channel(fos_image *to, const fos_image *from, size_t channel, bool any_colour,
                         fos_error *error);
int fos_copy_image(fos_image *to, const fos_image *from, fos_error *error);

/* A `slack` of 0 asks for equality, and one of 1 allows for the rounding of files. */
bool fos_is_on_grid(const fos_image *image, const fos_image *grid, double slack);

/* A mask of 0 and 1 as the lengths of its runs: some three bytes for each row of a lesion. The
 * caller frees them. They are NULL when out of memory. */
fos_bytes fos_pack_outline(const fos_image *mask);

/* Of all that a case's content is, so it is the same under any name and in any data set. */
typedef struct fos_case_key {
    fos_key key;
    fos_key stamp; /* tells whether a file was written in between; never stored */
} fos_case_key;

/* False if a file cannot be read. Nothing is decoded. */
FOS_API bool fos_key_case(const fos_source *source, size_t index, bool with_mask,
                          fos_case_key *key);

/* Whether what was computed since may be kept under the key. Not so if a file has been written, or
 * is a header whose voxels lie in another file, of which the key says nothing. */
FOS_API bool fos_key_holds(const fos_source *source, size_t index, bool with_mask,
                           const fos_case_key *key);

#endif
