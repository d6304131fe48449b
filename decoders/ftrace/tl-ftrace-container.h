/* All of a trace.dat but its events: see trace-cmd.dat.v6(5) and trace-cmd.dat.v7(5). */
#pragma once

#include "tl-ftrace-file.h"

/* Where one CPU's pages of one instance lie. It may reach past the end of a file that is cut. */
typedef struct {
    uint32_t cpu, buffer, page_size;
    bool is_packed;
    uint64_t offset, size;
} TlFtraceExtent;

/* The kernel's description of a type of event. */
typedef struct {
    uint64_t id;
    char *system, *text;
} TlFtraceFormat;

typedef struct {
    TlFtraceFile file;
    unsigned version, long_size;
    uint32_t page_size, n_cpus, n_buffers;
    GArray *extents;
    GHashTable *formats; /* a TlIdTable */
    GPtrArray *clocks;   /* the different ones of the buffers that have events */
    GPtrArray *stats;    /* texts: each CPU's own counts */
    char *page_header, *printk_formats, *saved_names, *uname, *recorder; /* each may be NULL */
    int64_t offset_ns;
    uint32_t multiplier, shift; /* from cycles to nanoseconds, unless they are 0 */
} TlFtraceContainer;

#define TL_FTRACE_MAGIC "\x17\x08\x44tracing"

/* Clear it whether or not that succeeds. */
bool tl_ftrace_container_read(TlFtraceContainer *self, const char *path, GError **error);
void tl_ftrace_container_clear(TlFtraceContainer *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TlFtraceContainer, tl_ftrace_container_clear)
