#include "attributes.hpp"

#include <gdcmImageReader.h>
#include <gdcmJPEG2000Codec.h>
#include <gdcmJPEGLSCodec.h>
#include <gdcmMediaStorage.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <endian.h>

using namespace dicom;

namespace
{

const Tag IMAGE_TYPE(0x0008, 0x0008), DESCRIPTION(0x0008, 0x103e), SERIES_UID(0x0020, 0x000e),
    SERIES_NUMBER(0x0020, 0x0011), PHOTOMETRIC(0x0028, 0x0004), FRAMES(0x0028, 0x0008),
    WAS_LOSSY(0x0028, 0x2110), FLOATS(0x7fe0, 0x0008), DOUBLES(0x7fe0, 0x0009),
    SEGMENTS(0x0062, 0x0002);

const Tag SAMPLES(0x0028, 0x0002), ROWS(0x0028, 0x0010), COLUMNS(0x0028, 0x0011),
    BITS(0x0028, 0x0100), STORED_BITS(0x0028, 0x0101), HIGH_BIT(0x0028, 0x0102),
    IS_SIGNED(0x0028, 0x0103);

/* How a segmentation names the series that it was drawn on, and how a structure set does. */
const Tag REFERENCED_SERIES(0x0008, 0x1115), REFERENCED_FRAMES(0x3006, 0x0010),
    RT_STUDIES(0x3006, 0x0012), RT_SERIES(0x3006, 0x0014);

dicom_content classify(const gdcm::File &file, const dicom_header &header)
{
    gdcm::MediaStorage storage;
    storage.SetFromFile(file);
    std::string colours = text(file.GetDataSet(), PHOTOMETRIC);
    /* GDCM does not know a label map's class. */
    if (storage == gdcm::MediaStorage::SegmentationStorage ||
        (header.rows && file.GetDataSet().FindDataElement(SEGMENTS)))
        return DICOM_SEGMENTATION;
    if (storage == gdcm::MediaStorage::RTStructureSetStorage)
        return DICOM_STRUCTURES;
    if (storage == gdcm::MediaStorage::RTDoseStorage)
        return DICOM_NO_IMAGE;
    if (!header.rows || !header.columns || !header.bits)
        return storage != gdcm::MediaStorage::MS_END && gdcm::MediaStorage::IsImage(storage)
                   ? DICOM_DAMAGED
                   : DICOM_NO_IMAGE;
    if (text(file.GetDataSet(), IMAGE_TYPE).find("MOSAIC") != std::string::npos)
        return DICOM_MOSAIC;
    if (header.is_float && header.is_inverted) /* not allowed, and there is no top to count from */
        return DICOM_ODD_COLOURS;
    if (header.samples > 1 && header.bits > 8 &&
        file.GetHeader().GetDataSetTransferSyntax() == gdcm::TransferSyntax::RLELossless)
        return DICOM_DEEP_RLE;
    bool grey = header.samples == 1 && (colours.empty() || colours.rfind("MONOCHROME", 0) == 0);
    return grey || (header.samples == 3 && colours == "RGB") ? DICOM_IMAGE : DICOM_ODD_COLOURS;
}

const gdcm::ByteValue *floats_in(const DataSet &set)
{
    const Tag &tag = set.FindDataElement(FLOATS) ? FLOATS : DOUBLES;
    return set.FindDataElement(tag) ? set.GetDataElement(tag).GetByteValue() : nullptr;
}

/* GDCM's images know only integers. Floats are never compressed. */
void *copy_floats(const gdcm::ByteValue &floats, size_t size)
{
    void *numbers = floats.GetLength() >= size ? malloc(size) : nullptr;
    return numbers ? memcpy(numbers, floats.GetPointer(), size) : nullptr;
}

/* From a plane for each colour. GDCM's own filter for this garbles cells of 32 bits. */
void interleave(const gdcm::Pixmap &stored, char *cells, size_t size)
{
    size_t area = size_t{stored.GetRows()} * stored.GetColumns();
    size_t samples = stored.GetPixelFormat().GetSamplesPerPixel();
    size_t bytes = stored.GetPixelFormat().GetBitsAllocated() / 8;
    std::vector<char> planes(area * samples * bytes);
    for (char *frame = cells; frame < cells + size; frame += planes.size()) {
        memcpy(planes.data(), frame, planes.size());
        for (size_t i = 0; i < area * samples; i++)
            memcpy(frame + i * bytes, &planes[(i % samples * area + i / samples) * bytes], bytes);
    }
}

void read_links(const DataSet &set, dicom_header &header)
{
    items referenced(set, REFERENCED_FRAMES), studies(referenced[0], RT_STUDIES);
    items series = studies.size() ? items(studies[0], RT_SERIES) : items(set, REFERENCED_SERIES);
    header.series = hash(text(set, SERIES_UID));
    header.drawn_on = hash(text(series[0], SERIES_UID));
    header.frame = hash(text(referenced.size() ? referenced[0] : set, FRAME_OF_REFERENCE));
}

/* For a stream that has just passed the pixels' tag and length. */
size_t find_plain_cells(source &from, const gdcm::File &file, const dicom_header &header)
{
    const gdcm::TransferSyntax &syntax = file.GetHeader().GetDataSetTransferSyntax();
    bool is_explicit = syntax == gdcm::TransferSyntax::ExplicitVRLittleEndian;
    if ((!is_explicit && syntax != gdcm::TransferSyntax::ImplicitVRLittleEndian) ||
        BYTE_ORDER != LITTLE_ENDIAN || from.stream.rdbuf() != &from.file || header.samples > 1 ||
        header.is_float)
        return 0;
    uint32_t words[3] = {}; /* the tag, any VR, and the length */
    std::streamoff start = from.stream.tellg(), lead = is_explicit ? 12 : 8;
    from.stream.seekg(start - lead).read(reinterpret_cast<char *>(words), lead);
    size_t length = words[is_explicit ? 2 : 1];
    size_t area = header.rows * header.columns * (header.bits / 8);
    std::streamoff rest = from.stream.seekg(0, std::ios::end).tellg() - start;
    bool is_plain = words[0] == 0x00107fe0 && static_cast<size_t>(rest) == length &&
                    length == area * header.frames + area * header.frames % 2;
    return is_plain ? static_cast<size_t>(start) : 0;
}

} // namespace

