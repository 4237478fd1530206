/* Segmentations (DICOM PS3.3, C.8.20) and structure sets (C.8.8.5 and C.8.8.6). */
#include "drawing.h"

#include "attributes.hpp"

#include <gdcmPixmap.h>
#include <gdcmReader.h>
#include <gdcmSequenceOfFragments.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <endian.h>
#include <map>

using namespace dicom;

namespace
{

const Tag SEGMENTATION_TYPE(0x0062, 0x0001), SEGMENTS(0x0062, 0x0002), LABEL(0x0062, 0x0005),
    SEGMENT_GROUP(0x0062, 0x000a);

const Tag PADDING(0x0028, 0x0120), FULL_FRACTION(0x0062, 0x000e), SEGMENT_NUMBER(0x0062, 0x0004),
    FRAMES_SEGMENT(0x0062, 0x000b);

const Tag STRUCTURES(0x3006, 0x0020), NUMBER(0x3006, 0x0022), STRUCTURES_FRAME(0x3006, 0x0024),
    NAME(0x3006, 0x0026), CONTOUR_SETS(0x3006, 0x0039), CONTOURS(0x3006, 0x0040),
    SHAPE(0x3006, 0x0042), POINTS(0x3006, 0x0050), REFERENCED_NUMBER(0x3006, 0x0084);

const size_t LONGEST_SIDE = 32768;

struct refusal {
    const char *cause; /* NULL for damage */
};

void require(bool holds, const char *cause = nullptr)
{
    if (!holds)
        throw refusal{cause};
}

struct gathered {
    const DataSet &top;
    std::vector<dicom_segment> segments = {};
    std::map<double, uint32_t> position_of = {}; /* by number */
    std::vector<dicom_frame> frames = {};
    std::vector<dicom_run> runs = {};
    std::vector<dicom_contour> contours = {};
    std::vector<double> points = {};
    bool was_cut = false;

    void add_segment(double number, const std::string &name)
    {
        require(segments.size() < DICOM_MOST_SEGMENTS, "it has more than 4096 segments");
        require(number >= 0 && number == std::floor(number));
        require(position_of.emplace(number, segments.size()).second,
                "two of its segments have the same number; export it again");
        dicom_segment &added = segments.emplace_back();
        added.number = number;
        snprintf(added.name, sizeof added.name, "%s", name.c_str());
        snprintf(added.shown, sizeof added.shown, "%s", discreet(name, top).c_str());
    }

    uint32_t segment_numbered(double number) const
    {
        auto found = std::isnan(number) ? position_of.end() : position_of.find(number);
        require(found != position_of.end(),
                "it marks a segment that it does not describe; export it again");
        return found->second;
    }
};

/* A segmentation's frames, one at a time, with a byte or two for each pixel. */
class pixels
{
    const dicom_header &header;
    const gdcm::DataElement &stored;
    const gdcm::TransferSyntax syntax;
    const size_t area = header.rows * header.columns, bytes = header.bits == 16 ? 2 : 1;
    std::vector<uint8_t> cells = {};
    size_t cells_start = SIZE_MAX; /* the frame that they start with */

    /* Bits run on from frame to frame, though some writers start each on a byte. */
    const uint8_t *unpack(const uint8_t *packed, size_t size, size_t frame)
    {
        const size_t WORD = sizeof(uint64_t);
        size_t padded = (area + 7) / 8, tight = (header.frames * area + 7) / 8;
        bool is_padded = size > tight + tight % 2 && size / 2 == (header.frames * padded + 1) / 2;
        require(size >= tight);
        size_t first = frame * (is_padded ? 8 * padded : area);
        cells.assign(area, 0);
        for (size_t byte = first / 8, end = (first + area + 7) / 8; byte < end; byte += WORD) {
            uint64_t word = 0;
            if (end - byte >= WORD)
                memcpy(&word, packed + byte, WORD);
            else
                memcpy(&word, packed + byte, end - byte);
            /* Nearly every word that is not blank lies wholly inside a segment. */
            if (word == UINT64_MAX && 8 * byte >= first && 8 * (byte + WORD) <= first + area) {
                memset(&cells[8 * byte - first], 1, 8 * WORD);
                continue;
            }
            for (word = le64toh(word); word; word &= word - 1) {
                size_t cell = 8 * byte + static_cast<size_t>(__builtin_ctzll(word)) - first;
                if (cell < area)
                    cells[cell] = 1;
            }
        }
        return cells.data();
    }

