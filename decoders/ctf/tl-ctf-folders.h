/* Finds the traces of a recording. Each is a folder with a file "metadata", at any depth below the one opened. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define TL_CTF_PACKET_MAGIC 0xc1fc1fc1U

enum {
    TL_CTF_MAX_FOLDERS = 4096,
};

typedef struct {
    char *path;         /* absolute */
    char *name;         /* from the folder that was opened; "" for that one */
    bool is_unreadable; /* the library has refused it */

    /* After a repair */
    char *copy;           /* a temporary folder of plain files and links, to read in its place */
    GPtrArray *cut_files; /* the paths, in the copy, of the streams that lost their end */
} TlCtfFolder;

/* Returns: (transfer full): up to @limit TlCtfFolder, the shallowest first, then by name. Freeing one removes its copy.
 * @is_complete, which may be NULL, is cleared if the search went past its bounds. */
GPtrArray *tl_ctf_folders_find(const char *root, size_t limit, bool *is_complete);

/* Whether it has metadata, or a file of that name beside a stream of packets. */
bool tl_ctf_folder_is_trace(const char *path);

/* Returns: (transfer full): the names of the files that the library takes for streams, in order. */
GPtrArray *tl_ctf_folder_list_streams(const char *path);

/* Returns: (transfer full): what to call a file of the folder in a message. */
char *tl_ctf_folder_dup_file_name(const TlCtfFolder *self, const char *file);

/* Whether the file, or any stream of the folder, begins with a packet’s magic number in either byte order. */
bool tl_ctf_file_has_packets(const char *path);
bool tl_ctf_folder_has_packets(const char *path);
