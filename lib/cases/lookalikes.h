/* Copies of one image, and images that probably show one patient, for data that does not say. */
#ifndef LIB_CASES_LOOKALIKES_H
#define LIB_CASES_LOOKALIKES_H

#include <foschia/image.h>

#define FOS_THUMBNAIL_SIDE 64
#define FOS_NEAR_DUPLICATE 0.99

/* Area-averaged, from 0 at its darkest to 255 at its brightest. All 0 for a flat image, which
 * correlates with nothing. */
typedef struct fos_thumbnail {
    uint8_t pixels[FOS_THUMBNAIL_SIDE * FOS_THUMBNAIL_SIDE];
} fos_thumbnail;

/* Of an image with one channel. A volume shows the middle third of its slices, averaged. */
FOS_API void fos_thumbnail_of(const fos_image *image, fos_thumbnail *thumbnail);

/* What a whole image looks like. docs/methods/declining.md has the method. */
typedef struct fos_tones {
    /* How far the head's brightest fiftieth and darkest tenth lie from its median, as logarithms
     * of shares of that. The head is whatever has over half of the thumbnail's mean brightness. */
    double highlights, shadows;
    /* Positive for most FLAIR slices, and negative for contrast T1. NaN for a volume, or a slice
     * that shows too little. */
    double flair;
} fos_tones;

/* Also draws the thumbnail, in the same pass over the pixels. */
FOS_API fos_tones fos_tones_of(const fos_image *image, fos_thumbnail *thumbnail);

#define FOS_HASH_RAYS 128
#define FOS_HASH_RINGS 8

/* A thumbnail's texture along rays from a centre, so that turning it only renumbers the rays. The
 * corners [a b; c d] of a patch between two rings give a + d - b - c. Only its sign is kept, and
 * only if it is clearly not 0 and lies on no strong edge. Each ring is a bit of its ray's byte. */
typedef struct fos_texture {
    uint8_t positive[FOS_HASH_RAYS], negative[FOS_HASH_RAYS];
} fos_texture;

/* What survives of a thumbnail in a copy. The image's frame stays put when grey levels change. The
 * head's frame, from its centre and second moments, follows margins, shifts and stretches. Records
 * of training cases hold these, so a change to them is a change of that format. */
enum { FOS_IMAGE_FRAME, FOS_HEAD_FRAME, FOS_HASH_FRAMES };
typedef struct fos_perceptual_hash {
    fos_texture in[FOS_HASH_FRAMES];
} fos_perceptual_hash;

/* Blank, and so a copy of nothing, if most of the thumbnail's bright part has no texture. */
FOS_API void fos_perceptual_hash_of(const fos_thumbnail *thumbnail, fos_perceptual_hash *hash);

typedef struct fos_duplicate {
    size_t first, second; /* within one list, first < second */
    double correlation;
    bool mirrored; /* left to right */
} fos_duplicate;

/* Start from {0}. The caller frees `pairs`, after a failure too. */
typedef struct fos_duplicates {
    fos_duplicate *pairs;
    size_t count, capacity;
} fos_duplicates;

/* Every pair whose thumbnails correlate by FOS_NEAR_DUPLICATE or more, mirrored or not, in order of
 * `first` and then `second`. This search and the next use the threads granted to the caller. */
FOS_API int fos_find_duplicates(const fos_thumbnail *thumbnails, size_t count,
                                fos_duplicates *found, fos_error *error);

/* Pairs of a `known` image (first) and a `sought` one (second) that are copies: in either frame,
 * their textures agree at some angle, mirrored or not. Two heads in one frame can correlate as well
 * as copies do, but their textures do not agree. Without `sought`, the pairs are among the known.
 * They are in order of `second`, and `correlation` is the agreement that showed the copy. */
FOS_API int fos_find_copies(const fos_perceptual_hash *known, size_t known_count,
                            const fos_perceptual_hash *sought, size_t sought_count,
                            fos_duplicates *found, fos_error *error);

/* Joins the duplicates, and then images that are among each other's two nearest at half the
 * thumbnail's resolution; or three nearest, while the group holds at most 2% of the images. Copies
 * count as one image, so they do not crowd its neighbours out. Writes, for each image, the index of
 * the first image of its group. */
FOS_API int fos_group_lookalikes(const fos_thumbnail *thumbnails, size_t count,
                                 const fos_duplicates *duplicates, size_t *groups,
                                 fos_error *error);

#endif