    /* Frame by frame where each is one fragment, since together they may fill the memory. */
    const uint8_t *decompress(const gdcm::SequenceOfFragments &all, size_t frame)
    {
        bool is_alone = all.GetNumberOfFragments() == header.frames;
        size_t start = is_alone ? frame : 0, count = is_alone ? 1 : header.frames;
        if (start != cells_start) {
            gdcm::DataElement part = stored;
            if (is_alone) {
                gdcm::SmartPointer<gdcm::SequenceOfFragments> one = new gdcm::SequenceOfFragments;
                one->AddFragment(all.GetFragment(frame));
                part.SetValue(*one);
            }
            gdcm::Pixmap image;
            image.SetNumberOfDimensions(count > 1 ? 3 : 2);
            const size_t size[] = {header.columns, header.rows, count};
            for (unsigned axis = 0; axis < image.GetNumberOfDimensions(); axis++)
                image.SetDimension(axis, static_cast<unsigned>(size[axis]));
            image.SetPixelFormat(bytes == 2 ? gdcm::PixelFormat::UINT16 : gdcm::PixelFormat::UINT8);
            image.SetPhotometricInterpretation(gdcm::PhotometricInterpretation::MONOCHROME2);
            image.SetTransferSyntax(syntax);
            image.SetDataElement(part);
            require(count * area * bytes <= INT32_MAX);
            cells.resize(count * area * bytes);
            require(image.GetBuffer(reinterpret_cast<char *>(cells.data())),
                    "its pixels cannot be decompressed; export it without compression");
            cells_start = start;
        }
        return &cells[(frame - start) * area * bytes];
    }

  public:
    pixels(const gdcm::File &file, const dicom_header &described)
        : header(described), stored(file.GetDataSet().GetDataElement(PIXELS)),
          syntax(file.GetHeader().GetDataSetTransferSyntax())
    {
    }

