/* Shape in 3D. With V the volume and A the area of the mesh, Sphericity is (36 pi V^2)^(1/3) / A.
 * An axis is 4 sqrt(eigenvalue) long, from the covariance of the voxels' positions, which divides
 * by N in PyRadiomics and by N - 1 in the IBSI.
 *
 * The IBSI's densities divide V and A by those of the mesh's box, of its convex hull, and of the
 * ellipsoid with those axes. The ellipsoid's area is the standard's series, to its term 20.
 *
 * A block of 2 by 2 by 2 voxels has V = 17 / 3 and A = 6 + 6 sqrt(2) + sqrt(3). */
#include "mesh.h"
#include "radiomics.h"

enum {
    VOLUME,
    VOXEL_VOLUME,
    AREA,
    AREA_RATIO,
    COMPACTNESS_1,
    COMPACTNESS_2,
    DISPROPORTION,
    SPHERICITY,
    ASPHERICITY,
    CENTRE_SHIFT,
    DIAMETER,
    DIAMETER_AT_X,
    DIAMETER_AT_Y,
    DIAMETER_AT_Z,
    MAJOR_AXIS,
    MINOR_AXIS,
    LEAST_AXIS,
    ELONGATION,
    FLATNESS,
    BOX_VOLUME_DENSITY,
    BOX_AREA_DENSITY,
    ELLIPSOID_VOLUME_DENSITY,
    ELLIPSOID_AREA_DENSITY,
    HULL_VOLUME_DENSITY,
    HULL_AREA_DENSITY,
    INTEGRATED_INTENSITY
};

static const rad_feature features[] = {
    {"Elongation", ELONGATION},
    {"Flatness", FLATNESS},
    {"LeastAxisLength", LEAST_AXIS},
    {"MajorAxisLength", MAJOR_AXIS},
    {"Maximum2DDiameterColumn", DIAMETER_AT_Y},
    {"Maximum2DDiameterRow", DIAMETER_AT_X},
    {"Maximum2DDiameterSlice", DIAMETER_AT_Z},
    {"Maximum3DDiameter", DIAMETER},
    {"MeshVolume", VOLUME},
    {"MinorAxisLength", MINOR_AXIS},
    {"Sphericity", SPHERICITY},
    {"SurfaceArea", AREA},
    {"SurfaceVolumeRatio", AREA_RATIO},
    {"VoxelVolume", VOXEL_VOLUME},
    {"Compactness1", COMPACTNESS_1},
    {"Compactness2", COMPACTNESS_2},
    {"SphericalDisproportion", DISPROPORTION},
};

static const rad_feature tags[] = {
    {"volume", VOLUME},
    {"vol_approx", VOXEL_VOLUME},
    {"area_mesh", AREA},
    {"av", AREA_RATIO},
    {"comp_1", COMPACTNESS_1},
    {"comp_2", COMPACTNESS_2},
    {"sph_dispr", DISPROPORTION},
    {"sphericity", SPHERICITY},
    {"asphericity", ASPHERICITY},
    {"com", CENTRE_SHIFT},
    {"diam", DIAMETER},
    {"pca_maj_axis", MAJOR_AXIS},
    {"pca_min_axis", MINOR_AXIS},
    {"pca_least_axis", LEAST_AXIS},
    {"pca_elongation", ELONGATION},
    {"pca_flatness", FLATNESS},
    {"vol_dens_aabb", BOX_VOLUME_DENSITY},
    {"area_dens_aabb", BOX_AREA_DENSITY},
    {"vol_dens_aee", ELLIPSOID_VOLUME_DENSITY},
    {"area_dens_aee", ELLIPSOID_AREA_DENSITY},
    {"vol_dens_conv_hull", HULL_VOLUME_DENSITY},
    {"area_dens_conv_hull", HULL_AREA_DENSITY},
    {"integ_int", INTEGRATED_INTENSITY},
};

