#include "shim.h"

#include <gdcmAttribute.h>
#include <gdcmImageChangePlanarConfiguration.h>
#include <gdcmImageReader.h>
#include <gdcmJPEG2000Codec.h>
#include <gdcmJPEGLSCodec.h>
#include <gdcmMediaStorage.h>
#include <gdcmSequenceOfItems.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <fstream>
#include <sstream>
#include <zlib.h>

using gdcm::DataSet;
using gdcm::Tag;

namespace
{

const Tag IMAGE_TYPE(0x0008, 0x0008), DESCRIPTION(0x0008, 0x103e), NAME(0x0010, 0x0010),
    BIRTH_DATE(0x0010, 0x0030), THICKNESS(0x0018, 0x0050), SERIES_UID(0x0020, 0x000e),
    SERIES_NUMBER(0x0020, 0x0011), POSITION(0x0020, 0x0032), ORIENTATION(0x0020, 0x0037),
    PHOTOMETRIC(0x0028, 0x0004), FRAMES(0x0028, 0x0008), SPACING(0x0028, 0x0030),
    INTERCEPT(0x0028, 0x1052), SLOPE(0x0028, 0x1053), WAS_LOSSY(0x0028, 0x2110),
    FLOATS(0x7fe0, 0x0008), DOUBLES(0x7fe0, 0x0009), PIXELS(0x7fe0, 0x0010);

/* An enhanced file keeps a frame's attributes in sequences, within one of the first two. */
const Tag SHARED_GROUPS(0x5200, 0x9229), FRAME_GROUPS(0x5200, 0x9230),
    POSITION_GROUP(0x0020, 0x9113), ORIENTATION_GROUP(0x0020, 0x9116),
    MEASURES_GROUP(0x0028, 0x9110), RESCALE_GROUP(0x0028, 0x9145);

/* GDCM fills pixels that are cut short with zeros. At a file's proper end it misses only a tag. */
struct watched_file : std::filebuf {
    bool cut_short = false;
    std::streamsize xsgetn(char *to, std::streamsize wanted) override
    {
        std::streamsize got = std::filebuf::xsgetn(to, wanted);
        cut_short |= got < wanted && wanted > 4;
        return got;
    }
};

std::string inflate_rest(std::streambuf &file)
{
    std::string packed(std::istreambuf_iterator<char>(&file), {}), plain;
    z_stream stream = {};
    stream.next_in = reinterpret_cast<Bytef *>(packed.data());
    stream.avail_in = static_cast<uInt>(packed.size());
    int status = inflateInit2(&stream, -MAX_WBITS);
    for (Bytef run[1 << 16]; status == Z_OK; plain.append(run, stream.next_out)) {
        stream.next_out = run;
        stream.avail_out = sizeof run;
        status = inflate(&stream, Z_NO_FLUSH);
    }
    inflateEnd(&stream);
    return status == Z_STREAM_END ? plain : "";
}

/* GDCM cannot skip through a file that is deflated whole, nor tell where it is cut. So it is shown
 * the file inflated, under the syntax that is then true, which is the same less its last part. */
struct source {
    watched_file file;
    std::stringbuf inflated;
    std::istream stream{&file};