    const uint8_t *of(size_t frame)
    {
        if (const gdcm::SequenceOfFragments *fragments = stored.GetSequenceOfFragments())
            return decompress(*fragments, frame);
        const gdcm::ByteValue *plain = stored.GetByteValue();
        require(plain && plain->GetPointer());
        const auto *start = reinterpret_cast<const uint8_t *>(plain->GetPointer());
        if (header.bits == 1)
            return unpack(start, plain->GetLength(), frame);
        require(plain->GetLength() >= header.frames * area * bytes);
        return start + frame * area * bytes;
    }
};

/* Calls take(value, x, length) for each run of one value other than 0. */
template <typename cell, typename taker> void find_runs(const cell *row, size_t width, taker take)
{
    if (row[0] == 0 && memcmp(row, row + 1, (width - 1) * sizeof(cell)) == 0)
        return;
    for (size_t x = 0, end = 0; x < width; x = end) {
        const size_t STRIDE = 16;
        for (end++;
             end + STRIDE <= width && !memcmp(row + end - 1, row + end, STRIDE * sizeof(cell));)
            end += STRIDE;
        while (end < width && row[end] == row[x])
            end++;
        if (row[x])
            take(row[x], static_cast<uint32_t>(x), static_cast<uint32_t>(end - x));
    }
}

void add_run(gathered &all, dicom_run run)
{
    dicom_run *last = all.runs.empty() ? nullptr : &all.runs.back();
    if (last && last->segment == run.segment && last->z == run.z && last->y == run.y &&
        last->x + last->length == run.x)
        last->length += run.length;
    else
        all.runs.push_back(run);
    require(all.runs.size() <= DICOM_MOST_RUNS, "its segments are too scattered to be outlines");
}

void read_segmentation(const gdcm::File &file, const dicom_header &header, gathered &all)
{
    require(header.rows && header.columns && header.samples == 1 &&
            std::max(header.rows, header.columns) <= LONGEST_SIDE &&
            (header.bits == 1 || header.bits == 8 || header.bits == 16));
    std::string type = text(all.top, SEGMENTATION_TYPE);
    bool is_map = type == "LABELMAP", has_fractions = type == "FRACTIONAL";
    require(is_map || has_fractions || type == "BINARY",
            "it is not a binary, fractional or label-map segmentation; export it as one");
    require(has_fractions || file.GetHeader().GetDataSetTransferSyntax().IsLossless(),
            "lossy compression has changed its labels; export it without loss");
    size_t background = is_map ? whole_number(all.top, PADDING) : 0;
    size_t full = has_fractions ? whole_number(all.top, FULL_FRACTION) : 1;
    require(full > 0);

    const items segments(all.top, SEGMENTS);
    for (size_t i = 0; i < segments.size(); i++) {
        size_t number = whole_number(segments[i], SEGMENT_NUMBER);
        if (!is_map || (number != 0 && number != background))
            all.add_segment(static_cast<double>(number), legible(segments[i], LABEL));
    }
    const frames groups(all.top);
    pixels stored(file, header);
    for (uint32_t z = 0; z < header.frames; z++) {
        const uint8_t *cells = stored.of(z);
        all.frames.push_back(groups.describe(z));
        const items named = groups.group(z, SEGMENT_GROUP);
        double own = static_cast<double>(whole_number(named[0], FRAMES_SEGMENT));
        own = !named.size() && all.segments.size() == 1 ? all.segments[0].number : own;
        for (uint32_t y = 0; y < header.rows; y++) {
            auto take = [&](size_t value, uint32_t x, uint32_t length) {
                all.was_cut |= value < full;
                if (value != background && 2 * value >= full) {
                    double number = is_map ? static_cast<double>(value) : own;
                    add_run(all, {all.segment_numbered(number), x, y, z, length});
                }
            };
            if (header.bits == 16)
                find_runs(reinterpret_cast<const uint16_t *>(cells) + y * header.columns,
                          header.columns, take);
            else
                find_runs(cells + y * header.columns, header.columns, take);
        }
    }
    require(!all.was_cut || !all.runs.empty(),
            "none of its fractions reaches one half, so it marks no region; export it as binary");
}

dicom_shape shape_named(const std::string &name)
{
    require(name == "POINT" || name.rfind("OPEN_", 0) == 0 || name == "CLOSED_PLANAR" ||
                name == "CLOSEDPLANAR_XOR",
            "one of its contours is of no known type; export it again");
    return name == "POINT"           ? DICOM_POINT
           : name[0] == 'O'          ? DICOM_OPEN
           : name == "CLOSED_PLANAR" ? DICOM_CLOSED
                                     : DICOM_CLOSED_XOR;
}

void read_structures(const dicom_header &header, gathered &all)
{
    const items structures(all.top, STRUCTURES), sets(all.top, CONTOUR_SETS);
    require(all.top.FindDataElement(CONTOUR_SETS));
    for (size_t i = 0; i < structures.size(); i++)
        all.add_segment(decimal(structures[i], NUMBER), legible(structures[i], NAME));
    for (size_t i = 0; i < sets.size(); i++) {
        const items contours(sets[i], CONTOURS);
        for (size_t c = 0; c < contours.size(); c++) {
            uint32_t segment = all.segment_numbered(decimal(sets[i], REFERENCED_NUMBER));
            uint64_t frame = hash(text(structures[segment], STRUCTURES_FRAME));
            std::string written = text(contours[c], POINTS);
            if (written.empty())
                continue;
            std::vector<double> values = decimals(written);
            auto joints = static_cast<size_t>(std::count(written.begin(), written.end(), '\\'));
            size_t count = values.size() / 3;
            require(3 * count == joints + 1 && values.size() % 3 == 0);
            all.contours.push_back({segment, all.points.size() / 3, count,
                                    shape_named(text(contours[c], SHAPE)),
                                    static_cast<uint32_t>(frame ? frame : header.frame)});
            all.points.insert(all.points.end(), values.begin(), values.end());
        }
    }
}

template <typename item> item *released(const std::vector<item> &from, size_t &count)
{
    auto *copy = static_cast<item *>(malloc(from.size() * sizeof(item) + 1));
    require(copy);
    count = from.size();
    std::copy(from.begin(), from.end(), copy);
    return copy;
}

} // namespace

bool dicom_read_drawing(const char *path, dicom_drawing *drawing, void (*parsed)(void))
{
    source from(path);
    gdcm::Reader reader;
    reader.SetStream(from.stream);
    if (!reader.Read() || from.file.cut_short)
        return false;
    dicom_header header = {};
    read_header(reader.GetFile(), header);
    gathered all{reader.GetFile().GetDataSet()};
    try {
        if (header.content == DICOM_SEGMENTATION) {
            parsed();
            read_segmentation(reader.GetFile(), header, all);
        } else {
            read_structures(header, all);
        }
        drawing->segments = released(all.segments, drawing->segment_count);
        drawing->frames = released(all.frames, drawing->frame_count);
        drawing->runs = released(all.runs, drawing->run_count);
        drawing->contours = released(all.contours, drawing->contour_count);
        drawing->points =
            reinterpret_cast<double(*)[3]>(released(all.points, drawing->point_count));
        drawing->point_count /= 3;
        drawing->was_cut = all.was_cut;
    } catch (const refusal &refused) {
        snprintf(drawing->fault, sizeof drawing->fault, "%s", refused.cause ? refused.cause : "");
        return refused.cause;
    }
    return true;
}