static const rad_label labels[] = {
    [VOLUME] = {.text = "volume within the surface of {region}", .unit = "{mm}³"},
    [VOXEL_VOLUME] = {.text = "volume of the voxels of {region}", .unit = "{mm}³"},
    [AREA] = {.text = "surface area of {region}", .unit = "{mm}²"},
    [AREA_RATIO] = {.text = "surface area of {region} over its volume", .unit = "per {mm}"},
    [COMPACTNESS_1] = {.text = "compactness of {region}"},
    [COMPACTNESS_2] = {.text = "compactness of {region}, on a scale on which a ball has 1"},
    [DISPROPORTION] = {.text = "surface area of {region} over that of an equal ball"},
    [SPHERICITY] = {.text = "roundness of {region}"},
    [ASPHERICITY] = {.text = "departure of {region} from a ball"},
    [CENTRE_SHIFT] = {.text =
                          "distance from the centre of {region} to the centre of its brightness",
                      .unit = "{mm}"},
    [DIAMETER] = {.text = "greatest diameter of {region}", .unit = "{mm}"},
    [DIAMETER_AT_X] = {.text = "greatest diameter of {region} in a plane across the image's x axis",
                       .unit = "{mm}"},
    [DIAMETER_AT_Y] = {.text = "greatest diameter of {region} in a plane across the image's y axis",
                       .unit = "{mm}"},
    [DIAMETER_AT_Z] = {.text = "greatest diameter of {region} within one slice", .unit = "{mm}"},
    [MAJOR_AXIS] = {.text = "length of {region} along its longest axis", .unit = "{mm}"},
    [MINOR_AXIS] = {.text = "width of {region} along its middle axis", .unit = "{mm}"},
    [LEAST_AXIS] = {.text = "thickness of {region} along its shortest axis", .unit = "{mm}"},
    [ELONGATION] = {.text = "width of {region} over its length"},
    [FLATNESS] = {.text = "thickness of {region} over its length"},
    [BOX_VOLUME_DENSITY] = {.text = "share of the box around {region} that it fills"},
    [BOX_AREA_DENSITY] = {.text = "surface area of {region} over that of the box around it"},
    [ELLIPSOID_VOLUME_DENSITY] =
        {.text = "volume of {region} over that of an ellipsoid with the same axes"},
    [ELLIPSOID_AREA_DENSITY] =
        {.text = "surface area of {region} over that of an ellipsoid with the same axes"},
    [HULL_VOLUME_DENSITY] = {.text = "share of the convex hull of {region} that it fills"},
    [HULL_AREA_DENSITY] = {.text = "surface area of {region} over that of its convex hull"},
    [INTEGRATED_INTENSITY] = {.text = "mean brightness of {region} times its volume"},
};

/* In voxels, from the corner of the box. */
static void find_centre(const rad_outline *outline, double centre[3])
{
    double sums[3] = {0};
    RAD_EACH_SPAN (span, outline) {
        sums[0] += span->length * (span->x + (span->length - 1) / 2.0);
        sums[1] += span->length * (double)span->y;
        sums[2] += span->length * (double)span->z;
    }
    for (int axis = 0; axis < 3; axis++)
        centre[axis] = sums[axis] / (double)outline->pixels;
}

/* Jacobi's rotation that zeroes m[p][q]. */
static void rotate(double m[3][3], int p, int q)
{
    if (m[p][q] == 0)
        return;
    int r = 3 - p - q;
    double ratio = (m[q][q] - m[p][p]) / (2 * m[p][q]);
    double tangent = copysign(1, ratio) / (fabs(ratio) + hypot(ratio, 1));
    double cosine = 1 / hypot(tangent, 1), rp = m[r][p], rq = m[r][q];
    m[p][p] -= tangent * m[p][q];
    m[q][q] += tangent * m[p][q];
    m[p][q] = m[q][p] = 0;
    m[r][p] = m[p][r] = cosine * (rp - tangent * rq);
    m[r][q] = m[q][r] = cosine * (rq + tangent * rp);
}

static void measure_axes(const rad_case *roi, double *measures)
{
    const double *spacing = roi->volume.spacing;
    double centre[3], m[3][3] = {0};
    find_centre(&roi->shape, centre);
    RAD_EACH_SPAN (span, &roi->shape) {
        double length = span->length;
        const double d[3] = {(span->x + (length - 1) / 2 - centre[0]) * spacing[0],
                             (span->y - centre[1]) * spacing[1],
                             (span->z - centre[2]) * spacing[2]};
        m[0][0] += length * (length * length - 1) / 12 * spacing[0] * spacing[0];
        for (int i = 0; i < 3; i++)
            for (int j = 0; j < 3; j++)
                m[i][j] += length * (d[i] * d[j]);
    }
    for (int turn = 0; turn < 24; turn++)
        rotate(m, turn % 3, (turn + 1) % 3);

    double a = m[0][0], b = m[1][1], c = m[2][2];
    const double sorted[3] = {fmax(a, fmax(b, c)), fmax(fmin(a, b), fmin(fmax(a, b), c)),
                              fmin(a, fmin(b, c))};
    double n = (double)roi->shape.pixels - rad_is_ibsi(roi);
    /* What a flat or straight region has across itself is rounding error. */
    for (int i = 0; i < 3; i++)
        measures[MAJOR_AXIS + i] = sorted[i] > 1e-14 * sorted[0] ? 4 * sqrt(sorted[i] / n) : 0;
    measures[ELONGATION] = measures[MINOR_AXIS] / measures[MAJOR_AXIS];
    measures[FLATNESS] = measures[LEAST_AXIS] / measures[MAJOR_AXIS];
}