    explicit source(const char *path)
    {
        static const std::string syntax = "1.2.840.10008.1.2.1.99";
        enum { LENGTH_AT = 140, META_AT = 144, START = 1024, LAST_PART = 3 };
        std::string start(START, '\0');
        file.open(path, std::ios::in | std::ios::binary);
        file.sgetn(start.data(), START);
        const auto *length = reinterpret_cast<const unsigned char *>(&start[LENGTH_AT]);
        size_t end = META_AT + length[0] + 256U * length[1], named = start.find(syntax);
        bool is_deflated = named < end && end <= START;
        file.pubseekpos(is_deflated ? static_cast<std::streamoff>(end) : 0);
        file.cut_short = false;
        if (!is_deflated)
            return;
        start.replace(named + syntax.size() - LAST_PART, LAST_PART, LAST_PART, '\0');
        std::string rest = inflate_rest(file);
        inflated.str(rest.empty() ? rest : start.substr(0, end) + rest);
        stream.rdbuf(&inflated);
    }
};

using sequence = gdcm::SmartPointer<gdcm::SequenceOfItems>;

sequence items(const DataSet &set, const Tag &tag)
{
    return set.FindDataElement(tag) ? set.GetDataElement(tag).GetValueAsSQ() : sequence();
}

std::string text(const DataSet &set, const Tag &tag)
{
    const gdcm::ByteValue *value =
        set.FindDataElement(tag) ? set.GetDataElement(tag).GetByteValue() : nullptr;
    if (!value || !value->GetPointer())
        return "";
    std::string whole(value->GetPointer(), strnlen(value->GetPointer(), value->GetLength()));
    return whole.erase(whole.find_last_not_of(' ') + 1).erase(0, whole.find_first_not_of(' '));
}

template <uint16_t element> size_t image_number(const DataSet &set)
{
    gdcm::Attribute<0x0028, element> attribute = {0};
    attribute.SetFromDataSet(set);
    return attribute.GetValue();
}

/* Decimal strings between backslashes. Some writers use their locale's comma. */
void parse(std::string decimals, double *values, size_t count)
{
    std::replace(decimals.begin(), decimals.end(), ',', '.');
    std::replace(decimals.begin(), decimals.end(), '\\', ' ');
    std::istringstream stream(decimals);
    for (size_t i = 0; i < count; i++)
        stream >> values[i];
    if (!stream)
        std::fill_n(values, count, NAN);
}

struct frames {
    const DataSet &top;
    sequence shared = items(top, SHARED_GROUPS), own = items(top, FRAME_GROUPS);

    static std::string within(const sequence &groups, size_t index, const Tag &group,
                              const Tag &tag)
    {
        if (!groups || index >= groups->GetNumberOfItems())
            return "";
        sequence found = items(groups->GetItem(index + 1).GetNestedDataSet(), group);
        return found && found->GetNumberOfItems() ? text(found->GetItem(1).GetNestedDataSet(), tag)
                                                  : "";
    }

