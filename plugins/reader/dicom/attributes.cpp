#include "attributes.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>
#include <utf8proc.h>
#include <xxhash.h>
#include <zlib.h>

namespace dicom
{
namespace
{

const Tag THICKNESS(0x0018, 0x0050), STEP(0x0018, 0x0088), POSITION(0x0020, 0x0032),
    ORIENTATION(0x0020, 0x0037), SPACING(0x0028, 0x0030), INTERCEPT(0x0028, 0x1052),
    SLOPE(0x0028, 0x1053);

const Tag SHARED_GROUPS(0x5200, 0x9229), FRAME_GROUPS(0x5200, 0x9230),
    POSITION_GROUP(0x0020, 0x9113), ORIENTATION_GROUP(0x0020, 0x9116),
    MEASURES_GROUP(0x0028, 0x9110), RESCALE_GROUP(0x0028, 0x9145);

/* The patient's name, id and birth date; the physicians, operators, author and reviewer. */
const Tag PEOPLE[] = {{0x0010, 0x0010}, {0x0010, 0x0020}, {0x0010, 0x0030}, {0x0010, 0x1001},
                      {0x0008, 0x0090}, {0x0008, 0x1048}, {0x0008, 0x1050}, {0x0008, 0x1060},
                      {0x0008, 0x1070}, {0x0070, 0x0084}, {0x300e, 0x0008}};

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

const gdcm::ByteValue *value_of(const DataSet &set, const Tag &tag)
{
    const gdcm::ByteValue *value =
        set.FindDataElement(tag) ? set.GetDataElement(tag).GetByteValue() : nullptr;
    return value && value->GetPointer() ? value : nullptr;
}

bool is_utf8(const std::string &bytes)
{
    return utf8proc_decompose(reinterpret_cast<const uint8_t *>(bytes.data()),
                              static_cast<utf8proc_ssize_t>(bytes.size()), nullptr, 0,
                              UTF8PROC_STABLE) >= 0;
}

bool is_letter(char c)
{
    return isalpha(static_cast<unsigned char>(c)) || c & 0x80;
}

/* A short name, such as Li, counts only as a whole word, or it would hide the liver. */
void hide_word(const std::string &word, const std::string &plain, std::string &shown)
{
    enum { SHORTEST_PART = 4 };
    const char *start = plain.c_str();
    for (const char *at = start; (at = strcasestr(at, word.c_str())); at++)
        if (word.size() >= SHORTEST_PART ||
            !((at > start && is_letter(at[-1])) || is_letter(at[word.size()])))
            shown.replace(static_cast<size_t>(at - start), word.size(), word.size(), '*');
}

/* Six digits or more, in one piece or in three, are taken for a date, and so is a year. */
void hide_dates(std::string &shown)
{
    static const char digits[] = "0123456789";
    enum { FEWEST_DIGITS = 6, PIECES = 3, YEAR = 4 };
    for (size_t at = 0, end; (at = shown.find_first_of(digits, at)) != std::string::npos;
         at = end) {
        size_t count = 0, pieces = 0;
        bool is_date = false;
        for (const char *piece = &shown[at];; piece = &shown[end + 1]) {
            size_t length = strspn(piece, digits);
            count += length;
            end = at + count + pieces++;
            is_date |= length >= FEWEST_DIGITS || (count >= FEWEST_DIGITS && pieces >= PIECES) ||
                       (length == YEAR && (!strncmp(piece, "19", 2) || !strncmp(piece, "20", 2)));
            if (end == shown.size() || !strchr("-./_ ", shown[end]) ||
                !strspn(&shown[end + 1], digits))
                break;
        }
        if (is_date)
            shown.replace(at, end - at, end - at, '*');
    }
}

} // namespace

source::source(const char *path)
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

items::items(const DataSet &set, const Tag &tag)
{
    if (set.FindDataElement(tag))
        sequence = set.GetDataElement(tag).GetValueAsSQ();
}

size_t items::size() const
{
    return sequence ? sequence->GetNumberOfItems() : 0;
}

const DataSet &items::operator[](size_t index) const
{
    static const DataSet none;
    return index < size() ? sequence->GetItem(index + 1).GetNestedDataSet() : none;
}

std::string text(const DataSet &set, const Tag &tag)
{
    const gdcm::ByteValue *value = value_of(set, tag);
    if (!value)
        return "";
    std::string whole(value->GetPointer(), strnlen(value->GetPointer(), value->GetLength()));
    return whole.erase(whole.find_last_not_of(' ') + 1).erase(0, whole.find_first_not_of(' '));
}

/* Some writers use their locale's comma. */
std::vector<double> decimals(std::string written)
{
    std::replace(written.begin(), written.end(), ',', '.');
    std::vector<double> values;
    for (const char *at = written.c_str(), *end = at + written.size(); at < end;) {
        double value;
        auto parsed = std::from_chars(at + strspn(at, " +"), end, value);
        if (parsed.ec != std::errc() || !std::isfinite(value))
            break;
        values.push_back(value);
        at = parsed.ptr + strspn(parsed.ptr, " \\");
    }
    return values;
}

double decimal(const DataSet &set, const Tag &tag)
{
    std::vector<double> values = decimals(text(set, tag));
    return values.empty() ? NAN : values[0];
}

size_t whole_number(const DataSet &set, const Tag &tag)
{
    const gdcm::ByteValue *value = value_of(set, tag);
    uint16_t number = 0;
    if (value && value->GetLength() >= sizeof number)
        memcpy(&number, value->GetPointer(), sizeof number);
    return number;
}

uint64_t hash(const std::string &uid)
{
    return uid.empty() ? 0 : XXH3_64bits(uid.data(), uid.size()) | 1;
}

frames::frames(const DataSet &set) : top(set), shared(set, SHARED_GROUPS), own(set, FRAME_GROUPS)
{
}

items frames::group(size_t frame, const Tag &tag) const
{
    items found(own[frame], tag);
    return found.size() ? found : items(shared[0], tag);
}

void frames::read(size_t frame, const Tag &group, const Tag &tag, double *values,
                  size_t count) const
{
    std::string found = text(items(own[frame], group)[0], tag);
    found = found.empty() ? text(items(shared[0], group)[0], tag) : found;
    std::vector<double> all = decimals(found.empty() ? text(top, tag) : found);
    for (size_t i = 0; i < count; i++)
        values[i] = all.size() < count ? NAN : all[i];
}

dicom_frame frames::describe(size_t frame) const
{
    dicom_frame found = {};
    read(frame, POSITION_GROUP, POSITION, found.position, 3);
    read(frame, ORIENTATION_GROUP, ORIENTATION, found.orientation, 6);
    read(frame, MEASURES_GROUP, SPACING, found.spacing, 2);
    read(frame, MEASURES_GROUP, THICKNESS, &found.thickness, 1);
    read(frame, MEASURES_GROUP, STEP, &found.step, 1);
    read(frame, RESCALE_GROUP, SLOPE, &found.slope, 1);
    read(frame, RESCALE_GROUP, INTERCEPT, &found.intercept, 1);
    return found;
}

/* What is not UTF-8 is taken for Latin-1, the usual other character set. */
std::string legible(const DataSet &set, const Tag &tag)
{
    enum { LONGEST = 64 }; /* characters, in a name or a description */
    std::string stored = text(set, tag), converted;
    bool is_latin = !is_utf8(stored);
    size_t length = 0;
    for (char c : stored) {
        uint8_t bytes[4], code = static_cast<uint8_t>(c);
        bool continues = !is_latin && (code & 0xc0) == 0x80;
        if (!continues && (++length > LONGEST || converted.size() + 4 >= 2 * size_t{LONGEST}))
            break;
        if (code < ' ' || code == 0x7f || (is_latin && code >= 0x80 && code < 0xa0))
            converted += '?';
        else if (is_latin)
            converted.append(bytes, bytes + utf8proc_encode_char(code, bytes));
        else
            converted += c;
    }
    return converted;
}

std::string discreet(const std::string &free_text, const DataSet &top)
{
    std::string shown = free_text, secrets;
    for (const Tag &tag : PEOPLE)
        secrets += legible(top, tag) + " ";
    for (char &c : secrets)
        c = is_letter(c) || isdigit(static_cast<unsigned char>(c)) ? c : ' ';
    hide_dates(shown);
    std::istringstream words(secrets);
    for (std::string word; words >> word;)
        if (word.size() > 1)
            hide_word(word, free_text, shown);
    return shown;
}

} // namespace dicom
