/* A LiTL file: its header, and the thread table of each process in it. */
#pragma once

#include "tl-cursor.h"
#include "tl-format.h"

typedef struct {
    bool big_endian;
    size_t word_size;
    size_t header_size; /* of the general header */
    size_t n_processes;
} TlLitlLayout;

typedef struct {
    char *path;
    int fd; /* -1 if it is opened for each read */
    uint64_t size;
    TlLitlLayout layout;
    char *version, *host; /* `host` is the text from uname */
    uint64_t allowance;   /* see tl_litl_file_spend() */
} TlLitlFile;

/* A row of a thread table. */
typedef struct {
    uint64_t tid;
    uint64_t start; /* the offset in the file of its first chunk, or 0 if it has no records */
} TlLitlEntry;

int tl_litl_file_probe(const TlHead *head);

TlLitlFile *tl_litl_file_open(const char *path, GError **error);
void tl_litl_file_free(TlLitlFile *self);

/* Closes the descriptor, for a trace with more files than a process may have open. Reading still works. */
void tl_litl_file_release(TlLitlFile *self);

/* Fills @buffer, or as much of it as the file has, and gives a cursor over that. */
TlCursor tl_litl_file_read(const TlLitlFile *self, uint64_t offset, uint8_t *buffer, size_t size);

/* Offsets can make any number of threads share the same bytes. So that the work stays linear, all that is read is
 * counted against a small multiple of the file’s size. Returns false when that is used up. */
bool tl_litl_file_spend(TlLitlFile *self, uint64_t size);

/* The offset in the file that all offsets of that process count from. */
uint64_t tl_litl_file_read_base(const TlLitlFile *self, size_t process);

/* @base + @offset, or the file’s size if that is less. */
uint64_t tl_litl_file_locate(const TlLitlFile *self, uint64_t base, uint64_t offset);

/* Returns: (transfer full): a TlLitlEntry for each thread. Damage gives warnings. */
GArray *tl_litl_file_read_table(TlLitlFile *self, uint64_t base, TlBuilder *builder);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlLitlFile, tl_litl_file_free)
