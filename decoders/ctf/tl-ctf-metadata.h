/* What can be told of a folder’s file "metadata" without parsing it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define TL_CTF_METADATA "metadata"
#define TL_CTF_SIGNATURE "/* CTF 1.8"

typedef enum {
    TL_CTF_METADATA_ABSENT,
    TL_CTF_METADATA_FOREIGN,       /* empty, or some other program’s */
    TL_CTF_METADATA_TEXT,          /* CTF 1.8 */
    TL_CTF_METADATA_UNSIGNED_TEXT, /* the same without TL_CTF_SIGNATURE, which libbabeltrace2 2.0.4 insists on */
    TL_CTF_METADATA_PACKETS,
    TL_CTF_METADATA_JSON, /* CTF 2 */
    TL_CTF_METADATA_JSON_PACKETS,
} TlCtfMetadataKind;

TlCtfMetadataKind tl_ctf_metadata_classify(const char *folder);

/* libbabeltrace2 2.0.4 never returns from a packet that is cut short. Returns false with the first bad one’s offset. */
bool tl_ctf_metadata_check_packets(const char *folder, uint64_t *offset);

/* Whether it describes streams with no magic number, as barectf’s may. Any file beside it may then be one. */
bool tl_ctf_metadata_allows_bare_streams(const char *folder);
