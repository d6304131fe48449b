#include "tl-unpacked-size.h"

#include <glib/gi18n.h>

/* Traces pack to a tenth or so, but a dump of memory may be mostly zeroes. */
enum {
    MAX_FREE_SIZE = 256 << 20,
    MAX_RATIO = 200,
};

bool tl_unpacked_size_add(TlDecoding *decoding, uint64_t size, GError **error)
{
    decoding->n_unpacked += MIN(size, UINT64_MAX - decoding->n_unpacked);
    return decoding->n_unpacked <= MAX_FREE_SIZE + MAX_RATIO * decoding->n_packed ||
           tl_refuse(error, TL_DECODE_ERROR_LIMIT,
                     _("The file unpacks to more than 256 MiB and 200 times its own size, which is the limit. If it "
                       "is a trace, unpack it first."));
}
