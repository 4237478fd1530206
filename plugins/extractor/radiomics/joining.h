/* Disjoint sets of cells. A parent never comes after its child, so a zone's root is its first. */
#ifndef RADIOMICS_JOINING_H
#define RADIOMICS_JOINING_H

#include <foschia/vector.h>

#include <stdint.h>

FOS_INLINE uint32_t rad_find_root(uint32_t *parent, uint32_t cell)
{
    /* Nearly every root is within two steps, and taking them blindly saves a misprediction. */
    uint32_t root = parent[parent[cell]];
    while (parent[root] != root)
        root = parent[root] = parent[parent[root]];
    return root;
}

FOS_INLINE void rad_unite(uint32_t *parent, uint32_t first, uint32_t second)
{
    uint32_t a = rad_find_root(parent, first), b = rad_find_root(parent, second),
             root = a < b ? a : b;
    parent[a] = parent[b] = parent[first] = parent[second] = root;
}

#endif