static int measure_with_mesh(const rad_case *roi, rad_scratch *scratch, double *measures,
                             rad_mesh *mesh)
{
    const double *spacing = roi->volume.spacing;
    if (rad_measure_mesh(&roi->shape, spacing, roi->cubes, scratch, mesh))
        return -1;
    double volume = mesh->volume, area = mesh->area;
    measures[VOLUME] = volume;
    measures[VOXEL_VOLUME] = (double)roi->shape.pixels * spacing[0] * spacing[1] * spacing[2];
    measures[AREA] = area;
    measures[AREA_RATIO] = area / volume;
    measures[COMPACTNESS_1] = volume / (area * sqrt(M_PI * area));
    measures[COMPACTNESS_2] = 36 * M_PI * volume * volume / (area * area * area);
    measures[SPHERICITY] = cbrt(measures[COMPACTNESS_2]);
    measures[DISPROPORTION] = 1 / measures[SPHERICITY];
    measures[ASPHERICITY] = measures[DISPROPORTION] - 1;
    measures[DIAMETER] = mesh->diameter;
    for (int axis = 0; axis < 3; axis++)
        measures[DIAMETER_AT_X + axis] = mesh->diameter_within[axis];
    measure_axes(roi, measures);
    return 0;
}

static int measure_shape(const rad_case *roi, rad_scratch *scratch, double *measures)
{
    rad_mesh mesh;
    return measure_with_mesh(roi, scratch, measures, &mesh);
}

/* 4 pi a b times the sum of (e f)^n P_n((e^2 + f^2) / (2 e f)) / (1 - 4 n^2), with the
 * eccentricities e and f. Legendre's recurrence for the whole numerator never divides by e f. */
static double ellipsoid_area(double a, double b, double c)
{
    double ee = 1 - b * b / (a * a), ff = 1 - c * c / (a * a), term = 1, before = 0, sum = 0;
    for (int n = 0; n <= 20; n++) {
        sum += term / (1 - 4 * n * n);
        double next = ((2 * n + 1) * (ee + ff) / 2 * term - n * ee * ff * before) / (n + 1);
        before = term;
        term = next;
    }
    return 4 * M_PI * a * b * sum;
}

static void measure_mass(const rad_case *roi, double *measures)
{
    double mass = 0, moment[3] = {0}, centre[3], squares = 0;
    const double *intensity = roi->intensities.of;
    RAD_EACH_SPAN (span, &roi->outline) {
        double in_span = 0;
        for (uint32_t i = 0; i < span->length; i++, intensity++) {
            in_span += *intensity;
            moment[0] += *intensity * (span->x + i);
        }
        mass += in_span;
        moment[1] += in_span * span->y;
        moment[2] += in_span * span->z;
    }
    find_centre(&roi->shape, centre);
    for (int axis = 0; axis < 3; axis++) {
        double corner = (double)(roi->outline.corner[axis] - roi->shape.corner[axis]);
        double shift = (corner + moment[axis] / mass - centre[axis]) * roi->volume.spacing[axis];
        squares += shift * shift;
    }
    measures[CENTRE_SHIFT] = mass != 0 ? sqrt(squares) : NAN;
    measures[INTEGRATED_INTENSITY] = measures[VOLUME] * mass / (double)roi->outline.pixels;
}

static int measure_morphology(const rad_case *roi, rad_scratch *scratch, double *measures)
{
    const double *spacing = roi->volume.spacing;
    rad_mesh mesh;
    double hull_area, hull_volume;
    if (measure_with_mesh(roi, scratch, measures, &mesh) ||
        rad_measure_hull(&mesh, spacing, scratch, &hull_area, &hull_volume))
        return -1;
    measures[HULL_VOLUME_DENSITY] = mesh.volume / hull_volume;
    measures[HULL_AREA_DENSITY] = mesh.area / hull_area;

    const size_t *box = roi->shape.box;
    double x = (double)box[0] * spacing[0], y = (double)box[1] * spacing[1];
    double z = (double)box[2] * spacing[2];
    measures[BOX_VOLUME_DENSITY] = mesh.volume / (x * y * z);
    measures[BOX_AREA_DENSITY] = mesh.area / (2 * (x * y + y * z + z * x));

    double a = measures[MAJOR_AXIS] / 2, b = measures[MINOR_AXIS] / 2, c = measures[LEAST_AXIS] / 2;
    measures[ELLIPSOID_VOLUME_DENSITY] = c > 0 ? mesh.volume / (4 * M_PI * a * b * c / 3) : NAN;
    measures[ELLIPSOID_AREA_DENSITY] = b > 0 ? mesh.area / ellipsoid_area(a, b, c) : NAN;
    measure_mass(roi, measures);
    return 0;
}

const rad_family rad_shape3d = {.names[RAD_PYRADIOMICS] = RAD_NAMING("shape", features, 3),
                                .labels = labels,
                                .needs = RAD_OUTLINE,
                                .measure = measure_shape};

const rad_family rad_morphology = {.names[RAD_IBSI] = RAD_NAMING("morph", tags, 0),
                                   .labels = labels,
                                   .needs = RAD_INTENSITIES,
                                   .measure = measure_morphology};
