/* A decoder is the part of a reader that needs a library. optional.c loads it, from a file named
 * reader_NAME-deferred.so beside its own, when a file first needs it. */
#ifndef READER_DECODER_H
#define READER_DECODER_H

#include <foschia/reader.h>

/* The one symbol of a decoder. Its `recognises` and `opens_file` are not used. */
extern FOS_API const fos_reader foschia_decoder;

#define DECODER_TRUNCATED "the file is truncated; copy or export it again"

#endif