    void read(size_t frame, const Tag &group, const Tag &tag, double *values, size_t count) const
    {
        std::string found = within(own, frame, group, tag);
        found = found.empty() ? within(shared, 0, group, tag) : found;
        parse(found.empty() ? text(top, tag) : found, values, count);
    }
};

/* A description is free text, so it is left out if it repeats part of the name or the birth date.
 */
std::string safe_description(const DataSet &set)
{
    std::string description = text(set, DESCRIPTION),
                secrets = text(set, NAME) + " " + text(set, BIRTH_DATE);
    for (char &c : description)
        c = c < ' ' || c > '~' ? '?' : c;
    for (char &c : secrets)
        c = isalnum(static_cast<unsigned char>(c)) ? c : ' ';
    std::istringstream words(secrets);
    for (std::string word; words >> word;)
        if (word.size() > 1 && strcasestr(description.c_str(), word.c_str()))
            return "";
    return description;
}

dicom_content classify(const gdcm::File &file, const dicom_header &header)
{
    gdcm::MediaStorage storage;
    storage.SetFromFile(file);
    std::string colours = text(file.GetDataSet(), PHOTOMETRIC);
    if (storage == gdcm::MediaStorage::SegmentationStorage)
        return DICOM_SEGMENTATION;
    if (!header.rows || !header.columns || !header.bits)
        return storage != gdcm::MediaStorage::MS_END && gdcm::MediaStorage::IsImage(storage)
                   ? DICOM_DAMAGED
                   : DICOM_NO_IMAGE;
    if (text(file.GetDataSet(), IMAGE_TYPE).find("MOSAIC") != std::string::npos)
        return DICOM_MOSAIC;
    if (header.is_float && header.is_inverted) /* not allowed, and there is no top to count from */
        return DICOM_ODD_COLOURS;
    bool grey = header.samples == 1 && (colours.empty() || colours.rfind("MONOCHROME", 0) == 0);
    return grey || (header.samples == 3 && colours == "RGB") ? DICOM_IMAGE : DICOM_ODD_COLOURS;
}

const gdcm::ByteValue *floats_in(const DataSet &set)
{
    const Tag &tag = set.FindDataElement(FLOATS) ? FLOATS : DOUBLES;
    return set.FindDataElement(tag) ? set.GetDataElement(tag).GetByteValue() : nullptr;
}

void read_header(const gdcm::File &file, dicom_header &header)
{
    const DataSet &set = file.GetDataSet();
    double count, number;
    parse(text(set, FRAMES), &count, 1);
    parse(text(set, SERIES_NUMBER), &number, 1);
    std::string description = safe_description(set);
    snprintf(header.series, sizeof header.series, "%s", text(set, SERIES_UID).c_str());
    snprintf(header.title, sizeof header.title, "series %.0f%s%.64s%s",
             std::isnan(number) ? 0 : number, description.empty() ? "" : " '", description.c_str(),
             description.empty() ? "" : "'");
    header.samples = std::max<size_t>(image_number<0x0002>(set), 1);
    header.rows = image_number<0x0010>(set);
    header.columns = image_number<0x0011>(set);
    header.bits = image_number<0x0100>(set);
    header.stored_bits = image_number<0x0101>(set);
    header.high_bit = image_number<0x0102>(set);
    header.is_signed = image_number<0x0103>(set);
    header.is_float = floats_in(set);
    header.is_inverted = text(set, PHOTOMETRIC) == "MONOCHROME1";
    const gdcm::TransferSyntax &syntax = file.GetHeader().GetDataSetTransferSyntax();
    header.coded_whole =
        gdcm::JPEGLSCodec().CanDecode(syntax) || gdcm::JPEG2000Codec().CanDecode(syntax);
    header.frames = count >= 1 ? static_cast<size_t>(std::min(count, 1e9)) : 1;
    header.lossy = text(set, WAS_LOSSY) == "01";
    header.content = classify(file, header);
}

/* GDCM's images know only integers. Floats are never compressed. */
void *copy_floats(const gdcm::ByteValue &floats, size_t size)
{
    void *numbers = floats.GetLength() >= size ? malloc(size) : nullptr;
    return numbers ? memcpy(numbers, floats.GetPointer(), size) : nullptr;
}

} // namespace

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
    auto *found = static_cast<dicom_frame *>(calloc(header->frames, sizeof(dicom_frame)));
    const frames all{reader.GetFile().GetDataSet()};
    for (size_t i = 0; found && i < header->frames; i++) {
        all.read(i, POSITION_GROUP, POSITION, found[i].position, 3);
        all.read(i, ORIENTATION_GROUP, ORIENTATION, found[i].orientation, 6);
        all.read(i, MEASURES_GROUP, SPACING, found[i].spacing, 2);
        all.read(i, MEASURES_GROUP, THICKNESS, &found[i].thickness, 1);
        all.read(i, RESCALE_GROUP, SLOPE, &found[i].slope, 1);
        all.read(i, RESCALE_GROUP, INTERCEPT, &found[i].intercept, 1);
    }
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

    gdcm::ImageChangePlanarConfiguration interleaver;
    bool planar =
        stored.GetPixelFormat().GetSamplesPerPixel() > 1 && stored.GetPlanarConfiguration();
    interleaver.SetInput(stored);
    interleaver.SetPlanarConfiguration(0);
    if (planar && !interleaver.Change())
        return nullptr;
    auto *numbers = static_cast<char *>(malloc(size));
    if (numbers && (planar ? interleaver.GetOutputAsPixmap() : stored).GetBuffer(numbers))
        return numbers;
    free(numbers);
    return nullptr;
}