void dicom::read_header(const gdcm::File &file, dicom_header &header)
{
    const DataSet &set = file.GetDataSet();
    double count = decimal(set, FRAMES), number = decimal(set, SERIES_NUMBER);
    std::string description = legible(set, DESCRIPTION);
    if (discreet(description, set) != description)
        description.clear();
    read_links(set, header);
    snprintf(header.title, sizeof header.title, "series %.0f%s%s%s",
             std::isnan(number) ? 0 : number, description.empty() ? "" : " '", description.c_str(),
             description.empty() ? "" : "'");
    header.samples = std::max<size_t>(whole_number(set, SAMPLES), 1);
    header.rows = whole_number(set, ROWS);
    header.columns = whole_number(set, COLUMNS);
    header.bits = whole_number(set, BITS);
    header.stored_bits = whole_number(set, STORED_BITS);
    header.high_bit = whole_number(set, HIGH_BIT);
    header.is_signed = whole_number(set, IS_SIGNED);
    header.is_float = floats_in(set);
    header.is_inverted = text(set, PHOTOMETRIC) == "MONOCHROME1";
    const gdcm::TransferSyntax &syntax = file.GetHeader().GetDataSetTransferSyntax();
    header.coded_whole =
        gdcm::JPEGLSCodec().CanDecode(syntax) || gdcm::JPEG2000Codec().CanDecode(syntax);
    header.frames = count >= 1 ? static_cast<size_t>(std::min(count, 1e9)) : 1;
    header.lossy = text(set, WAS_LOSSY) == "01";
    header.content = classify(file, header);
}

dicom_frame *dicom_describe(const char *path, size_t most_frames, dicom_header *header)
{
    source from(path);
    gdcm::Reader reader;
    reader.SetStream(from.stream);
    if (!reader.ReadUpToTag(PIXELS, {PIXELS}))
        return nullptr;
    read_header(reader.GetFile(), *header);
    if (header->content != DICOM_IMAGE || header->frames > most_frames)
        return nullptr;
    header->cells_start = find_plain_cells(from, reader.GetFile(), *header);
    auto *found = static_cast<dicom_frame *>(calloc(header->frames, sizeof(dicom_frame)));
    const frames all(reader.GetFile().GetDataSet());
    for (size_t i = 0; found && i < header->frames; i++)
        found[i] = all.describe(i);
    return found;
}

void *dicom_decode(const char *path, size_t size, bool are_floats, void (*parsed)(void))
{
    source from(path);
    gdcm::PixmapReader reader;
    reader.SetStream(from.stream);
    if (are_floats) {
        bool is_whole = reader.gdcm::Reader::Read() && !from.file.cut_short;
        const gdcm::ByteValue *floats = floats_in(reader.GetFile().GetDataSet());
        return is_whole && floats ? copy_floats(*floats, size) : nullptr;
    }
    if (!reader.Read())
        return nullptr;
    parsed();
    gdcm::Pixmap &stored = reader.GetPixmap();
    /* Or some of GDCM's codecs would clear the unused bits, whatever the high bit is. */
    stored.GetPixelFormat().SetBitsStored(stored.GetPixelFormat().GetBitsAllocated());
    const gdcm::ByteValue *plain = stored.GetDataElement().GetByteValue();
    if (from.file.cut_short || stored.GetBufferLength() != size ||
        (plain && plain->GetLength() < size))
        return nullptr;

    bool planar =
        stored.GetPixelFormat().GetSamplesPerPixel() > 1 && stored.GetPlanarConfiguration();
    auto *numbers = static_cast<char *>(malloc(size));
    if (!numbers || !stored.GetBuffer(numbers)) {
        free(numbers);
        return nullptr;
    }
    if (planar)
        interleave(stored, numbers, size);
    return numbers;
}
