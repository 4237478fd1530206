/* What the readers of images and of drawings both take from a file, through GDCM. */
#ifndef DICOM_ATTRIBUTES_HPP
#define DICOM_ATTRIBUTES_HPP

#include "shim.h"

#include <gdcmFile.h>
#include <gdcmSequenceOfItems.h>

#include <fstream>
#include <sstream>
#include <vector>

namespace dicom
{

using gdcm::DataSet;
using gdcm::Tag;

const Tag FRAME_OF_REFERENCE(0x0020, 0x0052), PIXELS(0x7fe0, 0x0010);

/* GDCM fills pixels that are cut short with zeros. At a file's proper end it misses only a tag. */
struct watched_file : std::filebuf {
    bool cut_short = false;
    std::streamsize xsgetn(char *to, std::streamsize wanted) override
    {
        buffer_end = wanted > egptr() - gptr() ? UNKNOWN : buffer_end;
        std::streamsize got = std::filebuf::xsgetn(to, wanted);
        cut_short |= got < wanted && wanted > 4;
        return got;
    }

    /* GDCM asks for its place at every element, which would be a system call each time. */
    pos_type seekoff(off_type by, std::ios::seekdir from, std::ios::openmode mode) override
    {
        if (by == 0 && from == std::ios::cur && buffer_end != UNKNOWN)
            return buffer_end - (egptr() - gptr());
        pos_type place = std::filebuf::seekoff(by, from, mode);
        buffer_end = place == UNKNOWN ? UNKNOWN : off_type(place) + (egptr() - gptr());
        return place;
    }

    pos_type seekpos(pos_type place, std::ios::openmode mode) override
    {
        buffer_end = UNKNOWN;
        return std::filebuf::seekpos(place, mode);
    }

    int_type underflow() override
    {
        buffer_end = UNKNOWN;
        return std::filebuf::underflow();
    }

    int_type pbackfail(int_type character) override
    {
        int_type result = std::filebuf::pbackfail(character);
        buffer_end = UNKNOWN;
        return result;
    }

  private:
    static constexpr off_type UNKNOWN = -1;
    off_type buffer_end = UNKNOWN; /* in the file */
};

/* GDCM cannot skip through a file that is deflated whole, nor tell where it is cut. So it is shown
 * the file inflated, under the syntax that is then true, which is the same less its last part. */
struct source {
    watched_file file;
    std::stringbuf inflated;
    std::istream stream{&file};

    explicit source(const char *path);
};

/* The items of a sequence; none if it is absent. They live as long as this does. */
class items
{
    gdcm::SmartPointer<gdcm::SequenceOfItems> sequence;

  public:
    items(const DataSet &set, const Tag &tag);
    size_t size() const;
    const DataSet &operator[](size_t index) const; /* empty past the end */
};

/* Without its padding; empty if it is absent. */
std::string text(const DataSet &set, const Tag &tag);

/* The numbers between backslashes, up to the first that is not a finite one. */
std::vector<double> decimals(std::string written);

/* The first of them, or NaN. */
double decimal(const DataSet &set, const Tag &tag);

/* An unsigned short, or 0. */
size_t whole_number(const DataSet &set, const Tag &tag);

/* Of a UID. It is 0 only if there is none. */
uint64_t hash(const std::string &uid);

/* An enhanced file keeps a frame's attributes in groups: its own, or ones that all share. */
class frames
{
    const DataSet &top;
    items shared, own;
    void read(size_t frame, const Tag &group, const Tag &tag, double *values, size_t count) const;

  public:
    explicit frames(const DataSet &set);
    items group(size_t frame, const Tag &tag) const;
    dicom_frame describe(size_t frame) const;
};

/* Free text in UTF-8, and the same with a star for each byte of a date, or of a word of the
 * patient's name or id or of another person's name. */
std::string legible(const DataSet &set, const Tag &tag);
std::string discreet(const std::string &free_text, const DataSet &top);

void read_header(const gdcm::File &file, dicom_header &header);

} // namespace dicom

#endif
